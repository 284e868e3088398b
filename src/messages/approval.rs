//! What the model is told of the approval prompt.

messages! {
    prompts_off() "Approval prompts are off in this session. Stop and ask the user how to go on; do not retry."
        "本会话已关闭审批提示。请停下来询问用户如何继续，不要重试。";
    not_approved(reason, fix) "The call was put to the user and was not approved. {reason}\n{fix}\nStop and ask the user how to go on."
        "该调用已提交用户审批，但未获批准。{reason}\n{fix}\n请停下来询问用户如何继续。";
    prompt_skipped() "Another plugin let this call skip the approval prompt that it needs. Stop and ask the user how to go on."
        "另一个插件让这次调用跳过了必需的审批提示。请停下来询问用户如何继续。";
}
