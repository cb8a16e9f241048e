//! The folders where people keep skills and commands, in order of precedence, and those that zot's
//! own configuration adds or excludes.

use std::collections::BTreeSet;
use std::env;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::Arc;

use extension_kit::disk::{self, Manifest, Repository};
use serde_json::Value;

use crate::alias::kebab;
use crate::places::{Places, inside};
use crate::skill::Agent::{self, Any, Claude, Copilot, Cursor, Opencode, Pi, Zot};
use crate::skill::{Kind, Package, Root, Source};

/// A path below a [`Base`], and whose it is.
type Folder = (&'static str, Agent);

const IN_PARENTS: [Folder; 5] = [
    (".zot/skills", Zot),
    (".claude/skills", Claude),
    (".agents/skills", Zot),
    (".zot/commands", Zot),
    (".claude/commands", Claude),
];
const OF_OPENCODE: [Folder; 2] = [("commands", Opencode), ("command", Opencode)];
const OF_OTHER_AGENTS: [Folder; 6] = [
    (".opencode/commands", Opencode),
    (".opencode/command", Opencode),
    (".pi/prompts", Pi),
    (".agents/commands", Any),
    (".cursor/commands", Cursor),
    (".github/prompts", Copilot),
];

/// A folder that may hold an agent's own, such as the project or the user's home.
pub(super) struct Base {
    pub path: PathBuf,
    source: Source,
}

/// Nearest first: zot's own folder, its parents in the repository, then the same in the main checkout.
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

/// Every root that exists, apart from those of extensions and plugins.
pub(super) fn all(places: &Places, project_folders: &[Base]) -> Vec<Root> {
    let global = |path: Option<PathBuf>| path.map(|path| Base { path, source: Source::Global });
    let in_home = |below: &str| env::home_dir().map(|home| home.join(below));
    let (project, parents) = project_folders.split_at(project_folders.len().min(1));
    let (state, home) = (global(Some(places.state.clone())), global(env::home_dir()));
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

    let config = places.variable("XDG_CONFIG_HOME").or(in_home(".config"));
    let pi = places.variable("PI_CODING_AGENT_DIR").or(in_home(".pi").map(|pi| pi.join("agent")));
    let vs_code = match env::consts::OS {
        "windows" => places.variable("APPDATA"),
        "macos" => in_home("Library/Application Support"),
        _ => config.clone(),
    };
    add(&mut roots, project_folders, &OF_OTHER_AGENTS);
    add(&mut roots, &global(places.variable("OPENCODE_CONFIG_DIR")), &OF_OPENCODE);
    add(&mut roots, &global(config.map(|config| config.join("opencode"))), &OF_OPENCODE);
    add(&mut roots, &global(pi), &[("prompts", Pi)]);
    add(&mut roots, &home, &[(".agents/commands", Any), (".cursor/commands", Cursor)]);
    add(&mut roots, &global(vs_code), &[("Code/User/prompts", Copilot)]);
    roots
}

fn add<'a>(roots: &mut Vec<Root>, bases: impl IntoIterator<Item = &'a Base>, folders: &[Folder]) {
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
