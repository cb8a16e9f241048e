//! What becomes of files that have the same name. The user's choices are saved by name, so a name
//! must mean one file. The first file keeps it, and a later one is dropped, renamed or shadowed.
//! A later file whose name is only spelt differently is marked as a copy.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::file::name_by_path;
use crate::skill::{Kind, Origin, Skill};

/// Puts `skills` in order of precedence, and settles which of them keep their names.
pub(super) fn settle(mut skills: Vec<Skill>) -> Vec<Skill> {
    skills.sort_by_key(Skill::precedence);
    let mut settled = Settled {
        skills: Vec::with_capacity(skills.len()),
        by_name: HashMap::with_capacity(skills.len()),
        losers: HashSet::new(),
    };
    for skill in skills {
        settled.add(skill);
    }
    mark_copies(&mut settled.skills);
    settled.skills
}

/// The files so far. Every `usize` is an index into `skills`.
struct Settled {
    skills: Vec<Skill>,
    by_name: HashMap<(Kind, String), usize>,
    /// The real files that have lost a name, each with the winner.
    losers: HashSet<(PathBuf, usize)>,
}

impl Settled {
    fn add(&mut self, mut skill: Skill) {
        // A file that cannot be loaded takes no name, so a clone's bad link cannot hide a good
        // file.
        if skill.head.is_err() {
            return self.skills.push(skill);
        }
        let index = match self.by_name.entry((skill.kind(), skill.name.clone())) {
            Entry::Occupied(taken) => *taken.get(),
            Entry::Vacant(free) => {
                free.insert(self.skills.len());
                return self.skills.push(skill);
            }
        };
        let first = &self.skills[index];
        // One file can be reached by several paths, and is listed only once.
        if skill.real_file == first.real_file
            || !self.losers.insert((skill.real_file.clone(), index))
        {
            return;
        }
        let by_path = name_by_path(&skill);
        if Arc::ptr_eq(&skill.root, &first.root)
            && !self.by_name.contains_key(&(skill.kind(), by_path.clone()))
            && let Ok(head) = &mut skill.head
        {
            // Two skills in one root are different ones. Claude Code tells them apart by their
            // paths.
            head.given_name.clear();
            self.add_renamed(skill, by_path);
        } else if skill.contested_name.is_none() && are_unrelated(first, &skill) {
            let name = skill.name_with_origin();
            self.add_renamed(skill, name);
        } else {
            skill.shadowed_by = Some(first.file.clone());
            self.skills.push(skill);
        }
    }

    fn add_renamed(&mut self, mut skill: Skill, name: String) {
        let lost = std::mem::replace(&mut skill.name, name);
        skill.contested_name.get_or_insert(lost);
        // The new name may be taken too, by the same file kept for another agent.
        self.add(skill);
    }
}

/// Tools that write one command for several agents spell its name differently for each. Claude Code
/// may get `flow/plan.md` or the skill `flow-plan`, and the others `flow-plan.md` or
/// `flow.plan.md`. This points each file of another agent to the last such file before it.
fn mark_copies(skills: &mut [Skill]) {
    if !skills.iter().any(|skill| skill.root.is_of_other_agent()) {
        return;
    }
    let mut latest = HashMap::with_capacity(skills.len());
    for (index, skill) in skills.iter_mut().enumerate() {
        if skill.head.is_err() || skill.shadowed_by.is_some() {
            continue;
        }
        let name = flat_name(skill);
        if skill.root.is_of_other_agent() {
            let of = |origin| latest.get(&(origin, name.clone())).copied();
            skill.copy_of = of(skill.origin()).or_else(|| of(Origin::Package));
        }
        latest.insert((skill.origin(), name), index);
    }
}

/// The name without what differs between agents.
fn flat_name(skill: &Skill) -> String {
    let name = skill.name_without_origin().to_lowercase();
    if skill.kind() == Kind::CommandFile && !skill.root.is_of_other_agent() {
        name.replace(['.', ':'], "-")
    } else {
        name.replace('.', "-")
    }
}

/// Whether two files share a name only by chance, because one is the project's and the other the
/// user's own. Skills in the folders of zot and Claude Code are the exception: zot lets the first
/// of them override the rest, and we must agree with its `skill` tool.
fn are_unrelated(first: &Skill, later: &Skill) -> bool {
    let follows_zot = later.kind() == Kind::SkillFolder && !later.root.is_of_other_agent();
    !follows_zot && later.origin().is_opposite_of(first.origin())
}
