//! The adapter for the shell.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use serde_json::json;
use shared_protocol::{Failure, cli, screen};

use crate::change::Change;
use crate::error::Error;
use crate::listing::{self, Layout};
use crate::notebook::Notebook;
use crate::request::{Outcome, Request, noted, parse_number};
use crate::row::{NoteText, Number, TEXT_LIMIT};
use crate::store::Store;

/// The notes of the current folder, in .zot/scratchpad-notes.jsonl
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 done, 1 failed or nothing found, 2 bad usage.")]
struct Arguments {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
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
    /// Print the notes that hold all the words, in any letter case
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
    /// Replace a note's text; - reads it from standard input
    Edit {
        #[arg(value_parser = parse_number)]
        number: Number,
        #[arg(required = true, allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// Remove notes
    Rm {
        #[arg(required = true, value_parser = parse_number)]
        numbers: Vec<Number>,
    },
    /// List a note first and put it into the system prompt
    Pin {
        #[arg(value_parser = parse_number)]
        number: Number,
    },
    /// Make a pinned note an ordinary one
    Unpin {
        #[arg(value_parser = parse_number)]
        number: Number,
    },
    /// Remove all notes
    Clear,
    /// Take back the last clear, removal or edit
    Undo,
}

pub fn run() -> ExitCode {
    cli::finish("zot-scratchpad", carry_out(Arguments::parse().verb))
}

fn carry_out(verb: Verb) -> Result<String, Failure> {
    let as_json = matches!(verb, Verb::List { json: true } | Verb::Find { json: true, .. });
    let request = match verb {
        Verb::Add { text } => Request::Add(note_text(&text)?),
        Verb::List { .. } => Request::List(String::new()),
        Verb::Find { words, .. } => Request::List(words.join(" ")),
        Verb::Show { number } => Request::Show(number),
        Verb::Edit { number, text } => Request::Change(Change::Edit(number, note_text(&text)?)),
        Verb::Rm { numbers } => Request::Change(Change::Remove(numbers.into_iter().collect())),
        Verb::Pin { number } => Request::Change(Change::Pin(number, true)),
        Verb::Unpin { number } => Request::Change(Change::Pin(number, false)),
        Verb::Clear => Request::Change(Change::Clear),
        Verb::Undo => Request::Undo,
    };
    match request.run(&Store::of(&cli::current_folder()?))? {
        Outcome::Noted(number) => Ok(noted(number) + "\n"),
        Outcome::Changed(changed) => Ok(changed.report("`zot-scratchpad undo`") + "\n"),
        Outcome::Shown { notebook, number } => {
            let text = notebook.row(notebook.note(number)?).text;
            Ok(if io::stdout().is_terminal() { screen::inert(&text) } else { text.into() } + "\n")
        }
        Outcome::Listed { notebook, words } => {
            listing::stray_warning(&notebook).into_iter().for_each(cli::log);
            if as_json { json_list(&notebook, &words) } else { list(&notebook, &words) }
        }
    }
}

fn note_text(words: &[String]) -> Result<NoteText, Failure> {
    const ROOM_FOR_WHITESPACE: usize = 1024;
    if words != ["-"] {
        return Ok(NoteText::new(&words.join(" "))?);
    }
    let text = cli::read_input(TEXT_LIMIT + ROOM_FOR_WHITESPACE)?.ok_or(Error::TooLong)?;
    Ok(NoteText::new(&text)?)
}

fn list(notebook: &Notebook, words: &str) -> Result<String, Failure> {
    let layout = Layout::of(notebook);
    let mut output = String::new();
    for note in listing::select(notebook, words) {
        for line in layout.lines(note, &notebook.row(note), usize::MAX) {
            output.extend([&line, "\n"]);
        }
    }
    match (output.is_empty(), words.is_empty()) {
        (true, true) => Ok(listing::nothing_found(words) + "\n"),
        (true, false) => Err(listing::nothing_found(words).into()),
        (false, _) => Ok(output),
    }
}

fn json_list(notebook: &Notebook, words: &str) -> Result<String, Failure> {
    let entries = listing::select(notebook, words).into_iter().map(|note| {
        let row = notebook.row(note);
        json!({"number": note.number, "at": row.at, "text": row.text, "pinned": row.pinned, "by": row.by})
    });
    cli::print_json_array(entries)?;
    Ok(String::new())
}
