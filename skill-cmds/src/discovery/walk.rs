//! Searches one root as zot does: in order of name, skipping names that start with a dot, real
//! folders before linked ones, and each real folder once. The order decides which of two skills
//! keeps a name, so it must be zot's.

use std::collections::{HashSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{self, Location, has_ending};
use super::zot::Exclusions;
use crate::parallel;
use crate::skill::{Agent, Kind, PLUGIN_FOLDER, Root, SKILL_FILE, Skill, Source, Unloadable};

pub(super) enum Found {
    Skill(Skill),
    /// A plugin of Claude Code that lies directly in a folder of skills.
    Plugin(PathBuf),
    /// The walk descends into it after the real folders.
    LinkedFolder(Location),
}

struct Walk<'a> {
    root: &'a Arc<Root>,
    exclusions: &'a Exclusions,
    /// The real paths from which a descent has started.
    descents: HashSet<PathBuf>,
}

pub(super) fn walk(root: &Arc<Root>, exclusions: &Exclusions, found: &mut Vec<Found>) {
    let Ok(real) = root.path.canonicalize() else { return };
    let top = Location { path: root.path.clone(), real };
    let mut walk = Walk { root, exclusions, descents: HashSet::new() };
    if !top.real.is_dir() {
        let is_file = top.real.is_file();
        return walk.load(top, is_file, found);
    }
    let mut pending = VecDeque::from([top]);
    while let Some(folder) = pending.pop_front() {
        if walk.has_visited(&folder.real) {
            continue;
        }
        let start = found.len();
        walk.descend(&folder, found);
        walk.descents.insert(folder.real);
        for item in &found[start..] {
            if let Found::LinkedFolder(folder) = item {
                pending.push_back(folder.clone());
            }
        }
    }
}

impl Walk<'_> {
    fn has_visited(&self, real: &Path) -> bool {
        // A descent has covered every folder below it, except those behind a name with a dot.
        let boundary = real
            .ancestors()
            .find(|path| self.descents.contains(*path) || path.file_name().is_some_and(is_hidden));
        boundary.is_some_and(|path| self.descents.contains(path))
    }

    fn excludes(&self, location: &Location) -> bool {
        self.exclusions.cover(&location.path) || self.exclusions.cover(&location.real)
    }

    fn wants(&self, file_name: &OsStr) -> bool {
        match (self.root.kind, self.root.agent) {
            (Kind::Skill, _) => file_name.eq_ignore_ascii_case(SKILL_FILE),
            (_, Agent::Copilot) => has_ending(file_name, ".prompt.md"),
            _ => has_ending(file_name, ".md"),
        }
    }

    fn descend(&self, folder: &Location, found: &mut Vec<Found>) {
        if self.excludes(folder) || self.descents.contains(&folder.real) {
            return;
        }
        match self.entries(&folder.path) {
            Ok(entries) => {
                parallel::extend(found, &entries, |entry, found| self.visit(folder, entry, found));
            }
            Err(cause) => {
                let name = if self.root.kind == Kind::Skill { SKILL_FILE } else { "*.md" };
                let (file, cause) = (child(folder, name.as_ref()), cause.to_string());
                let skill = file::skill(self.root, file, "", Err(Unloadable::Unreadable(cause)));
                found.push(Found::Skill(skill));
            }
        }
    }

    /// Folders, links, wanted files and the mark of a plugin, sorted by name.
    fn entries(&self, folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
        let entries = fs::read_dir(folder)?.flatten();
        let mut entries: Vec<_> = entries
            .filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?)))
            .filter(|(name, kind)| {
                (!is_hidden(name) || name == PLUGIN_FOLDER) && (!kind.is_file() || self.wants(name))
            })
            .collect();
        // Unlike zot, Claude Code takes what lies below a skill for that skill's own material.
        if matches!((self.root.kind, &self.root.source), (Kind::Skill, Source::Plugin(_)))
            && let Some(at) = entries.iter().position(|(name, _)| name == SKILL_FILE)
        {
            return Ok(vec![entries.swap_remove(at)]);
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }

    fn visit(
        &self,
        parent: &Location,
        (name, kind): &(OsString, FileType),
        found: &mut Vec<Found>,
    ) {
        if name == PLUGIN_FOLDER {
            if self.root.kind == Kind::Skill
                && self.root.source.package().is_none()
                && parent.path.parent() == Some(&self.root.path)
            {
                found.push(Found::Plugin(parent.path.clone()));
            }
            return;
        }
        let mut entry = child(parent, name);
        if kind.is_dir() {
            return self.descend(&entry, found);
        }
        let mut is_file = kind.is_file();
        if kind.is_symlink()
            && let Ok(real) = entry.path.canonicalize()
        {
            entry.real = real;
            if entry.real.is_dir() {
                return found.push(Found::LinkedFolder(entry));
            }
            is_file = entry.real.is_file();
        }
        self.load(entry, is_file, found);
    }

    fn load(&self, file: Location, is_regular: bool, found: &mut Vec<Found>) {
        if !self.wants(file.path.file_name().unwrap_or_default()) || self.excludes(&file) {
            return;
        }
        let is_misspelt = self.root.kind == Kind::Skill
            && !file.path.ends_with(SKILL_FILE)
            && !answers_to_skill_file(&file.path);
        found.push(Found::Skill(if is_misspelt {
            file::skill(self.root, file, "", Err(Unloadable::Misspelt))
        } else {
            file::load(self.root, file, is_regular)
        }));
    }
}

/// Whether the disk ignores letter case: SKILL.md opens, although the folder lists no such name.
fn answers_to_skill_file(file: &Path) -> bool {
    let mut listed = fs::read_dir(file.with_file_name("")).into_iter().flatten().flatten();
    file.with_file_name(SKILL_FILE).exists() && listed.all(|entry| entry.file_name() != SKILL_FILE)
}

fn child(folder: &Location, name: &OsStr) -> Location {
    Location { path: folder.path.join(name), real: folder.real.join(name) }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
