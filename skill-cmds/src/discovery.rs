//! Finds the skills that zot finds, in zot's order and under zot's names, and then all that was
//! made for Claude Code.

mod exclusions;
mod extensions;
mod file;
mod plugins;
mod roots;
mod walk;

use std::collections::HashMap;
use std::sync::Arc;

use shared_protocol::disk::FileError;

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
    shadow(&mut skills);
    Discovery { skills, extensions: names, unreadable }
}

/// The first file of a kind and name hides the later ones. One that was reached twice counts once.
fn shadow(skills: &mut Vec<Skill>) {
    let mut firsts = HashMap::with_capacity(skills.len());
    let mut repeats = Vec::new();
    for (index, skill) in skills.iter().enumerate().filter(|(_, skill)| skill.head.is_ok()) {
        let first = *firsts.entry((skill.kind(), &*skill.name)).or_insert(index);
        if first != index {
            repeats.push((index, first));
        }
    }
    let mut is_same_file = vec![false; skills.len()];
    for (index, first) in repeats {
        is_same_file[index] = skills[index].real_file == skills[first].real_file;
        skills[index].shadowed_by = Some(skills[first].file.clone());
    }
    let mut is_same_file = is_same_file.into_iter();
    skills.retain(|_| is_same_file.next() == Some(false));
}
