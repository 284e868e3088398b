//! Which language a file is in.

use crate::text::pattern;
use crate::workspace::path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Python,
    Script(Script),
    Json,
    Jsonc,
    JsonLines,
    Yaml,
    Toml,
    Rust,
    Bash,
    PowerShell,
    /// A shell whose syntax is not bash's.
    OtherShell,
}

/// JavaScript and its relatives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Script {
    Js,
    Module,
    CommonJs,
    Ts,
    Tsx,
    Declarations,
}

/// `.json` files whose own tools allow comments and trailing commas: by a part of the name, and by folder.
#[rustfmt::skip]
const JSONC_NAMES: &[&str] = &[
    "tsconfig", "jsconfig", "eslintrc", "babelrc", "oxlintrc", "devcontainer", "deno.", "tslint",
    "typedoc", "tsdoc", "api-extractor", "turbo.", "biome", "nx.", "rush.",
    "language-configuration", "appsettings", "launchsettings", "pyrightconfig", "cspell",
    "renovate", "wrangler", "markdownlint", "mocharc", "color-theme", "keybindings", "angular.",
    "rslint", "dprint",
];
#[rustfmt::skip]
const JSONC_FOLDERS: &[&str] = &[
    ".vscode", ".devcontainer", ".zed", ".cursor", "tsconfig", "tsconfigs", "typescript-config",
    "user",
];

impl Language {
    /// By an extension, or by a name as `strict_check` takes it.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "py" | "pyi" | "pyw" | "python" => Self::Python,
            "js" | "jsx" | "javascript" | "node" => Self::Script(Script::Js),
            "mjs" => Self::Script(Script::Module),
            "cjs" => Self::Script(Script::CommonJs),
            "ts" | "mts" | "cts" | "typescript" => Self::Script(Script::Ts),
            "tsx" => Self::Script(Script::Tsx),
            "json" => Self::Json,
            "jsonc" | "code-workspace" => Self::Jsonc,
            "jsonl" | "ndjson" => Self::JsonLines,
            "yaml" | "yml" => Self::Yaml,
            "toml" => Self::Toml,
            "rs" | "rust" => Self::Rust,
            "sh" | "bash" => Self::Bash,
            "ps1" | "psm1" | "psd1" | "pwsh" | "powershell" => Self::PowerShell,
            "zsh" | "ksh" | "fish" => Self::OtherShell,
            _ => return None,
        })
    }

    /// Whether the name alone leaves room for a checker.
    pub(crate) fn is_possible(path: &str) -> bool {
        let extension = path::extension(path);
        extension.is_empty() || Self::named(&extension).is_some()
    }

    pub(crate) fn of(path: &str, text: &str) -> Option<Self> {
        let name = path::name(path).to_lowercase();
        let folder = path::parent(path).map(path::name).unwrap_or_default().to_lowercase();
        let extension = path::extension(path);
        match Self::named(&extension) {
            Some(Self::Json)
                if JSONC_NAMES.iter().any(|part| name.contains(part))
                    || JSONC_FOLDERS.contains(&folder.as_str()) =>
            {
                Some(Self::Jsonc)
            }
            // Qt's translation files share the extension.
            Some(Self::Script(Script::Ts)) if text.starts_with("<?xml") => None,
            Some(Self::Script(Script::Ts)) if name.contains(".d.") => {
                Some(Self::Script(Script::Declarations))
            }
            Some(Self::Bash) if text.starts_with("#!") => Self::of_shebang(text),
            None if extension.is_empty() => Self::of_shebang(text),
            language => language,
        }
    }

    fn of_shebang(text: &str) -> Option<Self> {
        let mut words = text.strip_prefix("#!")?.lines().next()?.split_whitespace().map(path::name);
        let program =
            words.find(|word| *word != "env" && !word.starts_with('-') && !word.contains('='))?;
        match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            _ if program.starts_with("python2") => None,
            "dash" | "ash" => Some(Self::Bash),
            "tsx" | "ts-node" | "deno" | "bun" => Some(Self::Script(Script::Ts)),
            "uv" => Some(Self::Python),
            program => Self::named(program),
        }
    }

    /// The name of what `text` is really in, when that only looks like this language.
    pub(super) fn foreign_dialect(self, text: &str) -> Option<&'static str> {
        let head = text.get(..text.floor_char_boundary(2000)).unwrap_or_default();
        match self {
            Self::Script(Script::Js | Script::Module | Script::CommonJs)
                if head.contains("@flow") || head.contains("@noflow") =>
            {
                Some("Flow")
            }
            // A placeholder that is not in quotes. GitHub's `${{ }}` is plain YAML.
            Self::Yaml
                if (text.contains("{{") || text.contains("{%") || text.contains("<%"))
                    && pattern!(
                        r"(?m-u)^[ \t]*(- +)*(\{\{|\{%|<%)|^[ \t-]*[\w./-]+: +(\{\{|\{%|<%)"
                    )
                    .is_match(text) =>
            {
                Some("Jinja, Helm, ERB")
            }
            _ => None,
        }
    }
}
