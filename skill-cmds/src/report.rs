//! Answers as the user reads them.

use extension_kit::screen::{self, count, one_line};

use crate::catalog::{Catalog, Entry, NoCommand};
use crate::config::Setting;
use crate::outcome::{Answer, Report};
use crate::request;
use crate::skill::{Kind, Skill};

/// A longer name does not push the other rows apart.
const MAX_COLUMN_WIDTH: usize = 32;

pub fn text(answer: &Answer) -> String {
    match answer {
        Answer::Help => table(&request::verbs()),
        Answer::Report(catalog, report) => of_catalog(catalog, report),
        Answer::Preview(prompt) | Answer::Submit(prompt) => prompt.clone(),
        Answer::AskZot(_) => String::new(),
    }
}

fn of_catalog(catalog: &Catalog, report: &Report) -> String {
    let commands = || count(catalog.commands().count(), "command");
    let row = |entry: Entry| (one_line(&entry.skill.label()), command_or_reason(entry));
    match report {
        Report::Summary { settings_file, unmarked_would_add } => {
            let file = one_line(&settings_file.to_string_lossy());
            let mut text =
                format!("{file}\n{}\n{} from {}", settings(catalog), commands(), files(catalog));
            if *unmarked_would_add > 0 {
                let skills = count(*unmarked_would_add, "more skill");
                text.extend(["\n", &skills, " would get a command with: /skill-cmds unmarked on"]);
            }
            text
        }
        Report::List if catalog.entries().len() == 0 => "(no skills or command files found)".into(),
        Report::List => table(&listed(catalog).into_iter().map(row).collect::<Vec<_>>()),
        Report::Why(entries) => {
            entries.iter().map(|&index| why(catalog.entry(index))).collect::<Vec<_>>().join("\n")
        }
        Report::Chosen(index) => {
            let (name, command) = row(catalog.entry(*index));
            format!("{name}: {command}")
        }
        Report::Forgotten(name) => format!("{}: forgotten", one_line(name)),
        Report::Switched(setting, on) => {
            let name = match setting {
                Setting::Namespace => "namespace",
                Setting::Unmarked => "unmarked",
            };
            format!("{name} is {}: {}", if *on { "on" } else { "off" }, commands())
        }
        Report::Reloaded => format!("reloaded: {}", commands()),
    }
}

/// What zot's menu shows beside a command.
pub fn menu_text(skill: &Skill) -> String {
    let head = skill.head.as_ref();
    match head.map_or(("", ""), |head| (&head.argument_hint, &head.description)) {
        ("", "") => format!("invoke skill {}", skill.name),
        (text, "") | ("", text) => text.into(),
        (hint, description) => [hint, " · ", description].concat(),
    }
}

/// The entry's command, or the reason that it has none and the remedy.
pub fn verdict(entry: Entry) -> String {
    let name = one_line(&entry.skill.label());
    let remedy = entry.command.err().map(|reason| reason.remedy(&name)).unwrap_or_default();
    format!("{name}: {}{remedy}", command_or_reason(entry))
}

/// For the log: the entries that want a command and cannot have one.
pub fn troubles(catalog: &Catalog) -> impl Iterator<Item = String> {
    use NoCommand::{Taken, Unloadable, Unusable, VoidMarker};
    let troubled = catalog.entries().filter(|entry| {
        matches!(entry.command, Err(Taken { .. } | Unusable(_) | Unloadable(_) | VoidMarker(_)))
    });
    troubled.map(|entry| format!("{} in {}", verdict(entry), entry.skill.file.display()))
}

/// Entries with a command first, then by name.
pub fn listed(catalog: &Catalog) -> Vec<Entry<'_>> {
    let mut entries: Vec<_> = catalog.entries().collect();
    entries.sort_by_key(|entry| (entry.command.is_err(), &entry.skill.name));
    entries
}

/// `text`, then spaces up to `width` columns.
pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{:1$}", "", width.saturating_sub(screen::width(text)))
}

fn why(entry: Entry) -> String {
    let text = format!("{}\n{}", verdict(entry), one_line(&entry.skill.file.to_string_lossy()));
    match entry
        .skill
        .head
        .as_ref()
        .ok()
        .and_then(|head| head.obstacle)
        .filter(|_| entry.skill.root.is_zots)
    {
        Some(obstacle) => format!("{text}\nzot itself misses this frontmatter: {obstacle}"),
        None => text,
    }
}

fn command_or_reason(entry: Entry) -> String {
    match entry.command {
        Ok(alias) => format!("/{alias}"),
        Err(reason) => one_line(&reason.to_string()),
    }
}

fn settings(catalog: &Catalog) -> String {
    let config = &catalog.config;
    let choices = |wanted| {
        let choices = config.choices().filter_map(|(_, choice)| choice.ok());
        choices.filter(|choice| choice.wants_command() == Some(wanted)).count()
    };
    format!(
        "namespace_cmds: {}, unmarked: {}\nyour choices: {} enabled, {} disabled",
        config.namespace_cmds,
        config.unmarked,
        choices(true),
        choices(false)
    )
}

fn files(catalog: &Catalog) -> String {
    let of_kind = |kind| catalog.entries().filter(|entry| entry.skill.kind() == kind).count();
    let skills = count(of_kind(Kind::Skill), "skill");
    match of_kind(Kind::CommandFile) {
        0 => skills,
        files => format!("{skills} and {}", count(files, "command file")),
    }
}

fn table(rows: &[(String, String)]) -> String {
    let width =
        rows.iter().map(|(left, _)| screen::width(left)).max().unwrap_or(0).min(MAX_COLUMN_WIDTH);
    rows.iter()
        .map(|(left, right)| format!("{}  {right}", padded(left, width)))
        .collect::<Vec<_>>()
        .join("\n")
}
