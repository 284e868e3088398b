//! Refusals and notices of the hard rules.

crate::messages::messages! {
    applies(subject, rule, reason) "`{subject}` falls under this project's rule `{rule}` in .dsh/guard.yml. {reason}"
        "`{subject}` 触发了本项目 .dsh/guard.yml 中的规则 `{rule}`。{reason}";
    way_out() "Do the task without it. No other tool or command is allowed to do it either; only the user can change the rule."
        "请不要依赖这一步完成任务。换用其他工具或命令同样不被允许；只有用户可以修改规则。";
    needs_approval() "It needs the user's approval, or the user can do it themselves." "这需要用户批准，或由用户自己执行。";
    edits_file() "This changes .dsh/guard.yml, the project's hard rules." "这会修改项目的硬性规则 .dsh/guard.yml。";
    mend_file() "Side effects are refused until it is fixed. Ask the user to fix that file; reads still work."
        "修复之前，所有带副作用的操作都会被拒绝。请用户修复该文件；读取不受影响。";
    undecided(cause) "Refused: the guard cannot tell whether this breaks a rule in .dsh/guard.yml, because {cause}."
        "已拒绝：无法判断它是否违反 .dsh/guard.yml 中的规则，原因：{cause}。";
    changed_unseen() ".dsh/guard.yml changed while this call ran, without the user's approval. The earlier rules stay in force until the user saves the file again. Tell the user."
        "这次调用期间 .dsh/guard.yml 未经用户批准就被修改了。在用户再次保存该文件之前，原有规则继续有效。请告诉用户。";
}
