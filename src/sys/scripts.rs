//! PowerShell scripts and batch files, which are no programs of their own.

use std::ffi::OsString;

use super::text::pattern;

#[derive(Clone, Copy)]
pub(super) enum Script {
    PowerShell,
    Batch,
}

impl Script {
    pub(super) fn of(file: &str) -> Option<Self> {
        match file.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "ps1" => Some(Self::PowerShell),
            "cmd" | "bat" => Some(Self::Batch),
            _ => None,
        }
    }
}

/// Version 5.1, which is all that a stock Windows has.
pub(crate) const WINDOWS_POWERSHELL: &str = "powershell";

/// The name of the PowerShell to use: version 7, unless only 5.1 is on `PATH`.
pub(crate) fn powershell() -> &'static str {
    powershell_on(std::env::var_os("PATH"))
}

fn powershell_on(folders: Option<OsString>) -> &'static str {
    let is_there = |name: &&str| which::which_in(name, folders.as_ref(), ".").is_ok();
    ["pwsh", WINDOWS_POWERSHELL].into_iter().find(is_there).unwrap_or("pwsh")
}

/// The command line on which `program` runs `code`, which must hold no double quote: 5.1 and 7
/// read those differently. A stock Windows runs no script file without the `Bypass`.
pub(crate) fn powershell_argv(program: &str, code: &str) -> Vec<String> {
    [program, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", code]
        .map(str::to_owned)
        .into()
}

/// The command line that runs a script with its arguments, and has it print UTF-8. It fails if the
/// script throws or does not parse, and else ends as the script's `exit` or its last program did.
pub(super) fn powershell_running(argv: &[String]) -> Vec<String> {
    let quoted = |word: &String| {
        if pattern!(r"^-[A-Za-z][A-Za-z0-9]*$").is_match(word) {
            return word.clone();
        }
        // PowerShell takes curly quotes for straight ones.
        let text = pattern!(r"['‘’‚‛]").replace_all(word, "$0$0");
        format!("('{}')", text.replace('"', "' + [char]34 + '"))
    };
    let call = argv.iter().map(quoted).collect::<Vec<_>>().join(" ");
    let code = format!(
        "try {{ [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) }} catch {{}}; \
        if ($PSStyle) {{ $PSStyle.OutputRendering = 'PlainText' }}; \
        & {call}; if (-not $? -and -not $LASTEXITCODE) {{ exit 1 }}; exit $LASTEXITCODE"
    );
    powershell_argv(powershell(), &code)
}

/// Text in the code page of a new console, which is GBK on a Chinese Windows.
#[cfg(windows)]
pub(super) fn from_code_page(bytes: &[u8]) -> String {
    use windows::Win32::Globalization::{CP_OEMCP, MultiByteToWideChar};

    // No code page makes more than one UTF-16 unit of a byte.
    let mut units = vec![0; bytes.len()];
    // SAFETY: the system is given both slices with their lengths, and keeps neither.
    let count =
        unsafe { MultiByteToWideChar(CP_OEMCP, Default::default(), bytes, Some(&mut units)) };
    units.truncate(usize::try_from(count).unwrap_or(0));
    String::from_utf16_lossy(&units)
}

#[cfg(not(windows))]
pub(super) use super::process::from_utf8 as from_code_page;

#[test]
fn windows_powershell_is_used_where_there_is_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let after_adding = |name: &str| {
        let file = folder.path().join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
        let program = std::fs::File::create(file).unwrap();
        let runnable = std::env::current_exe().unwrap().metadata().unwrap().permissions();
        program.set_permissions(runnable).unwrap();
        powershell_on(Some(folder.path().into()))
    };
    assert_eq!(["other", "powershell", "pwsh"].map(after_adding), ["pwsh", "powershell", "pwsh"]);
}
