//! From names to the entries that they mean, and the user's choices about those entries.

use extension_kit::cli::unquote;

use crate::catalog::{Catalog, Closeness, Entry, NoCommand};
use crate::config::{Change, Choice};
use crate::skill::{Kind, Tier};
use crate::words;

#[derive(Debug, thiserror::Error)]
pub enum ChoiceError {
    #[error("nothing is called \"{0}\"; `list` shows every skill and command")]
    Unknown(String),
    #[error("\"{word}\" could mean {}; name one of them", .names.join(" or "))]
    Ambiguous { word: String, names: Vec<String> },
    #[error("/{command} no longer applies ({now}); /reload-ext takes it off the menu")]
    Retired { command: String, now: String },
    #[error("cannot {action} {name}: {reason}{}", reason.remedy(name))]
    Refused { action: &'static str, name: String, reason: NoCommand },
}

/// The entry that has `command`. zot's menu keeps a command after its file has lost it.
pub fn owner<'a>(catalog: &'a Catalog, command: &str) -> Result<Entry<'a>, ChoiceError> {
    let wanted = command.to_ascii_lowercase();
    if let Some(entry) = catalog.entries().find(|entry| entry.command == Ok(&wanted)) {
        return Ok(entry);
    }
    let now = match catalog.named(command).first().map(|(_, e)| (e.skill.label(), e.command)) {
        Some((name, Ok(alias))) => format!("{name} is now /{alias}"),
        Some((name, Err(reason))) => format!("{name}: {reason}"),
        None => "no skill here has it".into(),
    };
    Err(ChoiceError::Retired { command: command.into(), now })
}

/// Every entry that `word` could mean, and all that a package of that name has.
pub fn all_named<'a>(catalog: &'a Catalog, word: &str) -> Result<Vec<Entry<'a>>, ChoiceError> {
    let word = unquote(word);
    let mut all = of_package(catalog, word);
    all.extend(catalog.named(word).into_iter().map(|(_, entry)| entry));
    all.sort_by_key(|entry| entry.index);
    all.dedup_by_key(|entry| entry.index);
    if all.is_empty() { Err(ChoiceError::Unknown(word.into())) } else { Ok(all) }
}

/// The entry that `word` names best. Between equals, one that `suits` the verb is meant.
pub fn one_named<'a>(
    catalog: &'a Catalog,
    word: &str,
    suits: impl Fn(Entry) -> bool,
) -> Result<Entry<'a>, ChoiceError> {
    let mut named = catalog.named(word);
    let rank =
        |&(closeness, entry): &(Closeness, Entry)| (closeness, is_hidden(entry), !suits(entry));
    let best = named.iter().map(rank).min();
    named.retain(|named| Some(rank(named)) == best);
    // A skill comes before a command file of its name, which also answers to `NAME.md`.
    named.sort_by_key(|(_, entry)| entry.skill.kind() != Kind::SkillFolder);
    let Some(&(_, first)) = named.first() else { return Err(ChoiceError::Unknown(word.into())) };
    if named.iter().any(|(_, other)| other.skill.name != first.skill.name) {
        let names = named.iter().map(|(_, entry)| entry.skill.label().into()).collect();
        return Err(ChoiceError::Ambiguous { word: word.into(), names });
    }
    Ok(first)
}

/// `text` is `NAME...` or `NAME as ALIAS`. Refuses a choice that would give no command, or leave
/// another skill without one.
pub fn enable(catalog: &Catalog, text: &str) -> Result<Vec<Change>, ChoiceError> {
    let (mut names, mut alias) = (names(catalog, text), None);
    if let [name @ .., word, last] = &names[..]
        && word == "as"
    {
        alias = Some(last.trim_start_matches('/').to_ascii_lowercase());
        names = vec![name.join(" ")];
    }
    let lacks_command = |entry: Entry| entry.command.is_err();
    let entries = match alias {
        Some(_) => vec![one_named(catalog, &names[0], lacks_command)?],
        None => select(catalog, &names, lacks_command)?,
    };
    let edit = |kept: Choice| Choice { enabled: Some(true), alias: alias.clone().or(kept.alias) };
    let changes = changes(catalog, &entries, edit);
    let then = catalog.commands_under(&catalog.config.clone().with_choices(&changes));
    for &entry in &entries {
        then[entry.index].as_ref().map_err(|reason| refusal("enable", entry, reason.clone()))?;
    }
    for loser in catalog.entries().filter(|other| then[other.index].is_err()) {
        if let Ok(alias) = loser.command {
            let taker = entries.iter().find(|entry| then[entry.index].as_deref() == Ok(alias));
            let reason = NoCommand::Taken { alias: alias.into(), by: loser.skill.label().into() };
            return Err(refusal("enable", *taker.unwrap_or(&entries[0]), reason));
        }
    }
    Ok(changes)
}

pub fn disable(catalog: &Catalog, text: &str) -> Result<Vec<Change>, ChoiceError> {
    let entries = select(catalog, &names(catalog, text), |entry| entry.command.is_ok())?;
    for &entry in &entries {
        // Choices are saved by name, so this one would fall on another file of that name.
        if let Err(reason @ (NoCommand::Shadowed(_) | NoCommand::Unloadable(_))) = entry.command {
            return Err(refusal("disable", entry, reason.clone()));
        }
    }
    Ok(changes(catalog, &entries, |kept| Choice { enabled: Some(false), ..kept }))
}

pub fn reset(catalog: &Catalog, text: &str) -> Result<Vec<Change>, ChoiceError> {
    let (mut present, mut gone) = (Vec::new(), Vec::new());
    for name in names(catalog, text) {
        // A choice may outlive its skill.
        let is_gone = |&kind: &Kind| catalog.find(kind, &name).is_none();
        match catalog.config.kinds_of(&name).into_iter().find(is_gone) {
            Some(kind) => gone.push(Change { kind, name, choice: Choice::default() }),
            None => present.push(name),
        }
    }
    let has_choice = |e: Entry| catalog.config.kinds_of(&e.skill.name).contains(&e.skill.kind());
    gone.extend(changes(catalog, &select(catalog, &present, has_choice)?, |_| Choice::default()));
    Ok(gone)
}

/// The names in `text`. A single one may hold spaces without quotes, and even the word `as`.
fn names(catalog: &Catalog, text: &str) -> Vec<String> {
    let is_one = !catalog.config.kinds_of(text).is_empty() || !catalog.named(text).is_empty();
    if is_one { vec![text.into()] } else { words::split(text) }
}

/// A package's name means all that it has, unless a skill or command has exactly that name.
fn select<'a>(
    catalog: &'a Catalog,
    names: &[String],
    suits: impl Fn(Entry) -> bool,
) -> Result<Vec<Entry<'a>>, ChoiceError> {
    let mut entries = Vec::new();
    for name in names {
        let mut package = of_package(catalog, name);
        package.retain(|&entry| !is_hidden(entry) && entry.skill.tier != Tier::InNodeModules);
        if package.is_empty() || catalog.entries().any(|entry| entry.skill.name == *name) {
            entries.push(one_named(catalog, name, &suits)?);
        } else {
            entries.extend(package);
        }
    }
    Ok(entries)
}

/// `word` is a package's name, with or without a colon after it.
fn of_package<'a>(catalog: &'a Catalog, word: &str) -> Vec<Entry<'a>> {
    let name = word.strip_suffix(':').unwrap_or(word);
    let is_in = |entry: &Entry| entry.skill.package().is_some_and(|own| own.prefix == name);
    catalog.entries().filter(is_in).collect()
}

/// `edit` makes the new choice from the saved one.
fn changes(catalog: &Catalog, entries: &[Entry], edit: impl Fn(Choice) -> Choice) -> Vec<Change> {
    let change = |&Entry { skill, .. }| {
        let choice = edit(catalog.config.choice(skill.kind(), &skill.name));
        Change { kind: skill.kind(), name: skill.name.clone(), choice }
    };
    entries.iter().map(change).collect()
}

fn is_hidden(entry: Entry) -> bool {
    matches!(entry.command, Err(NoCommand::Shadowed(_) | NoCommand::Unloadable(_)))
}

fn refusal(action: &'static str, entry: Entry, reason: NoCommand) -> ChoiceError {
    ChoiceError::Refused { action, name: entry.skill.label().into(), reason }
}
