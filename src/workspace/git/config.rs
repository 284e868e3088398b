//! git's config, as it applies in one repository.

use gix_config::file::includes::{Options as Includes, conditional};
use gix_config::file::{Metadata, init};
use gix_config::path::interpolate;
use gix_config::{File, Source};

use super::Repo;
use crate::sys::parse_guard;
use crate::workspace::path;

pub(crate) struct Config(File);

impl Config {
    /// Empty if a file is malformed, in which case git does not run either.
    pub(crate) fn of(repo: &Repo) -> Self {
        // The library would start `git` to find the system's file, and nothing may run here.
        let usual = |source: Source| source.storage_location(&mut |name| std::env::var_os(name));
        let system = std::env::var_os("GIT_CONFIG_SYSTEM").unwrap_or("/etc/gitconfig".into());
        let files = [
            (Source::System, Some(system.into())),
            (Source::Git, usual(Source::Git)),
            (Source::User, usual(Source::User)),
            (Source::Local, Some(path::to_native(&path::child(&repo.common_dir, "config")))),
        ];
        let files = files.into_iter().filter_map(|(source, file)| {
            Some(Metadata::from(source).at(file.filter(|file| file.is_file())?))
        });
        let (home, git_dir) = (std::env::home_dir(), path::to_native(&repo.git_dir));
        let includes = Includes::follow(
            interpolate::Context { home_dir: home.as_deref(), ..Default::default() },
            conditional::Context { git_dir: Some(&git_dir), branch_name: None },
        );
        let options = init::Options { includes, ..Default::default() };
        let read = parse_guard::catch(|| File::from_paths_metadata(files, options).ok().flatten());
        Self(read.ok().flatten().unwrap_or_default())
    }

    pub(crate) fn text(&self, key: &str) -> Option<String> {
        self.0.string(key).map(|value| path::from_bytes(&value))
    }

    /// As git writes an author: `Name <address>`.
    pub(crate) fn user(&self) -> Option<String> {
        let email = self.text("user.email").map(|email| format!("<{email}>"));
        let parts: Vec<_> = self.text("user.name").into_iter().chain(email).collect();
        (!parts.is_empty()).then(|| parts.join(" "))
    }
}
