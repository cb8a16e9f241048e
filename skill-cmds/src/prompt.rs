//! From a skill's file and what the user typed to the prompt that runs it.

mod markup;
mod notes;
mod placeholders;
mod positions;

use std::path::{Path, PathBuf};

use extension_kit::disk::{self, FileError};

use self::placeholders::{Filler, TooLarge, Variable};
use crate::catalog::{Catalog, Entry};
use crate::frontmatter::Document;
use crate::skill::{Agent, Kind, PLUGIN_FOLDER, Skill, Source, Unloadable};

/// A prompt has the form that zot's own `/skill:` gives it. The copy extension recognises that, and
/// shows the line `Typed as:` with the request in its place.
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

/// `typed` is what follows the command.
pub fn build(
    catalog: &Catalog,
    entry: Entry,
    typed: &str,
    session_id: Option<&str>,
) -> Result<String, PromptError> {
    let (skill, typed) = (entry.skill, typed.trim());
    skill.head.as_ref().map_err(Unloadable::clone)?;
    // The real file is the one that discovery has checked. A link could lead elsewhere by now.
    let bytes = disk::read_small(&skill.real_file)?;
    let document = Document::decode(&bytes);
    let (frontmatter, body) = (document.frontmatter(), document.body());
    let description = frontmatter.description.text();
    if body.is_empty() && description.is_empty() {
        return Err(PromptError::Empty(skill.file.clone()));
    }
    // The model's tools start in the project, wherever that is.
    let project = catalog.places.project.as_deref().unwrap_or(".".as_ref());
    let parts = markup::parts(body);
    let variables = variables(skill, project, session_id);
    let filler = Filler::new(&skill.root, &frontmatter, &parts, typed, variables);
    let filled = filler.fill_all(&parts)?;

    let mut paragraphs = vec![OPENING.into(), whereabouts(entry)];
    if !matches!(skill.root.agent, Agent::Pi | Agent::Cursor | Agent::Copilot) {
        paragraphs.push(notes::shell_commands(&parts, &filler)?);
        paragraphs.push(notes::files(&parts, &filler, project)?);
    }
    paragraphs.extend(notes::unfilled(body, &parts, &filler));
    paragraphs.push(notes::mentions(body, skill, catalog));
    paragraphs.extend([format!("# Skill: {}", skill.name), description, RULE.into(), filled]);
    // Even where placeholders took every word, since they drop quotes and line breaks.
    if !typed.is_empty() {
        paragraphs.extend([RULE.into(), format!("User request:\n{typed}")]);
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    Ok(paragraphs.join("\n\n"))
}

/// Where the instructions come from, so that the model finds the files that they mention.
fn whereabouts(Entry { skill, command, .. }: Entry) -> String {
    let mut lines = Vec::from_iter(command.map(|command| format!("Typed as: /{command}")));
    lines.push(match skill.kind() {
        Kind::SkillFolder => format!("Skill directory: {}", folder(skill).display()),
        Kind::CommandFile => format!("Command file: {}", skill.file.display()),
    });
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
    let package = skill.package();
    // A plugin may also lie in a folder of skills.
    let mut above = folder(skill).ancestors().take_while(|path| path.starts_with(&skill.root.path));
    let in_place = || above.find(|folder| folder.join(PLUGIN_FOLDER).is_dir());
    let values = [
        ("CLAUDE_SKILL_DIR", Some(folder(skill))),
        ("CLAUDE_PROJECT_DIR", Some(project)),
        ("CLAUDE_PLUGIN_ROOT", package.map(|package| &*package.folder).or_else(in_place)),
        ("CLAUDE_PLUGIN_DATA", package.and_then(|package| package.data.as_deref())),
        ("CLAUDE_SESSION_ID", session.map(Path::new)),
    ];
    let variable = |(name, value): (_, Option<&Path>)| {
        Some(Variable { name, value: value?.display().to_string() })
    };
    values.into_iter().filter_map(variable).collect()
}
