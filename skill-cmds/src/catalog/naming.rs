//! The commands that a skill could have.

use crate::alias::{is_typeable, romanised, slug};
use crate::skill::{Kind, Skill};

/// The command that a skill has unless something is in the way.
pub(super) fn plain(skill: &Skill) -> String {
    let given = skill.head.as_ref().map_or("", |head| &head.given_name);
    let alias = match skill.kind() {
        Kind::CommandFile if is_typeable(&skill.own_name()) => {
            skill.own_name().to_ascii_lowercase()
        }
        Kind::CommandFile => slug(&skill.own_name()),
        Kind::Skill if given.is_empty() => slug(&skill.path_name("-")),
        Kind::Skill => slug(given.rsplit(':').next().unwrap_or(given)),
    };
    if is_typeable(&alias) {
        return alias;
    }
    let own_name = skill.own_name();
    Some(slug(&own_name)).filter(|alias| !alias.is_empty()).unwrap_or_else(|| romanised(&own_name))
}

/// Whether [`qualified`] gives anything.
pub(super) fn can_qualify(skill: &Skill) -> bool {
    skill.root.source.package().is_some() || skill.subfolders().next().is_some()
}

/// `plain` after the name of the skill's package or else its subfolder, and then after all of them.
pub(super) fn qualified(skill: &Skill, plain: &str) -> Vec<String> {
    let package = skill.root.source.package().map(|package| package.prefix.clone());
    let subfolders = || skill.subfolders().map(|folder| romanised(&folder));
    let Some(nearest) = package.clone().or_else(|| subfolders().next_back()) else {
        return Vec::new();
    };
    let all: Vec<_> = package.into_iter().chain(subfolders()).collect();
    vec![format!("{nearest}-{plain}"), format!("{}-{plain}", all.join("-"))]
}
