//! The adapter for the shell.

mod editor;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use extension_kit::{Failure, cli, disk, screen};
use serde_json::{Value, json};

use super::listing::{self, Layout, Style};
use super::verb::{Answer, Verb};
use crate::error::Error;
use crate::notes::{Author, Change, Entry, Group, MAX_TEXT_BYTES, Name, NoteText, Number, Scope};
use crate::run::Caller;
use crate::search;
use crate::store::Actor;

/// The notes of the current project, in .zot/scratchpad-notes.jsonl
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 done, 1 failed or nothing found, 2 bad usage.")]
struct Arguments {
    /// Use the notes for every project
    #[arg(long, global = true)]
    global: bool,
    #[command(subcommand)]
    verb: Verb,
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if let Some(question) = ambiguous_flag(&arguments.verb) {
        Arguments::command().error(ErrorKind::ArgumentConflict, question).exit();
    }
    cli::finish("zot-scratchpad", carry_out(arguments))
}

/// The question to ask if `--global` stands among the words of a text, where it may be meant as the
/// flag. After a `--` it is plainly text.
fn ambiguous_flag(verb: &Verb) -> Option<String> {
    let (command, text) = match verb {
        Verb::Add { text } => ("add".into(), text),
        Verb::Edit { number, text } => (format!("edit {number}"), text),
        _ => return None,
    };
    // clap drops the `--` that ends the flags, so the command line then has one more than the text.
    let dashes = std::env::args_os().filter(|word| word == "--").count();
    let has_ended_flags = dashes > text.iter().filter(|word| *word == "--").count();
    let others: Vec<_> =
        text.iter().map(String::as_str).filter(|word| *word != "--global").collect();
    (others.len() < text.len() && !has_ended_flags).then(|| {
        screen::inert(&format!(
            "is --global the flag, or part of the text? Nothing was saved. Write one of:\n  \
             zot-scratchpad --global {command} {}\n  zot-scratchpad {command} -- {}",
            others.join(" "),
            text.join(" "),
        ))
    })
}

fn carry_out(Arguments { global, mut verb }: Arguments) -> Result<(), Failure> {
    if let Verb::Add { text } | Verb::Edit { text, .. } = &mut verb
        && *text == ["-"]
    {
        // CRLF and the whitespace around a text do not count towards the limit.
        text[0] = cli::read_input(3 * MAX_TEXT_BYTES)?.ok_or(Error::TooLong)?;
    }
    let as_json = matches!(
        verb,
        Verb::List { json: true } | Verb::Find { json: true, .. } | Verb::Done { json: true, .. }
    );
    let must_find = matches!(verb, Verb::Find { .. });
    let scope = if global { Scope::Global } else { Scope::Project };
    let folder = match scope {
        Scope::Global => cli::current_folder().ok(),
        Scope::Project => Some(cli::current_folder()?),
    };
    let state_dir = std::path::absolute(disk::state_dir())?;
    let mut caller = Caller::new(Actor::Shell, scope, folder, state_dir);
    let answer = match verb {
        Verb::Edit { number, text } if text.is_empty() => edit(&mut caller, number),
        verb => verb.run(&mut caller).map_err(Failure::from),
    };
    log_notices(&mut caller);
    let text = match answer? {
        Answer::List { entries, words } => match search::holding(&entries, &words) {
            found if as_json => {
                return Ok(cli::print_json_array(oldest_first(found).into_iter().map(listed))?);
            }
            found if !found.is_empty() => return print_list(&oldest_first(found)),
            _ if must_find => return Err(listing::nothing_found(&entries, &words).into()),
            _ => listing::nothing_found(&entries, &words),
        },
        Answer::Note(entry) => entry.row.text,
        Answer::Fact(text) | Answer::Receipt(text) => text,
    };
    Ok(cli::print_text(&(text + "\n"))?)
}

/// Notices go to standard error, so that they never mix with what a script reads.
fn log_notices(caller: &mut Caller) {
    caller.take_notices().into_iter().for_each(cli::log);
}

fn edit(caller: &mut Caller, number: Number) -> Result<Answer, Failure> {
    let old = caller.entry(Name::Number(number))?.row.text;
    log_notices(caller);
    let changed = editor::edit(&old, |new| {
        let change = Change::Edit { number, text: NoteText::new(new)?, by: Author::User };
        caller.run(|project| {
            if project.own_notes()?.note(number)?.row().text != old {
                return Err(Error::ChangedElsewhere(number));
            }
            project.apply(&change, Actor::Shell)
        })
    })?;
    Ok(Answer::Receipt(caller.receipt(&changed)))
}

/// The user's own notes come oldest first, since a terminal shows the end of a long list.
fn oldest_first(mut entries: Vec<&Entry>) -> Vec<&Entry> {
    for group in entries.chunk_by_mut(|a, b| a.group() == b.group()) {
        if group[0].group() != Group::Team {
            group.reverse();
        }
    }
    entries
}

fn print_list(entries: &[&Entry]) -> Result<(), Failure> {
    let layout = Layout::new(entries.iter().copied(), Style::Shell, usize::MAX);
    let mut lines = entries.iter().flat_map(|entry| layout.lines(entry));
    Ok(cli::print(|output| lines.try_for_each(|line| writeln!(output, "{line}")))?)
}

/// An item of `--json`.
fn listed(entry @ Entry { name, row, .. }: &Entry) -> Value {
    json!({
        "number": entry.number(),
        "at": row.at.as_deref(),
        "text": row.text.as_str(),
        "pinned": row.is_pinned(),
        "by": row.by,
        "done": row.done,
        "team": entry.number().is_none().then(|| name.to_string()),
    })
}
