//! Every skill with its command, or the reason that it has none.

mod claims;

use extension_kit::disk::FileError;

pub use self::claims::NoCommand;
use crate::alias::folded;
use crate::config::Config;
use crate::discovery::{self, Discovery, Problem};
use crate::places::Places;
use crate::skill::{Kind, Skill};

pub struct Catalog {
    pub places: Places,
    pub config: Config,
    /// What could not be read.
    pub warnings: Vec<Warning>,
    /// In order of precedence.
    skills: Vec<Skill>,
    /// For each of `skills`.
    commands: Vec<Result<String, NoCommand>>,
    extensions: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// Its place in the catalog.
    pub index: usize,
    pub skill: &'a Skill,
    pub command: Result<&'a str, &'a NoCommand>,
}

#[derive(Debug, thiserror::Error)]
pub enum Warning {
    #[error("the default configuration applies: {0}")]
    Settings(FileError),
    #[error("the entry for \"{0}\" in skill-cmds.json is ignored: {1}")]
    Choice(String, serde_json::Error),
    #[error("only global skills count until your next prompt, when zot names the project's folder")]
    NoProject,
    #[error(transparent)]
    Claude(Problem),
}

/// How well a word names an entry, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    /// Its file, or its command with the slash.
    Unique,
    Name,
    Command,
    /// Its folder, a command that it could have, or any of these in another letter case.
    Loose,
}

impl Catalog {
    pub fn load(places: Places) -> Self {
        let mut warnings = Vec::new();
        let config = Config::load(&places.state).unwrap_or_else(|cause| {
            warnings.push(Warning::Settings(cause));
            Config::default()
        });
        warnings.extend(config.damaged().map(|(name, cause)| Warning::Choice(name.into(), cause)));
        if places.project.is_none() {
            warnings.push(Warning::NoProject);
        }
        let Discovery { skills, extensions, problems } = discovery::discover(&places);
        warnings.extend(problems.into_iter().map(Warning::Claude));
        let commands = claims::settle(&skills, &config, &extensions);
        Self { places, config, warnings, skills, commands, extensions }
    }

    /// Puts other settings in force.
    pub fn apply(&mut self, config: Config) {
        (self.commands, self.config) = (self.commands_under(&config), config);
    }

    /// What each entry's command would be.
    pub fn commands_under(&self, config: &Config) -> Vec<Result<String, NoCommand>> {
        claims::settle(&self.skills, config, &self.extensions)
    }

    pub fn entry(&self, index: usize) -> Entry<'_> {
        Entry { index, skill: &self.skills[index], command: self.commands[index].as_deref() }
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        (0..self.skills.len()).map(|index| self.entry(index))
    }

    /// The entry to which a choice for this name applies.
    pub fn find(&self, kind: Kind, name: &str) -> Option<Entry<'_>> {
        let all =
            self.entries().filter(|entry| entry.skill.kind() == kind && entry.skill.name == name);
        all.min_by_key(|entry| entry.skill.head.is_err())
    }

    pub fn commands(&self) -> impl Iterator<Item = (&str, &Skill)> {
        self.entries().filter_map(|entry| Some((entry.command.ok()?, entry.skill)))
    }

    /// The entries in which every word of `filter` occurs. First come those of exactly that name,
    /// then those with all the words in their name, then those with a command. `order` breaks ties.
    pub fn search(&self, filter: &str, order: fn(Entry<'_>) -> &str) -> Vec<Entry<'_>> {
        let filter = folded(filter);
        let is_in = |text: String| filter.split_whitespace().all(|word| text.contains(word));
        let mut found = Vec::new();
        for entry in self.entries().filter(|entry| !entry.skill.is_duplicate()) {
            let Skill { name, root, .. } = entry.skill;
            let (label, about) = (entry.skill.label(), entry.skill.description());
            let own_name = name.rsplit(':').next().unwrap_or(name);
            let names = format!("/{} {own_name}", entry.command.unwrap_or(own_name));
            let is_named = is_in(folded(&names));
            if is_named || is_in(folded(&format!("{names} {label} {} {about}", root.source))) {
                let rank = (own_name != filter, !is_named, entry.command.is_err());
                found.push((rank, order(entry), entry.index));
            }
        }
        found.sort_unstable();
        found.into_iter().map(|(.., index)| self.entry(index)).collect()
    }

    /// Every entry that a user could mean by `word`.
    pub fn named(&self, word: &str) -> Vec<(Closeness, Entry<'_>)> {
        let bare = word.strip_prefix('/').unwrap_or(word);
        let loose = folded(bare);
        let closeness = |Entry { skill, command, .. }: Entry| {
            let is_command = command.is_ok_and(|command| command.eq_ignore_ascii_case(bare));
            if skill.file.to_string_lossy() == word || (is_command && bare != word) {
                return Some(Closeness::Unique);
            } else if skill.name == word || skill.label() == word {
                return Some(Closeness::Name);
            } else if is_command {
                return Some(Closeness::Command);
            }
            let (label, own_name, plain) = (skill.label(), skill.own_name(), claims::plain(skill));
            let names = [&skill.name, &*label, skill.given_name(), &own_name, &plain];
            let is_loose = names.into_iter().any(|name| folded(name) == loose)
                || claims::qualified(skill).contains(&loose);
            is_loose.then_some(Closeness::Loose)
        };
        let entries = self.entries().filter(|_| !bare.is_empty());
        entries.filter_map(|entry| Some((closeness(entry)?, entry))).collect()
    }
}
