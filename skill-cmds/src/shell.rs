//! The adapter for the shell.

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use serde_json::json;
use shared_protocol::disk::state_dir;
use shared_protocol::{Failure, cli};

use crate::catalog::Entry;
use crate::discovery::Places;
use crate::report;
use crate::request::{Outcome, Request};

/// The slash commands that zot gets from the skills of the current folder
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 done, 1 failed, 2 bad usage.")]
struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
enum Verb {
    /// Print the configuration and how many commands there are
    Show,
    /// Print every skill with its command, or the reason that it has none
    List {
        /// As a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Print a skill's file, and its command or the reason that it has none
    Why { name: String },
    /// Give a skill a command, whatever its marker says
    Enable {
        #[arg(required = true, value_name = "SKILL [as ALIAS]")]
        words: Vec<String>,
    },
    /// Take a skill's command away
    Disable { skill: String },
    /// Let a skill's own marker decide again
    Reset { skill: String },
    /// Put the extension's name before the commands of its skills
    Namespace {
        #[arg(value_parser = ["on", "off"], ignore_case = true)]
        switch: String,
    },
    /// Count the commands again
    Reload,
}

pub fn run() -> ExitCode {
    cli::finish("zot-skill-cmds", carry_out(Arguments::parse().verb.unwrap_or(Verb::Show)))
}

fn carry_out(verb: Verb) -> Result<String, Failure> {
    let as_json = matches!(verb, Verb::List { json: true });
    let request = match verb {
        Verb::Show => Request::Show,
        Verb::List { .. } => Request::List,
        Verb::Why { name } => Request::Why(name),
        Verb::Enable { words } => Request::Enable(words.join(" ")),
        Verb::Disable { skill } => Request::Disable(skill),
        Verb::Reset { skill } => Request::Reset(skill),
        Verb::Namespace { switch } => Request::Namespace(switch.eq_ignore_ascii_case("on")),
        Verb::Reload => Request::Reload,
    };
    let project = cli::current_folder()?;
    let Outcome { catalog, text } =
        request.run(&Places { state: project.join(state_dir()), project })?;
    report::damage(&catalog).into_iter().for_each(cli::log);
    let text = match text {
        Some(text) => shared_protocol::screen::inert(&text),
        None if as_json => {
            cli::print_json_array(report::listed(&catalog).into_iter().map(to_json))?;
            return Ok(String::new());
        }
        None => report::table(&report::listed(&catalog)).join("\n"),
    };
    Ok(text + "\n")
}

fn to_json(Entry { skill, command }: &Entry) -> serde_json::Value {
    let head = skill.head.as_ref().ok();
    json!({
        "name": skill.name,
        "command": command.as_ref().ok(),
        "reason": command.as_ref().err().map(ToString::to_string),
        "file": skill.file.to_string_lossy(),
        "description": head.map(|head| &head.description),
        "argument_hint": head.map(|head| &head.argument_hint),
    })
}
