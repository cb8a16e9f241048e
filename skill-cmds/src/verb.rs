//! What can be asked of skill-cmds. The verbs are declared once, for zot and for the shell.

use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{ArgAction, Args, FromArgMatches, Subcommand};
use extension_kit::cli::first_word;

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
    Why(Text),
    /// The prompt that would be sent
    #[command(mut_arg("words", |arg| arg.value_name("NAME [ARGUMENTS]").allow_hyphen_values(true)))]
    Prompt(Text),
    /// Give each a command, marked or not
    #[command(mut_arg("words", |arg| arg.value_name("NAME... [as ALIAS]")))]
    Enable(Text),
    /// Take their commands away
    Disable(Text),
    /// Let their own markers decide again
    Reset(Text),
    /// Commands for skills without the marker
    Unmarked(Switch),
    /// A plugin's name before its commands
    Namespace(Switch),
    /// Look for new files now
    Reload,
}

/// The rest of the line, since a name may hold spaces.
#[derive(Args)]
pub struct Text {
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

#[derive(Debug, thiserror::Error)]
#[error("usage: /skill-cmds {0}")]
pub struct Usage(String);

impl Verb {
    /// Reads what follows `/skill-cmds`. `None` asks for help.
    pub fn parse(args: &str) -> Result<Option<Self>, Usage> {
        let (verb, rest) = first_word(args);
        let verb = if verb.is_empty() { "show".into() } else { verb.to_ascii_lowercase() };
        // After `--` nothing is an option: those are for the shell.
        let words = if rest.is_empty() { vec![&*verb] } else { vec![&verb, "--", rest] };
        match grammar().try_get_matches_from(words).and_then(|found| Self::from_arg_matches(&found))
        {
            Ok(verb) => Ok(Some(verb)),
            Err(error) if verb == "help" || error.kind() == ErrorKind::DisplayHelp => Ok(None),
            Err(_) => {
                Err(Usage(grammar().find_subcommand(&verb).map_or(ANY_VERB.into(), synopsis)))
            }
        }
    }
}

/// How each verb is typed in zot, and what it does.
pub fn all() -> Vec<(String, String)> {
    let about =
        |verb: &clap::Command| verb.get_about().map(ToString::to_string).unwrap_or_default();
    grammar().get_subcommands().map(|verb| (synopsis(verb), about(verb))).collect()
}

fn grammar() -> clap::Command {
    Verb::augment_subcommands(clap::Command::new("/skill-cmds").no_binary_name(true))
}

fn synopsis(verb: &clap::Command) -> String {
    match verb.get_positionals().find_map(|arg| Some((arg, arg.get_value_names()?.first()?))) {
        Some((arg, value)) if arg.is_required_set() => format!("{} {value}", verb.get_name()),
        Some((_, value)) => format!("{} [{value}]", verb.get_name()),
        None => verb.get_name().into(),
    }
}
