//! Jupyter notebooks: the JSON, and then each code cell in its own language.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Diagnostic, Finding, Findings, Language, MAX_DIAGNOSTICS, Verdict, json};
use crate::messages::syntax as say;
use crate::sys::parse_guard::{self, LimitExceeded, Limits};
use crate::sys::process::Children;
use crate::sys::text::{cut, pattern};

/// Pictures in the outputs make a notebook far larger than its code.
pub(super) const LIMITS: Limits = Limits { max_bytes: 32 << 20, ..Limits::DATA };
const TIME_FOR_ALL_CELLS: Duration = Duration::from_secs(20);
/// By the kernel's language, the checker of its cells. A cell of Rust, Go or Java is no whole file,
/// so their parsers would raise false alarms.
const KERNELS: [(&str, &str); 5] = [
    ("python", "ipy"),
    ("javascript", "js"),
    ("typescript", "ts"),
    ("bash", "bash"),
    ("powershell", "powershell"),
];

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Option<Vec<RawCell<'a>>>,
    #[serde(default)]
    metadata: Value,
    nbformat: Option<u64>,
}

#[derive(Deserialize)]
struct RawCell<'a> {
    cell_type: String,
    /// A string, or a list of strings.
    #[serde(borrow)]
    source: &'a RawValue,
    #[serde(default)]
    metadata: Value,
}

struct CodeCell {
    /// Among all cells, from 1.
    number: usize,
    language: &'static Language,
    code: String,
    /// Where its source starts in the file.
    offset: usize,
}

pub(super) async fn check(children: &Children, text: &str) -> Result<Verdict, LimitExceeded> {
    let (began, owned) = (Instant::now(), text.to_owned());
    // The scan for absurd nesting would count the brackets in outputs. serde limits its own depth.
    let cells = match parse_guard::run(LIMITS, text.len(), move || Ok(code_cells(&owned)))? {
        Ok(cells) => cells,
        Err(verdict) => return Ok(verdict),
    };
    let (mut findings, mut undecided) = (Findings::new(), None);
    for cell in &cells {
        if began.elapsed() > TIME_FOR_ALL_CELLS {
            return Err(LimitExceeded::Deadline);
        }
        match super::text(children, "cell", &cell.code, Some(cell.language)).await {
            Verdict::Errors(errors) => findings.extend(errors.first().map(|e| cell.place(text, e))),
            Verdict::Undecided(why) => undecided = Some(why),
            Verdict::Ok | Verdict::NotApplicable(_) => {}
        }
        if findings.len() >= MAX_DIAGNOSTICS {
            break;
        }
    }
    Ok(match undecided {
        Some(why) if findings.is_empty() => Verdict::Undecided(why),
        _ => super::verdict(text, findings),
    })
}

/// The cells to check, or the verdict if there can be none.
fn code_cells(text: &str) -> Result<Vec<CodeCell>, Verdict> {
    let error = |finding| super::verdict(text, vec![finding]);
    let notebook: Notebook =
        serde_json::from_str(text).map_err(|why| error(json::finding(text, &why)))?;
    if notebook.nbformat.is_some_and(|format| format < 4) {
        return Err(Verdict::NotApplicable(say::dialect("nbformat 3")));
    }
    let cells =
        notebook.cells.ok_or_else(|| error(Finding::at(0_usize, "missing field `cells`")))?;
    let kernel = kernel_language(&notebook.metadata);
    let Some((_, checker)) = KERNELS.iter().find(|(name, _)| *name == kernel) else {
        return Err(Verdict::NotApplicable(say::dialect(cut(&kernel, 40))));
    };
    let mut found = Vec::new();
    for (cell, number) in cells.iter().zip(1..).filter(|(cell, _)| cell.cell_type == "code") {
        let source = cell.source.get();
        let offset = source.as_ptr().addr().saturating_sub(text.as_ptr().addr());
        let code = serde_json::from_str::<String>(source)
            .or_else(|_| serde_json::from_str::<Vec<String>>(source).map(|lines| lines.concat()))
            .map_err(|_| error(Finding::at(offset, "a cell's source must be text")))?;
        let language = checker_of(&code, checker).filter(|_| !cell.is_exempt(&kernel));
        if let Some(language) = language.and_then(Language::named) {
            found.push(CodeCell { number, language, code, offset });
        }
    }
    Ok(found)
}

/// Jupyter runs Python in a notebook that names no kernel.
fn kernel_language(metadata: &Value) -> String {
    let field = |pointer| metadata.pointer(pointer).and_then(Value::as_str).map(str::to_lowercase);
    let language = field("/kernelspec/language").or_else(|| field("/language_info/name"));
    let is_python_2 = field("/language_info/version").is_some_and(|one| one.starts_with("2."))
        || field("/kernelspec/name").is_some_and(|name| name == "python2");
    match language.or_else(|| field("/kernelspec/name")) {
        Some(other) if !other.contains("python") => other,
        _ if is_python_2 => "Python 2".to_owned(),
        _ => "python".to_owned(),
    }
}

/// A magic at the top of a cell can give it another language. `checker` is the kernel's.
fn checker_of(code: &str, checker: &'static str) -> Option<&'static str> {
    // Databricks and Zeppelin name a cell's language with a single `%`.
    let top = pattern!(r"\A(?:\s*#.*\n)*\s*(?:%%(\w+)|%(?:sql|md|scala|r|sh|fs)(?-u:\b))");
    let Some(magic) = top.captures(code) else {
        return (checker == "ipy" || !code.trim_start().starts_with(['%', '!'])).then_some(checker);
    };
    match magic.get(1)?.as_str() {
        "time" | "timeit" | "capture" | "prun" if checker == "ipy" => Some(checker),
        "bash" | "sh" => Some("bash"),
        _ => None,
    }
}

impl RawCell<'_> {
    /// Whether its author expects it to fail, or has chosen another language for it in an editor.
    fn is_exempt(&self, kernel: &str) -> bool {
        let tags = self.metadata.get("tags").and_then(Value::as_array);
        let chosen = self.metadata.pointer("/vscode/languageId").and_then(Value::as_str);
        tags.into_iter().flatten().any(|tag| tag == "raises-exception")
            || chosen.is_some_and(|language| language != kernel)
    }
}

impl CodeCell {
    /// Moves an error from the cell's code to its place in the file.
    fn place(&self, file: &str, error: &Diagnostic) -> Finding {
        let mut lines = self.code.split_inclusive('\n');
        let above = lines.by_ref().take(error.line - 1).flat_map(str::encode_utf16).count();
        let before = lines.next().unwrap_or_default().chars().take(error.column - 1);
        let units = above + before.map(char::len_utf16).sum::<usize>();
        let source = file.get(self.offset..).unwrap_or_default();
        let message = format!("cell {}, line {}: {}", self.number, error.line, error.message);
        Finding::at(self.offset + offset_in_json(source, units), message)
    }
}

/// Where the text of the JSON strings in `source` reaches this many UTF-16 units. Each escape
/// stands for one unit.
fn offset_in_json(source: &str, mut units: usize) -> usize {
    let (mut characters, mut is_in_string) = (source.char_indices(), false);
    while let Some((offset, character)) = characters.next() {
        match character {
            '"' => is_in_string = !is_in_string,
            ']' if !is_in_string => return offset,
            _ if !is_in_string => {}
            _ if units == 0 => return offset,
            _ => {
                if character == '\\' && characters.next().is_some_and(|(_, kind)| kind == 'u') {
                    characters.nth(3);
                }
                units = units.saturating_sub(character.len_utf16());
            }
        }
    }
    0
}
