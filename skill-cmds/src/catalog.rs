//! Every skill with its command, or the reason that it has none.

mod claims;

use extension_kit::disk::FileError;

pub use self::claims::NoCommand;
use crate::alias::folded;
use crate::config::Config;
use crate::discovery::{self, Discovery, Problem};
use crate::places::Places;
use crate::skill::{Kind, Package, Skill};

pub struct Catalog {
    pub places: Places,
    pub config: Config,
    /// What could not be read.
    pub warnings: Vec<Warning>,
    /// In order of precedence.
    skills: Vec<Skill>,
    /// The command of each of `skills`, in the same order.
    commands: Vec<Result<String, NoCommand>>,
    /// The names of zot's enabled extensions.
    extensions: Vec<String>,
}

/// A skill together with its command.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// Its place in the catalog.
    pub index: usize,
    pub skill: &'a Skill,
    pub command: Result<&'a str, &'a NoCommand>,
}

#[derive(Debug, thiserror::Error)]
pub enum Warning {
    #[error("the default configuration applies, and the model gets no plugin's skills: {0}")]
    Config(FileError),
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
    /// The word is its file's path, or its command with the slash.
    Unique,
    Name,
    Command,
    /// The word is its folder or a command that it could have, or differs only in case or accents.
    Loose,
}

/// An entry that `search` has found. The fields are what it is sorted by, and `false` sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hit<'a> {
    has_other_name: bool,
    needs_description: bool,
    lacks_command: bool,
    sort_key: &'a str,
    index: usize,
}

impl Entry<'_> {
    /// Whether it is an earlier skill or command again, kept for another agent.
    pub fn is_duplicate(self) -> bool {
        self.skill.root.is_of_other_agent() && matches!(self.command, Err(NoCommand::Shadowed(_)))
    }

    /// Whether it may be used, with a command or without one.
    pub fn is_usable(self) -> bool {
        !self.command.is_err_and(NoCommand::rules_out_use)
    }
}

impl Catalog {
    pub fn load(places: Places) -> Self {
        let mut warnings = Vec::new();
        let config = Config::load(&places.state).unwrap_or_else(|cause| {
            warnings.push(Warning::Config(cause));
            Config::default()
        });
        warnings.extend(damaged_choices(&config));
        if places.project.is_none() {
            warnings.push(Warning::NoProject);
        }
        let Discovery { skills, extensions, problems } = discovery::discover(&places);
        warnings.extend(problems.into_iter().map(Warning::Claude));
        let commands = claims::settle(&skills, &config, &extensions);
        Self { places, config, warnings, skills, commands, extensions }
    }

    /// Puts another configuration in force.
    pub fn apply(&mut self, config: Config) {
        self.warnings.retain(|warning| !matches!(warning, Warning::Choice(..)));
        self.warnings.extend(damaged_choices(&config));
        self.commands = self.commands_under(&config);
        self.config = config;
    }

    /// What each entry's command would be under `config`.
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
        let all = self
            .entries()
            .filter(|entry| entry.skill.kind() == kind && entry.skill.is_called(name));
        all.min_by_key(|entry| entry.skill.head.is_err())
    }

    pub fn commands(&self) -> impl Iterator<Item = (&str, &Skill)> {
        self.entries().filter_map(|entry| Some((entry.command.ok()?, entry.skill)))
    }

    pub fn with_command(&self, command: &str) -> Option<Entry<'_>> {
        self.entries()
            .find(|entry| entry.command.is_ok_and(|own| own.eq_ignore_ascii_case(command)))
    }

    /// All that the plugin or extension with this name or prefix has.
    pub fn of_package(&self, name: &str) -> impl Iterator<Item = Entry<'_>> {
        let is_meant = move |package: &Package| package.prefix == name || package.name == name;
        self.entries().filter(move |entry| entry.skill.owner().is_some_and(is_meant))
    }

    /// The skills that the model may find and load by itself.
    pub fn for_model(&self) -> impl Iterator<Item = Entry<'_>> {
        self.entries().filter(|&entry| self.is_for_model(entry))
    }

    pub fn is_for_model(&self, entry: Entry) -> bool {
        let skill = entry.skill;
        // A choice that cannot be read may have been to disable this skill. A command can go by the
        // defaults then, since the user has to type it, but the model would use the skill unasked.
        let may_have_disabled_it = |warning: &Warning| match warning {
            Warning::Config(_) => true,
            Warning::Choice(name, _) => {
                *name == skill.name
                    || skill.contested_name.as_ref() == Some(name)
                    || skill.package().is_some_and(|it| it.prefix == *name)
            }
            Warning::NoProject | Warning::Claude(_) => false,
        };
        skill.is_only_in_plugin
            && entry.is_usable()
            && !skill.is_for_user_only()
            && !self.warnings.iter().any(may_have_disabled_it)
    }

    /// The entries in which every word of `filter` occurs. First come those of exactly that name,
    /// then those with all the words in their name, then those with a command. `order` breaks ties.
    pub fn search(&self, filter: &str, order: fn(Entry<'_>) -> &str) -> Vec<Entry<'_>> {
        let filter = folded(filter);
        let has_all_words = |text: &str| {
            let text = folded(text);
            filter.split_whitespace().all(|word| text.contains(word))
        };
        let mut hits = Vec::new();
        for entry in self.entries().filter(|entry| !entry.is_duplicate()) {
            let skill = entry.skill;
            let short_name = skill.name.rsplit(':').next().unwrap_or(&skill.name);
            let names = format!("/{} {short_name}", entry.command.unwrap_or(short_name));
            let everything = || {
                format!("{names} {} {} {}", skill.label(), skill.root.source, skill.description())
            };
            let is_named = has_all_words(&names);
            if is_named || has_all_words(&everything()) {
                hits.push(Hit {
                    has_other_name: short_name != filter,
                    needs_description: !is_named,
                    lacks_command: entry.command.is_err(),
                    sort_key: order(entry),
                    index: entry.index,
                });
            }
        }
        hits.sort_unstable();
        hits.into_iter().map(|hit| self.entry(hit.index)).collect()
    }

    /// Every entry that a user could mean by `word`.
    pub fn named(&self, word: &str) -> Vec<(Closeness, Entry<'_>)> {
        self.entries().filter_map(|entry| Some((closeness(entry, word)?, entry))).collect()
    }
}

/// How well `word` names an entry, if it does at all.
fn closeness(Entry { skill, command, .. }: Entry, word: &str) -> Option<Closeness> {
    let bare = word.strip_prefix('/').unwrap_or(word);
    let is_command = command.is_ok_and(|command| command.eq_ignore_ascii_case(bare));
    if bare.is_empty() {
        None
    } else if skill.file.to_string_lossy() == word || (is_command && bare != word) {
        Some(Closeness::Unique)
    } else if skill.is_called(word) || skill.label() == word {
        Some(Closeness::Name)
    } else if is_command {
        Some(Closeness::Command)
    } else {
        is_loosely_called(skill, &folded(bare)).then_some(Closeness::Loose)
    }
}

/// Whether the [`folded`] `word` is any name that `skill` has, or a command that it could have.
fn is_loosely_called(skill: &Skill, word: &str) -> bool {
    let label = skill.label();
    let own_name = skill.own_name();
    let names = [&skill.name, &*label, skill.given_name(), &own_name, &claims::plain(skill)];
    names.into_iter().any(|name| folded(name) == word)
        || claims::qualified(skill).iter().any(|command| command == word)
        || (word.starts_with(skill.origin().word()) && claims::with_origin(skill) == word)
}

fn damaged_choices(config: &Config) -> impl Iterator<Item = Warning> {
    config.damaged().map(|(name, cause)| Warning::Choice(name.into(), cause))
}
