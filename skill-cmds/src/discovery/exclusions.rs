//! `skill_exclude` in zot's own configuration.

use std::path::{Path, PathBuf};

use extension_kit::disk;
use serde::Deserialize;

use crate::places::Places;

/// Each excluded path, as written and with its links resolved.
pub(super) struct Exclusions(Vec<PathBuf>);

impl Exclusions {
    /// A configuration that zot cannot read excludes nothing.
    pub fn load(places: &Places) -> Self {
        #[derive(Deserialize)]
        struct ZotConfig {
            skill_exclude: Vec<String>,
        }
        let config = disk::read_small(&places.state.join("config.json")).unwrap_or_default();
        let entries = serde_json::from_slice(&config)
            .map_or(Vec::new(), |config: ZotConfig| config.skill_exclude);
        let entries = entries.iter().map(|entry| entry.trim()).filter(|entry| !entry.is_empty());
        let written = entries.filter_map(|entry| places.expand(entry.as_ref()));
        Self(written.flat_map(|path| [path.canonicalize().ok(), Some(path)]).flatten().collect())
    }

    pub fn cover(&self, path: &Path) -> bool {
        self.0.iter().any(|excluded| path.starts_with(excluded))
    }
}
