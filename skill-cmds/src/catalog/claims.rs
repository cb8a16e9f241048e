//! Which skill gets which command.
//!
//! Each skill that is turned on claims one command. Claims are granted in order, and a skill whose
//! command is gone by its turn tries longer ones, such as `/dev-commit` in place of `/commit`.

use std::collections::{HashMap, hash_map};
use std::path::PathBuf;

use crate::alias::{self, Unusable, is_typeable, romanised, slug};
use crate::config::{Choice, Config, Section};
use crate::frontmatter::{Flaw, Marker};
use crate::skill::{Kind, Origin, Precedence, Skill, Tier, Unloadable};

/// Why a skill has no command.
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
    #[error("all of {0} is disabled in skill-cmds.json")]
    PackageDisabled(String),
    #[error(transparent)]
    Unusable(#[from] Unusable),
    #[error("alias /{alias} is taken by {by}")]
    Taken { alias: String, by: String },
}

/// Claims of one precedence are settled in this order, and within a rank in the order of discovery.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The user spelt the command out with `as`.
    Chosen,
    OfZot,
    /// A file in no subfolder and no plugin goes early, since it has few longer names to try.
    Unqualified,
    /// A file in a subfolder or a plugin.
    Qualified,
    /// A file in a plugin's subfolder, which has the most names to try. A plugin's unmarked skill
    /// is here too, so that turning it on renames no command file.
    Last,
}

struct Claim {
    precedence: Precedence,
    rank: Rank,
    /// The skill's place in the order of discovery.
    index: usize,
}

/// The commands that have been given out so far.
struct Registry<'a> {
    skills: &'a [Skill],
    extensions: &'a [String],
    /// For each command, the index of the skill that has it.
    holders: HashMap<String, usize>,
}

impl NoCommand {
    /// Whether no choice of the user's can give the skill a command under its name.
    pub fn is_beyond_choice(&self) -> bool {
        matches!(self, Self::Unloadable(_) | Self::Shadowed(_))
    }

    /// Whether the skill must not be used at all. Otherwise it only lacks a command.
    pub fn rules_out_use(&self) -> bool {
        match self {
            Self::Unloadable(_)
            | Self::Shadowed(_)
            | Self::SwitchedOff(_)
            | Self::InNodeModules
            | Self::Disabled
            | Self::PackageDisabled(_) => true,
            Self::NotMarked
            | Self::VoidMarker(_)
            | Self::MarkedFalse
            | Self::Unusable(_)
            | Self::Taken { .. } => false,
        }
    }

    /// Advice on what to type to give the skill a command. It is appended to the reason.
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
    // At first this holds the command that each skill asks for, and in the end the one that it got.
    let mut commands = Vec::with_capacity(skills.len());
    for (index, skill) in skills.iter().enumerate() {
        let choice = config.choice(Section::Files(skill.kind()), &config.name_for(skill));
        if let Some(original) = skill.copy_of
            && !is_copy_wanted(&choice, &commands[original])
        {
            commands.push(Err(NoCommand::Shadowed(skills[original].file.clone())));
        } else if let Err(reason) = check_turned_on(skill, &choice, config) {
            commands.push(Err(reason));
        } else if let Some(alias) = choice.alias {
            // The user's own word beats every file, wherever this one lies.
            claims.push(Claim { precedence: Precedence::FIRST, rank: Rank::Chosen, index });
            commands.push(Ok(alias));
        } else {
            claims.push(Claim { precedence: skill.precedence(), rank: rank(skill), index });
            commands.push(Ok(first_choice(skill, config)));
        }
    }
    claims.sort_unstable_by_key(|claim| (claim.precedence, claim.rank, claim.index));

    let mut registry =
        Registry { skills, extensions, holders: HashMap::with_capacity(claims.len()) };
    for peers in claims.chunk_by(|a, b| a.precedence == b.precedence) {
        for &Claim { index, .. } in peers {
            if let Ok(alias) = &mut commands[index] {
                commands[index] = registry.grant(std::mem::take(alias), index);
            }
        }
        // Longer names come after all first choices, so that none takes another skill's own name.
        for &Claim { rank, index, .. } in peers {
            if rank != Rank::Chosen
                && let Err(reason) = &commands[index]
            {
                commands[index] = registry.second_choice(index, reason.clone());
            }
        }
    }
    commands
}

impl Registry<'_> {
    /// Gives `alias` to the skill at `index`, if it is usable and still free.
    fn grant(&mut self, alias: String, index: usize) -> Result<String, NoCommand> {
        match self.holders.entry(alias::usable(alias, self.extensions)?) {
            hash_map::Entry::Occupied(taken) => Err(NoCommand::Taken {
                alias: taken.key().clone(),
                by: self.skills[*taken.get()].label().into(),
            }),
            hash_map::Entry::Vacant(free) => Ok(free.insert_entry(index).key().clone()),
        }
    }

    /// Finds a longer command for the skill at `index`, whose first choice failed for `reason`.
    fn second_choice(&mut self, index: usize, reason: NoCommand) -> Result<String, NoCommand> {
        let skill = &self.skills[index];
        let mut longer = qualified(skill);
        if let NoCommand::Taken { alias, .. } = &reason {
            let holder = &self.skills[self.holders[alias]];
            if holder.origin().is_opposite_of(skill.origin())
                || (skill.root.is_of_other_agent() && holder.origin() == Origin::Package)
            {
                longer.push(with_origin(skill));
            }
        }
        longer.into_iter().find_map(|alias| self.grant(alias, index).ok()).ok_or(reason)
    }
}

/// Whether a copy that is kept for another agent counts by itself. It does if the user has made a
/// `choice` for it, or if the `original` is in use but asks for no command, as an unmarked skill.
fn is_copy_wanted(choice: &Choice, original: &Result<String, NoCommand>) -> bool {
    choice.enabled.is_some()
        || choice.alias.is_some()
        || original.as_ref().is_err_and(|reason| !reason.rules_out_use())
}

/// Checks that `skill` is to have a command. The user's `choice` for it decides first, then their
/// choice for its package, and then Claude Code's settings and its marker.
fn check_turned_on(skill: &Skill, choice: &Choice, config: &Config) -> Result<(), NoCommand> {
    let head = skill.head.as_ref().map_err(Unloadable::clone)?;
    if let Some(first) = &skill.shadowed_by {
        return Err(NoCommand::Shadowed(first.clone()));
    }
    if let Some(enabled) = choice.enabled {
        return if enabled { Ok(()) } else { Err(NoCommand::Disabled) };
    }
    let mut takes_unmarked = config.unmarked;
    if let Some(package) = skill.owner() {
        match config.choice(Section::Packages, &package.prefix).enabled {
            Some(false) => return Err(NoCommand::PackageDisabled(package.prefix.clone())),
            Some(true) => takes_unmarked = true,
            None => {}
        }
    }
    if choice.alias.is_some() {
        return Ok(());
    }
    // `disable review` holds for every `review`, also for one that is called `project:review` here.
    if let Some(name) = &skill.contested_name
        && config.choice(Section::Files(skill.kind()), name).enabled == Some(false)
    {
        return Err(NoCommand::Disabled);
    }
    if let Some(setting) = &skill.switched_off_by {
        return Err(NoCommand::SwitchedOff(setting.clone()));
    }
    if skill.tier == Tier::InNodeModules {
        return Err(NoCommand::InNodeModules);
    }
    match head.marker {
        Marker::Yes => Ok(()),
        Marker::No => Err(NoCommand::MarkedFalse),
        _ if takes_unmarked || skill.kind() == Kind::CommandFile => Ok(()),
        Marker::Void(flaw) => Err(NoCommand::VoidMarker(flaw)),
        Marker::Absent => Err(NoCommand::NotMarked),
    }
}

fn rank(skill: &Skill) -> Rank {
    if skill.root.is_searched_by_zot {
        return Rank::OfZot;
    }
    let is_skill_folder = skill.kind() == Kind::SkillFolder;
    let is_marked = skill.head.as_ref().is_ok_and(|head| head.marker == Marker::Yes);
    let is_in_subfolder = skill.subfolders().next().is_some();
    match skill.package() {
        Some(_) if is_in_subfolder || (is_skill_folder && !is_marked) => Rank::Last,
        Some(_) => Rank::Qualified,
        None if is_in_subfolder => Rank::Qualified,
        None => Rank::Unqualified,
    }
}

/// The command that `skill` asks for first, unless the user has chosen one.
fn first_choice(skill: &Skill, config: &Config) -> String {
    let alias = plain(skill);
    match skill.package() {
        Some(package) if config.namespace_cmds && !alias.is_empty() => {
            format!("{}-{alias}", package.prefix)
        }
        _ => alias,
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

/// Longer commands for a skill in a package or a subfolder. For `a/b/test.md` they are `b-test` and
/// then `a-b-test`. In the plugin `dev` they are `dev-test` and then `dev-a-b-test`.
pub(super) fn qualified(skill: &Skill) -> Vec<String> {
    let package = skill.package().map(|package| package.prefix.clone());
    let subfolders = || skill.subfolders().map(|folder| romanised(&folder));
    let Some(nearest) = package.clone().or_else(|| subfolders().next_back()) else {
        return Vec::new();
    };
    let all: Vec<_> = package.into_iter().chain(subfolders()).collect();
    [nearest, all.join("-")].map(|prefix| format!("{prefix}-{}", plain(skill))).into()
}

/// The command for a file that has lost its own to a file of another origin: `project-review`.
pub(super) fn with_origin(skill: &Skill) -> String {
    format!("{}-{}", skill.origin().word(), plain(skill))
}
