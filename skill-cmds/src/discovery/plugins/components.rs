//! Where in a plugin its commands and skills are.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::places::inside;
use crate::skill::{Agent, Kind, Package, Root, SKILL_FILE, Source};

/// A plugin's own `plugin.json`, or its entry in a marketplace. Both may declare components.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Definition {
    pub name: Value,
    default_enabled: Value,
    commands: Value,
    skills: Value,
    /// In a marketplace, where the plugin comes from.
    pub source: Value,
}

impl Definition {
    pub fn default_enabled(&self) -> Option<bool> {
        self.default_enabled.as_bool()
    }
}

/// Declared commands replace the `commands` folder, and declared skills add to the `skills` folder.
pub(super) fn roots(
    package: &Arc<Package>,
    manifest: &Definition,
    entry: Option<&Definition>,
) -> Vec<Root> {
    let folder = &package.folder;
    let root = |path, kind, name: Option<&str>| Root {
        name: name.map(String::from),
        ..Root::new(path, kind, Agent::Claude, Source::Plugin(Arc::clone(package)))
    };
    let definitions = || [manifest].into_iter().chain(entry);

    let mut commands: Vec<_> =
        definitions().flat_map(|definition| declared(&definition.commands, folder)).collect();
    // An entry only adds to what a plugin with a manifest has anyway.
    if commands.is_empty() || (manifest.commands.is_null() && !manifest.name.is_null()) {
        commands.insert(0, (folder.join("commands"), None));
    }

    let skills = definitions().flat_map(|definition| declared(&definition.skills, folder));
    let mut skills: Vec<_> = skills.map(|(path, _)| path).filter(|path| path.exists()).collect();
    // Plugins that share their marketplace's folder each have only the skills that they list.
    let is_shared = entry.is_some_and(|entry| entry.source == "./" || entry.source == ".");
    let usual = folder.join("skills");
    if skills.is_empty() && !usual.is_dir() {
        if folder.join(SKILL_FILE).is_file() {
            skills.push(folder.clone());
        }
    } else if skills.is_empty() || !is_shared {
        skills.retain(|path| !path.starts_with(&usual));
        skills.insert(0, usual);
    }
    let skill_root = |path: PathBuf| match path.join(SKILL_FILE) {
        // The plugin's own folder is named for its version, which is no name for a skill.
        file if file.is_file() => {
            root(file, Kind::Skill, (path == *folder).then_some(&package.prefix))
        }
        _ => root(path, Kind::Skill, None),
    };
    let commands = commands.into_iter().map(|(path, name)| root(path, Kind::Command, name));
    commands.chain(skills.into_iter().map(skill_root)).collect()
}

/// The paths in `"./a"`, `["./a", "./b"]` or `{"name": {"source": "./a.md"}}`, with any name.
fn declared<'a>(field: &'a Value, folder: &Path) -> Vec<(PathBuf, Option<&'a str>)> {
    let paths = match field {
        Value::Array(paths) => paths.iter().map(|path| (path, None)).collect(),
        Value::Object(named) => {
            named.iter().map(|(name, item)| (&item["source"], Some(&**name))).collect()
        }
        path => vec![(path, None)],
    };
    paths
        .into_iter()
        .filter_map(|(path, name)| Some((inside(folder, path.as_str()?)?, name)))
        .collect()
}
