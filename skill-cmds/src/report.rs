//! Answers as the user reads them.

use std::sync::Arc;

use extension_kit::screen::{self, count, one_line};

use crate::catalog::{Catalog, Entry};
use crate::config::{self, Change};
use crate::skill::{Skill, Source};

/// A longer name does not push the other rows apart.
const MAX_COLUMN_WIDTH: usize = 32;

pub fn list(catalog: &Catalog, filter: &str) -> String {
    match &catalog.search(filter, |entry| &entry.skill.name)[..] {
        [] if filter.is_empty() => "(no skills or commands found)".into(),
        [] => "(nothing matches)".into(),
        entries => table(&entries.iter().copied().map(row).collect::<Vec<_>>()),
    }
}

pub fn chosen(catalog: &Catalog, change: &Change) -> String {
    match catalog.find(change.kind, &change.name).map(row) {
        Some((name, command)) => format!("{name}: {command}"),
        None => format!("{}: forgotten", one_line(&change.name)),
    }
}

pub fn switched(catalog: &Catalog, setting: &str, on: bool) -> String {
    format!("{setting} is {}: {}", on_or_off(on), commands(catalog))
}

/// What could not be read, if anything.
pub fn warnings(catalog: &Catalog) -> Option<String> {
    let lines: Vec<_> = catalog.warnings.iter().map(ToString::to_string).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

pub fn commands(catalog: &Catalog) -> String {
    count(catalog.commands().count(), "command")
}

/// What was found and where. The numbers in the sentences below that add up to the total.
pub fn summary(catalog: &Catalog) -> String {
    let entries: Vec<_> = catalog.entries().filter(|entry| !entry.skill.is_duplicate()).collect();
    let (total, ready) = (entries.len(), catalog.commands().count());
    let mut config = catalog.config.clone();
    let [unmarked, namespace] = [config.unmarked, config.namespace_cmds].map(on_or_off);
    config.unmarked = true;
    let gained = catalog.commands_under(&config).iter().flatten().count().saturating_sub(ready);
    let (rest, duplicates) = (total - ready - gained, catalog.entries().len() - total);

    let mut lines = found_where(catalog, &entries);
    lines.push(match total {
        0 => "Found 0 commands and 0 skills. A file .zot/commands/NAME.md gives you /NAME.".into(),
        _ => format!("{ready} of {total} can be run as /NAME."),
    });
    if gained > 0 {
        let skills = count(gained, "more skill");
        lines.push(format!("To add {skills}, type: /skill-cmds unmarked on"));
    }
    if rest > 0 {
        lines.push(format!("To see why {rest} cannot, type: /skill-cmds list"));
    }
    if duplicates > 0 {
        lines.push(format!("Not counted: {duplicates} of the same name, kept for another agent."));
    }
    let file = one_line(&catalog.places.short(&config::path(&catalog.places.state)));
    lines.push(format!("Settings: unmarked {unmarked}, namespace {namespace}, in {file}"));
    lines.join("\n")
}

/// A line for each folder, and one for all plugins or extensions.
fn found_where(catalog: &Catalog, entries: &[Entry]) -> Vec<String> {
    let mut groups: Vec<(_, usize)> = Vec::new();
    for same_root in entries.chunk_by(|a, b| Arc::ptr_eq(&a.skill.root, &b.skill.root)) {
        let root = &same_root[0].skill.root;
        let place = match root.source {
            Source::Plugin(_) => "Claude Code's plugins".into(),
            Source::Extension(_) => "zot's extensions".into(),
            _ => one_line(&catalog.places.short(&root.path)),
        };
        let key = (root.kind.noun(), place);
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, number)) => *number += same_root.len(),
            None => groups.push((key, same_root.len())),
        }
    }
    let line = |((noun, place), number)| format!("Found {} in {place}", count(number, noun));
    groups.into_iter().map(line).collect()
}

fn on_or_off(on: bool) -> &'static str {
    if on { "on" } else { "off" }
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
    let (name, command) = row(entry);
    let remedy = entry.command.err().map(|reason| reason.remedy(&name)).unwrap_or_default();
    format!("{name}: {command}{remedy}")
}

/// `text`, then spaces up to `width` columns.
pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{:1$}", "", width.saturating_sub(screen::width(text)))
}

pub fn why(entry: Entry) -> String {
    let text = format!("{}\n{}", verdict(entry), one_line(&entry.skill.file.to_string_lossy()));
    match entry.skill.head.as_ref().ok().and_then(|head| head.obstacle) {
        Some(obstacle) => format!("{text}\nzot itself misses this frontmatter: {obstacle}"),
        None => text,
    }
}

/// The entry's name, and its command or the reason that it has none.
fn row(entry: Entry) -> (String, String) {
    let command = entry.command.map_or_else(ToString::to_string, |alias| format!("/{alias}"));
    (one_line(&entry.skill.label()), one_line(&command))
}

pub fn table(rows: &[(String, String)]) -> String {
    let widest = rows.iter().map(|(left, _)| screen::width(left)).max().unwrap_or(0);
    let width = widest.min(MAX_COLUMN_WIDTH);
    let lines = rows.iter().map(|(left, right)| format!("{}  {right}", padded(left, width)));
    lines.collect::<Vec<_>>().join("\n")
}
