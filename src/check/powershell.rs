//! PowerShell. The in-process grammar rejects valid code, so its error counts only once the parser
//! of PowerShell itself confirms it.

use std::time::Duration;

use super::{Diagnostic, Verdict};
use crate::effects::powershell;
use crate::messages;
use crate::sys::parse_guard::{self, LimitExceeded, Limits};
use crate::sys::process::{Children, Job};
use crate::sys::scripts;
use crate::sys::text::pattern;

/// Parses standard input and runs none of it, and prints a line for each error. Types and modules
/// that are not loaded here are no syntax errors. It keeps to what Windows PowerShell 5.1 has, and
/// passes bytes both ways, so that no code page comes into it.
const PARSE: &str = "\
    $reader = [IO.StreamReader]::new([Console]::OpenStandardInput(), [Text.Encoding]::UTF8); \
    $errors = $null; $text = $reader.ReadToEnd(); \
    $null = [Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$errors); \
    $lines = @($errors \
        | Where-Object ErrorId -NotMatch 'NotFound|Dsc|Configuration|LoadingAssembly' \
        | Select-Object -First 50 \
        | ForEach-Object { '{0} {1} {2}' -f $_.Extent.StartLineNumber, \
            $_.Extent.StartColumnNumber, ($_.Message -replace '\\s+', ' ') }); \
    $bytes = [Text.Encoding]::UTF8.GetBytes((@('parsed') + $lines) -join [char]10); \
    [Console]::OpenStandardOutput().Write($bytes, 0, $bytes.Length)";

/// The line, the column and the message of each error. `None` if [`PARSE`] did not come to its end.
fn errors_in(output: &str) -> Option<Vec<(usize, usize, String)>> {
    let error = |line: &str| {
        let mut parts = line.splitn(3, ' ');
        Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?.to_owned()))
    };
    output.strip_prefix("parsed")?.lines().skip(1).map(error).collect()
}

pub(super) async fn check(children: &Children, text: &str) -> Result<Verdict, LimitExceeded> {
    let script = text.to_owned();
    if !parse_guard::run(Limits::HEAVY, text.len(), move || {
        Ok(powershell::parse(&script)?.root_node().has_error())
    })? {
        return Ok(Verdict::Ok);
    }
    let program = scripts::powershell();
    // To 5.1, the newer syntax of such a script would be an error.
    let wants_later = pattern!(r"(?im-u)^#requires +-(?:version +[6-9]|psedition +core)");
    if program == scripts::WINDOWS_POWERSHELL && wants_later.is_match(text) {
        return Ok(Verdict::Undecided(messages::syntax::unconfirmed("pwsh")));
    }
    let job = Job {
        argv: scripts::powershell_argv(program, PARSE),
        env: vec![
            ("POWERSHELL_TELEMETRY_OPTOUT", "1".to_owned()),
            ("POWERSHELL_UPDATECHECK", "Off".to_owned()),
        ],
        stdin: text.to_owned(),
        timeout: Duration::from_secs(20),
        ..Job::default()
    };
    let said = children.run(job).await.ok().filter(|said| said.code == 0);
    let errors = said.and_then(|said| errors_in(&said.stdout));
    let diagnostic = |(line, units, message): &(usize, usize, String)| {
        // pwsh counts columns in UTF-16.
        let before: Vec<_> = text
            .lines()
            .nth(line.saturating_sub(1))
            .unwrap_or_default()
            .encode_utf16()
            .take(units.saturating_sub(1))
            .collect();
        Diagnostic::at(text, *line, char::decode_utf16(before).count() + 1, message)
    };
    Ok(match errors {
        None => Verdict::Undecided(messages::syntax::unconfirmed(program)),
        Some(errors) if errors.is_empty() => Verdict::Ok,
        Some(errors) => Verdict::Errors(errors.iter().map(diagnostic).collect()),
    })
}
