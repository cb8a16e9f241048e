//! The catalog as the user reads it.

use shared_protocol::screen::{self, count, one_line};

use crate::catalog::{Catalog, Entry, NoCommand};
use crate::config;
use crate::discovery::{Head, Places, Skill};

/// What zot's menu shows beside a command.
pub fn menu_text(skill: &Skill, head: &Head) -> String {
    match (head.argument_hint.as_str(), head.description.as_str()) {
        ("", "") => format!("invoke skill {}", skill.name),
        (text, "") | ("", text) => text.into(),
        (hint, description) => format!("{hint} · {description}"),
    }
}

pub fn show(catalog: &Catalog, places: &Places) -> String {
    let choices =
        |enabled| catalog.config.skills.values().filter(|choice| choice.enabled == enabled).count();
    format!(
        "{}\nnamespace_cmds: {}\nyour choices: {} enabled, {} disabled\n{} from {}",
        one_line(&config::path(&places.state).to_string_lossy()),
        catalog.config.namespace_cmds,
        choices(true),
        choices(false),
        count(catalog.commands().count(), "command"),
        count(catalog.entries.len(), "skill"),
    )
}

pub fn damage(catalog: &Catalog) -> Option<String> {
    catalog.damage.as_ref().map(|damage| format!("the default configuration applies: {damage}"))
}

pub fn command_or_reason(entry: &Entry) -> String {
    match &entry.command {
        Ok(alias) => format!("/{alias}"),
        Err(reason) => one_line(&reason.to_string()),
    }
}

pub fn why(entry: &Entry) -> String {
    let name = one_line(&entry.skill.name);
    let remedy =
        entry.command.as_ref().err().map(|reason| remedy(&name, reason)).unwrap_or_default();
    format!(
        "{name}: {}{remedy}\n{}",
        command_or_reason(entry),
        one_line(&entry.skill.file.to_string_lossy())
    )
}

/// The words that would give the skill a command.
pub fn remedy(name: &str, reason: &NoCommand) -> String {
    match reason {
        NoCommand::NotMarked | NoCommand::MarkedFalse | NoCommand::Disabled => {
            format!("; try `enable {name}`")
        }
        NoCommand::Unusable(_) | NoCommand::Taken { .. } => {
            format!("; try `enable {name} as ALIAS`")
        }
        NoCommand::Unloadable(_) | NoCommand::Shadowed(_) => String::new(),
    }
}

/// Skills with a command first, then by name.
pub fn listed(catalog: &Catalog) -> Vec<&Entry> {
    let mut entries: Vec<_> = catalog.entries.iter().collect();
    entries.sort_by_key(|entry| (entry.command.is_err(), &entry.skill.name));
    entries
}

/// A line for each of `entries`: the name, then the command or the reason.
pub fn table(entries: &[&Entry]) -> Vec<String> {
    const WIDEST_COLUMN: usize = 32;
    let name_width = |entry: &&Entry| screen::width(&entry.skill.name);
    let column = entries.iter().map(name_width).max().unwrap_or(0).min(WIDEST_COLUMN);
    let line = |entry: &&Entry| {
        let padding = column.saturating_sub(name_width(entry));
        format!("{}{:padding$}  {}", one_line(&entry.skill.name), "", command_or_reason(entry))
    };
    if entries.is_empty() {
        vec!["(no skills found)".into()]
    } else {
        entries.iter().map(line).collect()
    }
}
