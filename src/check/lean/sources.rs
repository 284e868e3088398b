//! A spec and its local imports: read, screened, and put in the order in which they build.

use super::screen::{Screened, Unsafe, screen};
use super::{Finding, Report};
use crate::messages;
use crate::workspace::{disk, path};

const MAX_SPEC_BYTES: usize = 1 << 20;
const MAX_MODULES: usize = 64;
/// The spec's own module name, whatever its file is called.
pub(super) const SPEC_MODULE: &str = "StrictGuardSpec";

pub(super) struct Module {
    pub name: String,
    pub path: String,
    pub source: String,
    pub screened: Screened,
}

/// Imports first, the spec last. `root` is the highest folder in which imports are looked for.
/// Blocks on the disk.
pub(super) fn gather(spec: &str, root: &str) -> Result<Vec<Module>, Report> {
    let within_root = |folder: &&str| path::relative(root, folder, false).is_some();
    let above = std::iter::successors(path::parent(spec), |folder| path::parent(folder))
        .skip(1)
        .take_while(within_root);
    let folders: Vec<_> = path::parent(spec).into_iter().chain(above).collect();
    let mut modules = Vec::new();
    add(SPEC_MODULE, spec, &folders, &mut Vec::new(), &mut modules)?;
    Ok(modules)
}

fn add(
    name: &str,
    file: &str,
    folders: &[&str],
    seen: &mut Vec<String>,
    modules: &mut Vec<Module>,
) -> Result<(), Report> {
    seen.push(name.to_owned());
    if seen.len() > MAX_MODULES {
        return Err(Report::new(
            Finding::Unreadable,
            messages::lean::too_many_imports(MAX_MODULES),
        ));
    }
    let source = disk::read_text(file, MAX_SPEC_BYTES).map_err(|error| {
        Report::new(Finding::Unreadable, messages::limits::unreadable(file, error))
    })?;
    let screened = screen(&source).map_err(|Unsafe { what, line }| {
        Report::new(
            Finding::Unsafe,
            messages::lean::unsafe_spec(
                format!("{}:{line}", path::name(file)),
                crate::sys::text::cut(&what, 60),
            ),
        )
    })?;
    for import in &screened.imports {
        let from_toolchain = matches!(
            import.split('.').next().unwrap_or_default(),
            "Init" | "Std" | "Lean" | "Lake"
        );
        let mut candidates = folders
            .iter()
            .map(|folder| path::child(folder, &format!("{}.lean", import.replace('.', "/"))));
        if !from_toolchain
            && !seen.contains(import)
            && !import.split('.').any(str::is_empty)
            && let Some(local) = candidates.find(|candidate| disk::is_file(candidate))
        {
            add(import, &local, folders, seen, modules)?;
        }
    }
    modules.push(Module { name: name.to_owned(), path: file.to_owned(), source, screened });
    Ok(())
}
