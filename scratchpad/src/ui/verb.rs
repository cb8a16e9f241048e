//! The verbs that `/notes` and the shell share, and the request that each stands for.

use clap::Subcommand;

use crate::error::Error;
use crate::notes::{Author, Change, Edit, Name, NoteText, Number, Selection, parse_number};
use crate::request::Request;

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
    Rm {
        #[arg(required = true)]
        numbers: Vec<Selection>,
    },
    /// Tick notes off; without numbers, print the done ones
    Done {
        numbers: Vec<Selection>,
        /// Print them as a JSON array
        #[arg(long, conflicts_with = "numbers")]
        json: bool,
    },
    /// Make done notes open ones again
    Reopen {
        #[arg(required = true)]
        numbers: Vec<Selection>,
    },
    /// List notes first and put them into the system prompt
    Pin {
        #[arg(required = true)]
        numbers: Vec<Selection>,
    },
    /// Make pinned notes ordinary ones
    Unpin {
        #[arg(required = true)]
        numbers: Vec<Selection>,
    },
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

impl Verb {
    /// `edit` without a text asks for the note's, which the caller puts into an editor.
    pub fn into_request(self) -> Result<Request, Error> {
        let all = Selection::from_iter;
        Ok(match self {
            Self::Add { text } => Request::Add(NoteText::new(&text.join(" "))?),
            Self::List { .. } => Request::find(""),
            Self::Find { words, .. } => Request::find(&words.join(" ")),
            Self::Show { note } => Request::Show(note.as_str().into()),
            Self::Edit { number, text } if text.is_empty() => Request::Text(Name::Number(number)),
            Self::Edit { number, text } => edit(number, &text.join(" "), None)?,
            Self::Rm { numbers } => Request::Change(Change::Remove(all(numbers))),
            Self::Done { numbers, .. } if numbers.is_empty() => Request::find("[done]"),
            Self::Done { numbers, .. } => Request::Change(Change::Done(all(numbers), true)),
            Self::Reopen { numbers } => Request::Change(Change::Done(all(numbers), false)),
            Self::Pin { numbers } => Request::Change(Change::Pin(all(numbers), true)),
            Self::Unpin { numbers } => Request::Change(Change::Pin(all(numbers), false)),
            Self::Clear => Request::Change(Change::Clear),
            Self::Undo => Request::Undo,
            Self::Recover => Request::Recover,
            Self::Purge => Request::Purge,
            Self::Share { numbers } if numbers == ["all"] => Request::Share(None),
            Self::Share { numbers } => Request::Share(Some(
                numbers.iter().map(|word| word.parse()).collect::<Result<_, _>>()?,
            )),
            Self::Where => Request::Where,
        })
    }
}

/// The user's edit of a note.
pub fn edit(number: Number, text: &str, expected: Option<String>) -> Result<Request, Error> {
    let text = NoteText::new(text)?;
    Ok(Request::Change(Change::Edit(Edit { number, text, by: Author::User, expected })))
}
