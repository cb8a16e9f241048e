//! Which skill gets which command.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::path::PathBuf;

use crate::alias::{self, Unusable, is_typeable, romanised, slug};
use crate::config::Config;
use crate::frontmatter::{Flaw, Marker};
use crate::skill::{Kind, Skill, Tier, Unloadable};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NoCommand {
    #[error(transparent)]
    Unloadable(#[from] Unloadable),
    #[error("shadowed by {}", .0.display())]
    Shadowed(PathBuf),
    #[error("not marked user-invocable: true")]
    NotMarked,
    #[error(transparent)]
    VoidMarker(Flaw),
    #[error("marked false (user-invocable)")]
    MarkedFalse,
    #[error("switched off in Claude Code, by {0}")]
    SwitchedOff(String),
    #[error("lies under node_modules")]
    InNodeModules,
    #[error("disabled in skill-cmds.json")]
    Disabled,
    #[error(transparent)]
    Unusable(#[from] Unusable),
    #[error("alias /{alias} is taken by {by}")]
    Taken { alias: String, by: String },
}

/// Within a tier, claims are settled in this order, and within a rank in the order of discovery.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The user spelt the command out with `as`.
    Chosen,
    OfZot,
    /// In no subfolder and no plugin, so it has no longer name to fall back on.
    Unqualified,
    Qualified,
    /// In a plugin's subfolder, which has more names to fall back on. Or a plugin's unmarked skill,
    /// so that `unmarked on` does not rename the commands of plugins.
    Last,
}

impl NoCommand {
    /// The words that would give the skill a command, to follow the reason.
    pub fn remedy(&self, name: &str) -> String {
        match self {
            Self::Unusable(_) | Self::Taken { .. } => format!("; try `enable {name} as ALIAS`"),
            Self::Unloadable(_) | Self::Shadowed(_) => String::new(),
            _ => format!("; try `enable {name}`"),
        }
    }
}

/// A command or a reason for each of `skills`.
pub(super) fn settle(
    skills: &[Skill],
    config: &Config,
    extensions: &[String],
) -> Vec<Result<String, NoCommand>> {
    let mut claims = Vec::with_capacity(skills.len());
    let mut commands = Vec::with_capacity(skills.len());
    for (index, skill) in skills.iter().enumerate() {
        commands.push(wish(skill, config).map(|(rank, alias)| {
            let tier = if rank == Rank::Chosen { Tier::Usual } else { skill.tier };
            claims.push((tier, rank, index));
            alias
        }));
    }
    claims.sort_unstable();

    let mut owners: HashMap<String, usize> = HashMap::with_capacity(claims.len());
    let mut claim =
        |alias: String, index: usize| match owners.entry(alias::usable(alias, extensions)?) {
            Slot::Occupied(owner) => Err(NoCommand::Taken {
                alias: owner.key().clone(),
                by: skills[*owner.get()].label().into(),
            }),
            Slot::Vacant(slot) => Ok(slot.insert_entry(index).key().clone()),
        };
    for tier in claims.chunk_by(|a, b| a.0 == b.0) {
        for &(_, _, index) in tier {
            if let Ok(alias) = &mut commands[index] {
                commands[index] = claim(std::mem::take(alias), index);
            }
        }
        // Longer names come after all first choices, so that none takes another skill's own name.
        for &(_, rank, index) in tier {
            if rank != Rank::Chosen && commands[index].is_err() {
                let mut longer = qualified(&skills[index]).into_iter();
                if let Some(alias) = longer.find_map(|alias| claim(alias, index).ok()) {
                    commands[index] = Ok(alias);
                }
            }
        }
    }
    commands
}

/// The command that `skill` asks for first.
fn wish(skill: &Skill, config: &Config) -> Result<(Rank, String), NoCommand> {
    let head = skill.head.as_ref().map_err(Unloadable::clone)?;
    if let Some(first) = &skill.shadowed_by {
        return Err(NoCommand::Shadowed(first.clone()));
    }
    let choice = config.choice(skill.kind(), &skill.name);
    let is_unmarked = skill.kind() == Kind::SkillFolder && head.marker != Marker::Yes;
    match (choice.wants_command(), &skill.switched_off_by, head.marker) {
        (Some(true), ..) => {}
        (Some(false), ..) => return Err(NoCommand::Disabled),
        (_, Some(setting), _) => return Err(NoCommand::SwitchedOff(setting.clone())),
        _ if skill.tier == Tier::InNodeModules => return Err(NoCommand::InNodeModules),
        (.., Marker::No) => return Err(NoCommand::MarkedFalse),
        _ if !is_unmarked || config.unmarked => {}
        (.., Marker::Void(flaw)) => return Err(NoCommand::VoidMarker(flaw)),
        _ => return Err(NoCommand::NotMarked),
    }
    if let Some(alias) = choice.alias {
        return Ok((Rank::Chosen, alias));
    }
    let rank = if skill.root.is_searched_by_zot {
        Rank::OfZot
    } else {
        match (skill.package(), skill.subfolders().next()) {
            (None, None) => Rank::Unqualified,
            (Some(_), subfolder) if is_unmarked || subfolder.is_some() => Rank::Last,
            _ => Rank::Qualified,
        }
    };
    let alias = plain(skill);
    match skill.package().filter(|_| config.namespace_cmds && !alias.is_empty()) {
        Some(package) => Ok((rank, format!("{}-{alias}", package.prefix))),
        None => Ok((rank, alias)),
    }
}

/// The command that a skill has unless something is in the way.
pub(super) fn plain(skill: &Skill) -> String {
    let alias = match (skill.kind(), skill.given_name()) {
        (Kind::CommandFile, "") if is_typeable(&skill.own_name()) => {
            skill.own_name().to_lowercase()
        }
        (Kind::CommandFile, "") => slug(&skill.own_name()),
        (Kind::SkillFolder, "") => slug(&skill.path_name("-")),
        (_, given) => slug(given.rsplit(':').next().unwrap_or(given)),
    };
    if is_typeable(&alias) {
        return alias;
    }
    let alias = slug(&skill.own_name());
    if alias.is_empty() { romanised(&skill.own_name()) } else { alias }
}

/// [`plain`] after the name of the skill's package or else its subfolder, and then after all of them.
pub(super) fn qualified(skill: &Skill) -> Vec<String> {
    let package = skill.package().map(|package| package.prefix.clone());
    let subfolders = || skill.subfolders().map(|folder| romanised(&folder));
    let Some(nearest) = package.clone().or_else(|| subfolders().next_back()) else {
        return Vec::new();
    };
    let all: Vec<_> = package.into_iter().chain(subfolders()).collect();
    [nearest, all.join("-")].map(|prefix| format!("{prefix}-{}", plain(skill))).into()
}
