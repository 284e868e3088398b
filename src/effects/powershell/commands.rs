//! One PowerShell command: its arguments, their binding to a cmdlet's parameters, and what the
//! cmdlet does.

use tree_sitter::Node;

use super::cmdlets::{ALIKE, CMDLETS, COMMON, Cmdlet, CmdletKind, UNIX_NAMES};
use super::{PowerShellScript, children, files, innermost, members, or_unknown, string};
use crate::effects::analysis::{Analysis, Dialect};
use crate::effects::marks::EarlyExit;
use crate::effects::value::{Kind, Stream, Word};
use crate::effects::{Change, Why};
use crate::sys::text::{cut, pattern};
use crate::workspace::{Reach, disk, path};

#[derive(Clone)]
pub(super) enum Argument<'t> {
    Parameter(String),
    /// What follows `-Name:`.
    Attached(Vec<Word>),
    Value(Vec<Word>),
    Block(Node<'t>),
}

impl Argument<'_> {
    pub(super) fn words(&self) -> Vec<Word> {
        match self {
            Self::Parameter(text) => vec![Word::literal(text)],
            Self::Attached(words) | Self::Value(words) => words.clone(),
            Self::Block(_) => vec![Word::unknown()],
        }
    }
}

/// Arguments by the full name of their parameter.
pub(super) struct BoundParameters<'t>(Vec<(&'static str, Argument<'t>)>);

impl BoundParameters<'_> {
    pub(super) fn has(&self, names: &[&str]) -> bool {
        self.0.iter().any(|(name, _)| names.contains(name))
    }

    pub(super) fn words(&self, names: &[&str]) -> Vec<Word> {
        self.0
            .iter()
            .filter(|(name, _)| names.contains(name))
            .flat_map(|(_, argument)| argument.words())
            .collect()
    }

    pub(super) fn paths(&self) -> Vec<Word> {
        self.words(&["path", "filepath"])
            .into_iter()
            .map(Word::expanded)
            .chain(self.words(&["literalpath"]))
            .collect()
    }
}

impl PowerShellScript<'_, '_> {
    /// An unquoted argument. The grammar lets it hold quotes, variables and operators, which
    /// PowerShell would act on.
    fn bare_word(&mut self, text: &str) -> Word {
        let text = &text.replace("` ", " ");
        let paired = |quote: char| text.matches(quote).count().is_multiple_of(2);
        if text.contains(['`', '>', '<', '&'])
            || !paired('"')
            || !paired('\'')
            || text.contains("$(")
        {
            self.analysis.note(Why::Opaque);
        }
        let text = text.replace(['"', '\''], "");
        let known = text.split('$').next().unwrap_or_default();
        Word::new(if known == text { Kind::Literal } else { Kind::Partial }, known)
    }

    pub(super) fn arguments<'t>(&mut self, list: Node<'t>) -> Vec<Argument<'t>> {
        let mut arguments: Vec<Argument> = Vec::new();
        let (mut end, mut attached) = (list.start_byte(), false);
        for node in children(list) {
            let source = self.source(node);
            let gap = self.text.get(end..node.start_byte()).unwrap_or_default();
            let argument = match innermost(node).kind() {
                "command_argument_sep" => {
                    attached = source.contains(':');
                    continue;
                }
                "redirection" | "merging_redirection_operator" | "comment" => {
                    self.value(node);
                    continue;
                }
                "command_parameter" => Argument::Parameter(self.bare_word(source).text),
                "generic_token" => Argument::Value(vec![self.bare_word(source)]),
                "script_block_expression" => Argument::Block(innermost(node)),
                _ => Argument::Value(or_unknown(self.value(node))),
            };
            match (arguments.last_mut(), argument) {
                (
                    Some(Argument::Value(words) | Argument::Attached(words)),
                    Argument::Value(more),
                ) if gap.contains(',') => words.extend(more),
                // Pieces that touch, as in `$dir\a.txt`, are one word.
                (
                    Some(Argument::Value(words)),
                    next @ (Argument::Value(_) | Argument::Parameter(_)),
                ) if gap.is_empty() => {
                    let joined = words.pop().unwrap_or_else(Word::unknown);
                    words.push(next.words().iter().fold(joined, Word::then));
                }
                (Some(Argument::Parameter(_)), Argument::Value(words)) if attached => {
                    arguments.push(Argument::Attached(words));
                }
                (Some(Argument::Parameter(name)), Argument::Value(words)) if gap.is_empty() => {
                    let joined = words.iter().fold(Word::literal(name.as_str()), Word::then);
                    arguments.pop();
                    arguments.push(Argument::Value(vec![joined]));
                }
                (_, argument) => arguments.push(argument),
            }
            end = node.end_byte();
            attached = false;
        }
        arguments
    }

    /// `input` is what the command before it in the pipeline yields.
    pub(super) fn command(&mut self, node: Node, input: Option<Vec<Word>>) -> Vec<Word> {
        let part = cut(self.source(node), 200).into_owned();
        let outer = std::mem::replace(&mut self.analysis.part, part);
        let name = node.child_by_field_name("command_name").map(innermost);
        let name = match name {
            Some(name)
                if matches!(
                    name.kind(),
                    "command_name" | "path_command_name_token" | "path_command_name"
                ) =>
            {
                self.bare_word(self.source(name))
            }
            Some(name) => self.value(name).pop().unwrap_or_else(Word::unknown),
            None => Word::unknown(),
        };
        let arguments = node
            .child_by_field_name("command_elements")
            .map(|list| self.arguments(list))
            .unwrap_or_default();
        let mut lower = name.exact().unwrap_or_default().to_lowercase();
        if let Some((_, bare)) =
            lower.split_once('\\').filter(|(module, _)| module.starts_with("microsoft.powershell."))
        {
            lower = bare.to_owned();
        }
        // The grammar reads the range in `1..9 | …` as a command.
        let is_range = lower
            .split_once("..")
            .is_some_and(|(from, to)| from.parse::<u32>().is_ok() && to.parse::<u32>().is_ok());
        let cmdlet = CMDLETS.iter().find(|cmdlet| cmdlet.names.contains(&lower.as_str()));
        let output = match cmdlet.filter(|cmdlet| !self.is_program(&lower, cmdlet, &arguments)) {
            Some(cmdlet) => {
                let bound = self.bind(cmdlet, arguments.clone());
                let names = cmdlet.aliases_of(&lower);
                self.record(names, &lower, &arguments, &bound);
                if bound.has(&["erroraction", "ea"]) {
                    self.analysis.may_exit(EarlyExit::Failing);
                }
                let effects = &self.analysis.effects;
                let (run, earlier) = (effects.runs.len().saturating_sub(1), effects.writes.len());
                let name = names.first().filter(|_| cmdlet.does != CmdletKind::New);
                let output =
                    self.cmdlet(cmdlet.does, name.unwrap_or(&lower.as_str()), &bound, input);
                // The commands in a script block have claimed their own writes by now.
                let writes = self.analysis.effects.writes.iter_mut().skip(earlier);
                for write in writes.filter(|write| write.by.is_empty()) {
                    write.by.push(run);
                }
                output
            }
            None if is_range && arguments.is_empty() => vec![Word::number()],
            None => self.native(name, &arguments, input),
        };
        self.analysis.part = outer;
        output
    }

    /// Only on Windows are `rm` and its like aliases. Elsewhere they are the system's programs, but
    /// a parameter such as `-Recurse` still shows that the cmdlet was meant.
    fn is_program(&self, name: &str, cmdlet: &Cmdlet, arguments: &[Argument]) -> bool {
        let is_the_cmdlets = |argument: &Argument| {
            let Argument::Parameter(typed) = argument else {
                return matches!(argument, Argument::Block(_));
            };
            let lower = typed.trim_start_matches('-').to_lowercase();
            pattern!(r"^-[A-Z][A-Za-z]{2}").is_match(typed)
                && cmdlet.parameters.iter().chain(COMMON).any(|known| known.starts_with(&lower))
        };
        !self.analysis.workspace.windows
            && UNIX_NAMES.contains(&name)
            && !arguments.iter().any(is_the_cmdlets)
    }

    /// Lists the run as it was typed and by its full name, which is the first of `names`.
    fn record(
        &mut self,
        names: &[&str],
        typed: &str,
        arguments: &[Argument],
        bound: &BoundParameters,
    ) {
        let words: Vec<_> = arguments.iter().flat_map(Argument::words).collect();
        let mut in_order: Vec<_> = bound.0.iter().collect();
        in_order.sort_by_key(|(name, _)| !matches!(*name, "path" | "literalpath"));
        let mut in_full = Vec::new();
        for (name, argument) in in_order {
            in_full.push(Word::literal(format!("--{name}")));
            in_full.extend(argument.words());
        }
        // A rule may name a parameter that the table lacks, or shorten it as the command does.
        for argument in arguments {
            if let Argument::Parameter(flag) = argument {
                in_full.push(Word::literal(format!("-{}", flag.to_lowercase())));
            }
        }
        let is_same = |name: &&str| *name == typed || name.contains('-') || ALIKE.contains(name);
        let synonyms: Vec<_> = names.iter().copied().filter(is_same).collect();
        for name in [typed].into_iter().chain(names.first().copied()) {
            self.analysis.record_run(name, &words);
            self.analysis.add_synonyms(&synonyms, &in_full);
        }
    }

    fn native(
        &mut self,
        mut name: Word,
        arguments: &[Argument],
        input: Option<Vec<Word>>,
    ) -> Vec<Word> {
        let is_file = |word: &Word| {
            self.analysis.targets(word).iter().flatten().any(|file| disk::is_file(&file.path))
        };
        // `./deploy` starts `deploy.ps1`. Where both exist, as npm's do, they are one program.
        let script = name.clone().then(&Word::literal(".ps1"));
        if name.text.contains(['/', '\\']) && is_file(&script) && !is_file(&name) {
            name = script;
        }
        if path::extension(&name.text) == "ps1" {
            self.analysis.run_file(&name);
        }
        let mut argv = vec![name];
        for argument in arguments {
            if let Argument::Block(block) = argument {
                self.value(*block);
            }
            argv.extend(argument.words().into_iter().map(Word::expanded));
        }
        let input = input.map_or(Stream::Nothing, |words| match words.as_slice() {
            [word] if word.kind == Kind::Hidden => Stream::Hidden,
            [word] if word.kind == Kind::Literal => Stream::Text(word.text.clone()),
            _ => Stream::Words(words),
        });
        match self.analysis.one_command(|analysis| analysis.run(&argv, &input)) {
            Stream::Words(words) => words,
            Stream::Hidden => Stream::Hidden.words(),
            _ => string(),
        }
    }

    fn bind<'t>(&mut self, cmdlet: &Cmdlet, arguments: Vec<Argument<'t>>) -> BoundParameters<'t> {
        let known = || cmdlet.parameters.iter().chain(COMMON).copied();
        let name_of = |item: &'static str| item.trim_end_matches(['=', '#']);
        let (mut bound, mut loose) = (BoundParameters(Vec::new()), Vec::new());
        let (mut arguments, mut put_off) = (arguments.into_iter().peekable(), Vec::new());
        let mut puts_off_next = false;
        while let Some(argument) = arguments.next() {
            let Argument::Parameter(typed) = argument else {
                if std::mem::take(&mut puts_off_next) {
                    put_off.push(argument);
                } else {
                    loose.push(argument);
                }
                continue;
            };
            let typed = typed.trim_start_matches('-').to_lowercase();
            let exact = known().find(|item| name_of(item) == typed);
            let Some(item) = exact
                .or_else(|| known().find(|item| !typed.is_empty() && item.starts_with(&typed)))
            else {
                self.analysis.note(Why::Opaque);
                // `rm -rf`, as typed from habit.
                if matches!(typed.as_str(), "rf" | "fr") {
                    bound
                        .0
                        .extend(["recurse", "force"].map(|it| (it, Argument::Value(Vec::new()))));
                }
                continue;
            };
            let value = arguments
                .next_if(|next| item != name_of(item) || matches!(next, Argument::Attached(_)));
            // PowerShell learns of these parameters of `Set-Content` late. Until then it keeps the
            // next loose word as their value, and so binds that word last.
            if matches!(item, "nonewline" | "encoding=") && cmdlet.names.contains(&"set-content") {
                puts_off_next = !matches!(value, Some(Argument::Value(_)));
            }
            bound.0.push((name_of(item), value.unwrap_or(Argument::Value(Vec::new()))));
        }
        let taken = |name: &str| {
            bound.has(&[name]) || (name == "path" && bound.has(&["literalpath", "filepath"]))
        };
        let free: Vec<_> = known()
            .filter(|item| item.ends_with('#'))
            .map(name_of)
            .filter(|name| !taken(name))
            .collect();
        for (n, argument) in loose.into_iter().chain(put_off).enumerate() {
            // A surplus word is an error, or one more value; judged as a path, it is never missed.
            bound.0.push((free.get(n).or(free.last()).copied().unwrap_or("path"), argument));
        }
        bound
    }

    /// Follows the script blocks among the arguments, with `$_` as each input object.
    fn blocks(&mut self, bound: &BoundParameters, input: Option<&Vec<Word>>) -> Vec<Word> {
        let mut output = Vec::new();
        for (_, argument) in &bound.0 {
            let Argument::Block(block) = argument else { continue };
            for item in or_unknown(input.cloned().unwrap_or_default()) {
                let mut last = Vec::new();
                self.repeat(|this| {
                    last = this.with_item(vec![item.clone()], |this| this.all(*block));
                });
                output.extend(last);
            }
        }
        output
    }

    fn cmdlet(
        &mut self,
        does: CmdletKind,
        name: &str,
        bound: &BoundParameters,
        input: Option<Vec<Word>>,
    ) -> Vec<Word> {
        let yielded = self.blocks(bound, input.as_ref());
        let piped = input.clone().unwrap_or_default();
        let mut paths = bound.paths();
        // What is piped into these is data. `Set-Content` and its kin take a missing path from it.
        let takes_data = does == CmdletKind::Search
            || (does == CmdletKind::Write && !name.ends_with("-content"));
        if paths.is_empty() && !takes_data {
            paths.clone_from(&piped);
        }
        if !matches!(does, CmdletKind::JoinPath | CmdletKind::ChangeDir | CmdletKind::Pure) {
            paths.extend(files::other_matches(self.analysis, bound));
        }
        let narrowed = || piped.iter().map(Word::narrowed).collect();
        let analysis = &mut *self.analysis;
        match does {
            CmdletKind::Pure => return vec![Word::unknown()],
            CmdletKind::Filter => return narrowed(),
            CmdletKind::Select => {
                return match (bound.has(&["property"]), bound.words(&["expandproperty"]).first()) {
                    (false, None) => narrowed(),
                    (false, Some(name)) => {
                        members::property(&narrowed(), &name.text.to_lowercase())
                    }
                    (true, _) => vec![Word::unknown()],
                };
            }
            CmdletKind::ForEach => return each_member(analysis, bound, &piped).unwrap_or(yielded),
            CmdletKind::Echo => return [bound.words(&["inputobject"]), piped].concat(),
            CmdletKind::JoinPath => {
                let parts = [paths, bound.words(&["childpath"])].concat();
                return parts
                    .into_iter()
                    .reduce(|whole, part| whole.then(&Word::literal("/")).then(&part))
                    .into_iter()
                    .collect();
            }
            CmdletKind::Location => return analysis.variable("PWD"),
            CmdletKind::Read => analysis.read_all(&paths),
            CmdletKind::Search => {
                analysis.read_all(&paths);
                // A string that is piped in is searched itself.
                paths.extend(piped.into_iter().filter(|word| word.kind != Kind::Literal));
                return files::with_matches(bound, &paths);
            }
            CmdletKind::Look => analysis.look_at_all(&paths),
            CmdletKind::Item => {
                analysis.look_at_all(&paths);
                // As globs, so that a file object is never taken for a string.
                let as_glob = |word: Word| match word.kind {
                    Kind::Literal => Word::new(Kind::Glob, word.text),
                    _ => word,
                };
                return paths.into_iter().map(as_glob).collect();
            }
            CmdletKind::List => return files::list(analysis, bound, paths),
            CmdletKind::ChangeDir | CmdletKind::PopDir => {
                files::change_dir(analysis, does, name, paths);
                return Vec::new();
            }
            CmdletKind::Write => {
                analysis.write_all(&or_unknown(paths), Change::Content, Reach::Path);
            }
            CmdletKind::New => files::new_item(analysis, name, bound, paths),
            CmdletKind::Remove => files::remove(analysis, bound, paths),
            CmdletKind::Copy | CmdletKind::Move => files::transfer(analysis, does, bound, paths),
            CmdletKind::Rename => files::rename(analysis, bound, paths, &yielded),
            CmdletKind::Pack | CmdletKind::Unpack => files::archive(analysis, does, bound, &paths),
            CmdletKind::Download => {
                analysis.note(Why::Network);
                analysis.read_all(&bound.words(&["infile"]));
                analysis.write_all(&bound.words(&["outfile"]), Change::Content, Reach::Path);
                return Stream::Hidden.words();
            }
            CmdletKind::Evaluate => {
                analysis.note(Why::Invisible);
                for code in
                    [bound.words(&["command"]), piped].concat().iter().filter_map(Word::exact)
                {
                    analysis
                        .unmarked(|this| this.script(Dialect::PowerShell, code, &Stream::Unknown));
                }
            }
        }
        string()
    }
}

/// What `ForEach-Object NAME` gives, or `None` if it is given a block in place of a member's name.
fn each_member(
    analysis: &mut Analysis,
    bound: &BoundParameters,
    piped: &[Word],
) -> Option<Vec<Word>> {
    let named = bound.0.iter().filter(|(name, argument)| {
        matches!(*name, "process" | "membername") && !matches!(argument, Argument::Block(_))
    });
    let member = named.flat_map(|(_, argument)| argument.words()).next()?;
    if !member.exact().is_some_and(|name| members::is_harmless_member(&name.to_lowercase())) {
        analysis.note(Why::Opaque);
    }
    if member.text.eq_ignore_ascii_case("delete") {
        analysis.write_all(piped, Change::Removal, Reach::Path);
    }
    Some(members::property(piped, &member.text.to_lowercase()))
}
