//! The folders where people keep skills and command files. Each list is in order of precedence.

use std::env;
use std::path::PathBuf;

use extension_kit::disk::Repository;

use crate::places::Places;
use crate::skill::{Kind, Root, Source};

/// A folder that may hold a `.zot`, `.claude` or `.agents` of the project.
pub(super) struct ProjectFolder {
    pub path: PathBuf,
    pub source: Source,
}

/// Nearest first: zot's own folder, its parents in the repository, then the same in the main checkout.
pub(super) fn project_folders(places: &Places) -> Vec<ProjectFolder> {
    let Some(project) = &places.project else { return Vec::new() };
    let mut folders = vec![ProjectFolder { path: project.clone(), source: Source::Project }];
    let Some(repository) = Repository::around(project) else { return folders };
    let parents = repository.folders().skip(1);
    folders.extend(
        parents.map(|path| ProjectFolder { path: path.into(), source: Source::ParentFolder }),
    );
    if repository.main != repository.work_tree {
        let below =
            repository.folders().filter_map(|path| path.strip_prefix(&repository.work_tree).ok());
        let in_main = below.map(|below| repository.main.join(below));
        folders.extend(in_main.map(|path| ProjectFolder { path, source: Source::MainCheckout }));
    }
    folders
}

/// Where zot itself looks, after its extensions.
pub(super) fn of_zot(places: &Places) -> Vec<Root> {
    let listed = env::var_os("ZOT_AGENT_SKILLS").unwrap_or_default();
    let listed = env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty());
    let listed = listed.filter_map(|folder| places.expand(&folder));
    let (project, home) = (places.project.as_ref(), env::home_dir());
    let bases = [
        (project.map(|project| project.join(".zot")), Source::Project),
        (Some(places.state.clone()), Source::Global),
        (project.map(|project| project.join(".claude")), Source::Project),
        (home.as_ref().map(|home| home.join(".claude")), Source::Global),
        (project.map(|project| project.join(".agents")), Source::Project),
        (home.as_ref().map(|home| home.join(".agents")), Source::Global),
    ];
    let fixed = bases
        .into_iter()
        .filter_map(|(base, source)| Some(Root::of_zot(base?.join("skills"), source)));
    listed.map(|path| Root::of_zot(path, Source::Global)).chain(fixed).collect()
}

/// Command files, and the skills in folders that zot does not search.
pub(super) fn beyond_zot(places: &Places, project_folders: &[ProjectFolder]) -> Vec<Root> {
    let skills = |base: PathBuf, source| Root::new(base.join("skills"), Kind::Skill, source);
    let commands =
        |base: PathBuf, source| Root::new(base.join("commands"), Kind::CommandFile, source);
    let of_project = |tool| Some(commands(places.project.as_ref()?.join(tool), Source::Project));
    let mut roots = Vec::from_iter(of_project(".zot"));
    roots.push(commands(places.state.clone(), Source::Global));
    roots.extend(of_project(".claude"));
    for ProjectFolder { path, source } in project_folders.iter().skip(1) {
        roots.extend(
            [".zot", ".claude", ".agents"].map(|tool| skills(path.join(tool), source.clone())),
        );
        roots.extend([".zot", ".claude"].map(|tool| commands(path.join(tool), source.clone())));
    }
    roots.extend(places.variable("CLAUDE_CONFIG_DIR").map(|claude| skills(claude, Source::Global)));
    roots.extend(places.claude().map(|claude| commands(claude, Source::Global)));
    roots
}
