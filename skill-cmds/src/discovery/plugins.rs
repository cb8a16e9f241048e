//! Claude Code's installed and enabled plugins. Its files are only read, and loosely: an entry
//! of an unexpected shape voids no other.

mod components;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use extension_kit::disk::{self, FileError};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use self::components::Definition;
use super::roots::ProjectFolder;
use crate::alias::kebab;
use crate::places::Places;
use crate::skill::{Kind, PLUGIN_FOLDER, Package, Root};

/// The settings that an organisation imposes, which beat all others.
const MANAGED_SETTINGS: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

#[derive(Default)]
pub(super) struct Plugins {
    pub roots: Vec<Root>,
    pub unreadable: Vec<FileError>,
}

/// `installed_plugins.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Installed {
    /// By `NAME@MARKETPLACE`: a list of installations, or in version 1 a single one.
    plugins: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Installation {
    install_path: PathBuf,
    /// Where the scope is `project` or `local`.
    project_path: Option<PathBuf>,
    scope: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    enabled_plugins: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Marketplace {
    plugins: Vec<Definition>,
}

impl Plugins {
    /// `in_place` are plugins that lie in a folder of skills, and need no installation.
    pub fn load(
        places: &Places,
        project_folders: &[ProjectFolder],
        in_place: Vec<PathBuf>,
    ) -> Self {
        let mut found = Self::default();
        let Some(claude) = places.claude() else { return found };
        let home =
            places.variable("CLAUDE_CODE_PLUGIN_CACHE_DIR").unwrap_or(claude.join("plugins"));
        let Installed { mut plugins } = found.read(&home.join("installed_plugins.json"));
        if plugins.is_empty() && in_place.is_empty() {
            return found;
        }
        plugins.sort_keys();
        let switches = found.switches(&claude, project_folders);
        for folder in in_place {
            let manifest = found.manifest(&folder);
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            let id = format!("{}@skills-dir", manifest.name.as_str().unwrap_or(&name));
            let roots = Plugin { id: &id, folder, manifest, entry: None }.roots(&switches, &home);
            // Its skills have been found already, with the others around it.
            found.roots.extend(roots.into_iter().filter(|root| root.kind == Kind::CommandFile));
        }
        let known: Value = found.read(&home.join("known_marketplaces.json"));
        let real_folders: Vec<_> =
            project_folders.iter().filter_map(|folder| folder.path.canonicalize().ok()).collect();
        let mut marketplaces = HashMap::new();
        for (id, installations) in &plugins {
            let Some(folder) = install_path(installations, &real_folders) else { continue };
            let folder = disk::expand(&folder, &home);
            let (name, market) = split_id(id);
            let marketplace: &Marketplace = marketplaces
                .entry(market)
                .or_insert_with(|| found.read(&marketplace_file(&home, market, &known)));
            let entry = marketplace.plugins.iter().find(|entry| entry.name == name);
            let manifest = found.manifest(&folder);
            found.roots.extend(Plugin { id, folder, manifest, entry }.roots(&switches, &home));
        }
        found
    }

    fn manifest(&mut self, folder: &Path) -> Definition {
        self.read(&folder.join(PLUGIN_FOLDER).join("plugin.json"))
    }

    /// `enabledPlugins` of all settings files. Later files win: the user's, the project's shared
    /// ones, its local ones, the organisation's.
    fn switches(&mut self, claude: &Path, project_folders: &[ProjectFolder]) -> Map<String, Value> {
        let of_project = ["settings.json", "settings.local.json"].into_iter().flat_map(|name| {
            project_folders.iter().rev().map(move |folder| folder.path.join(".claude").join(name))
        });
        let files = [claude.join("settings.json")]
            .into_iter()
            .chain(of_project)
            .chain([MANAGED_SETTINGS.into()]);
        files.flat_map(|file| self.read::<Settings>(&file).enabled_plugins).collect()
    }

    /// A missing file is an empty one, and so is a damaged one, which is reported.
    fn read<T: DeserializeOwned + Default>(&mut self, file: &Path) -> T {
        let parsed = disk::read_small_or_empty(file).and_then(|bytes| {
            match encoding_rs::UTF_8.decode(&bytes).0.trim() {
                "" => Ok(T::default()),
                json => {
                    serde_json::from_str(json).map_err(|cause| FileError::new("read", file, cause))
                }
            }
        });
        parsed.map_err(|cause| self.unreadable.push(cause)).unwrap_or_default()
    }
}

struct Plugin<'a> {
    /// `NAME@MARKETPLACE`.
    id: &'a str,
    folder: PathBuf,
    manifest: Definition,
    /// In its marketplace.
    entry: Option<&'a Definition>,
}

impl Plugin<'_> {
    /// None if it is switched off. `home` is the folder of all plugins.
    fn roots(self, switches: &Map<String, Value>, home: &Path) -> Vec<Root> {
        let Self { id, folder, manifest, entry } = self;
        let by_default = entry.and_then(Definition::default_enabled).or(manifest.default_enabled());
        if switches.get(id).map(|switch| *switch != false).or(by_default) == Some(false) {
            return Vec::new();
        }
        let is_kept = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let package = Package {
            prefix: kebab(manifest.name.as_str().unwrap_or(split_id(id).0)),
            folder,
            data: Some(home.join("data").join(id.replace(|c| !is_kept(c), "-"))),
        };
        components::roots(&Arc::new(package), &manifest, entry)
    }
}

fn split_id(id: &str) -> (&str, &str) {
    id.rsplit_once('@').unwrap_or((id, ""))
}

/// The installation for the nearest of the project's folders, else the user's.
fn install_path(installations: &Value, real_folders: &[PathBuf]) -> Option<PathBuf> {
    let all = installations.as_array().map_or(std::slice::from_ref(installations), Vec::as_slice);
    let with_distance = |installation: &Value| {
        let Installation { install_path, project_path, scope } =
            Installation::deserialize(installation).ok()?;
        if !matches!(scope.as_deref(), Some("project" | "local")) {
            return Some(((usize::MAX, true), install_path));
        }
        let project = project_path?.canonicalize().ok()?;
        let distance = real_folders.iter().position(|folder| *folder == project)?;
        Some(((distance, scope.as_deref() != Some("local")), install_path))
    };
    all.iter().filter_map(with_distance).min().map(|(_, path)| path)
}

fn marketplace_file(home: &Path, market: &str, known: &Value) -> PathBuf {
    let location = known[market]["installLocation"].as_str();
    let location = location
        .map_or(home.join("marketplaces").join(market), |path| disk::expand(path.as_ref(), home));
    // A marketplace that was added by its address is a single file.
    if location.is_file() {
        location
    } else {
        location.join(PLUGIN_FOLDER).join("marketplace.json")
    }
}
