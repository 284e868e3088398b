//! Limits that were passed, and programs that gave no answer.

use super::Text;
use crate::sys::parse_guard::LimitExceeded;
use crate::sys::process::Unfinished;

messages! {
    too_large(kilobytes) "it is larger than the limit of {kilobytes} KB" "超过了 {kilobytes} KB 的大小上限";
    too_deep() "it is nested or repeated past the limit" "嵌套或重复超过了上限";
    deadline() "parsing it took too long" "解析耗时过长";
    busy() "no parser is free; if this lasts, restart dsh" "没有空闲的解析器；如果持续如此，请重启 dsh";
    repo_format() "it cannot read a reftable repository, so it does not know which files this changes" "它无法读取 reftable 仓库，因此不知道这会修改哪些文件";
    crashed() "the guard failed on it" "守卫在处理时出错";
    too_many_files(limit) "it reaches more than {limit} files" "涉及的文件超过 {limit} 个";
    too_many_to_list(seconds) "it reaches too many files to list in {seconds} s" "涉及的文件太多，无法在 {seconds} 秒内列出";
    narrow_it() "Name the files, or a smaller folder. Otherwise it needs the user's approval."
        "请写明文件，或改用更小的目录。否则需要用户批准。";
    simplify() "Split it into shorter, plainer commands that name their files, or use the write and edit tools."
        "请拆成更短、更简单、写明文件名的命令，或改用 write 和 edit 工具。";
    unreadable(file, cause) "{file} cannot be read: {cause}" "无法读取 {file}：{cause}";
    not_started(program, cause) "`{program}` could not be started: {cause}" "无法启动 `{program}`：{cause}";
    timed_out(program, ms) "`{program}` timed out after {ms} ms and was stopped" "`{program}` 在 {ms} 毫秒后超时，已被终止";
    killed(program) "`{program}` was killed before it finished" "`{program}` 在完成前被终止";
}

impl LimitExceeded {
    pub(crate) fn text(self) -> Text {
        match self {
            Self::TooLarge(limit) => too_large(limit >> 10),
            Self::TooDeep => too_deep(),
            Self::Deadline => deadline(),
            Self::Busy => busy(),
            Self::Crashed => crashed(),
            Self::RepoFormat => repo_format(),
        }
    }
}

impl Unfinished {
    pub(crate) fn text(&self, program: &str) -> Text {
        match self {
            Self::NotStarted(cause) => not_started(program, cause),
            Self::TimedOut(limit) => timed_out(program, limit.as_millis()),
            Self::Killed => killed(program),
        }
    }
}
