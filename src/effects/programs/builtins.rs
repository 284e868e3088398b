//! The shell's own commands, and what setting a variable can do.

use crate::effects::Why;
use crate::effects::analysis::Analysis;
use crate::effects::marks::{EarlyExit, Pipefail};
use crate::effects::value::{Kind, Stream, Word};

/// Environment variables that change only how output looks.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "LANG", "LANGUAGE", "TZ", "TERM", "COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR", "CLICOLOR",
    "CLICOLOR_FORCE", "GREP_COLOR", "GREP_COLORS", "LS_COLORS", "CI", "GIT_OPTIONAL_LOCKS",
    "GIT_TERMINAL_PROMPT", "PYTHONIOENCODING", "PYTHONUTF8", "PYTHONUNBUFFERED",
];
/// Variables that the shell itself obeys, or that are usually exported already.
#[rustfmt::skip]
const STEERING: &[&str] = &[
    "IFS", "HOME", "ENV", "PS4", "PS1", "PWD", "OLDPWD", "SHELL", "SHELLOPTS", "GLOBIGNORE",
    "EXECIGNORE", "PROMPT_COMMAND", "TMPDIR", "EDITOR", "VISUAL", "OPTIND", "RANDOM", "SECONDS",
    "POSIXLY_CORRECT", "GZIP", "BZIP", "BZIP2", "UNZIP", "TAPE", "path",
];
const STEERING_PREFIXES: [&str; 12] = [
    "BASH", "LD_", "DYLD_", "GIT_", "XDG_", "LESS", "PYTHON", "NODE_", "NPM_", "npm_", "PIP_",
    "PERL",
];
const STEERING_SUFFIXES: [&str; 5] = ["PAGER", "_OPTIONS", "_OPT", "_CONFIG_PATH", "_HOME"];

impl Analysis<'_> {
    /// Sets a shell variable.
    pub(in crate::effects) fn assign(&mut self, name: &str, value: Vec<Word>) {
        let steers = STEERING.contains(&name)
            || matches!(name, "PATH" | "CDPATH" | "FPATH" | "AWKPATH")
            || STEERING_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || STEERING_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
        if steers || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            self.export(name, value.first());
        }
        self.state.may_be_unset.remove(name);
        self.state.variables.insert(name.to_owned(), value);
    }

    /// Puts a variable in the environment of a program.
    pub(in crate::effects) fn export(&mut self, name: &str, value: Option<&Word>) {
        self.unset.exported.insert(name.to_owned());
        let no_pager = matches!(name, "PAGER" | "GIT_PAGER")
            && value.is_none_or(|word| word.is("cat") || word.is(""));
        let whole_lines =
            name == "IFS" && self.part.contains("read") && value.is_none_or(|word| word.is(""));
        let locale = name
            .strip_prefix("LC_")
            .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_uppercase()));
        if !(HARMLESS.contains(&name) || locale || no_pager || whole_lines) {
            self.note(Why::Opaque);
        }
    }
}

pub(in crate::effects) fn cd(analysis: &mut Analysis, name: &str, operands: &[Word]) -> Stream {
    // The folder stack and `OLDPWD` are kept as variables that no script can name.
    let memory = if name == "cd" { "cd -" } else { "dirs" };
    let here = Word::new(Kind::Literal, analysis.state.dirs.join("\0"));
    let mut stack = analysis.state.variables.remove(memory).unwrap_or_default();
    match operands {
        [word] if name != "popd" && !word.is("-") && !word.text.starts_with('+') => {
            analysis.change_dir(word);
        }
        [] if name == "cd" => {
            for home in analysis.variable("HOME").iter() {
                analysis.change_dir(home);
            }
        }
        _ => {
            let back = stack
                .pop()
                .filter(|word| word.kind == Kind::Literal && name != "pushd")
                .map(|word| word.text);
            analysis.state.dirs =
                back.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect();
        }
    }
    match name {
        "cd" => stack = vec![here],
        "pushd" => stack.push(here),
        _ => {}
    }
    analysis.state.variables.insert(memory.to_owned(), stack);
    Stream::Nothing
}

pub(super) fn date(analysis: &mut Analysis, operands: &[Word]) {
    // Anything but a format sets the clock.
    if !operands.iter().all(|word| word.text.starts_with('+')) {
        analysis.note(Why::Changes);
    }
}

pub(super) fn echo(words: &[Word]) -> Stream {
    let plain = |word: &Word| {
        word.kind <= Kind::Listed && !word.text.starts_with('-') && !word.text.contains('\\')
    };
    if words.iter().any(|word| word.kind == Kind::Hidden) {
        Stream::Hidden
    } else if !words.iter().all(plain) {
        Stream::Unknown
    } else if let Some(texts) = words.iter().map(Word::exact).collect::<Option<Vec<_>>>() {
        Stream::Text(texts.join(" ") + "\n")
    } else {
        Stream::Words(words.to_vec())
    }
}

pub(super) fn printf(analysis: &mut Analysis, words: &[Word]) -> Stream {
    // `-v` and `%n` assign, and so can evaluate a subscript.
    let assigns = |format: &Word| {
        format.may_be_any_flag() || format.text.starts_with("-v") || format.text.contains("%n")
    };
    if words.first().is_some_and(assigns) {
        analysis.note(Why::Opaque);
    }
    match words.split_first() {
        Some((format, rest)) if format.is("%s\\n") || format.is("%s\\0") => echo(rest),
        _ => Stream::Unknown,
    }
}

pub(super) fn export(analysis: &mut Analysis, name: &str, words: &[Word]) {
    // With no operand it prints the environment.
    if words.is_empty() {
        analysis.note(Why::ReadsOutside);
    }
    for word in words {
        let (variable, value) = word
            .text
            .split_once('=')
            .map_or((word.text.as_str(), Word::unknown()), |(variable, value)| {
                (variable, word.with_text(value))
            });
        if name == "export" || variable.is_empty() {
            analysis.export(variable, Some(&value));
        }
        analysis.assign(variable, vec![value]);
        if name == "unset" {
            analysis.state.may_be_unset.insert(variable.to_owned());
        }
    }
}

pub(super) fn read_line(analysis: &mut Analysis, names: &[Word], input: &Stream) -> Stream {
    let value = match (input, names) {
        (Stream::Words(words), [_]) if words.len() == 1 => words.clone(),
        (Stream::Words(words), [_])
            if words.iter().all(|word| {
                word.kind <= Kind::Listed
                    && !word.text.contains("..")
                    && !word.text.starts_with('/')
            }) =>
        {
            let listed = |word: &Word| Word::new(Kind::Listed, ".").with_set(word.selection());
            words.iter().map(listed).collect()
        }
        _ => vec![Word::unknown()],
    };
    for name in names.iter().map(|name| name.text.as_str()).chain(["REPLY"]) {
        analysis.assign(name, value.clone());
    }
    Stream::Nothing
}

pub(super) fn exit(analysis: &mut Analysis, words: &[Word]) {
    let code = words.first().and_then(Word::exact).and_then(|code| code.parse::<u8>().ok());
    let fails = code.is_some_and(|code| code != 0);
    analysis.may_exit(if fails { EarlyExit::Failing } else { EarlyExit::Any });
    analysis.state.exited = true;
}

pub(super) fn set(analysis: &mut Analysis, words: &[Word]) {
    let harmless = |text: &str| {
        matches!(text, "pipefail" | "errexit" | "nounset" | "xtrace")
            || text
                .strip_prefix(['-', '+'])
                .is_some_and(|letters| letters.chars().all(|c| "euxvoE".contains(c)))
    };
    let is_nounset =
        |text: &str| text == "nounset" || (text.starts_with('-') && text.contains('u'));
    analysis.state.refuses_unset |= words.iter().filter_map(Word::exact).any(is_nounset);
    let is_errexit =
        |text: &str| text == "errexit" || (text.starts_with('-') && text.contains('e'));
    if analysis.state.refuses_unset || words.iter().filter_map(Word::exact).any(is_errexit) {
        analysis.may_exit(EarlyExit::Failing);
    }
    for (flag, option) in words.iter().zip(words.iter().skip(1)) {
        if option.is("pipefail") {
            analysis.state.pipefail =
                if flag.text.starts_with('-') { Pipefail::On } else { Pipefail::Off };
        }
    }
    if words.is_empty() || !words.iter().all(|word| word.exact().is_some_and(harmless)) {
        analysis.note(Why::Opaque);
    }
}

pub(super) fn test(analysis: &mut Analysis, words: &[Word]) {
    for (word, next) in words.iter().zip(words.iter().skip(1)) {
        // `-v` evaluates a subscript, and an unknown word may hold it.
        if word.is("-v") || word.is("-R") || word.kind > Kind::Partial {
            analysis.note(Why::Opaque);
        } else if [
            "-e", "-f", "-d", "-r", "-w", "-x", "-s", "-L", "-h", "-p", "-S", "-b", "-c", "-nt",
            "-ot", "-ef",
        ]
        .contains(&word.text.as_str())
        {
            analysis.look_at(next);
        }
    }
}
