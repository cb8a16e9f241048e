//! The verbs that `/notes` and the shell share, and what each of them does.

use clap::{Args, Subcommand, ValueEnum};
use extension_kit::screen::{self, count};

use crate::error::Error;
use crate::notes::{Author, Change, Changed, Entry, NoteText, Number, Selection, parse_number};
use crate::run::Caller;
use crate::settings::Settings;
use crate::store::{self, Actor, IfUnused, Notice, recovery, sharing};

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
    /// Copy notes, such as 3 5-7 or all, to .zot/notes/, where you can commit them for the team
    #[command(arg_required_else_help = true)]
    Share {
        #[arg(required = true)]
        numbers: Vec<String>,
    },
    /// Print the path of the notes file
    Where,
    /// Choose whether the system prompt gets notes besides the pinned ones, in every project
    Index { switch: Option<Switch> },
}

#[derive(Args)]
pub struct Numbers {
    #[arg(required = true)]
    numbers: Vec<Selection>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

pub enum Answer {
    /// The adapter lists those of the `entries` that hold the `words`, or without words the open ones.
    List {
        entries: Vec<Entry>,
        words: String,
    },
    Note(Entry),
    /// Says how something is, such as where the notes are.
    Fact(String),
    /// Says what was done.
    Receipt(String),
}

impl Verb {
    /// `edit` without a text is for the adapters, since each has its own editor.
    pub fn run(self, caller: &mut Caller) -> Result<Answer, Error> {
        let change = match self {
            Self::List { .. } => return Ok(list(caller.entries()?, "")),
            Self::Find { words, .. } => return find(caller, &words.join(" ")),
            Self::Done { numbers, .. } if numbers.is_empty() => {
                return Ok(list(caller.entries()?, "[done]"));
            }
            Self::Show { note } => return caller.entry(note.as_str().into()).map(Answer::Note),
            Self::Where => {
                let path = caller.run(|project| Ok(recovery::locate(project)))?;
                return Ok(Answer::Fact(path.display().to_string()));
            }
            Self::Index { switch } => return index(caller, switch),
            Self::Add { text } => return add(caller, &text.join(" ")).map(Answer::Receipt),
            Self::Share { numbers } => return share(caller, &numbers).map(Answer::Receipt),
            Self::Purge => return purge(caller).map(Answer::Receipt),
            Self::Undo => {
                let (changed, summary) = undo(caller)?;
                return Ok(Answer::Receipt(caller.with_hints(summary, &changed)));
            }
            Self::Recover => {
                let changed = caller.run(recovery::recover)?;
                return Ok(Answer::Receipt(caller.receipt(&changed)));
            }
            Self::Edit { number, text } => {
                Change::Edit { number, text: NoteText::new(&text.join(" "))?, by: Author::User }
            }
            Self::Rm(Numbers { numbers }) => Change::Remove(Selection::from_iter(numbers)),
            Self::Done { numbers, .. } => Change::TickOff(Selection::from_iter(numbers)),
            Self::Reopen(Numbers { numbers }) => Change::Reopen(Selection::from_iter(numbers)),
            Self::Pin(Numbers { numbers }) => Change::Pin(Selection::from_iter(numbers)),
            Self::Unpin(Numbers { numbers }) => Change::Unpin(Selection::from_iter(numbers)),
            Self::Clear => Change::Clear,
        };
        let changed = caller.apply(&change)?;
        Ok(Answer::Receipt(caller.receipt(&changed)))
    }
}

fn list(entries: Vec<Entry>, words: &str) -> Answer {
    // Without the space, a `#tag` at the end would count as still being typed, and match longer tags.
    Answer::List { entries, words: format!("{words} ") }
}

/// In zot a search reaches the global notes too. The shell keeps to the scope that was asked for,
/// because scripts pass the numbers that it prints on to other commands.
fn find(caller: &mut Caller, words: &str) -> Result<Answer, Error> {
    let entries = match caller.actor {
        Actor::Window(_) => caller.entries_with_global()?,
        Actor::Shell => caller.entries()?,
    };
    Ok(list(entries, words))
}

fn add(caller: &mut Caller, text: &str) -> Result<String, Error> {
    let text = NoteText::new(text)?;
    let number = caller.open(IfUnused::Create, |project| project.add(&text, Author::User))?;
    let noted = format!("noted ({}#{number})", caller.scope.prefix());
    Ok(match caller.actor {
        Actor::Shell => noted,
        Actor::Window(_) => format!("{noted}: {}", screen::fit(text.as_str(), MAX_ECHO_WIDTH)),
    })
}

/// Gives what was taken back, and that in words.
pub fn undo(caller: &mut Caller) -> Result<(Changed, String), Error> {
    let actor = caller.actor;
    let undone = caller.run(|project| sharing::undo(project, actor))?;
    let summary = caller.summary(&undone.changed) + caller.maker_remark(undone.maker);
    Ok((undone.changed, summary))
}

fn share(caller: &mut Caller, numbers: &[String]) -> Result<String, Error> {
    let selection = match numbers {
        [word] if word == "all" => None,
        _ => Some(numbers.iter().map(|word| word.parse()).collect::<Result<Selection, _>>()?),
    };
    let actor = caller.actor;
    let shared = caller.run(|project| sharing::share(project, selection.as_ref(), actor))?;
    let mut lines = Vec::new();
    match &shared.already[..] {
        [] => {}
        [(number, file)] => lines.push(format!("#{number} is shared already, in {file}")),
        several => {
            let numbers: Vec<_> = several.iter().map(|(number, _)| format!("#{number}")).collect();
            lines.push(format!("{} are shared already", store::listed(&numbers)));
        }
    }
    if let Some(copied) = shared.copied {
        lines.insert(0, caller.receipt(&copied.changed));
        lines.push(
            "to show the copy to all who can read the repository, run this and commit:".into(),
        );
        lines.push(copied.git_add);
    }
    Ok(lines.join("\n"))
}

fn purge(caller: &mut Caller) -> Result<String, Error> {
    let erased = caller.run(recovery::purge)?;
    let mut counted = count(erased.steps, "undo step");
    if erased.lost_notes > 0 {
        counted = format!("{counted} and {}", count(erased.lost_notes, "lost note"));
    }
    let is_cut_off = caller.notices.iter().any(|notice| matches!(notice, Notice::CutOff(_)));
    let kept = if is_cut_off { "may keep more" } else { "keeps no" };
    Ok(format!(
        "erased {counted}; scratchpad {kept} removed or replaced text\n\
         this leaves the team's files in .zot/notes, git's commits, and zot's own session files, \
         which may hold what the model read",
    ))
}

/// Switches the index for every project, or without a `switch` says how it is set.
fn index(caller: &Caller, switch: Option<Switch>) -> Result<Answer, Error> {
    let settings = match switch {
        Some(switch) => Settings { index: switch == Switch::On }.save(&caller.state_dir)?,
        None => Settings::load(&caller.state_dir)?,
    };
    let state = if settings.index {
        "the index is on in every project: the system prompt gets pinned notes, tasks, and the notes that fit your prompt"
    } else {
        "the index is off in every project: the system prompt gets only pinned notes, and the model's tools still work"
    };
    Ok(match switch {
        Some(_) => {
            Answer::Receipt(format!("{state}\nthis holds after /reload-ext or in a new session"))
        }
        None => Answer::Fact(state.into()),
    })
}
