//! Checking a spec runs the agent's code, so a spec may hold declarations and proofs, and nothing
//! that executes.
//!
//! Lean is given the text that was screened, with its comments blanked, and strings are screened
//! like code.
//! So a spec gains nothing by making this file and Lean disagree on where a comment or a string
//! ends.

use crate::sys::text::pattern;

#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "import", "theorem", "lemma", "example", "def", "abbrev", "instance", "structure", "class",
    "inductive", "axiom", "opaque", "mutual", "namespace", "section", "end", "open", "export",
    "variable", "universe", "include", "omit", "private", "protected", "noncomputable", "nonrec",
    "partial", "local", "scoped", "deriving", "attribute", "set_option", "termination_by",
    "decreasing_by", "where", "seal", "unseal", "grind_pattern", "public",
];
const HASH_COMMANDS: &[&str] = &["check", "print", "reduce", "synth", "v"];
/// Commands that extend Lean, and terms and tactics that run code or read files.
#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "unsafe", "macro", "macro_rules", "syntax", "elab", "elab_rules", "notation", "infix", "infixl",
    "infixr", "postfix", "initialize", "simproc", "dsimproc", "run_cmd", "run_elab", "run_meta",
    "run_tac", "by_elab", "include_str", "native_decide", "bv_decide", "bv_check", "implemented_by",
    "extern", "idbg", "IO", "BaseIO", "EIO", "Lean", "System", "unif_hint", "binder_predicate",
    "reprove", "init_quot", "test_extern", "unlock_limits", "coinductive", "simproc_decl",
    "dsimproc_decl", "simproc_pattern", "elab_stx_quot", "def_eval_config_item",
    "set_library_suggestions", "show_panel_widgets", "grind_propagator", "tactic_extension",
    "with_weak_namespace",
];
const REFUSED_PREFIXES: [&str; 5] = ["unsafe", "builtin_", "register_", "declare_", "cbv_simproc"];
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

struct Blanked {
    /// The source without comments.
    code: String,
    /// Without strings either.
    bare: String,
}

fn blank(source: &str) -> Blanked {
    let (mut code, mut bare) = (String::new(), String::new());
    let (mut rest, mut depth) = (source, 0usize);
    while let Some(c) = rest.chars().next() {
        let (length, comment, string) = if rest.starts_with("/-") {
            depth += 1;
            (2, true, false)
        } else if depth > 0 {
            let closes = rest.starts_with("-/");
            depth -= usize::from(closes);
            (if closes { 2 } else { c.len_utf8() }, true, false)
        } else if rest.starts_with("--") {
            (rest.find('\n').unwrap_or(rest.len()), true, false)
        } else if let Some(literal) = "\"'"
            .contains(c)
            .then(|| pattern!(r#"(?s)^(?:"(?:[^"\\]|\\.)*"|'\\?"')"#).find(rest))
            .flatten()
        {
            (literal.len(), false, true)
        } else {
            (c.len_utf8(), false, false)
        };
        let (taken, after) = rest.split_at(length);
        let blanks = || taken.chars().map(|c| if c == '\n' { c } else { ' ' });
        if comment {
            code.extend(blanks());
        } else {
            code.push_str(taken);
        }
        if comment || string {
            bare.extend(blanks());
        } else {
            bare.push_str(taken);
        }
        rest = after;
    }
    // Left for Lean to reject.
    if depth > 0 {
        code.push_str("/-");
    }
    Blanked { code, bare }
}

pub(super) fn screen(source: &str) -> Result<Screened, Unsafe> {
    let Blanked { code, bare } = blank(&source.replace("\r\n", "\n"));
    let refuse = |text: &str, found: regex::Match| {
        let lines_before = text.bytes().take(found.start()).filter(|byte| *byte == b'\n').count();
        Err(Unsafe { what: found.as_str().to_owned(), line: lines_before + 1 })
    };
    let header =
        pattern!(r"^(?:\s*import\s+[\w.]+)*").find(&code).map_or("", |header| header.as_str());
    let imports = header.split_whitespace().skip(1).step_by(2).map(str::to_owned).collect();

    for found in
        pattern!(r"#?[A-Za-z0-9_]+").find_iter(&code).filter(|found| found.start() >= header.len())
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
            || REFUSED_PREFIXES
                .iter()
                .any(|prefix| word.starts_with(prefix) || (glued && word.contains(prefix)))
        {
            return refuse(&code, found);
        }
    }
    // `decide +native`, and `prefix`, which is also a common name.
    if let Some(found) =
        pattern!(r#"\+\s*«?native|native»?\s*:=|\bprefix\s*:\s*\w+\s*(\(.*\))?\s*""#).find(&code)
    {
        return refuse(&code, found);
    }
    for found in pattern!(r"set_option\s*(\S*)\s*(\w*)").captures_iter(&code) {
        let (name, value) = (&found[1], &found[2]);
        let off = matches!(name, "autoImplicit" | "relaxedAutoImplicit") && value == "false";
        if !(OPTIONS.contains(&name)
            || name.starts_with("linter.")
            || name.starts_with("pp.")
            || off)
        {
            return refuse(&code, found.get_match());
        }
    }
    for found in pattern!(r"(?:@\[|attribute\s*\[)([^\]]*)").captures_iter(&code) {
        let admitted = |entry: &str| {
            let name = entry
                .split(|c: char| c.is_whitespace() || "↓↑←-".contains(c))
                .find(|word| !word.is_empty() && !matches!(*word, "local" | "scoped"));
            name.is_some_and(|name| ATTRIBUTES.contains(&name)) && !entry.contains('[')
        };
        if found[1].matches('"').count() % 2 == 1 || !found[1].split(',').all(admitted) {
            return refuse(&code, found.get_match());
        }
    }
    // What starts a paragraph is a command, perhaps one from a library or a later Lean.
    let paragraphs = source.replace("\r\n", "\n");
    let mut after_blank = true;
    for (number, (line, typed)) in bare.lines().zip(paragraphs.lines()).enumerate() {
        let word =
            line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
        if after_blank && !word.is_empty() && !COMMANDS.contains(&word) {
            return Err(Unsafe { what: word.to_owned(), line: number + 1 });
        }
        after_blank = typed.trim().is_empty() || (after_blank && line.trim().is_empty());
    }
    let states_theorem = pattern!(r"(^|[\s\]])(theorem|lemma)\s").is_match(&bare);
    Ok(Screened {
        states_theorem,
        assumes: pattern!(r"\b(sorry|sorryAx|admit|axiom)\b").is_match(&bare),
        imports,
        code,
    })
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
            "module\ntheorem t : True := trivial",
            "def x := 1 import Other",
        ] {
            assert!(screen(source).is_err(), "{source}");
        }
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
