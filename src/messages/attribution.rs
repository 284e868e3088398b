//! What is said of a change that may not be the agent's.

messages! {
    during_call(command) "changed while `{command}` ran" "在 `{command}` 运行期间被修改";
    during_job(command) "changed while `{command}` ran in the background" "在 `{command}` 于后台运行期间被修改";
    during_other_conversation(command) "changed while `{command}` ran and another conversation was at work too"
        "在 `{command}` 运行期间被修改，当时另一个对话也在工作";
}
