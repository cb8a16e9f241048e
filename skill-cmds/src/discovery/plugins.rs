//! Where Claude Code's enabled plugins lie, and their commands and skills. An entry of an
//! unexpected shape voids no other.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use extension_kit::disk;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::claude::{Problem, Settings, read_json};
use super::roots::Base;
use crate::alias::kebab;
use crate::places::{Places, inside};
use crate::skill::{Agent, Kind, PLUGIN_FOLDER, Package, Root, SKILL_FILE, Source};

/// What Claude Code writes in place of a marketplace for plugins that are never installed.
const NO_MARKETPLACES: [&str; 3] = ["skills-dir", "inline", "builtin"];

#[derive(Default)]
pub(super) struct Plugins {
    pub roots: Vec<Root>,
    /// Plugins that lie in a folder of skills, and are not enabled.
    pub switched_off: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    /// Claude Code's `plugins` folder.
    home: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Marketplace {
    plugins: Vec<Definition>,
    #[serde(skip)]
    folder: PathBuf,
}

/// `in_place` are plugins that lie in a folder of skills, and need no installation.
pub(super) fn load(
    places: &Places,
    project_folders: &[Base],
    settings: &Settings,
    in_place: Vec<PathBuf>,
) -> Plugins {
    let Some(claude) = places.claude() else { return Plugins::default() };
    let home = places.variable("CLAUDE_CODE_PLUGIN_CACHE_DIR").unwrap_or(claude.join("plugins"));
    let mut plugins = Plugins { home, ..Plugins::default() };
    for folder in in_place {
        let manifest = plugins.manifest(&folder);
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let id = format!("{}@skills-dir", manifest.name.as_str().unwrap_or(&name));
        if settings.enables(&id).or(manifest.default_enabled.as_bool()) == Some(false) {
            plugins.switched_off.push(folder);
        } else {
            plugins.roots.extend(roots(&plugins.package(&id, folder, &manifest), &manifest, None));
        }
    }
    // Their skills have been found already, with the others around them.
    plugins.roots.retain(|root| root.kind == Kind::Command);
    plugins.add_installed(project_folders, settings);
    plugins
}

impl Plugins {
    fn add_installed(&mut self, project_folders: &[Base], settings: &Settings) {
        let installed: Value = self.read(&self.home.join("installed_plugins.json"));
        let known: Value = self.read(&self.home.join("known_marketplaces.json"));
        let mut ids: BTreeSet<_> = settings.plugins.keys().collect();
        ids.extend(installed["plugins"].as_object().into_iter().flat_map(|all| all.keys()));
        let mut marketplaces = HashMap::new();
        for id in ids {
            let (name, market) = id.rsplit_once('@').unwrap_or((id, ""));
            let (switch, cached) =
                (settings.enables(id), install_path(&installed["plugins"][id], project_folders));
            if !switch.unwrap_or(cached.is_some()) || NO_MARKETPLACES.contains(&market) {
                continue;
            }
            let marketplace =
                marketplaces.entry(market).or_insert_with(|| self.marketplace(market, &known));
            let entry = marketplace.plugins.iter().find(|entry| entry.name == name);
            // Claude Code loads a plugin from its marketplace's folder if that is the user's own,
            // or if it has made no copy.
            let origin = known[market]["source"]["source"].as_str();
            let source = entry
                .filter(|_| cached.is_none() || matches!(origin, Some("directory" | "file")))
                .and_then(|entry| inside(&marketplace.folder, entry.source.as_str()?))
                .filter(|source| source.is_dir());
            let Some(folder) = source.or_else(|| self.locate(cached?)) else {
                self.problems.push(Problem::Missing(id.clone()));
                continue;
            };
            let manifest = self.manifest(&folder);
            let by_default = entry.and_then(|entry| entry.default_enabled.as_bool());
            if switch.or(by_default).or(manifest.default_enabled.as_bool()) != Some(false) {
                self.roots.extend(roots(&self.package(id, folder, &manifest), &manifest, entry));
            }
        }
    }

    /// `id` is `NAME@MARKETPLACE`.
    fn package(&self, id: &str, folder: PathBuf, manifest: &Definition) -> Arc<Package> {
        let name = manifest.name.as_str().or(id.split('@').next()).unwrap_or(id);
        let data = id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let data = Some(self.home.join("data").join(data));
        Arc::new(Package { prefix: kebab(name), folder, data })
    }

    fn manifest(&mut self, folder: &Path) -> Definition {
        self.read(&folder.join(PLUGIN_FOLDER).join("plugin.json"))
    }

    fn marketplace(&mut self, name: &str, known: &Value) -> Marketplace {
        let location = known[name]["installLocation"].as_str().and_then(|path| self.locate(path));
        // A project's settings can give any name, also one that is a path.
        let usual = || inside(&self.home.join("marketplaces"), name);
        let Some(mut file) = location.or_else(usual) else { return Marketplace::default() };
        // A marketplace that was added by its address is a single file.
        if !file.is_file() {
            file.extend([PLUGIN_FOLDER, "marketplace.json"]);
        }
        let folder = file.ancestors().skip(1).find(|folder| !folder.ends_with(PLUGIN_FOLDER));
        Marketplace { folder: folder.unwrap_or(&file).into(), ..self.read(&file) }
    }

    /// Claude Code records absolute paths. Where its folder is mounted under another home, as in
    /// a container, only the part below `plugins` still holds.
    fn locate(&self, recorded: &str) -> Option<PathBuf> {
        let names: Vec<_> = recorded.split(['/', '\\']).collect();
        let starts = (1..names.len()).filter(|&start| names[start - 1] == "plugins");
        let moved = starts.map(|start| self.home.join(PathBuf::from_iter(&names[start..])));
        let as_recorded = disk::expand(recorded.as_ref(), &self.home);
        [as_recorded].into_iter().chain(moved).find(|path| path.exists())
    }

    /// A damaged file is reported, and counts as empty.
    fn read<T: DeserializeOwned + Default>(&mut self, file: &Path) -> T {
        read_json(file).unwrap_or_else(|cause| {
            self.problems.push(Problem::Unreadable(cause));
            T::default()
        })
    }
}

/// The installation for the nearest of the project's folders, else the user's. Version 1 of
/// `installed_plugins.json` has a single one in place of the list.
fn install_path<'a>(installations: &'a Value, project_folders: &[Base]) -> Option<&'a str> {
    let all = installations.as_array().map_or(std::slice::from_ref(installations), Vec::as_slice);
    let ranked = all.iter().filter_map(|installation| {
        let (scope, mut distance) = (&installation["scope"], usize::MAX);
        if scope == "project" || scope == "local" {
            let project = Path::new(installation["projectPath"].as_str()?).canonicalize().ok()?;
            let is_it =
                |folder: &Base| folder.path.canonicalize().is_ok_and(|real| real == project);
            distance = project_folders.iter().position(is_it)?;
        }
        Some((distance, scope != "local", installation["installPath"].as_str()?))
    });
    ranked.min().map(|(.., path)| path)
}

/// A plugin's own `plugin.json`, or its entry in a marketplace. Both may declare components.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Definition {
    name: Value,
    default_enabled: Value,
    commands: Value,
    skills: Value,
    /// In a marketplace, where the plugin comes from.
    source: Value,
}

/// `entry` is the plugin's in its marketplace.
/// Declared commands replace the `commands` folder, and declared skills add to the `skills` folder.
fn roots(package: &Arc<Package>, manifest: &Definition, entry: Option<&Definition>) -> Vec<Root> {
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
