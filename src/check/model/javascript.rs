//! A JavaScript or TypeScript subject and the files that it imports, as code that any Node runs.

use std::collections::BTreeMap;
use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::ast::Statement;
use oxc_codegen::Codegen;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;
use oxc_transformer::{TransformOptions, Transformer};
use serde::Serialize;
use serde_json::{Value, json};

use crate::check::javascript::limit_speculation;
use crate::messages::{Text, limits, links as say};
use crate::sys::parse_guard::{self, LimitExceeded, Limits};
use crate::workspace::{disk, path};

/// In the order in which an import without one is looked for.
pub(super) const EXTENSIONS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];
const MAX_MODULES: usize = 200;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CompiledModule {
    code: String,
    is_common_js: bool,
    /// By specifier, the files that its relative imports name. Node finds the others.
    imports: BTreeMap<String, String>,
}

/// By path, for `driver.cjs`.
pub(super) fn modules(subject: &str) -> Result<Value, Text> {
    let (mut modules, mut wanted) = (BTreeMap::new(), vec![subject.to_owned()]);
    while let Some(file) = wanted.pop() {
        if modules.contains_key(&file) || !EXTENSIONS.contains(&path::extension(&file).as_str()) {
            continue;
        }
        if modules.len() >= MAX_MODULES {
            return Err(say::cannot_load(limits::too_many_files(MAX_MODULES)));
        }
        let text = crate::check::read(&file);
        let text = text.map_err(|error| limits::unreadable(path::name(&file), error))?;
        let name = file.clone();
        let module = parse_guard::run(Limits::SOURCE, text.len(), move || prepare(&name, text));
        let module = module.map_err(LimitExceeded::text)?.map_err(say::cannot_load)?;
        wanted.extend(module.imports.values().cloned());
        modules.insert(file, module);
    }
    Ok(json!(modules))
}

/// The inner error is a syntax error.
fn prepare(file: &str, text: String) -> Result<Result<CompiledModule, String>, LimitExceeded> {
    parse_guard::scan(&text)?;
    let kind = SourceType::from_extension(&path::extension(file)).unwrap_or_default();
    if kind.is_typescript() {
        limit_speculation(&text)?;
    }
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, &text, kind).with_options(options).parse();
    if let Some(error) = parsed.diagnostics.first() {
        return Ok(Err(format!("{}: {}", path::name(file), error.message)));
    }
    let mut program = parsed.program;
    let mut code = text.clone();
    if kind.is_typescript() || path::extension(file) == "jsx" {
        let semantic = SemanticBuilder::new().with_enum_eval(true).build(&program).semantic;
        let scoping = semantic.into_scoping();
        Transformer::new(&allocator, Path::new(file), &TransformOptions::default())
            .build_with_scoping(scoping, &mut program);
        code = Codegen::new().build(&program).code;
    }
    let resolved = |specifier: &str| Some((specifier.to_owned(), resolve(file, specifier)?));
    let imports = program.body.iter().filter_map(specifier).filter_map(resolved).collect();
    let is_common_js = !program.body.iter().any(Statement::is_module_declaration)
        && !matches!(path::extension(file).as_str(), "mjs" | "mts");
    Ok(Ok(CompiledModule { code, is_common_js, imports }))
}

fn specifier<'a>(statement: &Statement<'a>) -> Option<&'a str> {
    let source = match statement {
        Statement::ImportDeclaration(import) => &import.source,
        Statement::ExportAllDeclaration(export) => &export.source,
        Statement::ExportFromDeclaration(export) => &export.source,
        _ => return None,
    };
    Some(source.value.as_str())
}

/// As a bundler does: `./a` or `./a.js` may be `a.ts`, and a folder is its `index`.
fn resolve(from: &str, specifier: &str) -> Option<String> {
    if !specifier.starts_with('.') {
        return None;
    }
    let joined = path::join(path::parent(from)?, specifier, cfg!(windows));
    let typed = path::normalize(&joined, cfg!(windows));
    let stem = [".js", ".mjs", ".cjs", ".jsx"].iter().find_map(|end| typed.strip_suffix(end));
    let stems = [stem.unwrap_or(&typed).to_owned(), path::child(&typed, "index")];
    let guesses = stems.iter().flat_map(|stem| EXTENSIONS.map(|end| format!("{stem}.{end}")));
    [typed.clone()].into_iter().chain(guesses).find(|file| disk::is_file(file))
}
