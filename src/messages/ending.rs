//! What is said when a turn is about to end with open problems.

messages! {
    sent_back(problems) "Before you finish: this turn has left problems open.\n{problems}\nMend them. If you cannot or should not, tell the user plainly what is still wrong, and why."
        "结束之前：本轮还留有未解决的问题。\n{problems}\n请修复它们。如果无法修复或不应修复，请如实告诉用户还有什么问题，以及原因。";
    do_not_revert(files) "The user may have saved these files meanwhile: {files}\nDo not revert them. Mend only what you did, or explain it to the user."
        "在此期间，用户可能保存过这些文件：{files}\n不要还原它们。只修复你造成的问题，或向用户说明。";
    left_by_others(problems) "Files that changed during this turn have problems. The agent may not have caused them, and was not sent back.\n{problems}"
        "本轮期间被修改的文件存在问题。这未必是智能体造成的，因此没有让它返工。\n{problems}";
    unknown(why, files) "Open problem: {why}, so the state of these files is unknown: {files}"
        "未解决的问题：{why}，因此这些文件的状态未知：{files}";
    out_of_time() "there was no time left to check them" "没有剩余时间检查它们";
    overflow(count, limit) "Open problem: {count} more changes were not checked, since only {limit} of a kind are followed"
        "未解决的问题：另有 {count} 处修改未经检查，因为每类问题最多跟踪 {limit} 个";
    still_open(problems) "The agent has ended its turn with problems open.\n{problems}" "智能体结束了本轮，但仍有问题未解决。\n{problems}";
}
