//! The words of the slash commands.

use shared_protocol::cli::first_word;

use crate::change::Change;
use crate::error::Error;
use crate::request::{Request, parse_number};
use crate::row::{NoteText, Number};

pub const HELP: &str = "\
/note TEXT           add a note
/notes               list all notes, pinned ones first
/notes browse        move, filter, read, pin and delete in a panel
/notes find WORDS    list the notes that hold all the words
/notes show N        read one note whole
/notes insert N      put a note into the editor
/notes edit N TEXT   replace a note's text
/notes rm N...       remove notes
/notes pin N         list it first and show it to the model
/notes unpin N       make it an ordinary note again
/clear-notes         remove all notes
/notes undo          take back the last clear, removal or edit";

const USAGE: &str = "/notes [browse | find WORDS | show N | insert N | edit N TEXT | rm N... | pin N | unpin N | undo | help]";

#[derive(Debug, PartialEq)]
pub enum Command {
    Run(Request),
    Browse,
    Insert(Number),
    Help,
}

pub fn note(args: &str) -> Result<Command, Error> {
    match NoteText::new(args) {
        Err(Error::Blank) => Err(Error::Usage("/note TEXT")),
        text => Ok(Command::Run(Request::Add(text?))),
    }
}

pub fn clear_notes(args: &str) -> Result<Command, Error> {
    // Whoever types `/clear-notes 3` does not mean all of them.
    if args.trim().is_empty() {
        Ok(Command::Run(Request::Change(Change::Clear)))
    } else {
        Err(Error::Usage("/clear-notes removes all notes; /notes rm N... removes some"))
    }
}

pub fn notes(args: &str) -> Result<Command, Error> {
    let (verb, rest) = first_word(args);
    let change = match (verb.to_ascii_lowercase().as_str(), rest.is_empty()) {
        ("" | "list", true) | ("find", false) => {
            return Ok(Command::Run(Request::List(rest.into())));
        }
        ("browse", true) => return Ok(Command::Browse),
        ("help", true) => return Ok(Command::Help),
        ("undo", true) => return Ok(Command::Run(Request::Undo)),
        ("show", false) => return Ok(Command::Run(Request::Show(parse_number(rest)?))),
        ("insert", false) => return Ok(Command::Insert(parse_number(rest)?)),
        ("pin", false) => Change::Pin(parse_number(rest)?, true),
        ("unpin", false) => Change::Pin(parse_number(rest)?, false),
        ("edit", false) => {
            let (number, text) = first_word(rest);
            Change::Edit(parse_number(number)?, NoteText::new(text)?)
        }
        ("rm", false) => {
            let numbers =
                rest.split_whitespace().map(|word| parse_number(word.trim_end_matches(',')));
            Change::Remove(numbers.collect::<Result<_, _>>()?)
        }
        _ => return Err(Error::Usage(USAGE)),
    };
    Ok(Command::Run(Request::Change(change)))
}
