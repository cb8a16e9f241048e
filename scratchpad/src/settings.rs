//! `scratchpad.json` in zot's state folder.

use std::path::{Path, PathBuf};

use extension_kit::disk::{FileError, settings};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Whether the system prompt gets notes besides the pinned ones.
    pub index: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { index: true }
    }
}

impl Settings {
    pub fn load(state_dir: &Path) -> Result<Self, FileError> {
        settings::load(&path(state_dir))
    }

    pub fn save(&self, state_dir: &Path) -> Result<Self, FileError> {
        settings::update(&path(state_dir), |object| {
            object.insert("index".into(), self.index.into());
        })
    }
}

fn path(state_dir: &Path) -> PathBuf {
    state_dir.join("scratchpad.json")
}
