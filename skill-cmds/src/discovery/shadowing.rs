//! Files that share a name.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::file::name_by_path;
use crate::skill::{Kind, Skill, Tier};

/// Puts `skills` in order of precedence, and marks each whose name an earlier one has.
pub(super) fn apply(mut skills: Vec<Skill>) -> Vec<Skill> {
    skills.sort_by_key(|skill| skill.tier);
    let mut firsts = HashMap::with_capacity(skills.len());
    let mut flattened = HashMap::new();
    let (mut seen, mut repeated_paths) = (HashSet::new(), HashSet::new());
    for index in 0..skills.len() {
        let (earlier, [skill, ..]) = skills.split_at_mut(index) else { break };
        // A file that cannot be loaded shadows none.
        if skill.head.is_err() {
            continue;
        }
        // Tools that write one command for several agents give `flow/plan.md` to Claude Code and
        // `flow-plan.md` to the others.
        let mut first_index = *firsts.entry((skill.kind(), skill.name.clone())).or_insert(index);
        if skill.tier == Tier::OtherAgent {
            first_index = flattened.get(&skill.name).copied().unwrap_or(first_index);
        } else if skill.kind() == Kind::Command && skill.name.contains(':') {
            flattened.entry(skill.name.replace(':', "-")).or_insert(index);
        }
        let Some(first) = earlier.get(first_index) else { continue };
        if skill.real_file == first.real_file
            || !seen.insert((first_index, skill.real_file.clone()))
        {
            repeated_paths.insert(index);
            continue;
        }
        // Two skills side by side are different ones. Claude Code tells them apart by their folders.
        let by_path = name_by_path(skill);
        if Arc::ptr_eq(&skill.root, &first.root)
            && *firsts.entry((skill.kind(), by_path.clone())).or_insert(index) == index
            && let Ok(head) = &mut skill.head
        {
            head.given_name.clear();
            skill.name = by_path;
        } else {
            skill.shadowed_by = Some(first.file.clone());
        }
    }
    let mut indices = 0..;
    skills.retain(|_| indices.next().is_some_and(|index| !repeated_paths.contains(&index)));
    skills
}
