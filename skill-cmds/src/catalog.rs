//! Which skill gets which command, and why the others get none.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::path::{Path, PathBuf};

use shared_protocol::disk::FileError;
use shared_protocol::disk::settings;

use crate::alias::{self, Unusable, kebab};
use crate::config::{self, Config};
use crate::discovery::{self, Head, Places, Skill, Unloadable};

pub struct Catalog {
    pub config: Config,
    /// Why the configuration could not be read, so that the defaults apply.
    pub damage: Option<FileError>,
    /// In zot's order of precedence.
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub skill: Skill,
    pub command: Result<String, NoCommand>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NoCommand {
    #[error(transparent)]
    Unloadable(#[from] Unloadable),
    #[error("shadowed by {}", .0.display())]
    Shadowed(PathBuf),
    #[error("not marked user-invocable: true")]
    NotMarked,
    #[error("marked false (user-invocable)")]
    MarkedFalse,
    #[error("disabled in skill-cmds.json")]
    Disabled,
    #[error(transparent)]
    Unusable(#[from] Unusable),
    #[error("alias /{alias} is taken by {by}")]
    Taken { alias: String, by: String },
}

impl Catalog {
    pub fn load(places: &Places) -> Self {
        let (config, damage) = match settings::load(&config::path(&places.state)) {
            Ok(config) => (config, None),
            Err(damage) => (Config::default(), Some(damage)),
        };
        Self { damage, ..Self::new(discovery::discover(places), config) }
    }

    /// The same skills under another configuration.
    pub fn with(self, config: Config) -> Self {
        Self::new(self.entries.into_iter().map(|entry| entry.skill).collect(), config)
    }

    fn new(skills: Vec<Skill>, config: Config) -> Self {
        let mut files: HashMap<&str, &Path> = HashMap::with_capacity(skills.len());
        // `None` for a file that was reached before by another path.
        let wishes = skills.iter().map(|skill| match &skill.head {
            Err(reason) => Some(Err(reason.clone().into())),
            Ok(head) => match files.entry(&skill.name) {
                Slot::Occupied(first) if same_file(first.get(), &skill.file) => None,
                Slot::Occupied(first) => Some(Err(NoCommand::Shadowed(first.get().into()))),
                Slot::Vacant(slot) => {
                    slot.insert(&skill.file);
                    Some(wished_command(skill, head, &config))
                }
            },
        });
        let wishes: Vec<_> = wishes.collect();
        let entries = skills
            .into_iter()
            .zip(wishes)
            .filter_map(|(skill, command)| Some(Entry { skill, command: command? }));
        let mut entries: Vec<_> = entries.collect();
        settle_claims(&mut entries, &config);
        Self { config, damage: None, entries }
    }

    /// Each command with its skill.
    pub fn commands(&self) -> impl Iterator<Item = (&str, &Skill, &Head)> {
        self.entries.iter().filter_map(|entry| {
            Some((entry.command.as_deref().ok()?, &entry.skill, entry.skill.head.as_ref().ok()?))
        })
    }

    /// The entry that zot would load for `name`, else the first that has that name.
    pub fn named(&self, name: &str) -> Option<&Entry> {
        self.entries
            .iter()
            .filter(|entry| entry.skill.name == name)
            .min_by_key(|entry| entry.skill.head.is_err())
    }

    /// Every entry that a user could mean by `word`: its name, its command or its folder.
    pub fn resembling(&self, word: &str) -> Vec<&Entry> {
        let word = word.strip_prefix('/').unwrap_or(word);
        let resembles = |Entry { skill, command }: &&Entry| {
            let folder =
                skill.file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
            let names = [
                &skill.name,
                command.as_deref().unwrap_or(""),
                &folder,
                &default_alias(skill, false),
                &default_alias(skill, true),
            ];
            !word.is_empty() && names.iter().any(|name| name.eq_ignore_ascii_case(word))
        };
        self.entries.iter().filter(resembles).collect()
    }
}

/// The part of the name after its last colon.
pub fn default_alias(skill: &Skill, namespaced: bool) -> String {
    let given = skill.head.as_ref().map_or("", |head| &head.given_name);
    let name = if given.is_empty() { &skill.name } else { given };
    let alias = kebab(name.rsplit(':').next().unwrap_or(name));
    match &skill.extension {
        Some(extension) if namespaced && !alias.is_empty() => {
            format!("{}-{alias}", extension.prefix)
        }
        _ => alias,
    }
}

fn wished_command(skill: &Skill, head: &Head, config: &Config) -> Result<String, NoCommand> {
    let choice = config.skills.get(&skill.name);
    match (choice.map(|choice| choice.enabled), head.user_invocable) {
        (Some(false), _) => Err(NoCommand::Disabled),
        (None, Some(false)) => Err(NoCommand::MarkedFalse),
        (None, None) => Err(NoCommand::NotMarked),
        (Some(true), _) | (None, Some(true)) => {
            Ok(match choice.and_then(|choice| choice.alias.as_ref()) {
                Some(chosen) => alias::usable(chosen)?,
                None => alias::usable(&default_alias(skill, config.namespace_cmds))?,
            })
        }
    }
}

/// The first claim on an alias wins, and those that the user spelt out come first.
fn settle_claims(entries: &mut [Entry], config: &Config) {
    let is_chosen = |entry: &Entry| {
        config.skills.get(&entry.skill.name).is_some_and(|choice| choice.alias.is_some())
    };
    let mut owners: HashMap<String, &str> = HashMap::with_capacity(entries.len());
    let (chosen, derived): (Vec<_>, Vec<_>) =
        entries.iter_mut().partition(|entry| is_chosen(entry));
    for Entry { skill, command } in chosen.into_iter().chain(derived) {
        let Ok(alias) = command else { continue };
        match owners.entry(alias.clone()) {
            Slot::Occupied(owner) => {
                *command =
                    Err(NoCommand::Taken { alias: owner.key().clone(), by: (*owner.get()).into() });
            }
            Slot::Vacant(slot) => drop(slot.insert(&skill.name)),
        }
    }
}

fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}
