//! PowerShell. The in-process grammar rejects valid code, so its error counts only once pwsh's own
//! parser confirms it.

use std::time::Duration;

use super::{Diagnostic, Verdict};
use crate::effects::powershell;
use crate::messages;
use crate::sys::parse_guard::{self, LimitExceeded, Limits};
use crate::sys::process::{Children, Job};

/// Parses standard input and runs none of it. Types and modules that are not loaded here are no
/// syntax errors.
const PARSE: &str = "\
    $reader = [IO.StreamReader]::new([Console]::OpenStandardInput(), [Text.Encoding]::UTF8); \
    $errors = $null; $text = $reader.ReadToEnd(); \
    $null = [Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$errors); \
    $real = @($errors \
        | Where-Object ErrorId -NotMatch 'NotFound|Dsc|Configuration|LoadingAssembly' \
        | Select-Object -First 50); \
    ConvertTo-Json -Compress -EscapeHandling EscapeNonAscii -InputObject @($real \
        | ForEach-Object { ,@($_.Extent.StartLineNumber, $_.Extent.StartColumnNumber, $_.Message) \
    })";

pub(super) async fn check(children: &Children, text: &str) -> Result<Verdict, LimitExceeded> {
    let script = text.to_owned();
    if !parse_guard::run(Limits::HEAVY, text.len(), move || {
        Ok(powershell::parse(&script)?.root_node().has_error())
    })? {
        return Ok(Verdict::Ok);
    }
    let job = Job {
        argv: ["pwsh", "-NoProfile", "-NonInteractive", "-Command", PARSE]
            .map(str::to_owned)
            .into(),
        env: vec![
            ("POWERSHELL_TELEMETRY_OPTOUT", "1".to_owned()),
            ("POWERSHELL_UPDATECHECK", "Off".to_owned()),
        ],
        stdin: text.to_owned(),
        timeout: Duration::from_secs(20),
        ..Job::default()
    };
    let said = children.run(job).await.ok().filter(|said| said.code == 0);
    let errors = said
        .and_then(|said| serde_json::from_str::<Vec<(usize, usize, String)>>(&said.stdout).ok());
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
        None => Verdict::Undecided(messages::syntax::unconfirmed("pwsh")),
        Some(errors) if errors.is_empty() => Verdict::Ok,
        Some(errors) => Verdict::Errors(errors.iter().map(diagnostic).collect()),
    })
}
