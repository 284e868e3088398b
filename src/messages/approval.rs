//! The approval prompt: what the person reads in it, and what the model is told of it.

messages! {
    would_change(files) "It would change: {files}" "它将修改：{files}";
    after_denials() "You are asked because the review keeps stopping the agent, and you have the last word."
        "询问你，是因为审查一再拦下智能体，而最终由你决定。";
    accepts_spec() "You are asked because only you can drop a theorem. Allowing this also accepts the new spec."
        "询问你，是因为只有你能去掉定理。允许本次操作，也就接受了新的规约。";
    trusts_check() "You are asked because it runs on your machine. Allowing this trusts that exact command for this project."
        "询问你，是因为它会在你的机器上运行。允许本次操作，也就在本项目中信任了这条命令。";
    once_more() "You are asked whether it may try once more." "请决定是否让它再试一次。";
    by_rule() "You are asked because that rule leaves it to you." "询问你，是因为该规则把决定权交给了你。";
    yours_to_decide() "You are asked because the agent may not decide this alone." "询问你，是因为智能体不能独自决定这件事。";
    prompts_off() "Approval prompts are off in this session. Stop and ask the user how to go on; do not retry."
        "本会话已关闭审批提示。请停下来询问用户如何继续，不要重试。";
    not_approved(reason, fix) "The call was put to the user and was not approved. {reason}\n{fix}\nStop and ask the user how to go on."
        "该调用已提交用户审批，但未获批准。{reason}\n{fix}\n请停下来询问用户如何继续。";
    prompt_skipped() "Another plugin let this call skip the approval prompt that it needs. Stop and ask the user how to go on."
        "另一个插件让这次调用跳过了必需的审批提示。请停下来询问用户如何继续。";
}
