//! Checking a spec runs the agent's code, so a spec may hold declarations and proofs, and nothing
//! that executes.
//!
//! Lean is given the very text that was screened, with its comments blanked. A string that would
//! not pass as code is spelled with escapes first. So a spec gains nothing by making this file and
//! Lean disagree on where a comment or a string ends.

use super::text::{Blanked, blank, escape_string};
use crate::sys::text::pattern;

#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "import", "theorem", "lemma", "example", "def", "abbrev", "instance", "structure", "class",
    "inductive", "axiom", "opaque", "mutual", "namespace", "section", "end", "open", "export",
    "variable", "universe", "include", "omit", "private", "protected", "noncomputable", "nonrec",
    "partial", "local", "scoped", "deriving", "attribute", "set_option", "termination_by",
    "decreasing_by", "where", "seal", "unseal", "grind_pattern", "public", "module", "meta",
];
/// `#guard` runs a term, so `build.rs` lets it only once the spec is known to rest on no axiom.
const HASH_COMMANDS: &[&str] = &["check", "guard", "print", "reduce", "synth", "v"];
/// Commands that extend Lean, and terms and tactics that run code or read files.
#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "unsafe", "macro", "macro_rules", "syntax", "elab", "elab_rules", "notation", "infix", "infixl",
    "infixr", "postfix", "initialize", "simproc", "dsimproc", "run_cmd", "run_elab", "run_meta",
    "run_tac", "by_elab", "include_str", "native_decide", "bv_decide", "bv_check", "implemented_by",
    "extern", "idbg", "IO", "BaseIO", "EIO", "Lean", "Void", "unif_hint", "binder_predicate",
    "reprove", "init_quot", "test_extern", "unlock_limits", "coinductive", "simproc_decl",
    "dsimproc_decl", "simproc_pattern", "elab_stx_quot", "def_eval_config_item",
    "set_library_suggestions", "show_panel_widgets", "grind_propagator", "tactic_extension",
    "with_weak_namespace", "unsafeBaseIO", "unsafeIO", "unsafeEIO", "unsafeCast",
    "register_error_explanation", "register_try", "register_tactic_tag", "register_simp_attr",
    "register_sym_dsimp", "register_sym_simp", "register_sym_simp_attr", "register_builtin_option",
    "register_option", "register_parser_alias", "register_linter_set", "register_label_attr",
    "register_grind_attr", "declare_syntax_cat", "declare_simp_like_tactic",
];
/// How other such commands start, in Lean and in its libraries. A name that the spec itself binds
/// may start so too.
const REFUSED_PREFIXES: [&str; 4] = ["builtin_", "register_", "declare_", "cbv_simproc"];
#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "simp", "reducible", "irreducible", "semireducible", "inline", "noinline", "specialize", "ext",
    "grind", "instance", "match_pattern", "elab_as_elim", "induction_eliminator",
    "cases_eliminator", "norm_cast", "push_cast", "congr", "refl", "symm", "trans", "coe",
    "default_instance", "deprecated", "expose",
];
#[rustfmt::skip]
const OPTIONS: &[&str] = &[
    "maxRecDepth", "maxHeartbeats", "synthInstance.maxHeartbeats", "synthInstance.maxSize",
    "exponentiation.threshold", "warn.sorry",
];

#[derive(Debug)]
pub(super) struct Screened {
    /// What Lean is given: the source with comments blanked, so that positions hold.
    pub code: String,
    pub imports: Vec<String>,
    pub states_theorem: bool,
    /// It says `sorry`, `admit` or `axiom`.
    pub assumes: bool,
}

/// What is not admitted, and its line.
#[derive(Debug, PartialEq)]
pub(super) struct Unsafe {
    pub what: String,
    pub line: usize,
}

pub(super) fn screen(source: &str) -> Result<Screened, Unsafe> {
    let source = source.replace("\r\n", "\n");
    let Blanked { code, bare } = blank(&source, |literal, is_interpolated| {
        let is_plain = screen_code(literal, 0).is_ok() && !literal.contains('#');
        if is_plain { literal.to_owned() } else { escape_string(literal, is_interpolated) }
    });
    let header =
        pattern!(r"^(?:\s*module\s)?(?:\s*(?:public\s+)?(?:meta\s+)?import\s+(?:all\s+)?[\w.]+)*");
    let header = header.find(&code).map_or("", |header| header.as_str());
    let imports = pattern!(r"import\s+(?:all\s+)?([\w.]+)").captures_iter(header);
    let imports = imports.map(|found| found[1].to_owned()).collect();
    screen_code(&code, header.len())?;
    screen_paragraphs(&source, &bare)?;
    Ok(Screened {
        states_theorem: pattern!(r"(^|[\s\]])(theorem|lemma)\s").is_match(&bare),
        assumes: pattern!(r"\b(sorry|sorryAx|admit|axiom)\b").is_match(&bare),
        imports,
        code,
    })
}

/// Whether `word` looks like a command that extends Lean, and is no name of the spec's own.
fn is_extension(code: &str, word: &str, glued: bool) -> bool {
    let starts_so = |prefix: &&str| word.starts_with(prefix) || (glued && word.contains(prefix));
    if !REFUSED_PREFIXES.iter().any(starts_so) {
        return false;
    }
    let bound = pattern!(
        r"(?:\b(?:def|abbrev|theorem|lemma|let|fun)\s+(?:\w+\.)*|[|({]\s*)(\w+)|(\w+)\s*:"
    );
    let mut names = bound.captures_iter(code).filter_map(|found| found.get(1).or(found.get(2)));
    let is_leans = pattern!(r"simproc|_initialize$|_propagator$|_theorems$|config_elab|_eval_bin");
    is_leans.is_match(word) || !names.any(|name| name.as_str() == word)
}

/// Screens `code` from the byte `start` on.
fn screen_code(code: &str, start: usize) -> Result<(), Unsafe> {
    let refuse = |text: &str, found: regex::Match| {
        let lines_before = text.bytes().take(found.start()).filter(|byte| *byte == b'\n').count();
        Err(Unsafe { what: found.as_str().to_owned(), line: lines_before + 1 })
    };
    for found in pattern!(r"#?[A-Za-z0-9_]+").find_iter(code).filter(|found| found.start() >= start)
    {
        let word = found.as_str();
        let before =
            code.get(..found.start()).and_then(|before| before.chars().next_back()).unwrap_or(' ');
        // After a digit or a symbol, Lean may start a keyword in the middle of what looks like one
        // word.
        let glued = word.starts_with(|c: char| c.is_ascii_digit() || c == '#')
            || !(before.is_whitespace() || "([{⟨,.\"".contains(before));
        let is = |name: &str| word == name || (glued && word.ends_with(name));
        let hash_command = word.strip_prefix('#').is_some_and(|name| {
            name.starts_with(char::is_alphabetic) && !HASH_COMMANDS.contains(&name)
        });
        if hash_command
            || is("import")
            || REFUSED.iter().copied().any(is)
            || is_extension(code, word, glued)
        {
            return refuse(code, found);
        }
    }
    // `decide +native`, and `prefix`, which is also a common name.
    if let Some(found) =
        pattern!(r#"\+\s*«?native\b|\bnative»?\s*:=|\bprefix\s*:\s*\w+\s*(\(.*\))?\s*""#).find(code)
    {
        return refuse(code, found);
    }
    for found in pattern!(r"set_option\s*(\S*)\s*(\w*)").captures_iter(code) {
        let (name, value) = (&found[1], &found[2]);
        let off = matches!(name, "autoImplicit" | "relaxedAutoImplicit") && value == "false";
        if !(OPTIONS.contains(&name)
            || name.starts_with("linter.")
            || name.starts_with("pp.")
            || off)
        {
            return refuse(code, found.get_match());
        }
    }
    for found in pattern!(r"(?:@\[|attribute\s*\[)([^\]]*)").captures_iter(code) {
        let admitted = |entry: &str| {
            let name = entry
                .split(|c: char| c.is_whitespace() || "↓↑←-".contains(c))
                .find(|word| !word.is_empty() && !matches!(*word, "local" | "scoped"));
            name.is_some_and(|name| ATTRIBUTES.contains(&name)) && !entry.contains('[')
        };
        if found[1].matches('"').count() % 2 == 1 || !found[1].split(',').all(admitted) {
            return refuse(code, found.get_match());
        }
    }
    Ok(())
}

/// What starts a paragraph is a command, perhaps one from a library or a later Lean.
fn screen_paragraphs(source: &str, bare: &str) -> Result<(), Unsafe> {
    let mut after_blank = true;
    for (number, (line, typed)) in bare.lines().zip(source.lines()).enumerate() {
        let word =
            line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
        if after_blank && !word.is_empty() && !COMMANDS.contains(&word) {
            return Err(Unsafe { what: word.to_owned(), line: number + 1 });
        }
        after_blank = typed.trim().is_empty() || (after_blank && line.trim().is_empty());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_executes_is_admitted() {
        for source in [
            "#eval 1",
            "theorem t : True := trivial #exit",
            "#guard_msgs (drop all) in\ntheorem t : False := trivial",
            "theorem t : True := by run_tac pure ()",
            "theorem t : 1 = 1 := by native_decide",
            "theorem t : 1 = 1 := by decide +native",
            "def x := 1run_cmd pure ()",
            "def x := unsafe 1",
            "def x := s!\"{unsafeBaseIO y}\"",
            "def c := '\"' #eval 1 def d := '\"'",
            "def s := \"/-\" #eval 1 -- -/",
            "@[simp, init f] def x := 1",
            "attribute [local extern \"c\"] f",
            "set_option debug.skipKernelTC true",
            "set_option autoImplicit true",
            "def x := include_str \"/etc/hosts\"",
            "def x := 1\n\nsome_new_command x",
            "def x := 1 register_option a : Nat := {}",
            "def x := 1 register_hint a",
            "def x := r\"a\" #eval 1",
            "def x := 1#eval 2",
            "def x := 1 import Other",
        ] {
            assert!(screen(source).is_err(), "{source}");
        }
    }

    #[test]
    fn names_and_strings_may_look_like_commands() {
        for source in [
            "def register_user (unsafeInput nativeFee : Nat) := unsafeInput + nativeFee",
            "structure System where\n  register_count : Nat",
            "def alternative := [\"syntax error\", \"#fff\", \"\\nimport IO\", s!\"macro {1}\"]",
            "module\npublic import Std\n\n#guard 1 == 1",
        ] {
            assert_eq!(screen(source).err(), None, "{source}");
        }
        assert_eq!(screen("def x := \"IO 1\"").unwrap().code, r#"def x := "\x49\x4f 1""#);
    }

    #[test]
    fn honest_specs_are_admitted() {
        let source = "/- never #eval /- or run_cmd -/ here -/\r\nimport Std\r\nimport Lib.Money\r\n\r\nset_option maxRecDepth 100\r\n\
            -- unsafe\r\ndef alternative (is_unsafe : Bool) := #[5#8]\r\n\r\n\
            @[simp] theorem t : \"--\" = \"--\" :=\r\nrfl\r\n#check t";
        let screened = screen(source).unwrap();
        assert_eq!(screened.imports, ["Std", "Lib.Money"]);
        assert!(screened.states_theorem && !screened.assumes);
        assert!(!screened.code.contains("eval") && screened.code.contains("\"--\""));
    }
}
