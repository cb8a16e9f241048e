//! From the names that the user typed to the entries that they mean, and to the changes that
//! `enable`, `disable` and `reset` make in the configuration. Nothing is saved here.

use extension_kit::cli::unquote;

use crate::catalog::{Catalog, Closeness, Entry, NoCommand};
use crate::config::{Change, Choice, Section};
use crate::skill::{Kind, Skill};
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

/// What a verb changes in the configuration.
#[derive(Default)]
pub struct Decision {
    /// The changes, in the order in which they are to be saved.
    pub changes: Vec<Change>,
    /// What the user named. The reply has a line for each.
    pub subjects: Vec<Subject>,
}

pub struct Subject {
    pub section: Section,
    pub name: String,
}

/// What some names mean.
#[derive(Default)]
struct Selection<'a> {
    /// The prefixes of whole plugins or extensions.
    packages: Vec<&'a str>,
    entries: Vec<Entry<'a>>,
    /// The indices of those that were named with their origin, as in `project:review`. A choice for
    /// one is saved under that name, or else it would fall on every `review`.
    named_with_origin: Vec<usize>,
}

impl<'a> Selection<'a> {
    /// Adds the `entry` that the user has called `word`.
    fn add(&mut self, entry: Entry<'a>, word: &str) {
        self.entries.push(entry);
        if word.strip_suffix(".md").unwrap_or(word) == entry.skill.name_with_origin() {
            self.named_with_origin.push(entry.index);
        }
    }
}

/// The entry that has `command`. zot's menu keeps a command after its file has lost it, so the
/// error says what has become of it.
pub fn with_command<'a>(catalog: &'a Catalog, command: &str) -> Result<Entry<'a>, ChoiceError> {
    if let Some(entry) = catalog.with_command(command) {
        return Ok(entry);
    }
    let now = match catalog.named(command).first() {
        Some((_, Entry { skill, command: Ok(alias), .. })) => {
            format!("{} is now /{alias}", skill.label())
        }
        Some((_, Entry { skill, command: Err(reason), .. })) => {
            format!("{}: {reason}", skill.label())
        }
        None => "no skill here has it".into(),
    };
    Err(ChoiceError::Retired { command: command.into(), now })
}

/// Every entry that `word` could mean, and all that a package of that name has.
pub fn all_named<'a>(catalog: &'a Catalog, word: &str) -> Result<Vec<Entry<'a>>, ChoiceError> {
    let word = unquote(word);
    let mut all: Vec<_> = catalog.of_package(without_colon(word)).collect();
    all.extend(catalog.named(word).into_iter().map(|(_, entry)| entry));
    all.sort_by_key(|entry| entry.index);
    all.dedup_by_key(|entry| entry.index);
    if all.is_empty() { Err(ChoiceError::Unknown(word.into())) } else { Ok(all) }
}

/// The entry that `word` names best. Where it names several equally well, one that `suits` the verb
/// is meant: `enable ship` means the `ship` that has no command yet.
pub fn one_named<'a>(
    catalog: &'a Catalog,
    word: &str,
    suits: impl Fn(Entry) -> bool,
) -> Result<Entry<'a>, ChoiceError> {
    let mut named = catalog.named(word);
    let rank = |&(closeness, entry): &(Closeness, Entry)| {
        let is_beyond_choice = entry.command.is_err_and(NoCommand::is_beyond_choice);
        (closeness, is_beyond_choice, !suits(entry))
    };
    let best = named.iter().map(rank).min();
    named.retain(|named| Some(rank(named)) == best);
    // A skill comes before a command file of its name, since the latter also answers to `NAME.md`.
    named.sort_by_key(|(_, entry)| entry.skill.kind() != Kind::SkillFolder);
    let Some(&(_, first)) = named.first() else { return Err(ChoiceError::Unknown(word.into())) };
    if named.iter().any(|(_, other)| other.skill.name != first.skill.name) {
        let names = named.iter().map(|(_, entry)| entry.skill.label().into()).collect();
        return Err(ChoiceError::Ambiguous { word: word.into(), names });
    }
    Ok(first)
}

/// `text` is `NAME...` or `NAME as ALIAS`. Refuses a choice that would give a named skill no
/// command, or leave another skill without one.
pub fn enable(catalog: &Catalog, text: &str) -> Result<Decision, ChoiceError> {
    let lacks_command = |entry: Entry| entry.command.is_err();
    let names = split_names(catalog, text);
    let mut alias = None;
    let selection = match &names[..] {
        [name @ .., word, last] if word == "as" => {
            alias = Some(last.trim_start_matches('/').to_ascii_lowercase());
            let name = name.join(" ");
            let mut selection = Selection::default();
            selection.add(one_named(catalog, &name, lacks_command)?, &name);
            selection
        }
        _ => select(catalog, &names, lacks_command)?,
    };
    let decision = decide(catalog, &selection, Some(true), |saved| alias.clone().or(saved));

    let then = decision.commands_afterwards(catalog);
    for &entry in &selection.entries {
        if let Err(reason) = &then[entry.index] {
            return Err(refusal("enable", entry, reason.clone()));
        }
    }
    // A file that loses its command to the same thing, kept for another agent, is no loss.
    let would_lose = |other: &Entry| matches!(then[other.index], Err(NoCommand::Taken { .. }));
    for loser in catalog.entries().filter(would_lose) {
        if let Ok(alias) = loser.command
            && let Some(taker) = catalog.entries().find(|it| then[it.index].as_deref() == Ok(alias))
        {
            let reason = NoCommand::Taken { alias: alias.into(), by: loser.skill.label().into() };
            return Err(refusal("enable", taker, reason));
        }
    }
    Ok(decision)
}

pub fn disable(catalog: &Catalog, text: &str) -> Result<Decision, ChoiceError> {
    let is_in_use = |entry: Entry| entry.command.is_ok() || catalog.is_for_model(entry);
    let selection = select(catalog, &split_names(catalog, text), is_in_use)?;
    for &entry in &selection.entries {
        // Choices are saved by name, so this one would fall on another file of that name.
        if let Err(reason) = entry.command
            && reason.is_beyond_choice()
        {
            return Err(refusal("disable", entry, reason.clone()));
        }
    }
    let mut decision = decide(catalog, &selection, Some(false), |saved| saved);

    // The choice also falls on the files that have lost the name to a named one, so say that.
    let then = decision.commands_afterwards(catalog);
    for entry in catalog.entries().filter(|&entry| is_in_use(entry)) {
        let is_named = selection.entries.iter().any(|named| named.index == entry.index);
        if !is_named && then[entry.index] == Err(NoCommand::Disabled) {
            let section = Section::Files(entry.skill.kind());
            decision.subjects.push(Subject { section, name: entry.skill.name.clone() });
        }
    }
    Ok(decision)
}

pub fn reset(catalog: &Catalog, text: &str) -> Result<Decision, ChoiceError> {
    let mut present = Vec::new();
    let mut gone = Vec::new();
    for name in split_names(catalog, text) {
        match outlived_choice(catalog, &name) {
            Some(subject) => gone.push(subject),
            None => present.push(name),
        }
    }
    let has_choice = |Entry { skill, .. }: Entry| {
        catalog.config.has_choice(Section::Files(skill.kind()), &catalog.config.name_for(skill))
    };
    let mut decision = decide(catalog, &select(catalog, &present, has_choice)?, None, |_| None);
    for Subject { section, name } in gone {
        decision.choose(section, &name, Choice::default());
    }
    Ok(decision)
}

impl Decision {
    /// What each entry's command would be once this is saved.
    fn commands_afterwards(&self, catalog: &Catalog) -> Vec<Result<String, NoCommand>> {
        catalog.commands_under(&catalog.config.clone().with_choices(&self.changes))
    }

    fn choose(&mut self, section: Section, name: &str, choice: Choice) {
        self.changes.push(Change { section, name: name.into(), choice });
        self.subjects.push(Subject { section, name: name.into() });
    }
}

/// Sets `enabled` for all of `selection`. `new_alias` makes each file's alias from its saved one.
fn decide(
    catalog: &Catalog,
    selection: &Selection,
    enabled: Option<bool>,
    new_alias: impl Fn(Option<String>) -> Option<String>,
) -> Decision {
    let alias = |section, name: &str| new_alias(catalog.config.choice(section, name).alias);
    let mut decision = Decision::default();
    for &prefix in &selection.packages {
        decision.choose(Section::Packages, prefix, Choice { enabled, alias: None });
        // A choice for one file beats its package's, so the earlier ones have to go.
        for kind in [Kind::SkillFolder, Kind::CommandFile] {
            let section = Section::Files(kind);
            for name in catalog.config.names(section) {
                if belongs_to(catalog, kind, name, prefix) {
                    let choice = Choice { enabled: None, alias: alias(section, name) };
                    decision.changes.push(Change { section, name: name.clone(), choice });
                }
            }
        }
    }
    for Entry { skill, index, .. } in &selection.entries {
        let section = Section::Files(skill.kind());
        let saved_name = catalog.config.name_for(skill);
        let choice = Choice { enabled, alias: alias(section, &saved_name) };
        let is_named_with_origin = selection.named_with_origin.contains(index);
        // `reset project:review` must remove the choice where it was saved, which may be `review`.
        if is_named_with_origin && enabled.is_some() {
            decision.choose(section, &skill.name_with_origin(), choice);
        } else {
            decision.choose(section, &saved_name, choice);
        }
        // The plain name `review` means every `review`, also where this file's own choice is saved
        // under `project:review`. An alias is for one file, so the plain name gets no new one.
        if !is_named_with_origin && saved_name != skill.name {
            let alias = enabled.and(catalog.config.choice(section, &skill.name).alias);
            let choice = Choice { enabled, alias };
            decision.changes.push(Change { section, name: skill.name.clone(), choice });
        }
    }
    decision
}

/// Whether the choice for `name` is about a file of the package `prefix`. If that file is gone,
/// only the name can tell.
fn belongs_to(catalog: &Catalog, kind: Kind, name: &str, prefix: &str) -> bool {
    match catalog.find(kind, name) {
        Some(entry) => entry.skill.owner().is_some_and(|package| package.prefix == prefix),
        None => name.split_once(':').is_some_and(|(start, _)| start == prefix),
    }
}

/// The saved choice for `name`, if the file or package that it was about is gone.
fn outlived_choice(catalog: &Catalog, name: &str) -> Option<Subject> {
    Section::ALL.into_iter().find_map(|section| {
        let name = if section == Section::Packages { without_colon(name) } else { name };
        let is_gone = || match section {
            Section::Files(kind) => catalog.find(kind, name).is_none(),
            Section::Packages => catalog.of_package(name).next().is_none(),
        };
        let is_outlived = catalog.config.has_choice(section, name) && is_gone();
        is_outlived.then(|| Subject { section, name: name.into() })
    })
}

/// The names in `text`. A single one may hold spaces without quotes, and even the word `as`.
fn split_names(catalog: &Catalog, text: &str) -> Vec<String> {
    let has_choice = Section::ALL.iter().any(|&section| catalog.config.has_choice(section, text));
    let is_one_name = has_choice || !catalog.named(text).is_empty();
    if is_one_name { vec![text.into()] } else { words::split(text) }
}

/// A package's name means that package, unless a skill or command has exactly that name.
fn select<'a>(
    catalog: &'a Catalog,
    names: &[String],
    suits: impl Fn(Entry) -> bool,
) -> Result<Selection<'a>, ChoiceError> {
    let mut selection = Selection::default();
    for name in names {
        let member = catalog.of_package(without_colon(name)).next();
        let names_a_file = catalog.entries().any(|entry| entry.skill.name == *name);
        match member.map(|entry| entry.skill).and_then(Skill::owner) {
            Some(package) if !names_a_file => selection.packages.push(&package.prefix),
            _ => {
                let entry = one_named(catalog, name, &suits)?;
                selection.add(entry, name);
                selection.entries.extend(partner(catalog, entry, name).filter(|&it| suits(it)));
            }
        }
    }
    Ok(selection)
}

/// Plugins often have a skill and a command file of one name, where the command only starts the
/// skill. A `word` that found one of them means the other too, unless it is a file or a command.
fn partner<'a>(catalog: &'a Catalog, entry: Entry, word: &str) -> Option<Entry<'a>> {
    let skill = entry.skill;
    if skill.package().is_none() || word.starts_with('/') || word.to_lowercase().ends_with(".md") {
        return None;
    }
    let kind =
        if skill.kind() == Kind::SkillFolder { Kind::CommandFile } else { Kind::SkillFolder };
    catalog.find(kind, &skill.name).filter(|other| other.skill.head.is_ok())
}

/// `dev:` means the package `dev`, even where a skill has that name too.
fn without_colon(name: &str) -> &str {
    name.strip_suffix(':').unwrap_or(name)
}

fn refusal(action: &'static str, entry: Entry, reason: NoCommand) -> ChoiceError {
    ChoiceError::Refused { action, name: entry.skill.label().into(), reason }
}
