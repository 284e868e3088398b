//! JavaScript, TypeScript and JSX, through oxc with its early errors on.

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

use super::language::Script;
use super::{Finding, Findings};
use crate::sys::parse_guard::LimitExceeded;
use crate::sys::text::pattern;

/// Each `f<(` is tried as type arguments and then as a comparison, so nesting them doubles time and
/// memory.
const MAX_SPECULATION: usize = 12;
/// In `a < b, a < b, …` each `<` is tried as type arguments that hold all the rest.
const MAX_OPEN_ANGLES: usize = 256;

pub(super) fn check(text: &str, script: Script) -> Result<Findings, LimitExceeded> {
    let (module, common) = (SourceType::mjs().with_jsx(true), SourceType::cjs().with_jsx(true));
    // A file is fine if it is fine as a module or as CommonJS. The likelier reading is tried first,
    // and is reported.
    let either = |module: SourceType, common: SourceType| {
        let imports = pattern!(r#"(?m-u)^[ \t]*(import[ {*"']|export[ {*])"#).is_match(text);
        if imports { vec![module, common] } else { vec![common, module] }
    };
    let typed = |kind: SourceType| either(kind.with_module(true), kind.with_commonjs(true));
    let readings = match script {
        Script::Js => either(module, common),
        Script::Module => vec![module],
        Script::CommonJs => vec![common],
        Script::Ts => typed(SourceType::ts()),
        Script::Tsx => typed(SourceType::tsx()),
        Script::Declarations => typed(SourceType::d_ts()),
    };
    if readings.iter().any(|reading| reading.is_typescript()) {
        limit_speculation(text)?;
        if most_open_angles(text) > MAX_OPEN_ANGLES {
            // JavaScript has no type arguments to try, so it can still vouch for plain comparisons.
            return if parse(text, module).is_empty() {
                Ok(Vec::new())
            } else {
                Err(LimitExceeded::TooDeep)
            };
        }
    }
    let mut reported = Vec::new();
    for reading in readings {
        let findings = parse(text, reading);
        if findings.is_empty() {
            return Ok(findings);
        }
        if reported.is_empty() {
            reported = findings;
        }
    }
    Ok(reported)
}

fn parse(text: &str, kind: SourceType) -> Findings {
    let allocator = Allocator::default();
    let options = ParseOptions { parse_regular_expression: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, text, kind).with_options(options).parse();
    let mut errors = parsed.diagnostics;
    if errors.is_empty() {
        errors =
            SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program).diagnostics;
    }
    let findings = errors.iter().map(|error| {
        // For a redeclaration, the later label is the one to fix.
        let label = error
            .labels
            .iter()
            .find(|label| label.primary())
            .or(error.labels.iter().max_by_key(|label| label.offset()));
        Finding::at(label.map_or(0, |label| label.offset() as usize), &error.message)
    });
    findings.collect()
}

pub(super) fn limit_speculation(text: &str) -> Result<(), LimitExceeded> {
    // For each open bracket, whether an unclosed `<` stood before it.
    let mut open: Vec<bool> = Vec::new();
    let (mut after_angle, mut speculative, mut last) = (false, 0, b' ');
    for byte in text.bytes() {
        match byte {
            b'<' => after_angle = true,
            b'>' if last != b'=' => after_angle = false,
            b';' => after_angle = false,
            b'(' | b'[' | b'{' => {
                speculative += usize::from(after_angle);
                open.push(std::mem::take(&mut after_angle));
            }
            b')' | b']' | b'}' => {
                after_angle = open.pop().unwrap_or_default();
                speculative -= usize::from(after_angle);
            }
            _ => {}
        }
        if speculative > MAX_SPECULATION {
            return Err(LimitExceeded::TooDeep);
        }
        last = byte;
    }
    Ok(())
}

/// The most `<` that stand unclosed in one statement, those of the brackets around it included.
fn most_open_angles(text: &str) -> usize {
    // For each open bracket, how many stood before it.
    let mut outer: Vec<usize> = Vec::new();
    let (mut open, mut most, mut last) = (0, 0, b' ');
    for byte in text.bytes() {
        let floor = outer.last().copied().unwrap_or(0);
        match byte {
            b'<' => open += 1,
            b'>' if last != b'=' && open > floor => open -= 1,
            b';' => open = floor,
            b'(' | b'[' | b'{' => outer.push(open),
            b')' | b']' | b'}' => open = outer.pop().unwrap_or(open),
            _ => {}
        }
        most = most.max(open);
        last = byte;
    }
    most
}
