//! Answers as the user reads them.

use std::sync::Arc;

use extension_kit::screen::{self, count, one_line};

use crate::catalog::{Catalog, Entry};
use crate::choose::Subject;
use crate::config::{self, Section};
use crate::skill::{Kind, Skill, Source};

/// A longer name does not push the other rows apart.
const MAX_COLUMN_WIDTH: usize = 32;

/// A line of a table with two columns.
pub struct Row {
    pub left: String,
    pub right: String,
}

/// The files of one kind that were found in one place.
struct Group {
    kind: Kind,
    place: String,
    size: usize,
}

pub fn list(catalog: &Catalog, filter: &str) -> String {
    match &catalog.search(filter, |entry| &entry.skill.name)[..] {
        [] if filter.is_empty() => "(no skills or commands found)".into(),
        [] => "(nothing matches)".into(),
        entries => table(&entries.iter().copied().map(row).collect::<Vec<_>>()),
    }
}

/// One line on how `subject` stands after the user's choice.
pub fn chosen(catalog: &Catalog, Subject { section, name }: &Subject) -> String {
    let line = match *section {
        Section::Files(kind) => {
            catalog.find(kind, name).map(row).map(|row| format!("{}: {}", row.left, row.right))
        }
        Section::Packages => package(catalog, name),
    };
    line.unwrap_or_else(|| format!("{}: forgotten", one_line(name)))
}

/// How a plugin or an extension stands, unless it is gone.
fn package(catalog: &Catalog, prefix: &str) -> Option<String> {
    let entries: Vec<_> = catalog.of_package(prefix).collect();
    if entries.is_empty() {
        return None;
    }
    let state = catalog.config.choice(Section::Packages, prefix).enabled.map_or("reset", on_or_off);
    let ready = entries.iter().filter(|entry| entry.command.is_ok()).count();
    let line = format!("{prefix} is {state}: {ready} of {} can be run as /NAME", entries.len());
    if !entries.iter().any(|entry| entry.skill.is_only_in_plugin) {
        return Some(line);
    }
    let for_model = entries.iter().filter(|&&entry| catalog.is_for_model(entry)).count();
    Some(format!("{line}, and the model can use {for_model}"))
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

/// What was found and where. Those that can be run, that `unmarked on` would add, and that cannot
/// be run add up to the total.
pub fn summary(catalog: &Catalog) -> String {
    let entries: Vec<_> = catalog.entries().filter(|entry| !entry.is_duplicate()).collect();
    let total = entries.len();
    let duplicates = catalog.entries().len() - total;
    let ready = catalog.commands().count();
    let mut with_unmarked = catalog.config.clone();
    with_unmarked.unmarked = true;
    let gained =
        catalog.commands_under(&with_unmarked).iter().flatten().count().saturating_sub(ready);
    let rest = total.saturating_sub(ready + gained);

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
    if entries.iter().any(|entry| entry.skill.is_only_in_plugin) {
        let skills = count(catalog.for_model().count(), "skill");
        lines.push(format!("The model can use {skills} of your plugins by itself."));
    }
    let unmarked = on_or_off(catalog.config.unmarked);
    let namespace = on_or_off(catalog.config.namespace_cmds);
    let file = one_line(&catalog.places.short(&config::path(&catalog.places.state)));
    lines.push(format!("Settings: unmarked {unmarked}, namespace {namespace}, in {file}"));
    lines.join("\n")
}

/// A line for each folder, and one for all plugins or extensions.
fn found_where(catalog: &Catalog, entries: &[Entry]) -> Vec<String> {
    let mut groups: Vec<Group> = Vec::new();
    for same_root in entries.chunk_by(|a, b| Arc::ptr_eq(&a.skill.root, &b.skill.root)) {
        let root = &same_root[0].skill.root;
        let place = match root.source {
            Source::Plugin(_) => "Claude Code's plugins".into(),
            Source::Extension(_) => "zot's extensions".into(),
            _ => one_line(&catalog.places.short(&root.path)),
        };
        match groups.iter_mut().find(|group| group.kind == root.kind && group.place == place) {
            Some(group) => group.size += same_root.len(),
            None => groups.push(Group { kind: root.kind, place, size: same_root.len() }),
        }
    }
    let line =
        |group: Group| format!("Found {} in {}", count(group.size, group.kind.noun()), group.place);
    groups.into_iter().map(line).collect()
}

fn on_or_off(on: bool) -> &'static str {
    if on { "on" } else { "off" }
}

/// What zot's menu shows beside a command.
pub fn menu_text(skill: &Skill) -> String {
    let hint = skill.head.as_ref().map_or("", |head| &head.argument_hint);
    match [hint, skill.description()] {
        ["", ""] => format!("invoke skill {}", skill.name),
        [text, ""] | ["", text] => text.into(),
        both => both.join(" · "),
    }
}

/// The entry's command, or the reason that it has none and the remedy.
pub fn verdict(entry: Entry) -> String {
    let Row { left: name, right: command } = row(entry);
    let remedy = entry.command.err().map(|reason| reason.remedy(&name)).unwrap_or_default();
    format!("{name}: {command}{remedy}")
}

/// `text`, then spaces up to `width` columns.
pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{:1$}", "", width.saturating_sub(screen::width(text)))
}

pub fn why(catalog: &Catalog, entry: Entry) -> String {
    let skill = entry.skill;
    let mut lines = vec![verdict(entry), one_line(&skill.file.to_string_lossy())];
    if let Some(agent) = &skill.custom_agent {
        lines.push(format!("its agent: {}", one_line(&agent.file.to_string_lossy())));
    }
    if catalog.is_for_model(entry) {
        lines.push("the model can use it by itself".into());
    } else if skill.is_only_in_plugin && skill.is_for_user_only() {
        lines.push("the model cannot use it, since it says disable-model-invocation".into());
    }
    if let Some(obstacle) = skill.head.as_ref().ok().and_then(|head| head.obstacle) {
        lines.push(format!("zot itself misses this frontmatter: {obstacle}"));
    }
    lines.join("\n")
}

/// The entry's name, and its command or the reason that it has none.
fn row(entry: Entry) -> Row {
    let command = entry.command.map_or_else(ToString::to_string, |alias| format!("/{alias}"));
    Row { left: one_line(&entry.skill.label()), right: one_line(&command) }
}

pub fn table(rows: &[Row]) -> String {
    let widest = rows.iter().map(|row| screen::width(&row.left)).max().unwrap_or(0);
    let width = widest.min(MAX_COLUMN_WIDTH);
    let lines = rows.iter().map(|Row { left, right }| format!("{}  {right}", padded(left, width)));
    lines.collect::<Vec<_>>().join("\n")
}
