//! Finds the skills that zot finds, in zot's order and under zot's names, and then the skills and
//! commands that were made for other agents.

mod claude;
mod custom_agents;
mod file;
mod links;
mod namesakes;
mod other_agents;
mod plugins;
mod roots;
mod walk;

use std::collections::HashSet;
use std::sync::Arc;

use extension_kit::disk::Repository;

pub use self::claude::Problem;
use self::claude::Settings;
use self::links::Links;
use self::other_agents::OtherAgents;
use self::plugins::InPlace;
use self::roots::{Exclusions, Extensions};
use self::walk::{Findings, Limits};
use crate::places::Places;
use crate::skill::{Kind, Skill, Source};

pub struct Discovery {
    /// In order of precedence, shadowed ones too.
    pub skills: Vec<Skill>,
    /// The names of zot's enabled extensions.
    pub extensions: Vec<String>,
    pub problems: Vec<Problem>,
}

pub fn discover(places: &Places) -> Discovery {
    let Extensions { names: extensions, mut roots } = Extensions::load(places);
    let repository = places.project.as_deref().and_then(Repository::around);
    let project_folders = roots::project_folders(places, repository.as_ref());
    let other_agents = OtherAgents::find(places, &project_folders);
    roots.extend(roots::of_zot_and_claude(places, &project_folders));
    roots.extend(other_agents.roots());
    let links = Links::new(places, repository, &roots);
    let limits = Limits { exclusions: Exclusions::load(places), links };
    let Findings { mut skills, plugin_folders } = walk::search(roots, &limits);
    custom_agents::attach(&mut skills, &other_agents, &limits);

    // Plugins come second, because some of them are only found by the search above.
    let mut problems = Vec::new();
    let settings = Settings::load(places, &project_folders, &mut problems);
    let plugins = plugins::load(places, &project_folders, &settings, plugin_folders);
    problems.extend(plugins.problems);
    skills.extend(walk::search(plugins.roots, &limits).skills);
    for skill in &mut skills {
        skill.switched_off_by = settings.hides(skill);
        join_plugin_around(skill, &plugins.in_place);
    }
    mark_those_only_in_plugins(&mut skills);
    Discovery { skills: namesakes::settle(skills), extensions, problems }
}

/// If `skill` lies in one of `plugins`, notes that, and switches it off with that plugin.
fn join_plugin_around(skill: &mut Skill, plugins: &[InPlace]) {
    if let Some(plugin) = plugins.iter().find(|it| skill.file.starts_with(&it.package.folder)) {
        skill.plugin_around = Some(Arc::clone(&plugin.package));
        if !plugin.is_enabled {
            skill.switched_off_by = Some("enabledPlugins".into());
        }
    }
}

/// Marks the skills of installed plugins that zot does not load, not even through a link in its own
/// folders. A plugin in a folder of skills does not count: a clone can bring one under any name.
fn mark_those_only_in_plugins(skills: &mut [Skill]) {
    let is_in_plugin = |skill: &Skill| {
        skill.kind() == Kind::SkillFolder && matches!(skill.root.source, Source::Plugin(_))
    };
    if !skills.iter().any(is_in_plugin) {
        return;
    }
    let of_zot = skills.iter().filter(|skill| skill.root.is_searched_by_zot);
    let loaded_by_zot: HashSet<_> = of_zot.map(|it| it.real_file.as_os_str().to_owned()).collect();
    for skill in skills {
        skill.is_only_in_plugin =
            is_in_plugin(skill) && !loaded_by_zot.contains(skill.real_file.as_os_str());
    }
}
