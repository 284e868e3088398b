//! Reads the words that follow `/guard`.

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::app::arguments::{
    ChangeFilter, RedoArguments, RewindArguments, UndoArguments, turn_number,
};
use crate::app::take_back::UndoCommand;
use crate::app::trust;
use crate::context::Context;
use crate::ledger::undo::{Selection, SessionFilter};
use crate::messages::{Text, host, overview as say};

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true)]
pub(super) enum Command {
    Status,
    Changes(OwnChanges),
    #[command(flatten)]
    TakeBack(Box<TakeBack>),
    Allow {
        line: Option<String>,
    },
    Revoke {
        line: Option<String>,
    },
    Init,
    Trust(trust::Arguments),
    Doctor,
}

#[derive(clap::Subcommand)]
pub(super) enum TakeBack {
    Undo {
        #[command(flatten)]
        changes: OwnChanges,
        #[command(flatten)]
        arguments: UndoArguments,
    },
    Rewind(RewindArguments),
    Redo(RedoArguments),
}

impl TakeBack {
    pub(super) fn command(&self, cx: &Context) -> Result<UndoCommand, Text> {
        let (from, own) = (&cx.workspace.root, SessionFilter::Exactly(cx.place.root.clone()));
        match self {
            Self::Undo { changes, arguments } => {
                arguments.command(cx, from, changes.selection(cx)?)
            }
            Self::Rewind(arguments) => arguments.command(cx, from, own),
            Self::Redo(arguments) => arguments.command(cx, from, own),
        }
    }
}

/// Reads an `undo`, a `rewind` or a `redo`, and no other command.
pub(in crate::app) fn undo_command(cx: &Context, input: &str) -> Result<UndoCommand, Text> {
    match parse(cx, input)? {
        _ if cx.is_remote() => Err(host::remote()),
        Parsed::Command(Command::TakeBack(command)) => command.command(cx),
        _ => Err(say::unknown_command(first_word(input).0)),
    }
}

/// Within one conversation, a turn's number can choose changes too.
#[derive(clap::Args)]
pub(super) struct OwnChanges {
    #[command(flatten)]
    filter: ChangeFilter,
    #[arg(long, value_name = "N", value_parser = turn_number)]
    turn: Option<u64>,
}

impl OwnChanges {
    pub(super) fn selection(&self, cx: &Context) -> Result<Selection, Text> {
        let sessions = SessionFilter::Exactly(cx.place.root.clone());
        let selection = self.filter.selection(cx, &cx.workspace.root, sessions)?;
        Ok(Selection { turn: self.turn, ..selection })
    }
}

pub(super) enum Parsed {
    Command(Command),
    Help(Text),
}

/// The error says what is wrong, what may have been meant, and how the command is used.
pub(super) fn parse(cx: &Context, input: &str) -> Result<Parsed, Text> {
    let (verb, rest) = first_word(input);
    let arguments = match verb.as_str() {
        "" => return Ok(Parsed::Command(Command::Status)),
        "help" => return Ok(Parsed::Help(help(&first_word(rest).0))),
        "off" | "on" | "disable" | "enable" | "stop" | "pause" => {
            return Err(say::no_switch(say::unknown_command(verb)));
        }
        "setup" | "set-up" | "set" => {
            return Err(say::did_you_mean(say::unknown_command(verb), "init"));
        }
        // A command is granted as it was typed, with its quotes and its flags.
        "allow" | "revoke" if !matches!(rest, "" | "-h" | "--help") => {
            vec!["--".to_owned(), rest.to_owned()]
        }
        _ => words(cx, rest)?,
    };
    match Command::try_parse_from(std::iter::once(&verb).chain(&arguments)) {
        Ok(command) => Ok(Parsed::Command(command)),
        Err(error) if error.kind() == ErrorKind::DisplayHelp => Ok(Parsed::Help(help(&verb))),
        Err(error) if error.kind() == ErrorKind::InvalidSubcommand => {
            Err(Text::lines([mistake(&error, &verb), say::see_help()]))
        }
        Err(error) => Err(Text::lines([mistake(&error, &verb), help(&verb)])),
    }
}

/// clap's own messages are in English only, so this words the error from its parts.
fn mistake(error: &clap::Error, verb: &str) -> Text {
    let part = |kind| match error.get(kind)? {
        ContextValue::String(word) => Some(word.as_str()),
        // The closest suggestion comes last.
        ContextValue::Strings(words) => words.last().map(String::as_str),
        _ => None,
    };
    let argument = part(ContextKind::InvalidArg).unwrap_or(verb);
    let mistake = match error.kind() {
        ErrorKind::InvalidSubcommand => say::unknown_command(verb),
        ErrorKind::UnknownArgument => say::unknown_argument(argument),
        _ => say::bad_value(argument),
    };
    match part(ContextKind::SuggestedSubcommand).or(part(ContextKind::SuggestedArg)) {
        Some(meant) => say::did_you_mean(mistake, meant),
        None => mistake,
    }
}

/// The help for `verb`, or all of it if that is no command.
fn help(verb: &str) -> Text {
    // In the help for all commands, the flags that three of them share come once, after the last.
    let with_choices = |text| match verb {
        "undo" | "rewind" => Text::lines([text, say::help_choices()]),
        _ => text,
    };
    let all = [
        ("status", say::help_status()),
        ("init", say::help_init()),
        ("trust", say::help_trust()),
        ("doctor", say::help_doctor()),
        ("changes", say::help_changes()),
        ("undo", with_choices(say::help_undo())),
        ("rewind", with_choices(say::help_rewind())),
        ("redo", Text::lines([say::help_redo(), say::help_choices()])),
        ("allow", say::help_allow()),
        ("revoke", say::help_revoke()),
    ];
    match all.iter().find(|(name, _)| *name == verb) {
        Some((_, text)) => text.clone(),
        None => Text::lines(all.map(|(_, text)| text)),
    }
}

/// The first word in lower case, and the rest as it was typed.
pub(in crate::app) fn first_word(typed: &str) -> (String, &str) {
    let (word, rest) = typed.trim().split_once(char::is_whitespace).unwrap_or((typed.trim(), ""));
    (word.to_lowercase(), rest.trim())
}

/// Splits as a shell does, except that `#` starts no comment.
pub(in crate::app) fn words(cx: &Context, typed: &str) -> Result<Vec<String>, Text> {
    // In a Windows path, a backslash escapes nothing.
    let typed = if cx.workspace.windows { &typed.replace('\\', "/") } else { typed };
    // No name can hold a NUL, so that stands in for `#` while the line is split.
    let words = shlex::split(&typed.replace('#', "\0")).ok_or_else(say::open_quote)?;
    Ok(words.iter().map(|word| word.replace('\0', "#")).collect())
}
