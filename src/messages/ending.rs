//! What is said when a turn is about to end with open problems.

messages! {
    sent_back(problems) "Before you finish: this turn has left problems open.\n{problems}\nMend them. If you cannot or should not, tell the user plainly what is still wrong, and why."
        "结束之前：本轮还留有未解决的问题。\n{problems}\n请修复它们。如果无法修复或不应修复，请如实告诉用户还有什么问题，以及原因。";
    still_open(problems) "The agent has ended its turn with problems open.\n{problems}" "智能体结束了本轮，但仍有问题未解决。\n{problems}";
}
