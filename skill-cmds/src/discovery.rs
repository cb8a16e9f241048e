//! Finds the skills that zot finds, in zot's order and under zot's names, and then the skills and
//! commands that were made for other agents.

mod claude;
mod file;
mod links;
mod plugins;
mod roots;
mod shadowing;
mod walk;
mod zot;

use std::path::PathBuf;
use std::sync::Arc;

use extension_kit::disk::Repository;

pub use self::claude::Problem;
use self::claude::Settings;
use self::links::Links;
use self::walk::Found;
use self::zot::Exclusions;
use crate::parallel;
use crate::places::Places;
use crate::skill::{Root, Skill};

pub struct Discovery {
    /// In order of precedence, shadowed ones too.
    pub skills: Vec<Skill>,
    /// The names of zot's enabled extensions.
    pub extensions: Vec<String>,
    pub problems: Vec<Problem>,
}

pub fn discover(places: &Places) -> Discovery {
    let (extensions, mut roots) = zot::extensions(places);
    let repository = places.project.as_deref().and_then(Repository::around);
    let project_folders = roots::project_folders(places, repository.as_ref());
    roots.extend(roots::all(places, &project_folders));
    let exclusions = Exclusions::load(places);
    let links = Links::new(places, repository, &roots);
    let (mut skills, mut problems) = (Vec::new(), Vec::new());
    let in_place = search(roots, &exclusions, &links, &mut skills);

    let settings = Settings::load(places, &project_folders, &mut problems);
    let plugins = plugins::load(places, &project_folders, &settings, in_place);
    search(plugins.roots, &exclusions, &links, &mut skills);
    problems.extend(plugins.problems);
    for skill in &mut skills {
        let is_off = plugins.switched_off.iter().any(|folder| skill.file.starts_with(folder));
        skill.switched_off_by =
            if is_off { Some("enabledPlugins".into()) } else { settings.hides(skill) };
    }
    Discovery { skills: shadowing::apply(skills), extensions, problems }
}

/// Adds what lies below `roots` to `skills`, and gives the plugins that lie among them.
fn search(
    roots: Vec<Root>,
    exclusions: &Exclusions,
    links: &Links,
    skills: &mut Vec<Skill>,
) -> Vec<PathBuf> {
    let roots: Vec<_> = roots.into_iter().map(Arc::new).collect();
    let (mut found, mut plugins) = (Vec::new(), Vec::new());
    parallel::extend(&mut found, &roots, |root, found| walk::walk(root, exclusions, links, found));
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
