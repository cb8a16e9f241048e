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

/// A new choice for one name. An empty one goes back to the file's own marker.
pub struct Change {
    pub kind: Kind,
    pub name: String,
    pub choice: Choice,
}

impl Choice {
    /// Whether the user wants a command, if they said. An alias alone says yes.
    pub fn wants_command(&self) -> Option<bool> {
        self.enabled.or(self.alias.is_some().then_some(true))
    }
}

impl Config {
    pub fn load(state: &Path) -> Result<Self, FileError> {
        settings::load(&path(state))
    }

    pub fn choice(&self, kind: Kind, name: &str) -> Choice {
        self.entry(kind, name).and_then(|entry| Choice::deserialize(entry).ok()).unwrap_or_default()
    }

    /// The kinds that have an entry for `name`.
    pub fn kinds_of(&self, name: &str) -> Vec<Kind> {
        let kinds = [Kind::SkillFolder, Kind::CommandFile].into_iter();
        kinds.filter(|&kind| self.entry(kind, name).is_some()).collect()
    }

    /// The entries that hold no valid choice, by name.
    pub fn damaged(&self) -> impl Iterator<Item = (&String, serde_json::Error)> {
        let entries = self.skills.iter().chain(&self.commands).flatten();
        entries.filter_map(|(name, entry)| Some((name, Choice::deserialize(entry).err()?)))
    }

    /// The settings as they would be after [`save_choices`].
    pub fn with_choices(mut self, changes: &[Change]) -> Self {
        for Change { kind, name, choice } in changes {
            let entries =
                if *kind == Kind::SkillFolder { &mut self.skills } else { &mut self.commands };
            write(entries.get_or_insert_default(), name, choice);
        }
        self
    }

    fn entry(&self, kind: Kind, name: &str) -> Option<&Value> {
        if kind == Kind::SkillFolder { &self.skills } else { &self.commands }.as_ref()?.get(name)
    }
}

pub fn path(state: &Path) -> PathBuf {
    state.join("skill-cmds.json")
}

/// Switches the setting with this key.
pub fn save_switch(state: &Path, key: &str, on: bool) -> Result<Config, FileError> {
    // The original extension saves "off" as no key.
    settings::update(&path(state), |object| set(object, key, on.then_some(true.into())))
}

pub fn save_choices(state: &Path, changes: &[Change]) -> Result<Config, FileError> {
    settings::update(&path(state), |object| {
        for Change { kind, name, choice } in changes {
            let key = if *kind == Kind::SkillFolder { "skills" } else { "commands" };
            edit_object(object, key, |entries| write(entries, name, choice));
        }
    })
}

/// Keys that we do not know stay in the entry.
fn write(entries: &mut Map<String, Value>, name: &str, choice: &Choice) {
    edit_object(entries, name, |entry| {
        set(entry, "enabled", choice.enabled.map(Value::from));
        set(entry, "alias", choice.alias.clone().map(Value::from));
    });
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
