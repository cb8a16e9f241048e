//! What zot's own configuration says: the skills that its extensions declare, and `skill_exclude`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use extension_kit::disk::{self, Manifest};
use serde_json::Value;

use crate::alias::kebab;
use crate::places::{Places, inside};
use crate::skill::{Package, Root, Source};

/// The names of the extensions that zot loads, and the roots that they declare.
pub(super) fn extensions(places: &Places) -> (Vec<String>, Vec<Root>) {
    let (mut names, mut roots) = (Vec::new(), Vec::new());
    let of_project = places.project.as_ref().map(|project| project.join(".zot"));
    for base in of_project.iter().chain([&places.state]) {
        for folder in disk::children(base.join("extensions")).collect::<BTreeSet<_>>() {
            let Ok(manifest) = Manifest::read(&folder) else { continue };
            if manifest.name.is_empty() || !manifest.is_enabled() || names.contains(&manifest.name)
            {
                continue;
            }
            let package =
                Package { prefix: kebab(&manifest.name), folder: folder.clone(), data: None };
            let source = Source::Extension(Arc::new(package));
            let paths = manifest.skills.iter().filter_map(|entry| inside(&folder, entry));
            roots.extend(paths.map(|path| Root::of_zot(path, source.clone())));
            names.push(manifest.name);
        }
    }
    (names, roots)
}

/// Each excluded path, as written and with its links resolved.
pub(super) struct Exclusions(Vec<PathBuf>);

impl Exclusions {
    /// A configuration that zot cannot read excludes nothing.
    pub fn load(places: &Places) -> Self {
        let config = disk::read_small(&places.state.join("config.json")).unwrap_or_default();
        let config: Value = serde_json::from_slice(&config).unwrap_or_default();
        let entries = config["skill_exclude"].as_array().into_iter().flatten();
        let entries = entries.filter_map(Value::as_str).filter(|entry| !entry.trim().is_empty());
        let written = entries.filter_map(|entry| places.expand(entry.trim().as_ref()));
        Self(written.flat_map(|path| [path.canonicalize().ok(), Some(path)]).flatten().collect())
    }

    pub fn cover(&self, path: &Path) -> bool {
        self.0.iter().any(|excluded| path.starts_with(excluded))
    }
}
