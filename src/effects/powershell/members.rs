//! Properties, methods and casts. .NET can do anything, so only listed methods and types are
//! harmless.

use tree_sitter::Node;

use super::{PowerShellScript, children, innermost, string};
use crate::effects::programs::Transfer;
use crate::effects::value::{Kind, Word};
use crate::effects::{Change, Why};
use crate::sys::text::pattern;
use crate::workspace::Reach;

const PATH_PROPERTIES: &[&str] = &["fullname", "name", "path", "providerpath", "pspath"];
const TEXT_PROPERTIES: &[&str] =
    &["line", "basename", "extension", "filename", "directoryname", "value"];
const NUMBER_PROPERTIES: &[&str] = &["count", "length", "linenumber", "lines"];
#[rustfmt::skip]
const TEXT_METHODS: &[&str] = &[
    "trim", "trimstart", "trimend", "split", "substring", "tolower", "toupper", "tolowerinvariant",
    "toupperinvariant", "tostring", "padleft", "padright",
];
#[rustfmt::skip]
const ASKING_METHODS: &[&str] = &[
    "contains", "containskey", "startswith", "endswith", "indexof", "lastindexof", "equals",
    "compareto", "tochararray", "adddays", "addhours", "addminutes", "getenumerator", "gettype",
];
#[rustfmt::skip]
const PURE_TYPES: &[&str] = &[
    "string", "char", "int", "long", "int32", "int64", "double", "decimal", "bool", "byte", "math",
    "datetime", "timespan", "regex", "array", "pscustomobject", "ordered", "hashtable", "void",
    "string[]", "int[]", "char[]", "text.encoding", "text.utf8encoding", "io.path",
];

impl PowerShellScript<'_, '_> {
    fn type_name(&self, node: Node) -> String {
        self.source(node)
            .trim()
            .strip_prefix('[')
            .and_then(|name| name.strip_suffix(']'))
            .unwrap_or_default()
            .to_lowercase()
            .trim_start_matches("system.")
            .to_owned()
    }

    pub(super) fn cast(&mut self, node: Node) -> Vec<Word> {
        let value = self.all(node);
        match node.named_child(0).map(|name| self.type_name(name)).as_deref() {
            Some("string") => value,
            Some("int" | "long") => vec![Word::number()],
            Some(name) if PURE_TYPES.contains(&name) => vec![Word::unknown()],
            _ => self.opaque(node),
        }
    }

    pub(super) fn member(&mut self, node: Node) -> Vec<Word> {
        let parts = children(node);
        let (Some(&owner), Some(&name)) = (parts.first(), parts.get(1)) else {
            return self.opaque(node);
        };
        let receiver = self.value(owner);
        if innermost(name).kind() != "simple_name" {
            self.value(name);
            self.opaque(node);
        }
        let name = self.source(name).to_lowercase();
        let Some(&list) = parts.get(2) else { return property(&receiver, &name) };
        let arguments = self.value(list);
        if owner.kind() == "type_literal" {
            let owner = self.type_name(owner);
            return self.in_first_folder(|this| this.static_call(node, &owner, &name, &arguments));
        }
        // A file object has a `Replace` too, which moves files.
        let replaces_text = name == "replace"
            && !receiver.is_empty()
            && receiver.iter().all(|word| matches!(word.kind, Kind::Literal | Kind::Partial));
        if TEXT_METHODS.contains(&name.as_str()) || replaces_text {
            string()
        } else if ASKING_METHODS.contains(&name.as_str()) {
            vec![Word::unknown()]
        } else {
            // Only here is the receiver sure to be a file, and not its name.
            let is_item = pattern!(r"(?i-u)^\((?:get-item|gi) ").is_match(self.source(owner));
            if name != "replace" || (is_item && owner.kind() == "parenthesized_expression") {
                self.file_method(&receiver, &name, &arguments);
            }
            self.opaque(node)
        }
    }

    fn file_method(&mut self, files: &[Word], method: &str, arguments: &[Word]) {
        let absolute = |this: &mut Self, word: &Word| {
            let place = this.analysis.targets(word).and_then(|mut places| places.pop());
            let place = place.filter(|_| word.kind == Kind::Literal);
            place.map_or_else(Word::unknown, |place| Word::literal(place.path))
        };
        match (method, arguments) {
            ("delete", _) => self.analysis.write_all(files, Change::Removal, Reach::Tree),
            ("foreach", [member]) if member.text.eq_ignore_ascii_case("delete") => {
                self.analysis.write_all(files, Change::Removal, Reach::Path);
            }
            ("copyto" | "moveto" | "replace", [to, rest @ ..]) => {
                let moves = method != "copyto";
                let to = self.in_first_folder(|this| absolute(this, to));
                let how = Transfer { moves, recursive: moves, ..Transfer::default() };
                self.analysis.transfer(files, &to, &how);
                if let ("replace", [backup, ..]) = (method, rest) {
                    self.in_first_folder(|this| this.analysis.write_file(backup));
                }
            }
            _ => {}
        }
    }

    fn in_first_folder<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.analysis.state.first_dirs.clone();
        let current = std::mem::replace(&mut self.analysis.state.dirs, first);
        let result = work(self);
        self.analysis.state.dirs = current;
        result
    }

    fn static_call(
        &mut self,
        node: Node,
        owner: &str,
        method: &str,
        arguments: &[Word],
    ) -> Vec<Word> {
        let first = arguments.first().cloned().unwrap_or_else(Word::unknown);
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| method.starts_with(prefix));
        match (owner, arguments) {
            ("io.file" | "io.directory", _)
                if starts(&["readall", "readlines", "exists", "getfiles", "getdirectories"]) =>
            {
                self.analysis.read(&first);
            }
            ("io.file", _) if starts(&["writeall", "append", "create", "openwrite"]) => {
                self.analysis.write_file(&first);
            }
            ("io.file" | "io.directory", _) if method == "delete" => {
                self.analysis.write(&first, Change::Removal, Reach::Tree);
            }
            ("io.directory", _) if method == "createdirectory" => {
                self.analysis.write(&first, Change::Folder, Reach::Path);
            }
            ("io.file" | "io.directory", [_, to, ..]) if matches!(method, "copy" | "move") => {
                let moves = method == "move";
                let how = Transfer { moves, recursive: moves, ..Transfer::default() };
                self.analysis.transfer(&[first], to, &how);
            }
            ("io.streamwriter", _) if method == "new" => self.analysis.write_file(&first),
            ("convert", _) if method == "frombase64string" => {
                return vec![Word::new(Kind::Hidden, "")];
            }
            ("scriptblock", _) => self.analysis.note(Why::Invisible),
            _ if PURE_TYPES.contains(&owner)
                && !matches!(method, "gettempfilename" | "compiletoassembly" | "exists") =>
            {
                return vec![Word::unknown()];
            }
            _ => return self.opaque(node),
        }
        string()
    }
}

pub(super) fn property(receiver: &[Word], name: &str) -> Vec<Word> {
    if PATH_PROPERTIES.contains(&name)
        && !receiver.is_empty()
        && receiver.iter().all(|word| word.kind <= Kind::Listed)
    {
        receiver.to_vec()
    } else if PATH_PROPERTIES.contains(&name) || TEXT_PROPERTIES.contains(&name) {
        string()
    } else if NUMBER_PROPERTIES.contains(&name) {
        vec![Word::number()]
    } else {
        vec![Word::unknown()]
    }
}

/// Whether `ForEach-Object NAME` reads a property, where it could also call a method such as
/// `Delete`.
pub(super) fn is_harmless_member(name: &str) -> bool {
    [PATH_PROPERTIES, TEXT_PROPERTIES, NUMBER_PROPERTIES, TEXT_METHODS]
        .iter()
        .any(|list| list.contains(&name))
}
