//! Every skill with its command, or the reason that it has none.

mod claims;
mod naming;

use extension_kit::disk::FileError;

pub use self::claims::NoCommand;
use crate::alias::folded;
use crate::config::Config;
use crate::discovery::{self, Discovery};
use crate::places::Places;
use crate::skill::{Kind, Skill};

pub struct Catalog {
    pub config: Config,
    /// What could not be read.
    warnings: Vec<Warning>,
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
    #[error("Claude Code's plugins may be incomplete: {0}")]
    Plugins(FileError),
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
    pub fn load(places: &Places) -> Self {
        let mut warnings = Vec::new();
        let config = Config::load(&places.state)
            .map_err(|cause| warnings.push(Warning::Settings(cause)))
            .unwrap_or_default();
        warnings.extend(places.project.is_none().then_some(Warning::NoProject));
        let Discovery { skills, extensions, unreadable } = discovery::discover(places);
        warnings.extend(unreadable.into_iter().map(Warning::Plugins));
        let commands = claims::settle(&skills, &config, &extensions);
        Self { config, warnings, skills, commands, extensions }
    }

    /// Puts other settings in force.
    pub fn apply(&mut self, config: Config) {
        (self.commands, self.config) = (self.commands_under(&config), config);
    }

    pub fn take_warnings(&mut self) -> Vec<Warning> {
        let damaged = self
            .config
            .choices()
            .filter_map(|(name, choice)| Some(Warning::Choice(name.into(), choice.err()?)));
        self.warnings.drain(..).chain(damaged).collect()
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

    pub fn commands(&self) -> impl Iterator<Item = (&str, &Skill)> {
        self.entries().filter_map(|entry| Some((entry.command.ok()?, entry.skill)))
    }

    /// Every entry that a user could mean by `word`.
    pub fn named(&self, word: &str) -> Vec<(Closeness, Entry<'_>)> {
        let bare = word.strip_prefix('/').unwrap_or(word);
        let loose = folded(bare);
        let closeness = |Entry { skill, command, .. }: Entry| {
            let is_command = command.is_ok_and(|command| command.eq_ignore_ascii_case(bare));
            if skill.file.to_string_lossy() == word || (is_command && bare != word) {
                return Some(Closeness::Unique);
            } else if skill.name == word
                || (skill.kind() == Kind::CommandFile && skill.label() == word)
            {
                return Some(Closeness::Name);
            } else if is_command {
                return Some(Closeness::Command);
            }
            let plain = naming::plain(skill);
            let given = skill.head.as_ref().map_or("", |head| &head.given_name);
            let names =
                [&skill.name, &*skill.label(), given, &skill.own_name(), &plain].map(folded);
            (names.contains(&loose) || naming::qualified(skill, &plain).contains(&loose))
                .then_some(Closeness::Loose)
        };
        let entries = self.entries().filter(|_| !bare.is_empty());
        entries.filter_map(|entry| Some((closeness(entry)?, entry))).collect()
    }
}
