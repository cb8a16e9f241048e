//! From a name to the entry that it means, and the user's choices about that entry.

use std::path::Path;

use extension_kit::cli::unquote;

use crate::catalog::{Catalog, Closeness, Entry, NoCommand};
use crate::config::{self, Choice};
use crate::outcome::{Error, Report};
use crate::skill::Kind;

pub(super) fn all_named(catalog: &Catalog, word: &str) -> Result<Vec<usize>, Error> {
    let word = unquote(word);
    let entries: Vec<_> = catalog.named(word).iter().map(|(_, entry)| entry.index).collect();
    if entries.is_empty() { Err(Error::Unknown(word.into())) } else { Ok(entries) }
}

/// The entry that `word` names best. Between equals, one that `suits` the verb is meant.
pub(super) fn one_named<'a>(
    catalog: &'a Catalog,
    word: &str,
    suits: impl Fn(Entry) -> bool,
) -> Result<Entry<'a>, Error> {
    let word = unquote(word);
    let named = catalog.named(word);
    let rank =
        |&(closeness, entry): &(Closeness, Entry)| (closeness, is_hidden(entry), !suits(entry));
    let best = named.iter().map(rank).min();
    let best: Vec<_> =
        named.iter().filter(|named| Some(rank(named)) == best).map(|&(_, entry)| entry).collect();
    match best[..] {
        [] => Err(Error::Unknown(word.into())),
        // A skill comes before a command file of its name, which also answers to `NAME.md`.
        [first, ..] if best.iter().all(|other| other.skill.name == first.skill.name) => Ok(best
            .iter()
            .copied()
            .find(|entry| entry.skill.kind() == Kind::Skill)
            .unwrap_or(first)),
        _ => Err(Error::Ambiguous {
            word: word.into(),
            names: best.iter().map(|entry| entry.skill.label().into()).collect(),
        }),
    }
}

/// `text` is `NAME` or `NAME as ALIAS`. Refuses a choice that would give no command, or leave
/// another skill without one.
pub(super) fn enable(catalog: &mut Catalog, state: &Path, text: &str) -> Result<Report, Error> {
    let (name, alias) = match text.rsplit_once(" as ") {
        // A name may itself hold " as ".
        Some((name, alias)) if catalog.named(unquote(text)).is_empty() => {
            (name.trim(), Some(alias.trim().trim_start_matches('/').to_ascii_lowercase()))
        }
        _ => (text, None),
    };
    let entry = one_named(catalog, name, |entry| entry.command.is_err())?;
    let (index, kind, name) = (entry.index, entry.skill.kind(), &entry.skill.name);
    let choice =
        Choice { enabled: Some(true), alias: alias.or(catalog.config.choice(kind, name).alias) };
    let then =
        catalog.commands_under(&catalog.config.clone().with_choice(kind, name, choice.clone()));
    then[index].as_ref().map_err(|reason| refusal("enable", entry, reason.clone()))?;
    let loss = catalog.entries().find_map(|other| {
        let alias = other.command.ok().filter(|_| then[other.index].is_err())?;
        Some(NoCommand::Taken { alias: alias.into(), by: other.skill.label().into() })
    });
    match loss {
        Some(reason) => Err(refusal("enable", entry, reason)),
        None => save(catalog, state, index, choice),
    }
}

pub(super) fn disable(catalog: &mut Catalog, state: &Path, name: &str) -> Result<Report, Error> {
    let entry = one_named(catalog, name, |entry| entry.command.is_ok())?;
    // Choices are saved by name, so this one would fall on the file that hides the entry.
    if let Err(reason @ NoCommand::Shadowed(_)) = entry.command {
        return Err(refusal("disable", entry, reason.clone()));
    }
    let kept = catalog.config.choice(entry.skill.kind(), &entry.skill.name);
    save(catalog, state, entry.index, Choice { enabled: Some(false), ..kept })
}

pub(super) fn reset(catalog: &mut Catalog, state: &Path, name: &str) -> Result<Report, Error> {
    // A choice may outlive its skill.
    let name = unquote(name);
    let is_orphan = |&kind: &Kind| {
        catalog.config.has_entry(kind, name)
            && !catalog
                .entries()
                .any(|entry| entry.skill.kind() == kind && entry.skill.name == name)
    };
    if let Some(kind) = [Kind::Skill, Kind::CommandFile].into_iter().find(is_orphan) {
        catalog.apply(config::save_choice(state, kind, name, Choice::default())?);
        return Ok(Report::Forgotten(name.into()));
    }
    let has_choice = |entry: Entry| catalog.config.has_entry(entry.skill.kind(), &entry.skill.name);
    let index = one_named(catalog, name, has_choice)?.index;
    save(catalog, state, index, Choice::default())
}

fn save(
    catalog: &mut Catalog,
    state: &Path,
    index: usize,
    choice: Choice,
) -> Result<Report, Error> {
    let skill = catalog.entry(index).skill;
    catalog.apply(config::save_choice(state, skill.kind(), &skill.name, choice)?);
    Ok(Report::Chosen(index))
}

fn is_hidden(entry: Entry) -> bool {
    matches!(entry.command, Err(NoCommand::Shadowed(_) | NoCommand::Unloadable(_)))
}

fn refusal(action: &'static str, entry: Entry, reason: NoCommand) -> Error {
    Error::Refused { action, name: entry.skill.label().into(), reason }
}
