//! What becomes of files that have the same name. The user's choices are saved by name, so a name
//! must mean one file. The first file keeps it, and a later one is dropped, renamed or shadowed.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::file::name_by_path;
use crate::skill::{Kind, Origin, Skill};

/// Puts `skills` in order of precedence, and settles which of them keep their names.
pub(super) fn settle(mut skills: Vec<Skill>) -> Vec<Skill> {
    skills.sort_by_key(|skill| skill.tier);
    let mut settled = Settled {
        skills: Vec::with_capacity(skills.len()),
        by_name: HashMap::with_capacity(skills.len()),
        by_flat_name: HashMap::new(),
        losers: HashSet::new(),
    };
    for skill in skills {
        settled.add(skill);
    }
    settled.skills
}

/// The files so far. Every `usize` is an index into `skills`.
struct Settled {
    skills: Vec<Skill>,
    by_name: HashMap<(Kind, String), usize>,
    /// Tools that write one command for several agents give `flow/plan.md` to Claude Code and
    /// `flow-plan.md` to the others. This finds the former by the latter's name.
    by_flat_name: HashMap<(Origin, String), usize>,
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
        let Some(index) = self.namesake(&skill) else { return self.add_winner(skill) };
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
            skill.name = by_path;
            self.add_winner(skill);
        } else if skill.contested_name.is_none() && are_unrelated(first, &skill) {
            let name = format!("{}:{}", skill.origin().word(), skill.name);
            skill.contested_name = Some(std::mem::replace(&mut skill.name, name));
            // The new name may be taken too, by the same file kept for another agent.
            self.add(skill);
        } else {
            skill.shadowed_by = Some(first.file.clone());
            self.skills.push(skill);
        }
    }

    /// The earlier file that has the name of `skill`.
    fn namesake(&self, skill: &Skill) -> Option<usize> {
        if skill.root.is_of_other_agent() && skill.kind() == Kind::CommandFile {
            for origin in [skill.origin(), Origin::Package] {
                if let Some(&index) = self.by_flat_name.get(&(origin, skill.name.clone())) {
                    return Some(index);
                }
            }
        }
        self.by_name.get(&(skill.kind(), skill.name.clone())).copied()
    }

    fn add_winner(&mut self, skill: Skill) {
        let index = self.skills.len();
        self.by_name.insert((skill.kind(), skill.name.clone()), index);
        let name = skill.contested_name.as_ref().unwrap_or(&skill.name);
        if skill.kind() == Kind::CommandFile
            && !skill.root.is_of_other_agent()
            && name.contains(':')
        {
            self.by_flat_name.entry((skill.origin(), name.replace(':', "-"))).or_insert(index);
        }
        self.skills.push(skill);
    }
}

/// Whether two files share a name only by chance, because one is the project's and the other the
/// user's own. Skills in the folders of zot and Claude Code are the exception: zot lets the first
/// of them override the rest, and we must agree with its `skill` tool.
fn are_unrelated(first: &Skill, later: &Skill) -> bool {
    let follows_zot = later.kind() == Kind::SkillFolder && !later.root.is_of_other_agent();
    !follows_zot && later.origin().is_opposite_of(first.origin())
}
