//! Which skill gets which command.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::path::PathBuf;

use super::naming;
use crate::alias::{self, Unusable};
use crate::config::{Choice, Config};
use crate::frontmatter::{Flaw, Marker};
use crate::skill::{Kind, Skill, Unloadable};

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
    #[error("disabled in skill-cmds.json")]
    Disabled,
    #[error(transparent)]
    Unusable(#[from] Unusable),
    #[error("alias /{alias} is taken by {by}")]
    Taken { alias: String, by: String },
}

/// Claims are settled in this order, and within a rank in the order of discovery.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The user spelt the command out with `as`.
    Chosen,
    OfZot,
    /// It has no longer name to fall back on.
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
            Self::NotMarked | Self::VoidMarker(_) | Self::MarkedFalse | Self::Disabled => {
                format!("; try `enable {name}`")
            }
            Self::Unusable(_) | Self::Taken { .. } => format!("; try `enable {name} as ALIAS`"),
            Self::Unloadable(_) | Self::Shadowed(_) => String::new(),
        }
    }
}

/// A command or a reason for each of `skills`. Longer names are given out only after all the
/// first choices, so that none of them takes another skill's own name.
pub(super) fn settle(
    skills: &[Skill],
    config: &Config,
    extensions: &[String],
) -> Vec<Result<String, NoCommand>> {
    let mut claims = Vec::with_capacity(skills.len());
    let wish = |(index, skill): (usize, &Skill)| {
        let (rank, alias) = wish(skill, config)?;
        claims.push((rank, index));
        Ok(alias)
    };
    let mut commands: Vec<Result<String, NoCommand>> =
        skills.iter().enumerate().map(wish).collect();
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
    for &(_, index) in &claims {
        if let Ok(alias) = &mut commands[index] {
            commands[index] = claim(std::mem::take(alias), index);
        }
    }
    for (rank, index) in claims {
        if rank != Rank::Chosen && commands[index].is_err() {
            let mut longer =
                naming::qualified(&skills[index], &naming::plain(&skills[index])).into_iter();
            if let Some(alias) = longer.find_map(|alias| claim(alias, index).ok()) {
                commands[index] = Ok(alias);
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
    let is_unmarked = match (choice.wants_command(), head.marker) {
        (Some(false), _) => return Err(NoCommand::Disabled),
        (None, Marker::No) => return Err(NoCommand::MarkedFalse),
        (_, Marker::Yes) => false,
        _ if skill.kind() == Kind::CommandFile => false,
        (None, Marker::Absent) if !config.unmarked => return Err(NoCommand::NotMarked),
        (None, Marker::Void(flaw)) if !config.unmarked => return Err(NoCommand::VoidMarker(flaw)),
        _ => true,
    };
    let is_plugins = skill.root.source.package().is_some();
    let rank = match choice {
        Choice { alias: Some(alias), .. } => return Ok((Rank::Chosen, alias)),
        _ if skill.root.is_zots => Rank::OfZot,
        _ if !naming::can_qualify(skill) => Rank::Unqualified,
        _ if is_plugins && (is_unmarked || skill.subfolders().next().is_some()) => Rank::Last,
        _ => Rank::Qualified,
    };
    let plain = naming::plain(skill);
    let package =
        skill.root.source.package().filter(|_| config.namespace_cmds && !plain.is_empty());
    Ok((rank, package.map(|package| format!("{}-{plain}", package.prefix)).unwrap_or(plain)))
}
