//! `skill-cmds.json` in zot's state folder.

use std::path::{Path, PathBuf};

use extension_kit::disk::{FileError, settings};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::skill::Kind;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub namespace_cmds: bool,
    /// Whether a skill without the marker gets a command.
    pub unmarked: bool,
    /// Choices by name. Each is read by itself, so that a damaged one voids no other.
    skills: Option<Map<String, Value>>,
    commands: Option<Map<String, Value>>,
}

/// What the user chose in place of a file's own marker.
#[derive(Clone, Default, Deserialize)]
pub struct Choice {
    pub enabled: Option<bool>,
    pub alias: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Setting {
    Namespace,
    Unmarked,
}

impl Choice {
    /// Whether the user wants a command, if they said. An alias alone says yes.
    pub fn wants_command(&self) -> Option<bool> {
        self.enabled.or(self.alias.is_some().then_some(true))
    }

    /// Keys that we do not know stay in the entry.
    fn write(self, entries: &mut Map<String, Value>, name: &str) {
        edit_object(entries, name, |entry| {
            set(entry, "enabled", self.enabled.map(Value::from));
            set(entry, "alias", self.alias.map(Value::from));
        });
    }
}

impl Config {
    pub fn load(state: &Path) -> Result<Self, FileError> {
        settings::load(&path(state))
    }

    pub fn choice(&self, kind: Kind, name: &str) -> Choice {
        self.entry(kind, name).and_then(|entry| Choice::deserialize(entry).ok()).unwrap_or_default()
    }

    pub fn has_entry(&self, kind: Kind, name: &str) -> bool {
        self.entry(kind, name).is_some()
    }

    /// Every entry by name, with its choice or the reason that it holds none.
    pub fn choices(&self) -> impl Iterator<Item = (&str, serde_json::Result<Choice>)> {
        let entries = self.skills.iter().chain(&self.commands).flatten();
        entries.map(|(name, entry)| (name.as_str(), Choice::deserialize(entry)))
    }

    /// The settings as they would be after [`save_choice`].
    pub fn with_choice(mut self, kind: Kind, name: &str, choice: Choice) -> Self {
        let entries = if kind == Kind::Skill { &mut self.skills } else { &mut self.commands };
        choice.write(entries.get_or_insert_default(), name);
        self
    }

    pub fn with_unmarked(self) -> Self {
        Self { unmarked: true, ..self }
    }

    fn entry(&self, kind: Kind, name: &str) -> Option<&Value> {
        if kind == Kind::Skill { &self.skills } else { &self.commands }.as_ref()?.get(name)
    }
}

pub fn path(state: &Path) -> PathBuf {
    state.join("skill-cmds.json")
}

pub fn save_setting(state: &Path, setting: Setting, on: bool) -> Result<Config, FileError> {
    let key = match setting {
        Setting::Namespace => "namespace_cmds",
        Setting::Unmarked => "unmarked",
    };
    // The original extension saves "off" as no key.
    settings::update(&path(state), |object| set(object, key, on.then_some(true.into())))
}

/// An empty choice goes back to the file's own marker.
pub fn save_choice(
    state: &Path,
    kind: Kind,
    name: &str,
    choice: Choice,
) -> Result<Config, FileError> {
    let key = if kind == Kind::Skill { "skills" } else { "commands" };
    settings::update(&path(state), |object| {
        edit_object(object, key, |entries| choice.write(entries, name));
    })
}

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
    let mut object = parent.get(key).and_then(Value::as_object).cloned().unwrap_or_default();
    edit(&mut object);
    set(parent, key, (!object.is_empty()).then_some(object.into()));
}
