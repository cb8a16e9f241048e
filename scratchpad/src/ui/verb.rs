//! The verbs that `/notes` and the shell share, and what each of them does.

use clap::{Args, Subcommand};
use extension_kit::screen::{self, count};

use crate::error::Error;
use crate::notes::{Author, Change, Entry, NoteText, Number, Scope, Selection, parse_number};
use crate::run::Caller;
use crate::store::{Actor, Notice, Project};

/// How much of a new note its reply repeats.
const MAX_ECHO_WIDTH: usize = 44;

#[derive(Subcommand)]
pub enum Verb {
    /// Add a note; - reads it from standard input
    Add {
        #[arg(required = true, allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// Print the notes that are not done, pinned ones first
    #[command(alias = "browse")]
    List {
        /// As a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Print the notes that hold all the words, whatever their letter case and accents
    Find {
        #[arg(required = true)]
        words: Vec<String>,
        /// As a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Print the text of one note, given by its number or a team note's name
    Show { note: String },
    /// Replace a note's text; - reads it from standard input, and no text opens your editor
    Edit {
        #[arg(value_parser = parse_number)]
        number: Number,
        #[arg(allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// Remove notes, such as 3 5-7
    Rm(Numbers),
    /// Tick notes off; without numbers, print the done ones
    Done {
        numbers: Vec<Selection>,
        /// Print them as a JSON array
        #[arg(long, conflicts_with = "numbers")]
        json: bool,
    },
    /// Make done notes open ones again
    Reopen(Numbers),
    /// List notes first and put them into the system prompt
    Pin(Numbers),
    /// Make pinned notes ordinary ones
    Unpin(Numbers),
    /// Remove all notes
    Clear,
    /// Take back the last clear, removal, edit, tick or share
    Undo,
    /// Bring back notes that another program removed
    Recover,
    /// Erase all removed and replaced text for good
    Purge,
    /// Move notes, such as 3 5-7 or all, to .zot/notes/, where you can commit them for the team
    #[command(arg_required_else_help = true)]
    Share {
        #[arg(required = true)]
        numbers: Vec<String>,
    },
    /// Print the path of the notes file
    Where,
}

#[derive(Args)]
pub struct Numbers {
    #[arg(required = true)]
    numbers: Vec<Selection>,
}

pub enum Answer {
    /// All notes, and the words that select those to list. Without words, the open ones are meant.
    List(Vec<Entry>, String),
    Note(Entry),
    Path(String),
    /// Says what was done.
    Receipt(String),
}

impl Verb {
    /// `edit` without a text is for the adapters, since each has its own editor.
    pub fn run(self, caller: &mut Caller) -> Result<Answer, Error> {
        let all = Selection::from_iter;
        let changed = match self {
            Self::List { .. } => return list(caller, ""),
            Self::Find { words, .. } => return list(caller, &words.join(" ")),
            Self::Done { numbers, .. } if numbers.is_empty() => return list(caller, "[done]"),
            Self::Show { note } => return caller.entry(note.as_str().into()).map(Answer::Note),
            Self::Where => {
                let path = caller.run(false, |project, store| Ok(project.locate(store)))?;
                return Ok(Answer::Path(path.display().to_string()));
            }
            Self::Add { text } => return add(caller, &text.join(" ")).map(Answer::Receipt),
            Self::Share { numbers } => return share(caller, &numbers).map(Answer::Receipt),
            Self::Purge => return purge(caller).map(Answer::Receipt),
            Self::Edit { number, text } => {
                caller.apply(&Change::Edit(number, NoteText::new(&text.join(" "))?, Author::User))
            }
            Self::Rm(Numbers { numbers }) => caller.apply(&Change::Remove(all(numbers))),
            Self::Done { numbers, .. } => caller.apply(&Change::Done(all(numbers), true)),
            Self::Reopen(Numbers { numbers }) => caller.apply(&Change::Done(all(numbers), false)),
            Self::Pin(Numbers { numbers }) => caller.apply(&Change::Pin(all(numbers), true)),
            Self::Unpin(Numbers { numbers }) => caller.apply(&Change::Pin(all(numbers), false)),
            Self::Clear => caller.apply(&Change::Clear),
            Self::Undo => caller.undo(),
            Self::Recover => caller.run(false, Project::recover),
        };
        Ok(Answer::Receipt(caller.receipt(changed?)))
    }
}

fn list(caller: &mut Caller, words: &str) -> Result<Answer, Error> {
    // The space marks a last `#tag` as whole.
    Ok(Answer::List(caller.entries()?, format!("{words} ")))
}

fn add(caller: &mut Caller, text: &str) -> Result<String, Error> {
    let text = NoteText::new(text)?;
    let number = caller.run(true, |_, store| store.add(&text, Author::User))?;
    let global = if caller.scope == Scope::Global { "global " } else { "" };
    Ok(match caller.actor {
        Actor::Shell => format!("noted ({global}#{number})"),
        Actor::Window(_) => {
            format!("noted ({global}#{number}): {}", screen::fit(text.as_str(), MAX_ECHO_WIDTH))
        }
    })
}

fn share(caller: &mut Caller, numbers: &[String]) -> Result<String, Error> {
    let selection = numbers.iter().map(|word| word.parse()).collect::<Result<_, _>>();
    let selection = if numbers == ["all"] { None } else { Some(selection?) };
    let actor = caller.actor;
    let (changed, pathspec) =
        caller.run(false, |project, store| project.share(store, selection, actor))?;
    Ok(format!(
        "{}\nto show it to all who can read the repository, run this and commit:\n\
         git add -f {pathspec}",
        caller.receipt(changed),
    ))
}

fn purge(caller: &mut Caller) -> Result<String, Error> {
    let (steps, lost) = caller.run(false, Project::purge)?;
    let lost = if lost > 0 { format!(" and {}", count(lost, "lost note")) } else { String::new() };
    let is_cut_off = caller.notices.iter().any(|notice| matches!(notice, Notice::CutOff(_)));
    let kept = if is_cut_off { "may keep more" } else { "keeps no" };
    Ok(format!(
        "erased {}{lost}; scratchpad {kept} removed or replaced text\n\
         zot's own session files may still hold what the model read, and git what was committed",
        count(steps, "undo step"),
    ))
}
