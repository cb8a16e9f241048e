//! Files that share a name.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::file::name_by_path;
use crate::skill::Skill;

/// What becomes of a file whose name an earlier one has.
enum Fate {
    /// It is the earlier one, reached by another path.
    Dropped,
    /// It lies beside the earlier one, so it is another skill. Claude Code, too, tells them apart
    /// by their folders.
    Renamed(String),
    ShadowedBy(usize),
}

pub(super) fn apply(skills: &mut Vec<Skill>) {
    let mut is_kept = vec![true; skills.len()];
    for (index, fate) in fates(skills) {
        match fate {
            Fate::Dropped => is_kept[index] = false,
            Fate::Renamed(name) => {
                skills[index].name = name;
                if let Ok(head) = &mut skills[index].head {
                    head.given_name.clear();
                }
            }
            Fate::ShadowedBy(first) => skills[index].shadowed_by = Some(skills[first].file.clone()),
        }
    }
    let mut is_kept = is_kept.into_iter();
    skills.retain(|_| is_kept.next() == Some(true));
}

fn fates(skills: &[Skill]) -> Vec<(usize, Fate)> {
    let mut firsts = HashMap::with_capacity(skills.len());
    let mut repeats = Vec::new();
    for (index, skill) in skills.iter().enumerate().filter(|(_, skill)| skill.head.is_ok()) {
        match firsts.entry((skill.kind(), Cow::from(&skill.name))) {
            Entry::Occupied(first) => repeats.push((index, *first.get())),
            Entry::Vacant(slot) => drop(slot.insert(index)),
        }
    }
    let mut seen: HashSet<_> =
        repeats.iter().map(|&(_, first)| (first, skills[first].real_file.as_os_str())).collect();
    let fate = |(index, first): (usize, usize)| {
        let skill = &skills[index];
        if !seen.insert((first, skill.real_file.as_os_str())) {
            return (index, Fate::Dropped);
        }
        if Arc::ptr_eq(&skill.root, &skills[first].root) {
            let name = name_by_path(skill);
            if *firsts.entry((skill.kind(), name.clone().into())).or_insert(index) == index {
                return (index, Fate::Renamed(name));
            }
        }
        (index, Fate::ShadowedBy(first))
    };
    repeats.into_iter().map(fate).collect()
}
