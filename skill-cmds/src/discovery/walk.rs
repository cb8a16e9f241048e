//! zot's walk of one root: sorted, past no dot entry, real folders before linked ones, and each
//! real folder once. The order decides which of two skills keeps a name, so it must be zot's.

use std::collections::{HashSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::exclusions::Exclusions;
use super::file::{self, Location};
use crate::parallel;
use crate::skill::{Kind, PLUGIN_FOLDER, Root, SKILL_FILE, Skill, Source, Unloadable};

pub(super) enum Found {
    Skill(Skill),
    /// A plugin of Claude Code that lies directly in a folder of skills.
    Plugin(PathBuf),
}

/// What a descent comes across.
enum Step {
    Found(Found),
    LinkedFolder(Location),
}

struct Walk<'a> {
    root: &'a Arc<Root>,
    exclusions: &'a Exclusions,
    /// The real paths from which a descent has started.
    descents: HashSet<PathBuf>,
}

pub(super) fn walk(root: &Arc<Root>, exclusions: &Exclusions, found: &mut Vec<Found>) {
    // Most roots do not exist, and this is the quickest way to learn that.
    let Ok(metadata) = root.path.metadata() else { return };
    let Ok(real) = root.path.canonicalize() else { return };
    let top = Location { path: root.path.clone(), real };
    let mut walk = Walk { root, exclusions, descents: HashSet::new() };
    if !metadata.is_dir() {
        if top.path.file_name().is_some_and(|name| walk.wants(name)) {
            found.extend(walk.load(top, metadata.is_file()).map(Found::Skill));
        }
        return;
    }
    let mut pending = VecDeque::from([top]);
    while let Some(folder) = pending.pop_front() {
        if walk.has_visited(&folder.real) {
            continue;
        }
        let mut steps = Vec::new();
        walk.descend(&folder, &mut steps);
        walk.descents.insert(folder.real);
        found.reserve(steps.len());
        for step in steps {
            match step {
                Step::Found(item) => found.push(item),
                Step::LinkedFolder(folder) => pending.push_back(folder),
            }
        }
    }
}

impl Walk<'_> {
    fn has_visited(&self, real: &Path) -> bool {
        // A descent covers all below it, except what lies under a dot entry.
        let boundary = real
            .ancestors()
            .find(|path| self.descents.contains(*path) || path.file_name().is_some_and(is_hidden));
        boundary.is_some_and(|path| self.descents.contains(path))
    }

    fn excludes(&self, location: &Location) -> bool {
        self.exclusions.cover(&location.path) || self.exclusions.cover(&location.real)
    }

    fn wants(&self, file_name: &OsStr) -> bool {
        match self.root.kind {
            Kind::Skill => file_name.eq_ignore_ascii_case(SKILL_FILE),
            Kind::CommandFile => {
                Path::new(file_name).extension().is_some_and(|end| end.eq_ignore_ascii_case("md"))
            }
        }
    }

    fn descend(&self, folder: &Location, steps: &mut Vec<Step>) {
        if self.excludes(folder) || self.descents.contains(&folder.real) {
            return;
        }
        match self.entries(&folder.path) {
            Ok(entries) => {
                parallel::extend(steps, &entries, |entry, steps| self.visit(folder, entry, steps));
            }
            Err(cause) => {
                let file = child(
                    folder,
                    if self.root.kind == Kind::Skill { SKILL_FILE } else { "*.md" }.as_ref(),
                );
                let reason = Unloadable::Unreadable(cause.to_string());
                steps.push(Step::Found(Found::Skill(file::unloadable(self.root, file, reason))));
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

    fn visit(&self, parent: &Location, (name, kind): &(OsString, FileType), steps: &mut Vec<Step>) {
        if name == PLUGIN_FOLDER {
            let is_in_place = self.root.kind == Kind::Skill
                && self.root.source.package().is_none()
                && parent.path.parent() == Some(&self.root.path);
            return steps
                .extend(is_in_place.then(|| Step::Found(Found::Plugin(parent.path.clone()))));
        }
        let mut entry = child(parent, name);
        if kind.is_dir() {
            return self.descend(&entry, steps);
        }
        let mut is_file = kind.is_file();
        if kind.is_symlink()
            && let Ok(real) = entry.path.canonicalize()
        {
            entry.real = real;
            if entry.real.is_dir() {
                return steps.push(Step::LinkedFolder(entry));
            }
            is_file = entry.real.is_file();
        }
        if self.wants(name) {
            steps.extend(self.load(entry, is_file).map(Found::Skill).map(Step::Found));
        }
    }

    fn load(&self, file: Location, is_regular: bool) -> Option<Skill> {
        if self.excludes(&file) {
            return None;
        }
        let is_misspelt = self.root.kind == Kind::Skill
            && !file.path.ends_with(SKILL_FILE)
            && !answers_to_skill_file(&file.path);
        Some(if is_misspelt {
            file::unloadable(self.root, file, Unloadable::Misspelt)
        } else {
            file::load(self.root, file, is_regular)
        })
    }
}

/// Whether the disk ignores letter case: SKILL.md opens, although the folder lists no such name.
fn answers_to_skill_file(file: &Path) -> bool {
    let mut listed = fs::read_dir(file.with_file_name("")).into_iter().flatten().flatten();
    file.with_file_name(SKILL_FILE).exists() && listed.all(|entry| entry.file_name() != SKILL_FILE)
}

fn child(folder: &Location, name: &OsStr) -> Location {
    // `Path::join` would allocate twice, and this runs for every entry.
    let join = |folder: &Path| {
        let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
        path.extend([folder.as_os_str(), name]);
        path
    };
    Location { path: join(&folder.path), real: join(&folder.real) }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
