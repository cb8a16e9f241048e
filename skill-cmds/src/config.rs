//! `skill-cmds.json` in zot's state folder: two switches, and the user's choices by name.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use extension_kit::disk::{FileError, settings};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::skill::{Kind, Skill};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Config {
    /// Whether the commands of a plugin or an extension start with its name.
    pub namespace_cmds: bool,
    /// Whether a skill without the marker gets a command.
    pub unmarked: bool,
    // The choices stay JSON until they are needed, so that a damaged one voids no other.
    skills: Option<Map<String, Value>>,
    commands: Option<Map<String, Value>>,
    plugins: Option<Map<String, Value>>,
}

/// One of the objects in the file that hold choices by name.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Files(Kind),
    /// Choices for a whole plugin or extension, by its prefix. Only `enabled` counts in them.
    Packages,
}

/// What the user chose in place of a file's own marker.
#[derive(Clone, Default, Deserialize)]
pub struct Choice {
    pub enabled: Option<bool>,
    pub alias: Option<String>,
}

/// A new choice for one name. An empty one removes the saved choice.
pub struct Change {
    pub section: Section,
    pub name: String,
    pub choice: Choice,
}

impl Section {
    pub const ALL: [Self; 3] =
        [Self::Files(Kind::SkillFolder), Self::Files(Kind::CommandFile), Self::Packages];

    fn key(self) -> &'static str {
        match self {
            Self::Files(Kind::SkillFolder) => "skills",
            Self::Files(Kind::CommandFile) => "commands",
            Self::Packages => "plugins",
        }
    }
}

impl Config {
    pub fn load(state: &Path) -> Result<Self, FileError> {
        settings::load(&path(state))
    }

    /// A choice that is missing or damaged is an empty one.
    pub fn choice(&self, section: Section, name: &str) -> Choice {
        let saved = self.section(section).and_then(|choices| choices.get(name));
        saved.and_then(|saved| Choice::deserialize(saved).ok()).unwrap_or_default()
    }

    /// The name under which the choice for `skill` is read and saved. One that was made for
    /// `personal:review` also holds in a project where that file is just called `review`.
    pub fn name_for<'a>(&self, skill: &'a Skill) -> Cow<'a, str> {
        if let Some(choices) = self.section(Section::Files(skill.kind())) {
            let name = skill.name_with_origin();
            if choices.contains_key(&name) {
                return name.into();
            }
        }
        Cow::from(&skill.name)
    }

    pub fn has_choice(&self, section: Section, name: &str) -> bool {
        self.section(section).is_some_and(|choices| choices.contains_key(name))
    }

    /// The names that have a choice in `section`.
    pub fn names(&self, section: Section) -> impl Iterator<Item = &String> {
        self.section(section).into_iter().flat_map(Map::keys)
    }

    /// The names whose choices cannot be read, each with the cause.
    pub fn damaged(&self) -> impl Iterator<Item = (&String, serde_json::Error)> {
        let choices =
            Section::ALL.into_iter().filter_map(|section| self.section(section)).flatten();
        choices.filter_map(|(name, saved)| Some((name, Choice::deserialize(saved).err()?)))
    }

    /// The configuration as it would be after [`save_choices`].
    pub fn with_choices(mut self, changes: &[Change]) -> Self {
        for Change { section, name, choice } in changes {
            let choices = match section {
                Section::Files(Kind::SkillFolder) => &mut self.skills,
                Section::Files(Kind::CommandFile) => &mut self.commands,
                Section::Packages => &mut self.plugins,
            };
            write_choice(choices.get_or_insert_default(), name, choice);
        }
        self
    }

    fn section(&self, section: Section) -> Option<&Map<String, Value>> {
        match section {
            Section::Files(Kind::SkillFolder) => self.skills.as_ref(),
            Section::Files(Kind::CommandFile) => self.commands.as_ref(),
            Section::Packages => self.plugins.as_ref(),
        }
    }
}

pub fn path(state: &Path) -> PathBuf {
    state.join("skill-cmds.json")
}

/// Turns the switch with this key on or off.
pub fn save_switch(state: &Path, key: &str, on: bool) -> Result<Config, FileError> {
    // "Off" is saved by removing the key, as zenobi-us/zot-skill-cmds does with the same file.
    settings::update(&path(state), |object| set(object, key, on.then_some(true.into())))
}

pub fn save_choices(state: &Path, changes: &[Change]) -> Result<Config, FileError> {
    settings::update(&path(state), |object| {
        for Change { section, name, choice } in changes {
            edit_object(object, section.key(), |choices| write_choice(choices, name, choice));
        }
    })
}

/// Writes `choice` under `name`. Keys that we do not know stay in its object.
fn write_choice(choices: &mut Map<String, Value>, name: &str, choice: &Choice) {
    edit_object(choices, name, |saved| {
        set(saved, "enabled", choice.enabled.map(Value::from));
        set(saved, "alias", choice.alias.clone().map(Value::from));
    });
}

/// `None` removes the key.
fn set(object: &mut Map<String, Value>, key: &str, value: Option<Value>) {
    match value {
        Some(value) => object.insert(key.into(), value),
        None => object.shift_remove(key),
    };
}

/// Edits the object under `key`, and drops it if that leaves it empty.
fn edit_object(
    parent: &mut Map<String, Value>,
    key: &str,
    edit: impl FnOnce(&mut Map<String, Value>),
) {
    let mut object = match parent.get_mut(key) {
        Some(Value::Object(object)) => std::mem::take(object),
        _ => Map::new(),
    };
    edit(&mut object);
    set(parent, key, (!object.is_empty()).then_some(object.into()));
}
