//! Finds the skills that zot finds, in zot's order and under zot's names, and then the skills and
//! commands that were made for other agents.

mod claude;
mod file;
mod links;
mod plugins;
mod roots;
mod walk;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use extension_kit::disk::Repository;

pub use self::claude::Problem;
use self::claude::Settings;
use self::file::name_by_path;
use self::links::Links;
use self::walk::{Found, Limits};
use crate::parallel;
use crate::places::Places;
use crate::skill::{Kind, Root, Skill, Tier};

pub struct Discovery {
    /// In order of precedence, shadowed ones too.
    pub skills: Vec<Skill>,
    /// The names of zot's enabled extensions.
    pub extensions: Vec<String>,
    pub problems: Vec<Problem>,
}

pub fn discover(places: &Places) -> Discovery {
    let (extensions, mut roots) = roots::extensions(places);
    let repository = places.project.as_deref().and_then(Repository::around);
    let project_folders = roots::project_folders(places, repository.as_ref());
    roots.extend(roots::all(places, &project_folders));
    let links = Links::new(places, repository, &roots);
    let limits = Limits { exclusions: roots::Exclusions::load(places), links };
    let (mut skills, mut problems) = (Vec::new(), Vec::new());
    let in_place = search(roots, &limits, &mut skills);

    let settings = Settings::load(places, &project_folders, &mut problems);
    let plugins = plugins::load(places, &project_folders, &settings, in_place);
    search(plugins.roots, &limits, &mut skills);
    problems.extend(plugins.problems);
    for skill in &mut skills {
        let is_off = plugins.switched_off.iter().any(|folder| skill.file.starts_with(folder));
        skill.switched_off_by =
            if is_off { Some("enabledPlugins".into()) } else { settings.hides(skill) };
    }
    Discovery { skills: shadow(skills), extensions, problems }
}

/// Adds what lies below `roots` to `skills`, and gives the plugins that lie among them.
fn search(roots: Vec<Root>, limits: &Limits, skills: &mut Vec<Skill>) -> Vec<PathBuf> {
    let roots: Vec<_> = roots.into_iter().map(Arc::new).collect();
    let (mut found, mut plugins) = (Vec::new(), Vec::new());
    parallel::extend(&mut found, &roots, |root, found| walk::walk(root, limits, found));
    skills.reserve(found.len());
    for item in found {
        match item {
            Found::Skill(skill) => skills.push(skill),
            Found::Plugin(folder) => plugins.push(folder),
            Found::Folder(_) => {}
        }
    }
    plugins
}

/// Puts `skills` in order of precedence, and marks each whose name an earlier one has.
fn shadow(mut skills: Vec<Skill>) -> Vec<Skill> {
    skills.sort_by_key(|skill| skill.tier);
    let mut firsts = HashMap::with_capacity(skills.len());
    let mut flattened = HashMap::new();
    let (mut seen, mut repeated_paths) = (HashSet::new(), HashSet::new());
    for index in 0..skills.len() {
        let (earlier, [skill, ..]) = skills.split_at_mut(index) else { break };
        // A file that cannot be loaded shadows none.
        if skill.head.is_err() {
            continue;
        }
        // Tools that write one command for several agents give `flow/plan.md` to Claude Code and
        // `flow-plan.md` to the others.
        let mut first_index = *firsts.entry((skill.kind(), skill.name.clone())).or_insert(index);
        if skill.tier == Tier::OtherAgent {
            first_index = flattened.get(&skill.name).copied().unwrap_or(first_index);
        } else if skill.kind() == Kind::CommandFile && skill.name.contains(':') {
            flattened.entry(skill.name.replace(':', "-")).or_insert(index);
        }
        let Some(first) = earlier.get(first_index) else { continue };
        if skill.real_file == first.real_file
            || !seen.insert((first_index, skill.real_file.clone()))
        {
            repeated_paths.insert(index);
            continue;
        }
        // Two skills side by side are different ones. Claude Code tells them apart by their folders.
        let by_path = name_by_path(skill);
        if Arc::ptr_eq(&skill.root, &first.root)
            && *firsts.entry((skill.kind(), by_path.clone())).or_insert(index) == index
            && let Ok(head) = &mut skill.head
        {
            head.given_name.clear();
            skill.name = by_path;
        } else {
            skill.shadowed_by = Some(first.file.clone());
        }
    }
    let mut indices = 0..;
    skills.retain(|_| indices.next().is_some_and(|index| !repeated_paths.contains(&index)));
    skills
}
