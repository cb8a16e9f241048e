//! What can be asked of skill-cmds, and what each verb does, for zot and the shell alike.

use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{ArgAction, Args, FromArgMatches, Subcommand};
use extension_kit::Failure;
use extension_kit::cli::first_word;

use crate::catalog::Catalog;
use crate::prompt::Invoker;
use crate::report::Row;
use crate::{choose, config, prompt, report, words};

const ANY_VERB: &str = "VERB, where `help` lists the verbs and `list WORDS` searches";

#[derive(Default, Subcommand)]
pub enum Verb {
    /// What was found, and where
    #[default]
    Show,
    /// Skills and commands, all or by words
    List {
        /// Words to look for in the name, source and description
        #[arg(value_name = "WORDS")]
        words: Vec<String>,
        /// As a JSON array
        #[arg(long)]
        json: bool,
    },
    /// A file's command, or why it has none
    #[command(mut_arg("words", |arg| arg.value_name("NAME")))]
    Why(Names),
    /// The prompt that would be sent
    #[command(mut_arg("words", |arg| arg.value_name("NAME [ARGUMENTS]").allow_hyphen_values(true)))]
    Prompt(Names),
    /// Give each a command, marked or not
    #[command(mut_arg("words", |arg| arg.value_name("NAME... [as ALIAS]")))]
    Enable(Names),
    /// Turn off each, or all that a plugin has
    Disable(Names),
    /// Let their own markers decide again
    Reset(Names),
    /// Commands for skills without the marker
    Unmarked(Switch),
    /// A plugin's name before its commands
    Namespace(Switch),
    /// Look for new files now
    Reload,
}

/// The rest of the line. It is split into names only later, since one name may hold spaces.
#[derive(Args)]
pub struct Names {
    /// A name, a command, a folder's name or a file's path
    #[arg(required = true, value_name = "NAME...")]
    pub words: Vec<String>,
}

#[derive(Args)]
pub struct Switch {
    #[arg(value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    #[arg(required = true, hide_possible_values = true)]
    pub on: bool,
}

impl Names {
    fn line(&self) -> String {
        self.words.join(" ")
    }
}

impl Verb {
    /// Reads what follows `/skill-cmds`. `None` asks for help.
    pub fn parse(args: &str) -> Result<Option<Self>, Failure> {
        let (verb, rest) = first_word(args);
        let verb = if verb.is_empty() { "show".into() } else { verb.to_ascii_lowercase() };
        // Options such as `--json` are only for the shell, so `--` keeps clap from reading any
        // here.
        let words = if rest.is_empty() { vec![&*verb] } else { vec![&verb, "--", rest] };
        match grammar().try_get_matches_from(words).and_then(|found| Self::from_arg_matches(&found))
        {
            Ok(verb) => Ok(Some(verb)),
            Err(error) if verb == "help" || error.kind() == ErrorKind::DisplayHelp => Ok(None),
            Err(_) => {
                let usage = grammar().find_subcommand(&verb).map_or(ANY_VERB.into(), synopsis);
                Err(format!("usage: /skill-cmds {usage}").into())
            }
        }
    }
}

/// How each verb is typed in zot, and what it does.
pub fn help() -> Vec<Row> {
    let row = |verb: &clap::Command| Row {
        left: synopsis(verb),
        right: verb.get_about().map(ToString::to_string).unwrap_or_default(),
    };
    grammar().get_subcommands().map(row).collect()
}

fn grammar() -> clap::Command {
    Verb::augment_subcommands(clap::Command::new("/skill-cmds").no_binary_name(true))
}

fn synopsis(verb: &clap::Command) -> String {
    let name = verb.get_name();
    let Some(argument) = verb.get_positionals().next() else { return name.into() };
    let value =
        argument.get_value_names().and_then(<[_]>::first).map_or("", |value| value.as_str());
    if argument.is_required_set() { format!("{name} {value}") } else { format!("{name} [{value}]") }
}

/// Carries out `verb` and gives the reply. If that changes the configuration, `catalog` follows it.
pub fn run(verb: Verb, catalog: &mut Catalog, session_id: Option<&str>) -> Result<String, Failure> {
    let decision = match verb {
        Verb::Enable(names) => choose::enable(catalog, &names.line())?,
        Verb::Disable(names) => choose::disable(catalog, &names.line())?,
        Verb::Reset(names) => choose::reset(catalog, &names.line())?,
        Verb::Unmarked(Switch { on }) => {
            catalog.apply(config::save_switch(&catalog.places.state, "unmarked", on)?);
            return Ok(report::switched(catalog, "unmarked", on));
        }
        Verb::Namespace(Switch { on }) => {
            catalog.apply(config::save_switch(&catalog.places.state, "namespace_cmds", on)?);
            return Ok(report::switched(catalog, "namespace", on));
        }
        Verb::Show => return Ok(report::summary(catalog)),
        Verb::List { words, .. } => return Ok(report::list(catalog, &words.join(" "))),
        Verb::Reload => return Ok(format!("reloaded: {}", report::commands(catalog))),
        Verb::Why(names) => {
            let entries = choose::all_named(catalog, &names.line())?;
            let answers: Vec<_> =
                entries.iter().map(|&entry| report::why(catalog, entry)).collect();
            return Ok(answers.join("\n"));
        }
        Verb::Prompt(names) => return preview(catalog, &names.line(), session_id),
    };
    catalog.apply(config::save_choices(&catalog.places.state, &decision.changes)?);
    let lines: Vec<_> =
        decision.subjects.iter().map(|subject| report::chosen(catalog, subject)).collect();
    Ok(lines.join("\n"))
}

/// The prompt for `line`, which is a name and then any arguments.
fn preview(catalog: &Catalog, line: &str, session_id: Option<&str>) -> Result<String, Failure> {
    // The whole line may be one name with spaces in it.
    let is_one_name = !catalog.named(line).is_empty();
    let (name, typed) = if is_one_name { (line.into(), "") } else { words::first(line) };
    let entry = choose::one_named(catalog, &name, |entry| entry.command.is_ok())?;
    Ok(prompt::build(catalog, entry, Invoker::User, typed, session_id)?)
}
