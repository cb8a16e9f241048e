//! The words of the slash commands.

use std::error::Error;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use extension_kit::Failure;
use extension_kit::cli::first_word;

use crate::notes::{Name, Number, Scope, parse_number};
use crate::ui::verb::{Switch, Verb};

/// The six daily commands come first. On a screen of 80 by 24, a message has 12 rows of 67 columns.
pub const HELP: &str = "\
/note TEXT       add a note; one that starts with TODO: is a task
/notes [WORDS]   list your notes, or search them
/notes done N    tick a note off
/notes pin N     show a note to the model in every session
/notes rm N      remove a note; several are named as 3 5-7
/notes undo      take the last change back
More verbs for /notes:
  to read        browse, show N, insert N, find WORDS, list, where
  to change      add TEXT, edit N, reopen N, unpin N, clear
  lost notes     recover (brings them back), purge (erases them)
  for others     share N (the team), index on|off (the model)
  global VERB    the same, on the notes for every project";

const SHARE_USAGE: &str = "usage: /notes share N... or /notes share all copies notes to .zot/notes/, \
                           where you can commit them for the team";

pub enum Command {
    Run(Verb),
    /// With the words to filter by.
    Browse(String),
    Insert(Name),
    /// A number by itself, which names a note or else is a word to search for.
    Number {
        number: Number,
        as_typed: String,
    },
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
    // A note's text is handed to clap as one word, so that it keeps its spacing.
    let words = match (verb.as_str(), rest) {
        ("", _) => return Ok(Command::Run(Verb::List { json: false })),
        ("browse", _) => return Ok(Command::Browse(rest.into())),
        ("help", "") => return Ok(Command::Help),
        ("insert", "") => return Err("usage: /notes insert N".into()),
        ("insert", _) => return Ok(Command::Insert(rest.into())),
        (_, "") if let Ok(number) = parse_number(&verb) => {
            return Ok(Command::Number { number, as_typed: verb });
        }
        ("share", "") => return Err(SHARE_USAGE.into()),
        ("index", "") => return Ok(Command::Run(Verb::Index { switch: None })),
        ("index", _) if let Ok(switch) = Switch::from_str(&rest.to_ascii_lowercase(), false) => {
            return Ok(Command::Run(Verb::Index { switch: Some(switch) }));
        }
        // `/notes index of users` is a search, as any words are that form no command.
        _ if verb == "index" || !Verb::has_subcommand(&verb) => {
            return Ok(Command::Run(Verb::Find { words: vec![args.trim().into()], json: false }));
        }
        ("add" | "find", _) => vec![rest],
        ("edit", _) => {
            let (number, text) = first_word(rest);
            vec![number, text]
        }
        _ => rest.split_whitespace().collect(),
    };
    // After `--`, clap takes no word for a flag.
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
        // Only a word counts that follows `/notes`, or that stands in a list of the lower half.
        let (daily, more) = HELP.split_once("More verbs").expect("two halves");
        let mut named: Vec<_> = daily.lines().filter_map(|line| line.split(' ').nth(1)).collect();
        for line in more.lines().skip(1) {
            named.extend(line[17..].split(", ").map(|item| first_word(item).0));
        }
        for verb in Words::command().get_subcommands() {
            assert!(named.contains(&verb.get_name()), "{}", verb.get_name());
        }
    }
}
