//! `copy.json` in zot's state folder.

use std::path::Path;

use extension_kit::disk::{FileError, settings};
use serde::Deserialize;

const FILE_NAME: &str = "copy.json";

#[derive(Deserialize)]
#[serde(default)]
pub struct Settings {
    /// When off, a bare `/copy` opens the picker if the answer has code.
    pub always_full: bool,
    /// The name of the one route to the clipboard that may be used.
    pub clipboard: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { always_full: true, clipboard: None }
    }
}

impl Settings {
    pub fn load(state: &Path) -> Result<Self, FileError> {
        settings::load(&state.join(FILE_NAME))
    }

    pub fn save_always_full(state: &Path, on: bool) -> Result<Self, FileError> {
        settings::update(&state.join(FILE_NAME), |object| {
            object.insert("always_full".into(), on.into());
        })
    }
}
