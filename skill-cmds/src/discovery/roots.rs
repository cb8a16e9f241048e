//! The folders where zot and Claude Code keep skills and commands, in order of precedence, and
//! those that zot's own configuration adds or excludes.

use std::collections::BTreeSet;
use std::env;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::Arc;

use extension_kit::disk::{self, Manifest, Repository};
use serde_json::Value;

use crate::alias::kebab;
use crate::places::{Places, inside};
use crate::skill::Agent::{self, Claude, Zot};
use crate::skill::{Kind, Package, Root, Source};

/// A path below a [`Base`], and the agent that it belongs to.
type Subfolder = (&'static str, Agent);

const IN_PARENTS: [Subfolder; 5] = [
    (".zot/skills", Zot),
    (".claude/skills", Claude),
    (".agents/skills", Zot),
    (".zot/commands", Zot),
    (".claude/commands", Claude),
];

/// A folder in which roots are looked for, such as the project or the user's home.
pub(super) struct Base {
    pub path: PathBuf,
    pub source: Source,
}

/// The folders that count as the project, nearest first: the one that zot is in, and its parents up
/// to the repository's root. From a linked worktree, the same folders in the main checkout follow.
pub(super) fn project_folders(places: &Places, repository: Option<&Repository>) -> Vec<Base> {
    let Some(project) = &places.project else { return Vec::new() };
    let mut folders = vec![Base { path: project.clone(), source: Source::Project }];
    let Some(repository) = repository else { return folders };
    for path in repository.folders().skip(1) {
        folders.push(Base { path: path.into(), source: Source::ParentFolder });
    }
    if repository.main != repository.work_tree {
        for below in repository.folders().flat_map(|path| path.strip_prefix(&repository.work_tree))
        {
            folders.push(Base { path: repository.main.join(below), source: Source::MainCheckout });
        }
    }
    folders
}

/// The roots of zot and Claude Code that exist, apart from those of extensions and plugins.
pub(super) fn of_zot_and_claude(places: &Places, project_folders: &[Base]) -> Vec<Root> {
    let global = |path: Option<PathBuf>| path.map(|path| Base { path, source: Source::Global });
    let (project, parents) = project_folders.split_at(project_folders.len().min(1));
    let state = global(Some(places.state.clone()));
    let home = global(env::home_dir());
    let mut roots = Vec::new();

    let listed = env::var_os("ZOT_AGENT_SKILLS").unwrap_or_default();
    for folder in env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty()) {
        roots.extend(places.expand(&folder).map(|path| Root::of_zot(path, Source::Global)));
    }
    add(&mut roots, project, &[(".zot/skills", Zot)]);
    add(&mut roots, &state, &[("skills", Zot)]);
    add(&mut roots, project.iter().chain(&home), &[(".claude/skills", Claude)]);
    add(&mut roots, project.iter().chain(&home), &[(".agents/skills", Zot)]);
    // zot itself searches the roots up to here.
    for root in &mut roots {
        root.is_searched_by_zot = true;
    }

    add(&mut roots, project, &[(".zot/commands", Zot)]);
    add(&mut roots, &state, &[("commands", Zot)]);
    add(&mut roots, project, &[(".claude/commands", Claude)]);
    add(&mut roots, parents, &IN_PARENTS);
    add(&mut roots, &global(places.variable("CLAUDE_CONFIG_DIR")), &[("skills", Claude)]);
    add(&mut roots, &global(places.claude()), &[("commands", Claude)]);
    roots
}

/// Adds a root for each of `folders` that exists below one of `bases`.
fn add<'a>(
    roots: &mut Vec<Root>,
    bases: impl IntoIterator<Item = &'a Base>,
    folders: &[Subfolder],
) {
    for base in bases {
        for &(below, agent) in folders {
            let path = base.path.join(below.replace('/', MAIN_SEPARATOR_STR));
            let kind =
                if below.ends_with("skills") { Kind::SkillFolder } else { Kind::CommandFile };
            if path.exists() {
                roots.push(Root::new(path, kind, agent, base.source.clone()));
            }
        }
    }
}

/// The extensions that zot loads.
pub(super) struct Extensions {
    pub names: Vec<String>,
    /// The roots that their manifests declare.
    pub roots: Vec<Root>,
}

impl Extensions {
    pub fn load(places: &Places) -> Self {
        let mut names = Vec::new();
        let mut roots = Vec::new();
        let of_project = places.project.as_ref().map(|project| project.join(".zot"));
        for base in of_project.iter().chain([&places.state]) {
            for folder in disk::children(base.join("extensions")).collect::<BTreeSet<_>>() {
                let Ok(manifest) = Manifest::read(&folder) else { continue };
                if manifest.name.is_empty()
                    || !manifest.is_enabled()
                    || names.contains(&manifest.name)
                {
                    continue;
                }
                let package = Package {
                    name: manifest.name.clone(),
                    prefix: kebab(&manifest.name),
                    folder: folder.clone(),
                    data: None,
                    link_bounds: None,
                };
                let source = Source::Extension(Arc::new(package));
                let paths = manifest.skills.iter().filter_map(|path| inside(&folder, path));
                roots.extend(paths.map(|path| Root::of_zot(path, source.clone())));
                names.push(manifest.name);
            }
        }
        Self { names, roots }
    }
}

/// The paths in zot's `skill_exclude`, each both as written and with its links resolved.
pub(super) struct Exclusions(Vec<PathBuf>);

impl Exclusions {
    /// A configuration that zot cannot read excludes nothing.
    pub fn load(places: &Places) -> Self {
        let config = disk::read_small(&places.state.join("config.json")).unwrap_or_default();
        let config: Value = serde_json::from_slice(&config).unwrap_or_default();
        let mut paths = Vec::new();
        for written in config["skill_exclude"].as_array().into_iter().flatten() {
            if let Some(written) = written.as_str().map(str::trim).filter(|it| !it.is_empty())
                && let Some(path) = places.expand(written.as_ref())
            {
                paths.extend(path.canonicalize());
                paths.push(path);
            }
        }
        Self(paths)
    }

    pub fn cover(&self, path: &Path) -> bool {
        self.0.iter().any(|excluded| path.starts_with(excluded))
    }
}
