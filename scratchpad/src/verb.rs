//! The verbs that `/notes` and the shell share, and the request that each stands for.

use clap::Subcommand;

use crate::change::{Change, Edit};
use crate::error::Error;
use crate::note_text::NoteText;
use crate::request::Request;
use crate::row::{Author, Number};
use crate::selection::{Selection, parse_number};

#[derive(Subcommand)]
pub enum Verb {
    /// Add a note; - reads it from standard input
    Add {
        #[arg(required = true, allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// Print all notes, pinned ones first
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
    /// Print the text of one note
    Show {
        #[arg(value_parser = parse_number)]
        number: Number,
    },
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
    /// Take back the last clear, removal or edit
    Undo,
    /// Bring back notes that git or another program removed
    Recover,
    /// Erase all removed and replaced text for good
    Purge,
    /// Track the notes in git, so that branches merge them
    Share,
    /// Print the path of the notes file
    Where,
}

impl Verb {
    /// `edit` without a text asks for the note's, which the caller puts into an editor.
    pub fn into_request(self) -> Result<Request, Error> {
        let all = Selection::from_iter;
        Ok(match self {
            Self::Add { text } => Request::Add(NoteText::new(&text.join(" "))?),
            Self::List { .. } => Request::List(String::new()),
            Self::Find { words, .. } => Request::List(words.join(" ")),
            Self::Show { number } => Request::Show(number),
            Self::Edit { number, text } if text.is_empty() => Request::Text(number),
            Self::Edit { number, text } => edit(number, &text.join(" "), None)?,
            Self::Rm { numbers } => Request::Change(Change::Remove(all(numbers))),
            Self::Pin { numbers } => Request::Change(Change::Pin(all(numbers), true)),
            Self::Unpin { numbers } => Request::Change(Change::Pin(all(numbers), false)),
            Self::Clear => Request::Change(Change::Clear),
            Self::Undo => Request::Undo,
            Self::Recover => Request::Recover,
            Self::Purge => Request::Purge,
            Self::Share => Request::Share,
            Self::Where => Request::Where,
        })
    }
}

/// The user's edit of a note.
pub fn edit(number: Number, text: &str, expected: Option<String>) -> Result<Request, Error> {
    let text = NoteText::new(text)?;
    Ok(Request::Change(Change::Edit(Edit { number, text, by: Author::User, expected })))
}
