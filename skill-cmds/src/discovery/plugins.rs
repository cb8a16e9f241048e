//! Finds Claude Code's enabled plugins, and the folders that hold their commands and skills.
//!
//! Claude Code's files are read as loose JSON values, so that one plugin with a field of an
//! unexpected type does not cost the user the other plugins.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use extension_kit::disk;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::claude::{Problem, Settings, read_json};
use super::roots::Base;
use crate::alias::{kebab, romanised};
use crate::places::{Places, inside};
use crate::skill::{Agent, Kind, PLUGIN_FOLDER, Package, Root, SKILL_FILE, Source};

/// What Claude Code writes in place of a marketplace for plugins that are never installed.
const NO_MARKETPLACES: [&str; 3] = ["skills-dir", "inline", "builtin"];

#[derive(Default)]
pub(super) struct Plugins {
    pub roots: Vec<Root>,
    pub in_place: Vec<InPlace>,
    pub problems: Vec<Problem>,
    /// Claude Code's `plugins` folder.
    store: PathBuf,
}

/// A plugin that lies in a folder of skills, and so needs no installation.
pub(super) struct InPlace {
    pub package: Arc<Package>,
    pub is_enabled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Marketplace {
    plugins: Vec<Definition>,
    #[serde(skip)]
    folder: PathBuf,
}

/// Finds the installed plugins, and adds those that were found `in_place` in a folder of skills.
pub(super) fn load(
    places: &Places,
    project_folders: &[Base],
    settings: &Settings,
    in_place: Vec<PathBuf>,
) -> Plugins {
    let Some(claude) = places.claude() else { return Plugins::default() };
    let store = places.variable("CLAUDE_CODE_PLUGIN_CACHE_DIR").unwrap_or(claude.join("plugins"));
    let mut plugins = Plugins { store, ..Plugins::default() };
    for folder in in_place {
        let manifest = plugins.manifest(&folder);
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let id = format!("{}@skills-dir", manifest.name.as_str().unwrap_or(&name));
        let is_enabled =
            settings.enables(&id).or(manifest.default_enabled.as_bool()) != Some(false);
        let package = plugins.package(&id, folder, &manifest, None);
        if is_enabled {
            plugins.roots.extend(roots(&package, &manifest, None));
        }
        plugins.in_place.push(InPlace { package, is_enabled });
    }
    // The skills of these plugins were found when the folder around them was searched.
    plugins.roots.retain(|root| root.kind == Kind::CommandFile);
    plugins.add_installed(project_folders, settings);
    plugins
}

impl Plugins {
    fn add_installed(&mut self, project_folders: &[Base], settings: &Settings) {
        let installed: Value = self.read(&self.store.join("installed_plugins.json"));
        let known: Value = self.read(&self.store.join("known_marketplaces.json"));
        let mut ids: BTreeSet<_> = settings.plugins.keys().collect();
        ids.extend(installed["plugins"].as_object().into_iter().flat_map(|all| all.keys()));
        let mut marketplaces = HashMap::new();
        for id in ids {
            let (name, market) = id.rsplit_once('@').unwrap_or((id, ""));
            let enabled = settings.enables(id);
            let cached = install_path(&installed["plugins"][id], project_folders);
            if !enabled.unwrap_or(cached.is_some()) || NO_MARKETPLACES.contains(&market) {
                continue;
            }
            let marketplace =
                marketplaces.entry(market).or_insert_with(|| self.marketplace(market, &known));
            let listing = marketplace.plugins.iter().find(|listing| listing.name == name);
            // Claude Code usually loads a plugin from its cached copy. It uses the marketplace's
            // folder if the user added that from their disk, or if there is no copy.
            let origin = known[market]["source"]["source"].as_str();
            let is_from_disk = matches!(origin, Some("directory" | "file"));
            let source = listing
                .filter(|_| cached.is_none() || is_from_disk)
                .and_then(|listing| inside(&marketplace.folder, listing.source.as_str()?))
                .filter(|source| source.is_dir());
            let is_in_marketplace = source.is_some();
            let Some(folder) = source.or_else(|| self.locate(cached?)) else {
                self.problems.push(Problem::Missing(id.clone()));
                continue;
            };
            // Plugins may share files within their marketplace. Claude Code puts those files into
            // the cached copy, which therefore needs no link that leads out.
            let link_bounds = match (is_in_marketplace, is_from_disk) {
                (false, _) => vec![folder.clone()],
                (true, false) => vec![marketplace.folder.clone()],
                // Users link the plugins that they write into a marketplace on their disk.
                (true, true) => vec![marketplace.folder.clone(), folder.clone()],
            };
            let manifest = self.manifest(&folder);
            let by_default = listing.and_then(|listing| listing.default_enabled.as_bool());
            if enabled.or(by_default).or(manifest.default_enabled.as_bool()) != Some(false) {
                let package = self.package(id, folder, &manifest, Some(link_bounds));
                self.roots.extend(roots(&package, &manifest, listing));
            }
        }
    }

    /// `id` is `NAME@MARKETPLACE`.
    fn package(
        &self,
        id: &str,
        folder: PathBuf,
        manifest: &Definition,
        link_bounds: Option<Vec<PathBuf>>,
    ) -> Arc<Package> {
        let name = manifest.name.as_str().or(id.split('@').next()).unwrap_or(id);
        let data = id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let data = Some(self.store.join("data").join(data));
        // A name without a Latin letter or digit has no kebab case.
        let mut prefixes = [kebab(name), romanised(name), romanised(id)].into_iter();
        let prefix = prefixes.find(|prefix| !prefix.is_empty()).unwrap_or_default();
        Arc::new(Package { name: name.into(), prefix, folder, data, link_bounds })
    }

    fn manifest(&mut self, folder: &Path) -> Definition {
        self.read(&folder.join(PLUGIN_FOLDER).join("plugin.json"))
    }

    fn marketplace(&mut self, name: &str, known: &Value) -> Marketplace {
        let location = known[name]["installLocation"].as_str().and_then(|path| self.locate(path));
        // A cloned project's settings can give any name, so it must not lead out as a path.
        let usual = || inside(&self.store.join("marketplaces"), name);
        let Some(mut file) = location.or_else(usual) else { return Marketplace::default() };
        // A marketplace that was added by its address is a single file.
        if !file.is_file() {
            file.extend([PLUGIN_FOLDER, "marketplace.json"]);
        }
        let folder = file.ancestors().skip(1).find(|folder| !folder.ends_with(PLUGIN_FOLDER));
        Marketplace { folder: folder.unwrap_or(&file).into(), ..self.read(&file) }
    }

    /// Finds a path that Claude Code has recorded. It records absolute paths. Where its folder is
    /// mounted under another home, as in a container, only the part below `plugins` still holds.
    fn locate(&self, recorded: &str) -> Option<PathBuf> {
        let names: Vec<_> = recorded.split(['/', '\\']).collect();
        let starts = (1..names.len()).filter(|&start| names[start - 1] == "plugins");
        let moved = starts.map(|start| self.store.join(PathBuf::from_iter(&names[start..])));
        let as_recorded = disk::expand(recorded.as_ref(), &self.store);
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

/// Whom a plugin was installed for. The variants are in order of preference.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    /// This user in one project.
    Local,
    /// Everyone in one project.
    Project,
    User,
}

/// One installation of a plugin. The least in the order of these fields is the one that counts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Installation<'a> {
    /// Where its project stands among the project's folders, nearest first. The user's comes last.
    distance: usize,
    scope: Scope,
    path: &'a str,
}

impl<'a> Installation<'a> {
    /// `None` if `record` is damaged, or belongs to another project.
    fn read(record: &'a Value, project_folders: &[Base]) -> Option<Self> {
        let path = record["installPath"].as_str()?;
        let scope = match record["scope"].as_str() {
            Some("local") => Scope::Local,
            Some("project") => Scope::Project,
            _ => return Some(Self { distance: usize::MAX, scope: Scope::User, path }),
        };
        let project = Path::new(record["projectPath"].as_str()?).canonicalize().ok()?;
        let is_project =
            |folder: &Base| folder.path.canonicalize().is_ok_and(|real| real == project);
        Some(Self { distance: project_folders.iter().position(is_project)?, scope, path })
    }
}

/// The folder of the installation that counts here, out of a plugin's `records` in
/// `installed_plugins.json`. Version 1 of that file has a single record in place of the list.
fn install_path<'a>(records: &'a Value, project_folders: &[Base]) -> Option<&'a str> {
    let records = records.as_array().map_or(std::slice::from_ref(records), Vec::as_slice);
    let installations =
        records.iter().filter_map(|record| Installation::read(record, project_folders));
    installations.min().map(|installation| installation.path)
}

/// A plugin's own `plugin.json`, or its listing in a marketplace. Both may declare components.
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

/// The roots of a plugin. Both its `manifest` and its `listing` in the marketplace may declare
/// paths. Declared commands replace the `commands` folder, and declared skills add to the `skills`
/// folder.
fn roots(package: &Arc<Package>, manifest: &Definition, listing: Option<&Definition>) -> Vec<Root> {
    let folder = &package.folder;
    let root = |path, kind, name: Option<&str>| Root {
        name: name.map(String::from),
        ..Root::new(path, kind, Agent::Claude, Source::Plugin(Arc::clone(package)))
    };
    let definitions = || [manifest].into_iter().chain(listing);

    let mut commands: Vec<_> =
        definitions().flat_map(|definition| declared(&definition.commands, folder)).collect();
    // If the plugin has a manifest, only that can replace the `commands` folder. The marketplace's
    // commands are then added to the folder's.
    if commands.is_empty() || (manifest.commands.is_null() && !manifest.name.is_null()) {
        commands.insert(0, Declared { path: folder.join("commands"), name: None });
    }

    let skills = definitions().flat_map(|definition| declared(&definition.skills, folder));
    let mut skills: Vec<_> =
        skills.map(|declared| declared.path).filter(|path| path.exists()).collect();
    // Plugins that share their marketplace's folder each have only the skills that they list.
    let is_shared = listing.is_some_and(|listing| listing.source == "./" || listing.source == ".");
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
            root(file, Kind::SkillFolder, (path == *folder).then_some(&package.prefix))
        }
        _ => root(path, Kind::SkillFolder, None),
    };
    let commands =
        commands.into_iter().map(|Declared { path, name }| root(path, Kind::CommandFile, name));
    commands.chain(skills.into_iter().map(skill_root)).collect()
}

/// A path that a definition declares for commands or skills.
struct Declared<'a> {
    path: PathBuf,
    /// The name that the definition gives the file, if any.
    name: Option<&'a str>,
}

/// The paths in `"./a"`, `["./a", "./b"]` or `{"name": {"source": "./a.md"}}`. Those that lead
/// out of `folder` are left out.
fn declared<'a>(field: &'a Value, folder: &Path) -> Vec<Declared<'a>> {
    let paths = match field {
        Value::Array(paths) => paths.iter().map(|path| (path, None)).collect(),
        Value::Object(named) => {
            named.iter().map(|(name, item)| (&item["source"], Some(&**name))).collect()
        }
        path => vec![(path, None)],
    };
    paths
        .into_iter()
        .filter_map(|(path, name)| Some(Declared { path: inside(folder, path.as_str()?)?, name }))
        .collect()
}
