//! Refusals and notices of the critical-path gate.

crate::messages::messages! {
    refused(file, pattern, state) "Refused: {file} is on a critical path (`{pattern}`), so it changes only while its Lean spec passes.\n{state}"
        "已拒绝：{file} 位于关键路径（`{pattern}`），只有其 Lean 规约通过时才能修改。\n{state}";
    no_spec(spec) "It has no spec: {spec} does not exist." "它没有规约：{spec} 不存在。";
    spec_state(spec, summary) "{spec} does not pass: {summary}." "{spec} 未通过：{summary}。";
    ways_out(satisfy, repair, pattern) "Three ways out:\n1. Satisfy the gate: {satisfy}\n2. Make a repair: {repair}\n3. Ask the user to take `{pattern}` out of `criticalPaths`."
        "三条出路：\n1. 满足关卡：{satisfy}\n2. 进行修复：{repair}\n3. 请用户把 `{pattern}` 从 `criticalPaths` 中移除。";
    write_spec(spec) "write {spec} with at least one proved theorem about this file (no `sorry`, no axioms), then retry."
        "编写 {spec}，至少包含一个关于该文件且已证明的定理（不用 `sorry`，不加公理），然后重试。";
    mend_spec(spec) "mend {spec} until it states a theorem and Lean accepts it (no `sorry`, no axioms), then retry."
        "修改 {spec}，直到它陈述了定理且被 Lean 接受（不用 `sorry`，不加公理），然后重试。";
    speed_up(spec) "make the proofs in {spec} quicker, or ask the user to raise `timeoutMs`, then retry."
        "让 {spec} 中的证明更快，或请用户调高 `timeoutMs`，然后重试。";
    get_lean() "retry once Lean works; ask the user to install or mend it." "等 Lean 可用后重试；请用户安装或修复它。";
    repair_syntax(file) "a write or edit that removes the syntax error reported in {file} goes through."
        "能消除 {file} 中已报告语法错误的 write 或 edit 会被放行。";
    repair_open(file) "if these errors show a fault in {file}, a write that mends it goes through. It must differ from the one just refused."
        "如果这些错误说明 {file} 有缺陷，修复它的写入会被放行，但必须不同于刚被拒绝的这一次。";
    repair_spent() "these errors have no repair write left. Change the spec first." "这些错误已没有剩余的修复写入，请先修改规约。";
    repair_closed() "none is open now. One opens for a reported syntax error in the file, or for Lean errors in a spec without `sorry` or axioms."
        "目前没有可用的修复。文件有已报告的语法错误，或不含 `sorry` 和公理的规约有 Lean 错误时才会开放。";
    repair_reminder(file, spec) "The write to {file} went through as a repair. {spec} still fails: make it pass before the next write."
        "对 {file} 的写入已作为修复放行。{spec} 仍未通过：请在下次写入前让它通过。";
    undecided(cause) "Refused: the guard cannot tell whether this touches a critical path, because {cause}."
        "已拒绝：无法判断它是否涉及关键路径，原因：{cause}。";
        changed_unseen(files, call) "A protected file changed while this call ran, without passing the critical-path gate: {files}\nIf you caused this, take it back with `strict_undo` (call=\"{call}\"), or make its spec pass. Change protected files with write or edit, under a passing spec or check."
        "这次调用期间，受保护的文件未经关键路径关卡就被修改了：{files}\n如果是你造成的，请用 `strict_undo`（call=\"{call}\"）撤销，或让它的规约通过。修改受保护的文件时，请在规约或检查通过的前提下使用 write 或 edit。";
    still_unproved(files) "Open problem: these protected files changed with no passing spec, and are not back as they were: {files}"
        "未解决的问题：这些受保护的文件在规约未通过时被修改，且尚未还原：{files}";
    still_failing(command, files) "Open problem: the critical check `{command}` has not passed since these files changed: {files}"
        "未解决的问题：这些文件修改之后，关键检查 `{command}` 一直没有通过：{files}";
finish_failed(command) "Open problem: the check `{command}` fails after this turn's changes" "未解决的问题：本轮修改之后，检查 `{command}` 没有通过";
    check_output(code, output) "Exit code {code}:\n{output}" "退出码 {code}：\n{output}";
    check_failed(command, files, output) "The critical check `{command}` fails after this write. Until it passes, the only protected files that may change are: {files}\n{output}"
        "这次写入之后，关键检查 `{command}` 失败了。在它通过之前，只能修改这些受保护的文件：{files}\n{output}";
    check_blocks(file, command, output) "Refused: {file} is protected, and the critical check `{command}` is failing.\n{output}"
        "已拒绝：{file} 受保护，而关键检查 `{command}` 正处于失败状态。\n{output}";
    check_ways_out(command, files) "Three ways out:\n1. Satisfy the gate: make `{command}` pass, then retry.\n2. Make a repair: these files may still change: {files}\n3. Ask the user to mend the command or take it out of `criticalChecks`."
        "三条出路：\n1. 满足关卡：让 `{command}` 通过，然后重试。\n2. 进行修复：这些文件仍可修改：{files}\n3. 请用户修正该命令，或把它从 `criticalChecks` 中移除。";
}
