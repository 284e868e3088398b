//! What is said of masks in a call, and of secrets on their way into git.

crate::messages::messages! {
    writes_mask(mask) "This would write `{mask}` into a file. That is the guard's mask for a secret, and not its value."
        "这会把 `{mask}` 写入文件。它是守卫对机密的遮盖，而不是机密的值。";
    keep_the_secret() "Edit only the lines around the secret, or have the code read it from the environment. If the value itself is needed, ask the user to put it there."
        "请只编辑机密周围的行，或让代码从环境变量读取它。如果确实需要该值，请用户自己填入。";
    edit_met_mask(mask) "The edit failed because its old text holds `{mask}`, and the file has the real value there.\nEdit again with old text that stops short of the mask. To replace or remove that whole line, use a command that finds it by the setting's name."
        "编辑失败，因为旧文本中含有 `{mask}`，而文件中那里是真实的值。\n请用不含遮盖的旧文本重新编辑。如果要替换或删除整行，请用按设置名称查找该行的命令。";
    named_from(name, file) "{name} from {file}" "{file} 中的 {name}";
    copied(file, secrets) "{file} now holds a secret, and git does not ignore it: {secrets}\nTake the value out, and refer to the secret by its name or load it from its file."
        "{file} 现在含有机密，而 git 并未忽略它：{secrets}\n请删去该值，改为按名称引用机密，或从它所在的文件加载。";
    already_committed() "It is in the latest commit too. Do not push, and tell the user."
        "它也已进入最新的提交。不要推送，并请告诉用户。";
    in_history(commit, place, secrets) "Commit {commit} holds a secret in {place} ({secrets}), and a push would publish it. The user must take that commit out of the history, or replace the secret."
        "提交 {commit} 的{place}中含有机密（{secrets}），推送会将其公开。用户需要把该提交从历史中去掉，或更换该机密。";
    its_message() "its message" "提交说明";
    its_file(file) "{file}" "文件 {file} ";
    message_holds(secrets) "This puts a secret into git, in a commit's message ({secrets})."
        "这会把机密写入提交说明，从而放入 git（{secrets}）。";
    message_reads(part) "This may put a secret into git, since a commit's message is made from `{part}`."
        "这可能把机密放入 git，因为提交说明来自 `{part}`。";
    reword() "Write the message without the value. Otherwise it needs the user's approval."
        "请不要在提交说明中写入该值。否则需要用户批准。";
    holds_shape(file, names) "{file} now holds what looks like a secret ({names}), and git does not ignore it. If it is a real one, move it before you commit."
        "{file} 现在含有疑似机密的内容（{names}），而 git 并未忽略它。如果是真实的机密，请在提交前移走。";
    holds_typed(file, names) "{file} now holds a secret that you typed ({names}), and git does not ignore it. Move it before you commit, unless it may be shared."
        "{file} 现在含有你输入的机密（{names}），而 git 并未忽略它。除非它可以公开，否则请在提交前移走。";
    not_ignored(file) "{file} holds secrets, and git does not ignore it. Add it to .gitignore."
        "{file} 含有机密，而 git 并未忽略它。请把它加入 .gitignore。";
    stages_file(file) "This puts {file} into git. It is a secret file, and is not tracked yet."
        "这会把 {file} 放入 git。它是机密文件，且尚未被跟踪。";
    stages_value(file, secrets) "This puts {file} into git, and it holds a secret ({secrets})."
        "这会把 {file} 放入 git，而它含有机密（{secrets}）。";
    stages_too_many() "This may put a secret into git. The untracked files are too many to list, so they were not checked."
        "这可能把机密放入 git。未跟踪的文件太多，无法列出，因此没有检查。";
    more_files(count) "The same goes for {count} more files." "另有 {count} 个文件也是如此。";
    leave_it_out() "Stage the other files by name. Have git ignore a secret file, and take a copied value out of its file and out of the index. Otherwise it needs the user's approval."
        "请按名称暂存其他文件。让 git 忽略机密文件，并把复制的值从文件和暂存区中删去。否则需要用户批准。";
}
