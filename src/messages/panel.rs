//! What stands beside the GUI's buttons.

messages! {
    this_call() "this very call once, until the end of the next turn" "这一个调用一次，到下一轮结束为止";
    unmask() "sends the secrets to the model if it makes this very call again, once, until the end of the next turn"
        "如果模型在下一轮结束前再次发起这一个调用，就把其中的机密发送给它，仅限一次";
    in_this_project(command) "{command}, in all conversations in this project" "{command}，在本项目的所有对话中有效";
    once_mended() "once you have mended it" "在你修复之后";
    checks_wait() "A check runs only once you trust its command. It is then tried once."
        "检查的命令得到你的信任后才会运行。信任后会先试运行一次。";
    specs_wait() "These specs and links count only once you trust them." "这些规约和关联得到你的信任后才会生效。";
    lost_rules_wait() "A rule that its file has lost stays in force until you trust that file."
        "从规则文件中删去的规则，在你信任该文件之前仍然有效。";
}
