//! What is said of masks.

/// In English, as the reviewer's instructions are.
pub(crate) const FOR_REVIEWER: &str = "\nThe guard has put `[masked secret: NAME]` in place of each secret above. The real text has the value there.";

messages! {
    masked_from(source) "A secret from {source} turned up in a result, and was masked before the model saw it."
        "结果中出现了来自 {source} 的机密，已在模型看到之前遮盖。";
    masked_shape(shape, call) "A secret ({shape}) turned up in the result of `{call}`, and was masked before the model saw it."
        "`{call}` 的结果中出现了机密（{shape}），已在模型看到之前遮盖。";
    environment() "dsh's environment" "dsh 的环境变量";
    explain_masks(names) "Secrets are masked in this result: {names}.\nFiles and programs still have the real values. Edit the other lines as usual, and have code load a secret by its name. Do not try to uncover one."
        "此结果中的机密已被遮盖：{names}。\n文件和程序中仍是真实的值。其他行可以照常编辑，代码请按名称加载机密。不要尝试还原机密。";
    incomplete() "This workspace has too many files or secrets, so some secret files were not read, and their values are masked only by their shape. Narrow any broad `deny: read` rule, or start dsh in a smaller folder."
        "此工作区的文件或机密太多，部分机密文件未被读取，其中的值只会按格式遮盖。请缩小过宽的 `deny: read` 规则，或在更小的目录中启动 dsh。";
}
