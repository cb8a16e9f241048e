//! Searches roots as zot does: in order of name, skipping names that start with a dot, real
//! folders before linked ones, and each real folder once. The order decides which of two skills
//! keeps a name, so it must be zot's.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use extension_kit::disk;

use super::file::{self, Location, has_ending};
use super::links::Links;
use super::roots::Exclusions;
use crate::parallel;
use crate::skill::{Kind, PLUGIN_FOLDER, Root, SKILL_FILE, Skill, Source, Tier, Unloadable};

#[derive(Default)]
pub(super) struct Findings {
    pub skills: Vec<Skill>,
    /// The plugins of Claude Code that lie directly in a folder of skills.
    pub plugin_folders: Vec<PathBuf>,
}

#[expect(clippy::large_enum_variant, reason = "nearly all are skills, so a box would save nothing")]
enum Found {
    Skill(Skill),
    Plugin(PathBuf),
    /// A root or a linked folder. The walk descends into it after the real folders.
    Folder(Location),
}

/// What a walk must stay out of.
pub(super) struct Limits {
    pub exclusions: Exclusions,
    pub links: Links,
}

/// Something that a folder holds.
struct Child {
    name: OsString,
    file_type: FileType,
}

/// The search of one root.
struct Walk<'a> {
    root: &'a Arc<Root>,
    limits: &'a Limits,
    /// The real paths from which a descent has started.
    descents: HashSet<PathBuf>,
}

pub(super) fn search(roots: Vec<Root>, limits: &Limits) -> Findings {
    let roots: Vec<_> = roots.into_iter().map(Arc::new).collect();
    let mut found = Vec::new();
    parallel::extend(&mut found, &roots, |root, found| walk(root, limits, found));
    let mut findings = Findings::default();
    findings.skills.reserve(found.len());
    for item in found {
        match item {
            Found::Skill(skill) => findings.skills.push(skill),
            Found::Plugin(folder) => findings.plugin_folders.push(folder),
            Found::Folder(_) => {}
        }
    }
    findings
}

/// Adds all that lies below `root` to `found`, which is also the queue of folders still to search.
fn walk(root: &Arc<Root>, limits: &Limits, found: &mut Vec<Found>) {
    let Ok(real) = root.path.canonicalize() else { return };
    let mut walk = Walk { root, limits, descents: HashSet::new() };
    let mut next = found.len();
    let tier = if root.is_of_other_agent() { Tier::OtherAgent } else { Tier::Usual };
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
        match self.root.kind {
            Kind::SkillFolder => file_name.eq_ignore_ascii_case(SKILL_FILE),
            Kind::CommandFile => has_ending(file_name, self.root.ending),
        }
    }

    fn descend(&self, folder: &Location, found: &mut Vec<Found>) {
        if self.excludes(folder) || self.descents.contains(&folder.real) {
            return;
        }
        let children = match self.children(&folder.path) {
            Ok(children) => children,
            Err(cause) => {
                return self.refuse(folder, Unloadable::Unreadable(cause.to_string()), found);
            }
        };
        // What lies below a skill ranks lower. A stray SKILL.md at the top of the user's folder of
        // skills must not demote all of them, whereas a package's root may well be one skill.
        let is_skill = self.root.kind == Kind::SkillFolder
            && children.iter().any(|child| self.wants(&child.name))
            && (self.root.source.package().is_some() || folder.path != self.root.path);
        parallel::extend(found, &children, |Child { name, file_type }, found| {
            let tier = if name == "node_modules" {
                Tier::InNodeModules
            } else if is_skill && !self.wants(name) {
                folder.tier.max(Tier::InSkill)
            } else {
                folder.tier
            };
            if name != PLUGIN_FOLDER {
                self.visit(folder, below(folder, name, tier), *file_type, found);
            } else if self.may_be_plugin(&folder.path) {
                found.push(Found::Plugin(folder.path.clone()));
            }
        });
    }

    /// Whether Claude Code would take `folder` for a plugin, given that it has a `.claude-plugin`.
    fn may_be_plugin(&self, folder: &Path) -> bool {
        self.root.kind == Kind::SkillFolder
            && !self.root.is_of_other_agent()
            && self.root.source.package().is_none()
            && folder.parent() == Some(&self.root.path)
    }

    /// Adds one unloadable file that stands for all of `folder`, so that the user can see the
    /// reason.
    fn refuse(&self, folder: &Location, reason: Unloadable, found: &mut Vec<Found>) {
        let name = if self.root.kind == Kind::SkillFolder { SKILL_FILE } else { "*.md" };
        let file = below(folder, name.as_ref(), folder.tier);
        found.push(Found::Skill(file::load(self.root, file, Err(reason))));
    }

    /// The folders, links and wanted files in `folder`, and any `.claude-plugin`, sorted by name.
    fn children(&self, folder: &Path) -> io::Result<Vec<Child>> {
        let mut children = Vec::new();
        for item in fs::read_dir(folder)?.flatten() {
            let name = item.file_name();
            if let Ok(file_type) = item.file_type()
                && (!is_hidden(&name) || name == PLUGIN_FOLDER)
                && (!file_type.is_file() || self.wants(&name))
            {
                children.push(Child { name, file_type });
            }
        }
        // Unlike zot, Claude Code does not look for more skills below a plugin's skill.
        if self.root.kind == Kind::SkillFolder
            && matches!(self.root.source, Source::Plugin(_))
            && let Some(at) = children.iter().position(|child| child.name == SKILL_FILE)
        {
            return Ok(vec![children.swap_remove(at)]);
        }
        children.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(children)
    }

    fn visit(
        &self,
        parent: &Location,
        child: Location,
        file_type: FileType,
        found: &mut Vec<Found>,
    ) {
        if file_type.is_dir() {
            self.descend(&child, found);
        } else if file_type.is_symlink()
            && let Ok(real) = child.path.canonicalize()
        {
            self.follow(&parent.path, Location { real, ..child }, found);
        } else {
            self.load(child, require_regular(file_type.is_file()), found);
        }
    }

    /// Checks the links on the way from the folder `start` to `target`, which is a root or a link.
    fn follow(&self, start: &Path, target: Location, found: &mut Vec<Found>) {
        let checked = self.limits.links.check(start, &target, self.root.source.package());
        if !target.real.is_dir() {
            let checked = checked.and(require_regular(target.real.is_file()));
            self.load(target, checked, found);
        } else if let Err(reason) = checked {
            self.refuse(&target, reason, found);
        } else {
            found.push(Found::Folder(target));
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

/// Only a regular file may be opened, because opening a FIFO would block for good.
fn require_regular(is_regular: bool) -> Result<(), Unloadable> {
    if is_regular { Ok(()) } else { Err(Unloadable::Unreadable("not a regular file".into())) }
}

/// Whether zot can open `file`, such as `skill.md`, as SKILL.md. That is so on a disk that ignores
/// letter case, where SKILL.md exists although the folder lists no such name.
fn answers_to_skill_file(file: &Path) -> bool {
    let mut listed = disk::children(file.with_file_name(""));
    file.with_file_name(SKILL_FILE).exists() && listed.all(|path| !path.ends_with(SKILL_FILE))
}

fn below(folder: &Location, name: &OsStr, tier: Tier) -> Location {
    Location { path: folder.path.join(name), real: folder.real.join(name), tier }
}

pub(super) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
