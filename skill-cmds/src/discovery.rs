//! Finds the skills that zot finds, in zot's order and under zot's names, and then all that was
//! made for Claude Code.

mod exclusions;
mod extensions;
mod file;
mod plugins;
mod roots;
mod shadowing;
mod walk;

use std::sync::Arc;

use extension_kit::disk::FileError;

use self::exclusions::Exclusions;
use self::extensions::Extensions;
use self::plugins::Plugins;
use self::walk::Found;
use crate::parallel;
use crate::places::Places;
use crate::skill::{Root, Skill};

pub struct Discovery {
    /// In order of precedence, shadowed ones too.
    pub skills: Vec<Skill>,
    /// The names of zot's enabled extensions.
    pub extensions: Vec<String>,
    /// Files of Claude Code that were left out.
    pub unreadable: Vec<FileError>,
}

pub fn discover(places: &Places) -> Discovery {
    let Extensions { names, roots: of_extensions } = Extensions::load(places);
    let project_folders = roots::project_folders(places);
    let exclusions = Exclusions::load(places);
    let mut skills = Vec::new();
    let mut search = |roots: Vec<Root>| {
        let roots: Vec<_> = roots.into_iter().map(Arc::new).collect();
        let (mut found, mut plugins) = (Vec::new(), Vec::new());
        parallel::extend(&mut found, &roots, |root, found| walk::walk(root, &exclusions, found));
        skills.reserve(found.len());
        for item in found {
            match item {
                Found::Skill(skill) => skills.push(skill),
                Found::Plugin(folder) => plugins.push(folder),
            }
        }
        plugins
    };
    let roots = [of_extensions, roots::of_zot(places), roots::beyond_zot(places, &project_folders)];
    let in_place = search(roots.into_iter().flatten().collect());
    let Plugins { roots, unreadable } = Plugins::load(places, &project_folders, in_place);
    search(roots);
    shadowing::apply(&mut skills);
    Discovery { skills, extensions: names, unreadable }
}
