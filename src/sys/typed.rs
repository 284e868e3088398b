//! Reads the lists and the commands that people type into config.

use super::text::pattern;

/// The items of a list as people type one: with commas of either width or a line each, and in
/// quotes or brackets that YAML does not know. A comma in a glob's braces or class stays.
pub(crate) fn typed_list(typed: &str) -> Vec<String> {
    const WRAPPERS: [char; 12] =
        ['“', '”', '‘', '’', '「', '」', '【', '】', '［', '］', '`', '＂'];
    let mut items = Vec::new();
    for line in typed.lines().map(|line| line.trim().trim_start_matches("- ")) {
        if line.starts_with("# ") {
            continue;
        }
        let mut depth = 0usize;
        let ends_item = |c: char| {
            depth = (depth + usize::from("{[".contains(c)))
                .saturating_sub(usize::from("}]".contains(c)));
            depth == 0 && matches!(c, ',' | '，' | '、' | '；')
        };
        for item in line.split(" # ").next().unwrap_or(line).split(ends_item) {
            let item = item.trim_matches(|c: char| c.is_whitespace() || WRAPPERS.contains(&c));
            let unquoted = ['"', '\''].iter().find_map(|quote| {
                item.strip_prefix(*quote)?
                    .strip_suffix(*quote)
                    .filter(|text| !text.contains(*quote))
            });
            items.push(unquoted.unwrap_or(item).to_owned());
        }
    }
    items.retain(|item| !item.is_empty());
    items
}

/// The words of a command that a person wrote, split as a shell does. A backslash escapes only what
/// a shell would act on, so that `tools\check.cmd` and `\\server\share` stay paths.
pub(crate) fn typed_words(line: &str) -> Option<Vec<String>> {
    let backslashes = pattern!(
        r#"(?x) '[^']*' | "(?:[^"\\]|\\.)*"
        | (?<share>(?:^|\ )\\\\[0-9A-Za-z?.])
        | (?:^|\ )\\[*?\[{~] | \\[\ \t\n"'\\$;&|()<>\#]
        | (?<separator>\\)"#
    );
    shlex::split(&backslashes.replace_all(line, |found: &regex::Captures| {
        let is_path = found.name("share").or(found.name("separator")).is_some();
        if is_path { found[0].replace('\\', r"\\") } else { found[0].to_owned() }
    }))
}

#[test]
fn a_backslash_is_an_escape_only_where_a_shell_needs_one() {
    for (line, words) in [
        (r"tools\check.cmd ..\.cache\*.js dist\", r"tools\check.cmd|..\.cache\*.js|dist\"),
        (r#""C:\Program Files\a.exe" 'b\c' \\host\d"#, r"C:\Program Files\a.exe|b\c|\\host\d"),
        (r"工具\检查.cmd", r"工具\检查.cmd"),
        (r#"my\ file it\'s "a\"b" c\\d"#, r#"my file|it's|a"b|c\d"#),
        (r"find -name \*.rb -exec ruby {} \;", "find|-name|*.rb|-exec|ruby|{}|;"),
    ] {
        assert_eq!(typed_words(line).unwrap().join("|"), words);
    }
}
