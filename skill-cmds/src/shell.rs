//! The adapter for the shell.

use std::process::ExitCode;

use clap::Parser;
use extension_kit::disk::state_dir;
use extension_kit::{Failure, cli, screen};
use serde_json::{Value, json};

use crate::catalog::{Catalog, Entry};
use crate::places::Places;
use crate::verb::{Verb, run};
use crate::words;

/// The slash commands that zot gets from the skills, commands and plugins of the current folder
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 done, 1 failed, 2 bad usage.")]
struct Arguments {
    #[command(subcommand)]
    verb: Option<Verb>,
}

pub fn main() -> ExitCode {
    cli::finish("zot-skill-cmds", output(Arguments::parse().verb.unwrap_or_default()))
}

fn output(mut verb: Verb) -> Result<(), Failure> {
    // These verbs split a line as it is typed in zot. The shell has already removed the quotes, so
    // put them back, or `"feature x"` would become two words.
    if let Verb::Prompt(names) | Verb::Enable(names) | Verb::Disable(names) | Verb::Reset(names) =
        &mut verb
    {
        names.words = names.words.iter().map(|word| words::quoted(word)).collect();
    }
    let project = cli::current_folder()?;
    let places = Places { state: project.join(state_dir()), project: Some(project) };
    let mut catalog = Catalog::load(places);
    for warning in &catalog.warnings {
        cli::log(warning);
    }
    if let Verb::List { json: true, words } = &verb {
        let entries = catalog.search(&words.join(" "), |entry| &entry.skill.name);
        return Ok(cli::print_json_array(
            entries.into_iter().map(|entry| listed(&catalog, entry)),
        )?);
    }
    Ok(cli::print_text(&(screen::inert(&run(verb, &mut catalog, None)?) + "\n"))?)
}

/// An item of `list --json`.
fn listed(catalog: &Catalog, entry: Entry) -> Value {
    let Entry { skill, command, .. } = entry;
    let head = skill.head.as_ref().ok();
    json!({
        "name": skill.name,
        "command": command.ok(),
        "reason": command.err().map(ToString::to_string),
        "file": skill.file.to_string_lossy(),
        "description": head.map(|head| &head.description),
        "argument_hint": head.map(|head| &head.argument_hint),
        "kind": skill.kind().noun(),
        "source": skill.root.source.to_string(),
        "for_model": catalog.is_for_model(entry),
    })
}
