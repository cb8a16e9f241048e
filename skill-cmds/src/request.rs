//! What can be asked of skill-cmds. The verbs are declared once, for zot and for the shell.

use clap::error::ErrorKind;
use clap::{Args, FromArgMatches, Subcommand, ValueEnum};
use extension_kit::cli::first_word;
use shared_protocol::ToolResult;

use crate::places::Places;
use crate::prompt::Invocation;

pub enum Request {
    Verb(Verb),
    /// `/skill-cmds help`. The shell has clap's own.
    Help,
    /// The user typed a skill's command.
    Invoke {
        command: String,
        typed: String,
    },
    /// zot's `skill` tool has answered.
    Resume(Invocation, ToolResult),
}

/// Where a request is made.
pub struct Context<'a> {
    pub places: Places,
    pub session_id: Option<&'a str>,
    /// Whether zot's `skill` tool can be asked.
    pub can_ask_zot: bool,
}

#[derive(Default, Subcommand)]
pub enum Verb {
    /// The settings and the number of commands
    #[default]
    Show,
    /// Every skill and command file
    List {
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
    /// Give it a command, marked or not
    #[command(mut_arg("words", |arg| arg.value_name("NAME [as ALIAS]")))]
    Enable(Text),
    /// Take its command away
    #[command(mut_arg("words", |arg| arg.value_name("NAME")))]
    Disable(Text),
    /// Let its own marker decide again
    #[command(mut_arg("words", |arg| arg.value_name("NAME")))]
    Reset(Text),
    /// Commands for skills without the marker
    Unmarked(Switch),
    /// Plugin or extension name before a command
    Namespace(Switch),
    /// Look for new files now
    Reload,
}

/// The rest of the line: a name may hold spaces.
#[derive(Args)]
pub struct Text {
    /// A name, a command, a folder's name or a file's path
    #[arg(required = true)]
    words: Vec<String>,
}

#[derive(Args)]
pub struct Switch {
    #[arg(value_name = "on|off", ignore_case = true, hide_possible_values = true)]
    position: Position,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Position {
    On,
    Off,
}

#[derive(Debug, thiserror::Error)]
#[error("usage: /skill-cmds {0}")]
pub struct Usage(String);

impl Request {
    /// What follows `/skill-cmds`.
    pub fn parse(args: &str) -> Result<Self, Usage> {
        let (verb, rest) = first_word(args);
        let verb = verb.to_ascii_lowercase();
        if verb.is_empty() {
            return Ok(Self::Verb(Verb::default()));
        }
        if verb == "help" {
            return Ok(Self::Help);
        }
        // After `--` nothing is an option: those are for the shell.
        let words = [verb.as_str()]
            .into_iter()
            .chain(["--", rest].into_iter().filter(|_| !rest.is_empty()));
        match grammar()
            .try_get_matches_from(words)
            .and_then(|matches| Verb::from_arg_matches(&matches))
        {
            Ok(verb) => Ok(Self::Verb(verb)),
            Err(error) if error.kind() == ErrorKind::DisplayHelp => Ok(Self::Help),
            Err(_) => {
                Err(Usage(grammar().find_subcommand(&verb).map_or_else(every_synopsis, synopsis)))
            }
        }
    }
}

impl Text {
    pub fn joined(&self) -> String {
        self.words.join(" ")
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self { words: vec![text] }
    }
}

impl Switch {
    pub fn is_on(&self) -> bool {
        self.position == Position::On
    }
}

/// How each verb is typed in zot, and what it does.
pub fn verbs() -> Vec<(String, String)> {
    let about =
        |verb: &clap::Command| verb.get_about().map(ToString::to_string).unwrap_or_default();
    grammar().get_subcommands().map(|verb| (synopsis(verb), about(verb))).collect()
}

fn grammar() -> clap::Command {
    Verb::augment_subcommands(clap::Command::new("/skill-cmds").no_binary_name(true))
}

fn synopsis(verb: &clap::Command) -> String {
    let values = verb.get_positionals().flat_map(|arg| arg.get_value_names().unwrap_or_default());
    [verb.get_name()]
        .into_iter()
        .chain(values.map(clap::builder::Str::as_str))
        .collect::<Vec<_>>()
        .join(" ")
}

fn every_synopsis() -> String {
    let synopses: Vec<_> = grammar().get_subcommands().map(synopsis).collect();
    format!("[{} | help]", synopses.join(" | "))
}
