//! `skill-cmds.json` in zot's state folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};
use shared_protocol::disk::FileError;
use shared_protocol::disk::settings;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub namespace_cmds: bool,
    /// By canonical name.
    pub skills: BTreeMap<String, Override>,
}

/// What the user chose in place of a skill's own marker.
#[derive(Clone, Deserialize)]
pub struct Override {
    pub enabled: bool,
    pub alias: Option<String>,
}

pub fn path(state: &Path) -> PathBuf {
    state.join("skill-cmds.json")
}

pub fn save_namespace(state: &Path, on: bool) -> Result<Config, FileError> {
    // The original saves "off" as no key.
    settings::update(&path(state), |object| {
        set(object, "namespace_cmds", on.then_some(true.into()));
    })
}

/// `None` goes back to the skill's own marker.
pub fn save_override(
    state: &Path,
    skill: &str,
    choice: Option<Override>,
) -> Result<Config, FileError> {
    settings::update(&path(state), |object| {
        edit_object(object, "skills", |skills| {
            edit_object(skills, skill, |entry| match choice {
                Some(Override { enabled, alias }) => {
                    set(entry, "enabled", Some(enabled.into()));
                    set(entry, "alias", alias.map(Value::from));
                }
                None => entry.clear(),
            });
        });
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
