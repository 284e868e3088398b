//! Syntax notices.

messages! {
    introduced(file, diagnostics) "This write left a syntax error in {file}. Fix it before you go on.\n{diagnostics}"
        "这次写入在 {file} 中留下了语法错误，请先修复再继续。\n{diagnostics}";
    appeared(file, diagnostics) "A syntax error appeared in {file} while this call ran. If the call made it, fix it before you go on.\n{diagnostics}"
        "这次调用期间 {file} 中出现了语法错误。如果是这次调用造成的，请先修复再继续。\n{diagnostics}";
    still_broken(error) "Still broken: {error}" "仍有语法错误：{error}";
    more(count) "…and {count} more" "……另有 {count} 处";
    not_checked(file, why) "{file} was not checked: {why}." "{file} 未检查：{why}。";
    no_checker() "there is no checker for this kind of file" "这类文件没有检查器";
    dialect(name) "it is in a dialect that has no checker ({name})" "它使用的方言没有检查器（{name}）";
    no_archive() "it is not a whole zip archive" "它不是完整的 zip 压缩包";
    part_missing(part) "its part {part} is missing" "缺少部件 {part}";
    part_corrupt(part) "its part {part} is corrupt" "部件 {part} 已损坏";
    part_malformed(part) "its part {part} is not well-formed XML" "部件 {part} 不是格式正确的 XML";
    unconfirmed(program) "it may have an error, which only `{program}` can confirm, and that did not run"
        "它可能有错误，但只有 `{program}` 能确认，而该程序未能运行";
}
