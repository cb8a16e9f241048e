//! Searches one root as zot does: in order of name, skipping names that start with a dot, real
//! folders before linked ones, and each real folder once. The order decides which of two skills
//! keeps a name, so it must be zot's.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use extension_kit::disk::children;

use super::file::{self, Location, has_ending};
use super::links::Links;
use super::roots::Exclusions;
use crate::parallel;
use crate::skill::{Agent, Kind, PLUGIN_FOLDER, Root, SKILL_FILE, Skill, Source, Tier, Unloadable};

pub(super) enum Found {
    Skill(Skill),
    /// A plugin of Claude Code that lies directly in a folder of skills.
    Plugin(PathBuf),
    /// A root or a linked folder. The walk descends into it after the real folders.
    Folder(Location),
}

/// What a walk must stay out of.
pub(super) struct Limits {
    pub exclusions: Exclusions,
    pub links: Links,
}

struct Walk<'a> {
    root: &'a Arc<Root>,
    limits: &'a Limits,
    /// The real paths from which a descent has started.
    descents: HashSet<PathBuf>,
}

pub(super) fn walk(root: &Arc<Root>, limits: &Limits, found: &mut Vec<Found>) {
    let Ok(real) = root.path.canonicalize() else { return };
    let mut walk = Walk { root, limits, descents: HashSet::new() };
    let mut next = found.len();
    let is_usual = matches!(root.agent, Agent::Zot | Agent::Claude);
    let tier = if is_usual { Tier::Usual } else { Tier::OtherAgent };
    walk.follow(&limits.links.start, Location { path: root.path.clone(), real, tier }, found);
    while let Some(item) = found.get(next) {
        next += 1;
        if let Found::Folder(folder) = item
            && !walk.has_visited(&folder.real)
        {
            let folder = folder.clone();
            walk.descend(&folder, found);
            walk.descents.insert(folder.real);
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
        [&location.path, &location.real].iter().any(|path| self.limits.exclusions.cover(path))
    }

    fn wants(&self, file_name: &OsStr) -> bool {
        match (self.root.kind, self.root.agent) {
            (Kind::SkillFolder, _) => file_name.eq_ignore_ascii_case(SKILL_FILE),
            (_, Agent::Copilot) => has_ending(file_name, ".prompt.md"),
            _ => has_ending(file_name, ".md"),
        }
    }

    fn descend(&self, folder: &Location, found: &mut Vec<Found>) {
        if self.excludes(folder) || self.descents.contains(&folder.real) {
            return;
        }
        let entries = match self.entries(&folder.path) {
            Ok(entries) => entries,
            Err(cause) => {
                return self.refuse(folder, Unloadable::Unreadable(cause.to_string()), found);
            }
        };
        // A stray SKILL.md at the top of a folder of skills does not own them, but a package's does.
        let is_skill = self.root.kind == Kind::SkillFolder
            && entries.iter().any(|(name, _)| self.wants(name))
            && (self.root.source.package().is_some() || folder.path != self.root.path);
        parallel::extend(found, &entries, |(name, kind), found| {
            let tier = if name == "node_modules" {
                Tier::InNodeModules
            } else if is_skill && !self.wants(name) {
                folder.tier.max(Tier::InSkill)
            } else {
                folder.tier
            };
            if name != PLUGIN_FOLDER {
                self.visit(folder, child(folder, name, tier), *kind, found);
            } else if self.root.kind == Kind::SkillFolder
                && self.root.source.package().is_none()
                && folder.path.parent() == Some(&self.root.path)
            {
                found.push(Found::Plugin(folder.path.clone()));
            }
        });
    }

    /// Adds one entry that stands for all the files of a folder.
    fn refuse(&self, folder: &Location, reason: Unloadable, found: &mut Vec<Found>) {
        let name = if self.root.kind == Kind::SkillFolder { SKILL_FILE } else { "*.md" };
        let file = child(folder, name.as_ref(), folder.tier);
        found.push(Found::Skill(file::load(self.root, file, Err(reason))));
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
        if matches!((self.root.kind, &self.root.source), (Kind::SkillFolder, Source::Plugin(_)))
            && let Some(at) = entries.iter().position(|(name, _)| name == SKILL_FILE)
        {
            return Ok(vec![entries.swap_remove(at)]);
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }

    fn visit(&self, parent: &Location, entry: Location, kind: FileType, found: &mut Vec<Found>) {
        if kind.is_dir() {
            self.descend(&entry, found);
        } else if kind.is_symlink()
            && let Ok(real) = entry.path.canonicalize()
        {
            self.follow(&parent.path, Location { real, ..entry }, found);
        } else {
            self.load(entry, require_regular(kind.is_file()), found);
        }
    }

    /// `entry` is a root or a link, and was reached from the folder `start`.
    fn follow(&self, start: &Path, entry: Location, found: &mut Vec<Found>) {
        match (self.limits.links.check(start, &entry), entry.real.is_dir()) {
            (Ok(()), true) => found.push(Found::Folder(entry)),
            (Err(reason), true) => self.refuse(&entry, reason, found),
            (checked, false) => {
                let checked = checked.and(require_regular(entry.real.is_file()));
                self.load(entry, checked, found);
            }
        }
    }

    fn load(&self, file: Location, mut checked: Result<(), Unloadable>, found: &mut Vec<Found>) {
        if !self.wants(file.path.file_name().unwrap_or_default()) || self.excludes(&file) {
            return;
        }
        if self.root.kind == Kind::SkillFolder
            && !file.path.ends_with(SKILL_FILE)
            && !answers_to_skill_file(&file.path)
        {
            checked = Err(Unloadable::Misspelt);
        }
        found.push(Found::Skill(file::load(self.root, file, checked)));
    }
}

/// Opening a FIFO would block for good.
fn require_regular(is_regular: bool) -> Result<(), Unloadable> {
    if is_regular { Ok(()) } else { Err(Unloadable::Unreadable("not a regular file".into())) }
}

/// Whether the disk ignores letter case: SKILL.md opens, although the folder lists no such name.
fn answers_to_skill_file(file: &Path) -> bool {
    let mut listed = children(file.with_file_name(""));
    file.with_file_name(SKILL_FILE).exists() && listed.all(|path| !path.ends_with(SKILL_FILE))
}

fn child(folder: &Location, name: &OsStr, tier: Tier) -> Location {
    Location { path: folder.path.join(name), real: folder.real.join(name), tier }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
