//! Plays what befalls the store and the repository, of which nobody tells the guard.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::history::{FILES, Git, Mishap};
use super::world::{SMALL_STORE, World};
use crate::sys::faults;

impl World {
    pub(super) fn suffer(&mut self, mishap: Mishap) {
        self.wait_for_closing_calls();
        match mishap {
            Mishap::BulkArrives => {
                for _ in 0..4 {
                    let line = self.truth.fresh_line("bulk", false);
                    let name = format!("bulk/{}.txt", self.truth.lines.len());
                    self.agent.save(name, line.repeat(SMALL_STORE / 5 / line.len()));
                }
            }
            Mishap::DiskFills => {
                faults::kill_after(0, &self.folder_of_copies());
                self.may_lack_copies = true;
            }
            Mishap::CopiesAge => {
                let long_ago = SystemTime::now() - Duration::from_hours(24 * 30);
                for copy in self.copies() {
                    File::options().write(true).open(copy).unwrap().set_modified(long_ago).unwrap();
                }
                self.restart();
            }
            Mishap::CopiesAreZeroed => {
                for copy in self.copies() {
                    fs::write(&copy, vec![0; copy.metadata().unwrap().len() as usize]).unwrap();
                }
                self.forget_what_the_store_held();
            }
            Mishap::StoreIsDeleted => {
                // There is no store before the first call.
                let _ = fs::remove_dir_all(self.agent.engine.builder.services.ledger.folder());
                self.forget_what_the_store_held();
            }
            Mishap::GitStartsAfresh => self.rewrite_history("rm -rf .git; git init -q"),
            Mishap::GitIsCollected => self.rewrite_history(
                "git read-tree --empty; git commit -q --amend --allow-empty -m again; \
                git reflog expire --expire=now --all; git gc -q --prune=now",
            ),
        }
    }

    pub(super) fn is_disk_full(&self) -> bool {
        faults::about_to_write(&self.folder_of_copies()).is_err()
    }

    pub(super) fn free_disk(&self) {
        faults::revive(&self.folder_of_copies());
    }

    fn folder_of_copies(&self) -> PathBuf {
        PathBuf::from(self.agent.engine.builder.services.ledger.folder()).join("blobs")
    }

    fn copies(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.folder_of_copies()).into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
    }

    fn forget_what_the_store_held(&mut self) {
        self.truth.displaced.clear();
        self.truth.note_mixed(self.turn);
        self.may_lack_copies = true;
    }

    fn rewrite_history(&mut self, script: &str) {
        if matches!(self.setup.git, Git::None | Git::IgnoresLib) {
            return;
        }
        self.agent.sh(script);
        // The files stay tracked, also those that are missing now, or a program's changes to them
        // would be left to the person.
        if self.setup.git == Git::ForceAdded {
            let entries = FILES.map(|file| format!("--cacheinfo 100644,$empty,{file}")).join(" ");
            self.agent.sh(&format!(
                "empty=$(git hash-object -w /dev/null); git update-index --add {entries}; \
                git add -f --ignore-removal ."
            ));
        }
        self.may_lack_copies = true;
    }
}
