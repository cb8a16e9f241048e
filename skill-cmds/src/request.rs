//! Managing the commands, from zot or from the shell.

use shared_protocol::cli::{first_word, unquote};
use shared_protocol::disk::FileError;
use shared_protocol::screen::count;

use crate::catalog::{Catalog, Entry, NoCommand, default_alias};
use crate::config::{self, Override};
use crate::discovery::Places;
use crate::{alias, report};

pub const USAGE: &str = "/skill-cmds [show | list | why NAME | enable SKILL [as ALIAS] | disable SKILL | \
                         reset SKILL | namespace on|off | reload]";

#[derive(Debug, PartialEq)]
pub enum Request {
    Show,
    List,
    Why(String),
    /// `SKILL` or `SKILL as ALIAS`. Only the catalog can tell which: a name may hold " as ".
    Enable(String),
    Disable(String),
    Reset(String),
    Namespace(bool),
    Reload,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("usage: {USAGE}")]
    Usage,
    #[error("no skill is called \"{0}\"; `list` shows them all")]
    Unknown(String),
    #[error("\"{word}\" is not a canonical name; did you mean \"{meant}\"?")]
    NotCanonical { word: String, meant: String },
    #[error("cannot enable {skill}: {reason}{}", report::remedy(skill, reason))]
    CannotEnable { skill: String, reason: NoCommand },
    #[error(transparent)]
    File(#[from] FileError),
}

/// What to tell the user, and the catalog as the request left it.
pub struct Outcome {
    pub catalog: Catalog,
    /// `None` for a list, which each adapter shows in its own way.
    pub text: Option<String>,
}

impl Request {
    pub fn parse(args: &str) -> Result<Self, Error> {
        let (verb, rest) = first_word(args);
        Ok(match (verb.to_ascii_lowercase().as_str(), rest.to_ascii_lowercase().as_str()) {
            ("" | "show", "") => Self::Show,
            ("list", "") => Self::List,
            ("reload", "") => Self::Reload,
            ("namespace", "on") => Self::Namespace(true),
            ("namespace", "off") => Self::Namespace(false),
            (_, "") => return Err(Error::Usage),
            ("why", _) => Self::Why(unquote(rest).into()),
            ("enable", _) => Self::Enable(rest.into()),
            ("disable", _) => Self::Disable(unquote(rest).into()),
            ("reset", _) => Self::Reset(unquote(rest).into()),
            _ => return Err(Error::Usage),
        })
    }

    pub fn run(self, places: &Places) -> Result<Outcome, Error> {
        let catalog = Catalog::load(places);
        let commands = |catalog: &Catalog| count(catalog.commands().count(), "command");
        let (skill, choice) = match self {
            Self::List => return Ok(Outcome { catalog, text: None }),
            Self::Show => {
                return Ok(Outcome { text: Some(report::show(&catalog, places)), catalog });
            }
            Self::Reload => {
                return Ok(Outcome {
                    text: Some(format!("reloaded: {}", commands(&catalog))),
                    catalog,
                });
            }
            Self::Why(word) => {
                let entries = catalog.resembling(&word);
                if entries.is_empty() {
                    return Err(Error::Unknown(word));
                }
                let text = entries.into_iter().map(report::why).collect::<Vec<_>>().join("\n");
                return Ok(Outcome { catalog, text: Some(text) });
            }
            Self::Namespace(on) => {
                let catalog = catalog.with(config::save_namespace(&places.state, on)?);
                let text = format!(
                    "namespace is {}: {}",
                    if on { "on" } else { "off" },
                    commands(&catalog)
                );
                return Ok(Outcome { catalog, text: Some(text) });
            }
            Self::Enable(words) => {
                enabling(&catalog, &words).map(|(skill, choice)| (skill, Some(choice)))?
            }
            Self::Disable(name) => {
                let skill = canonical(&catalog, &name)?.skill.name.clone();
                let alias =
                    catalog.config.skills.get(&skill).and_then(|choice| choice.alias.clone());
                (skill, Some(Override { enabled: false, alias }))
            }
            // A choice may outlive its skill.
            Self::Reset(name) if catalog.config.skills.contains_key(&name) => (name, None),
            Self::Reset(name) => (canonical(&catalog, &name)?.skill.name.clone(), None),
        };
        let catalog = catalog.with(config::save_override(&places.state, &skill, choice)?);
        let text = format!(
            "{skill}: {}",
            catalog.named(&skill).map_or("forgotten".into(), report::command_or_reason)
        );
        Ok(Outcome { catalog, text: Some(text) })
    }
}

fn canonical<'a>(catalog: &'a Catalog, name: &str) -> Result<&'a Entry, Error> {
    catalog.named(name).ok_or_else(|| match catalog.resembling(name).first() {
        Some(entry) => Error::NotCanonical { word: name.into(), meant: entry.skill.name.clone() },
        None => Error::Unknown(name.into()),
    })
}

/// Refuses a choice that would give no command, or take another skill's.
fn enabling(catalog: &Catalog, words: &str) -> Result<(String, Override), Error> {
    let (name, chosen) = match words.rsplit_once(" as ") {
        Some((name, alias)) if catalog.named(unquote(words)).is_none() => {
            (name.trim(), Some(alias.trim().trim_start_matches('/')))
        }
        _ => (words, None),
    };
    let skill = &canonical(catalog, unquote(name))?.skill;
    let refuse = |reason: NoCommand| Error::CannotEnable { skill: skill.name.clone(), reason };
    skill.head.as_ref().map_err(|reason| refuse(reason.clone().into()))?;
    let chosen = chosen.or_else(|| catalog.config.skills.get(&skill.name)?.alias.as_deref());
    let alias =
        chosen.map_or_else(|| default_alias(skill, catalog.config.namespace_cmds), String::from);
    let alias = alias::usable(&alias).map_err(|reason| refuse(reason.into()))?;
    match catalog
        .commands()
        .find(|(command, owner, _)| *command == alias && owner.name != skill.name)
    {
        Some((_, owner, _)) => Err(refuse(NoCommand::Taken { alias, by: owner.name.clone() })),
        None => Ok((skill.name.clone(), Override { enabled: true, alias: chosen.map(|_| alias) })),
    }
}
