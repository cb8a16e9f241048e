//! What the user has switched off in Claude Code's settings. Its files are only ever read.

use std::path::{Path, PathBuf};

use extension_kit::disk::{self, FileError};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::roots::Base;
use super::walk::is_hidden;
use crate::places::Places;
use crate::skill::{Agent, Kind, Skill};

/// The folder of the settings that an organisation imposes, which beat all others.
const MANAGED_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("Claude Code's plugins count as off, and this file's skillOverrides are unknown: {0}")]
    Settings(FileError),
    #[error("Claude Code's plugins may be incomplete: {0}")]
    Unreadable(FileError),
    #[error("Claude Code's plugin {0} is enabled, but cannot be found; install it there again")]
    Missing(String),
}

/// All settings files, merged key by key.
#[derive(Default)]
pub(super) struct Settings {
    /// `enabledPlugins`, whose keys are `NAME@MARKETPLACE`.
    pub plugins: Map<String, Value>,
    /// Whether a file could not be read. It might have switched any plugin off, so a plugin counts
    /// as off unless a later file enables it.
    is_incomplete: bool,
    /// `skillOverrides`, each with its file. Later ones win.
    overrides: Vec<(PathBuf, Map<String, Value>)>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SettingsFile {
    enabled_plugins: Map<String, Value>,
    skill_overrides: Map<String, Value>,
}

impl Settings {
    /// Later files win: the user's, the project's shared ones, its local ones, the organisation's.
    pub fn load(places: &Places, project_folders: &[Base], problems: &mut Vec<Problem>) -> Self {
        let mut files = Vec::from_iter(places.claude().map(|claude| claude.join("settings.json")));
        for name in ["settings.json", "settings.local.json"] {
            let folders = project_folders.iter().rev();
            files.extend(folders.map(|folder| folder.path.join(".claude").join(name)));
        }
        files.extend(managed_files(MANAGED_FOLDER.as_ref()));
        Self::merge(files, problems)
    }

    fn merge(files: Vec<PathBuf>, problems: &mut Vec<Problem>) -> Self {
        let mut settings = Self::default();
        for file in files {
            match read_json(&file) {
                Ok(SettingsFile { enabled_plugins, skill_overrides }) => {
                    settings.plugins.extend(enabled_plugins);
                    settings.overrides.push((file, skill_overrides));
                }
                Err(cause) => {
                    problems.push(Problem::Settings(cause));
                    settings.plugins.clear();
                    settings.is_incomplete = true;
                }
            }
        }
        settings
    }

    /// Whether the settings enable `plugin`. `None` leaves that to the plugin's own default.
    pub fn enables(&self, plugin: &str) -> Option<bool> {
        let enabled = self.plugins.get(plugin).map(|value| *value != false);
        enabled.or(self.is_incomplete.then_some(false))
    }

    /// The setting that switches `skill` off. As in Claude Code, it does not apply to plugins.
    pub fn hides(&self, skill: &Skill) -> Option<String> {
        if skill.root.agent != Agent::Claude || skill.package().is_some() {
            return None;
        }
        let mut files = self.overrides.iter().rev().filter(|(_, states)| !states.is_empty());
        let (file, state) = files.find_map(|(file, states)| {
            // Claude Code calls a skill by its folder, whatever name its frontmatter gives.
            let by_folder =
                states.get(&*skill.own_name()).filter(|_| skill.kind() == Kind::SkillFolder);
            Some((file, by_folder.or(states.get(&skill.name))?))
        })?;
        (state == "off").then(|| format!("skillOverrides in {}", file.display()))
    }
}

/// The organisation's files, later ones winning: `managed-settings.json`, and then the JSON files
/// in `managed-settings.d` in order of name. As in Claude Code, hidden ones do not count.
fn managed_files(folder: &Path) -> Vec<PathBuf> {
    let counts = |file: &PathBuf| {
        file.extension().is_some_and(|extension| extension == "json")
            && !file.file_name().is_some_and(is_hidden)
    };
    let mut files: Vec<_> =
        disk::children(folder.join("managed-settings.d")).filter(counts).collect();
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files
}

/// A missing file is an empty one. People edit these by hand, so comments and trailing commas pass.
pub(super) fn read_json<T: DeserializeOwned + Default>(file: &Path) -> Result<T, FileError> {
    let bytes = disk::read_small_or_empty(file)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut json = text.into_owned();
    json_strip_comments::strip(&mut json).map_err(|cause| FileError::new("read", file, cause))?;
    if json.trim().is_empty() {
        return Ok(T::default());
    }
    serde_json::from_str(&json).map_err(|cause| FileError::new("read", file, cause))
}

#[cfg(test)]
mod tests {
    use fake_zot::Sandbox;

    use super::*;

    #[test]
    fn managed_drop_ins_beat_the_managed_file_in_order_of_name() {
        let sandbox = Sandbox::default();
        for (file, plugins) in [
            ("managed-settings.json", r#"{"a": true, "b": false, "c": true}"#),
            ("managed-settings.d/20-team.json", r#"{"b": true}"#),
            ("managed-settings.d/10-all.json", r#"{"a": false, "b": false}"#),
            ("managed-settings.d/.hidden.json", r#"{"c": false}"#),
            ("managed-settings.d/30-old.json.bak", r#"{"c": false}"#),
        ] {
            sandbox.write(&format!("etc/{file}"), format!(r#"{{"enabledPlugins": {plugins}}}"#));
        }
        let settings = Settings::merge(managed_files(&sandbox.path("etc")), &mut Vec::new());
        let enabled = ["a", "b", "c", "d"].map(|plugin| settings.enables(plugin));
        assert_eq!(enabled, [Some(false), Some(true), Some(true), None]);
    }
}
