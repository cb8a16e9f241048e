//! The words of the slash commands.

use std::error::Error;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use extension_kit::Failure;
use extension_kit::cli::first_word;

use crate::notes::{Name, Scope, parse_number};
use crate::ui::verb::Verb;

/// On a screen of 80 by 24, a message has 12 rows of 67 columns.
pub const HELP: &str = "\
/note TEXT             add a note; so does /notes add TEXT
/notes list            list notes, as does /notes; browse: a panel
/notes [find] WORDS    search for words, a #tag or a date
/notes [show] N        read a note; /notes insert N pastes it
/notes edit N [TEXT]   replace a note's text, or edit it in place
/notes done [N...]     tick notes off, or list those; reopen N...
/notes rm N...         remove notes, as 3 5-7; clear removes all
/notes pin N...        show them to the model; unpin N... stops
/notes share N...|all  move notes into files for the team
/notes undo            take a change back; recover lost notes
/notes purge           erase removed text; where gives the path
/notes global VERB...  the same, for notes that every project sees";

const SHARE_USAGE: &str = "usage: /notes share N... or /notes share all moves notes to .zot/notes/, \
                           where you can commit them for the team";

pub enum Command {
    Run(Verb),
    /// With the words to filter by.
    Browse(String),
    Insert(Name),
    Help,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, disable_help_subcommand = true)]
struct Words {
    #[command(subcommand)]
    verb: Verb,
}

pub fn parse(name: &str, args: &str) -> Result<(Scope, Command), Failure> {
    match (name, first_word(args)) {
        ("note", ("", _)) => Err("usage: /note TEXT".into()),
        ("note", _) => Ok((Scope::Project, Command::Run(Verb::Add { text: vec![args.into()] }))),
        ("clear-notes", ("", _)) => Ok((Scope::Project, Command::Run(Verb::Clear))),
        // Whoever types `/clear-notes 3` does not mean all of them.
        ("clear-notes", _) => {
            Err("usage: /clear-notes removes all notes; /notes rm N... removes some".into())
        }
        ("notes", (word, rest)) if word.eq_ignore_ascii_case("global") => {
            Ok((Scope::Global, notes(rest)?))
        }
        ("notes", _) => Ok((Scope::Project, notes(args)?)),
        _ => Err(format!("unknown command /{name}").into()),
    }
}

fn notes(args: &str) -> Result<Command, Failure> {
    let (verb, rest) = first_word(args);
    let verb = verb.to_ascii_lowercase();
    // A text is one word, so that it keeps its spacing.
    let words = match (verb.as_str(), rest) {
        ("browse", _) => return Ok(Command::Browse(rest.into())),
        ("help", "") => return Ok(Command::Help),
        ("insert", "") => return Err("usage: /notes insert N".into()),
        ("insert", _) => return Ok(Command::Insert(rest.into())),
        (_, "") if parse_number(&verb).is_ok() => {
            return Ok(Command::Run(Verb::Show { note: verb }));
        }
        ("share", "") => return Err(SHARE_USAGE.into()),
        _ if !Verb::has_subcommand(&verb) => {
            return Ok(Command::Run(Verb::Find { words: vec![args.trim().into()], json: false }));
        }
        ("add" | "find", _) => vec![rest],
        ("edit", _) => <[_; 2]>::from(first_word(rest)).into(),
        _ => rest.split_whitespace().collect(),
    };
    let words = [&verb, "--"].into_iter().chain(words).filter(|word| !word.is_empty());
    Ok(Command::Run(Words::try_parse_from(words).map_err(|error| explain(&verb, &error))?.verb))
}

/// clap's own messages have several lines, and speak of the shell.
fn explain(verb: &str, error: &clap::Error) -> String {
    if let Some(cause) = error.source() {
        return cause.to_string();
    } else if error.kind() == ErrorKind::UnknownArgument {
        return format!("usage: /notes {verb}; to search, put find before the words");
    }
    let words = Words::command();
    let mut usage = format!("usage: /notes {verb}");
    for operand in words.find_subcommand(verb).into_iter().flat_map(clap::Command::get_positionals)
    {
        usage = format!("{usage} {}", operand.get_id().as_str().to_uppercase());
    }
    usage
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_names_every_verb() {
        // The verbs stand in the left column, or start a clause in the right one.
        let mut named = Vec::new();
        for line in HELP.lines() {
            let (left, right) = line.split_at(23);
            named.extend(left.split([' ', '[', ']']));
            for clause in right.split("; ").skip(1) {
                named.extend(clause.trim_start_matches("so does /notes ").split(' ').next());
            }
        }
        for verb in Words::command().get_subcommands() {
            assert!(named.contains(&verb.get_name()), "{}", verb.get_name());
        }
    }
}
