//! zot's walk of one root: sorted, past no dot entry, real folders before linked ones, and each
//! real folder once.

use std::collections::{HashSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};
use std::{io, panic, thread};

use super::exclusions::Exclusions;
use super::roots::Root;
use super::{Skill, Unloadable, skill_file};

const FILE_NAME: &str = "SKILL.md";

/// The walk waits on the kernel, so threads pay once a folder has this many entries for each.
const ENTRIES_PER_THREAD: usize = 12;
const MOST_THREADS: usize = 4;

struct Folder {
    path: PathBuf,
    real: PathBuf,
}

enum Found {
    Skill(Skill),
    Link(Folder),
}

struct Walk<'a> {
    root: &'a Root,
    exclusions: &'a Exclusions,
    /// The real paths from which a descent has started.
    descents: HashSet<PathBuf>,
}

pub(super) fn walk(root: &Root, exclusions: &Exclusions) -> Vec<Skill> {
    let Ok(real) = root.path.canonicalize() else { return Vec::new() };
    let top = Folder { path: root.path.clone(), real };
    let mut walk = Walk { root, exclusions, descents: HashSet::new() };
    if !top.real.is_dir() {
        let counts = top.path.ends_with(FILE_NAME) && !walk.excludes(&top);
        return counts
            .then(|| skill_file::load(root, top.path, top.real.is_file()))
            .into_iter()
            .collect();
    }
    let mut skills = Vec::new();
    let mut pending = VecDeque::from([top]);
    while let Some(folder) = pending.pop_front() {
        if walk.has_visited(&folder.real) {
            continue;
        }
        let mut found = Vec::new();
        walk.descend(&folder, true, &mut found);
        walk.descents.insert(folder.real);
        for item in found {
            match item {
                Found::Skill(skill) => skills.push(skill),
                Found::Link(folder) => pending.push_back(folder),
            }
        }
    }
    skills
}

impl Walk<'_> {
    fn has_visited(&self, real: &Path) -> bool {
        // A descent covers all below it, except what lies under a dot entry.
        let boundary = real
            .ancestors()
            .find(|path| self.descents.contains(*path) || path.file_name().is_some_and(is_hidden));
        boundary.is_some_and(|path| self.descents.contains(path))
    }

    fn excludes(&self, folder: &Folder) -> bool {
        self.exclusions.cover(&folder.path) || self.exclusions.cover(&folder.real)
    }

    fn descend(&self, folder: &Folder, may_fork: bool, found: &mut Vec<Found>) {
        if self.excludes(folder) || self.descents.contains(&folder.real) {
            return;
        }
        let entries = match entries_of_interest(&folder.path) {
            Ok(entries) => entries,
            Err(cause) => {
                let cause = Unloadable::Unreadable(cause.to_string());
                return found.push(Found::Skill(skill_file::unloadable(
                    self.root,
                    folder.path.join(FILE_NAME),
                    cause,
                )));
            }
        };
        let threads =
            if may_fork { (entries.len() / ENTRIES_PER_THREAD).min(MOST_THREADS) } else { 1 };
        if threads < 2 {
            return entries.iter().for_each(|entry| self.visit(folder, entry, may_fork, found));
        }
        let visit_all = |entries: &[(OsString, FileType)]| {
            let mut found = Vec::with_capacity(entries.len());
            for entry in entries {
                self.visit(folder, entry, false, &mut found);
            }
            found
        };
        thread::scope(|scope| {
            let (own, others) = entries.split_at(entries.len() / threads);
            let shares = others.chunks(others.len().div_ceil(threads - 1));
            let helpers: Vec<_> = shares.map(|share| scope.spawn(|| visit_all(share))).collect();
            found.append(&mut visit_all(own));
            for helper in helpers {
                found
                    .append(&mut helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
            }
        });
    }

    fn visit(
        &self,
        parent: &Folder,
        (name, kind): &(OsString, FileType),
        may_fork: bool,
        found: &mut Vec<Found>,
    ) {
        let mut entry = Folder { path: parent.path.join(name), real: parent.real.join(name) };
        if kind.is_dir() {
            return self.descend(&entry, may_fork, found);
        }
        let mut is_file = kind.is_file();
        if kind.is_symlink()
            && let Ok(real) = entry.path.canonicalize()
        {
            entry.real = real;
            if entry.real.is_dir() {
                return found.push(Found::Link(entry));
            }
            is_file = entry.real.is_file();
        }
        if !name.eq_ignore_ascii_case(FILE_NAME) || self.excludes(&entry) {
            return;
        }
        found.push(Found::Skill(if name == FILE_NAME {
            skill_file::load(self.root, entry.path, is_file)
        } else {
            skill_file::unloadable(self.root, entry.path, Unloadable::Misspelt)
        }));
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Folders, links and skill files, sorted by name.
fn entries_of_interest(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let entries = fs::read_dir(folder)?
        .flatten()
        .filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?)));
    let mut entries: Vec<_> = entries
        .filter(|(name, kind)| {
            !is_hidden(name) && (!kind.is_file() || name.eq_ignore_ascii_case(FILE_NAME))
        })
        .collect();
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}
