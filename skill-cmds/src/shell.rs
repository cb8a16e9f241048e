//! The adapter for the shell.

use std::process::ExitCode;

use clap::Parser;
use extension_kit::disk::state_dir;
use extension_kit::{Failure, cli, screen};
use serde::Serialize;

use crate::catalog::Entry;
use crate::outcome::{Answer, Outcome};
use crate::places::Places;
use crate::report;
use crate::request::{Context, Request, Verb};
use crate::run::run;
use crate::skill::Kind;

/// The slash commands that zot gets from the skills, command files and plugins of the current folder
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 done, 1 failed, 2 bad usage.")]
struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
}

/// An item of `list --json`.
#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    command: Option<&'a str>,
    reason: Option<String>,
    file: String,
    description: Option<&'a str>,
    argument_hint: Option<&'a str>,
    kind: &'static str,
    source: String,
}

pub fn main() -> ExitCode {
    cli::finish("zot-skill-cmds", output(Arguments::parse().verb.unwrap_or_default()))
}

fn output(verb: Verb) -> Result<String, Failure> {
    let as_json = matches!(verb, Verb::List { json: true });
    let project = cli::current_folder()?;
    let places = Places { state: project.join(state_dir()), project: Some(project) };
    let Outcome { answer, warnings } =
        run(Request::Verb(verb), &Context { places, session_id: None, can_ask_zot: false })?;
    warnings.iter().for_each(cli::log);
    match &answer {
        Answer::Report(catalog, _) if as_json => {
            cli::print_json_array(report::listed(catalog).into_iter().map(Listed::from))?;
            Ok(String::new())
        }
        _ => Ok(screen::inert(&report::text(&answer)) + "\n"),
    }
}

impl<'a> From<Entry<'a>> for Listed<'a> {
    fn from(Entry { skill, command, .. }: Entry<'a>) -> Self {
        let head = skill.head.as_ref().ok();
        Self {
            name: &skill.name,
            command: command.ok(),
            reason: command.err().map(ToString::to_string),
            file: skill.file.to_string_lossy().into(),
            description: head.map(|head| &*head.description),
            argument_hint: head.map(|head| &*head.argument_hint),
            kind: if skill.kind() == Kind::Skill { "skill" } else { "command" },
            source: skill.root.source.to_string(),
        }
    }
}
