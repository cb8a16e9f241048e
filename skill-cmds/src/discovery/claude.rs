//! What the user has switched off in Claude Code's settings. Its files are only ever read.

use std::path::{Path, PathBuf};

use extension_kit::disk::{self, FileError};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::roots::Base;
use crate::places::Places;
use crate::skill::{Agent, Kind, Skill};

/// The settings that an organisation imposes, which beat all others.
const MANAGED_SETTINGS: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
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
    /// By `NAME@MARKETPLACE`.
    pub plugins: Map<String, Value>,
    /// Whether a file could not be read. It may switch off any plugin that no later file names.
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
        files.push(MANAGED_SETTINGS.into());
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

    /// `None` leaves it to the plugin's own default.
    pub fn enables(&self, plugin: &str) -> Option<bool> {
        let switch = self.plugins.get(plugin).map(|switch| *switch != false);
        switch.or(self.is_incomplete.then_some(false))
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

/// A missing file is an empty one. People edit these by hand, so comments and trailing commas pass.
pub(super) fn read_json<T: DeserializeOwned + Default>(file: &Path) -> Result<T, FileError> {
    let bytes = disk::read_small_or_empty(file)?;
    let mut json = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
    json_strip_comments::strip(&mut json).map_err(|cause| FileError::new("read", file, cause))?;
    if json.trim().is_empty() {
        return Ok(T::default());
    }
    serde_json::from_str(&json).map_err(|cause| FileError::new("read", file, cause))
}
