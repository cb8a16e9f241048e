//! From a skill's file and what the user typed to the prompt that runs it.

mod chain;
mod markup;
mod notes;
mod placeholders;
mod positions;

use std::path::{Path, PathBuf};

use extension_kit::disk::{self, FileError};

use self::chain::Chain;
use self::placeholders::{Filler, TooLarge, Variable};
use crate::catalog::{Catalog, Entry};
use crate::frontmatter::Document;
use crate::skill::{Agent, Kind, Skill, Source, Unloadable};

/// A prompt has the form that zot's own `/skill:` gives it. The copy extension recognises this
/// opening, and shows the command from the line `Typed as:` and the request in place of the prompt.
const OPENING: &str = "Use the following skill for this request. Follow its instructions.";
const RULE: &str = "---";

#[derive(Debug, thiserror::Error)]
#[error("cannot make the prompt: {0}")]
pub enum PromptError {
    Unloadable(#[from] Unloadable),
    File(#[from] FileError),
    TooLarge(#[from] TooLarge),
    #[error("cannot make the prompt: {} holds no instructions", .0.display())]
    Empty(PathBuf),
}

/// Who has asked for a skill.
#[derive(Clone, Copy, PartialEq)]
pub enum Invoker {
    User,
    Model,
}

/// The prompt that runs `entry`. `typed` is what follows the command, or the model's arguments.
pub fn build(
    catalog: &Catalog,
    entry: Entry,
    invoker: Invoker,
    typed: &str,
    session_id: Option<&str>,
) -> Result<String, PromptError> {
    let skill = entry.skill;
    let typed = typed.trim();
    skill.head.as_ref().map_err(Unloadable::clone)?;
    // The real file is the one that discovery has checked. A link could lead elsewhere by now.
    let bytes = disk::read_small(&skill.real_file)?;
    let document = Document::decode(&bytes);
    let frontmatter = document.frontmatter();
    let description = frontmatter.description.text();
    let body = if document.instructions() == Some("") { "" } else { document.body() };
    let agent_body = custom_agent_body(skill)?;
    if body.is_empty() && agent_body.is_empty() && description.is_empty() {
        return Err(PromptError::Empty(skill.file.clone()));
    }
    // Only the user can chain commands, since some of them are not for the model.
    let chain = match invoker {
        Invoker::User => Chain::read(catalog, typed),
        Invoker::Model => Chain { followers: Vec::new(), arguments: typed },
    };
    // The model's tools start in the project, so `.` names it even where we do not know its path.
    let project = catalog.places.project.as_deref().unwrap_or(".".as_ref());
    let parts = markup::parts(body);
    let variables = variables(skill, project, session_id);
    let filler = Filler::new(&skill.root, &frontmatter, &parts, chain.arguments, variables);

    let mut paragraphs = vec![OPENING.into(), whereabouts(entry, invoker)];
    paragraphs.push(notes::followers(&chain.followers));
    // In the commands of these agents, inline shell and `@file` are ordinary text.
    if !matches!(skill.root.dialect(), Agent::Pi | Agent::Cursor | Agent::Copilot) {
        paragraphs.push(notes::shell_commands(&parts, &filler)?);
        paragraphs.push(notes::attachments(&parts, &filler, project)?);
    }
    paragraphs.extend(notes::unfilled(body, &parts, &filler));
    paragraphs.push(notes::mentions(
        agent_body.lines().chain(body.lines()),
        skill,
        catalog,
        invoker,
    ));
    paragraphs.extend([format!("# Skill: {}", skill.name), description]);
    for instructions in [agent_body, filler.fill_all(&parts)?] {
        if !instructions.is_empty() {
            paragraphs.extend([RULE.into(), instructions]);
        }
    }
    // The request is added even if placeholders took every word, since they drop quotes and line
    // breaks. The model's own arguments must not pass for the user's words.
    if !typed.is_empty() {
        let label = if invoker == Invoker::User { "User request" } else { "Your arguments" };
        paragraphs.extend([RULE.into(), format!("{label}:\n{typed}")]);
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    Ok(paragraphs.join("\n\n"))
}

/// The commands that the user has `typed` directly after the first.
pub fn followers<'a>(catalog: &'a Catalog, typed: &'a str) -> Vec<Entry<'a>> {
    Chain::read(catalog, typed.trim()).followers
}

/// The instructions of the custom agent that `skill` names, or nothing. As in Copilot and opencode,
/// they have no placeholders.
fn custom_agent_body(skill: &Skill) -> Result<String, FileError> {
    let Some(agent) = &skill.custom_agent else { return Ok(String::new()) };
    Ok(Document::decode(&disk::read_small(&agent.real_file)?).body().into())
}

/// Where the instructions come from, so that the model finds the files that they mention.
fn whereabouts(Entry { skill, command, .. }: Entry, invoker: Invoker) -> String {
    let mut lines = Vec::new();
    if invoker == Invoker::User
        && let Ok(command) = command
    {
        lines.push(format!("Typed as: /{command}"));
    }
    lines.push(match skill.kind() {
        Kind::SkillFolder => format!("Skill directory: {}", folder(skill).display()),
        Kind::CommandFile => format!("Command file: {}", skill.file.display()),
    });
    if let Some(agent) = &skill.custom_agent {
        lines.push(format!(
            "Agent file, whose instructions come first below: {}",
            agent.file.display()
        ));
    }
    if let Source::Plugin(plugin) = &skill.root.source {
        lines.push(format!("Plugin directory: {}", plugin.folder.display()));
    }
    lines.join("\n")
}

fn folder(skill: &Skill) -> &Path {
    skill.file.parent().unwrap_or(&skill.file)
}

/// Claude Code's variables that have a value here.
fn variables(skill: &Skill, project: &Path, session: Option<&str>) -> Vec<Variable> {
    let package = skill.owner();
    let values = [
        ("CLAUDE_SKILL_DIR", Some(folder(skill))),
        ("CLAUDE_PROJECT_DIR", Some(project)),
        ("CLAUDE_PLUGIN_ROOT", package.map(|package| &*package.folder)),
        ("CLAUDE_PLUGIN_DATA", package.and_then(|package| package.data.as_deref())),
        ("CLAUDE_SESSION_ID", session.map(Path::new)),
    ];
    let variable = |(name, value): (_, Option<&Path>)| {
        Some(Variable { name, value: value?.display().to_string() })
    };
    values.into_iter().filter_map(variable).collect()
}
