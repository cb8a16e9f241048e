//! The words of the slash commands.

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use extension_kit::cli::first_word;

use crate::error::Error;
use crate::request::Request;
use crate::row::Number;
use crate::selection::parse_number;
use crate::verb::Verb;

/// On a screen of 80 by 24, a message has 15 rows of 67 columns.
pub const HELP: &str = "\
/note TEXT             add a note; so does /notes add TEXT
/notes [list]          list all notes: pinned ones, then the newest
/notes browse          move, filter, read and change in a panel
/notes find WORDS      list the notes that hold all the words
/notes [show] N        read a note; /notes insert N pastes it
/notes edit N [TEXT]   replace a note's text, or edit it in place
/notes rm N...         remove notes, such as 3 5-7
/notes pin N...        show them to the model; unpin N... stops
/notes clear           remove all notes; so does /clear-notes
/notes undo            take back the last clear, removal or edit
/notes recover         bring back what another program removed
/notes purge           erase removed and replaced text for good
/notes share           track the notes in git; where gives the path
/notes global VERB...  the same, for notes that every project sees";

#[derive(Debug, PartialEq)]
pub enum Command {
    Run(Request),
    Browse,
    Insert(Number),
    Help,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, disable_help_subcommand = true)]
struct Words {
    #[command(subcommand)]
    verb: Verb,
}

/// Gives whether the command is for the global notes, and the command.
pub fn parse(name: &str, args: &str) -> Result<(bool, Command), Error> {
    let usage = |usage: &str| Err(Error::Usage(usage.into()));
    match (name, first_word(args)) {
        ("note", ("", _)) => usage("/note TEXT"),
        ("note", _) => Ok((false, run(Verb::Add { text: vec![args.into()] })?)),
        ("clear-notes", ("", _)) => Ok((false, run(Verb::Clear)?)),
        // Whoever types `/clear-notes 3` does not mean all of them.
        ("clear-notes", _) => usage("/clear-notes removes all notes; /notes rm N... removes some"),
        ("notes", (word, rest)) if word.eq_ignore_ascii_case("global") => Ok((true, notes(rest)?)),
        ("notes", _) => Ok((false, notes(args)?)),
        _ => Err(Error::UnknownCommand(name.into())),
    }
}

fn run(verb: Verb) -> Result<Command, Error> {
    Ok(Command::Run(verb.into_request()?))
}

fn notes(args: &str) -> Result<Command, Error> {
    let (verb, rest) = first_word(args);
    let verb = verb.to_ascii_lowercase();
    // A text is one word, so that it keeps its spacing.
    let words = match (verb.as_str(), rest) {
        ("", _) => return run(Verb::List { json: false }),
        ("browse", "") => return Ok(Command::Browse),
        ("help", _) => return Ok(Command::Help),
        ("insert", "") => return Err(Error::Usage("/notes insert N".into())),
        ("insert", _) => return Ok(Command::Insert(parse_number(rest)?)),
        (_, "") if let Ok(number) = parse_number(&verb) => return run(Verb::Show { number }),
        ("add" | "find", _) => vec![rest],
        ("edit", _) => <[_; 2]>::from(first_word(rest)).into(),
        _ => rest.split_whitespace().collect(),
    };
    let words = [&verb, "--"].into_iter().chain(words).filter(|word| !word.is_empty());
    match Words::try_parse_from(words) {
        Ok(words) => run(words.verb),
        Err(error) => Err(explain(&verb, &error)),
    }
}

/// clap's own messages have several lines, and speak of the shell.
fn explain(verb: &str, error: &clap::Error) -> Error {
    if error.kind() == ErrorKind::ValueValidation
        && let Some(value) = error.get(clap::error::ContextKind::InvalidValue)
    {
        return Error::NotANumber(value.to_string());
    }
    let words = Words::command();
    let Some(known) = words.find_subcommand(verb) else {
        return Error::UnknownVerb(verb.into());
    };
    let operands = known.get_positionals().map(|operand| operand.get_id().as_str().to_uppercase());
    Error::Usage(operands.fold(format!("/notes {verb}"), |usage, operand| usage + " " + &operand))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_names_every_verb() {
        let named: Vec<_> = HELP.split(|c: char| !c.is_alphabetic()).collect();
        for verb in Words::command().get_subcommands() {
            assert!(named.contains(&verb.get_name()), "{}", verb.get_name());
        }
    }
}
