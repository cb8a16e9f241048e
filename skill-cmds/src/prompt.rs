//! From a skill's file and what the user typed to the prompt that runs it.

mod markup;
mod notes;
mod placeholders;
mod positions;
mod words;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use shared_protocol::disk::{self, FileError};

use self::placeholders::{Filler, TooLarge};
use self::positions::Positions;
use crate::frontmatter::{Document, Value};
use crate::skill::{Kind, Root, Skill, Source};

const RULE: &str = "---";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

/// A command that the user has typed. The file is read only for [`Self::prompt`], so the prompt
/// has its latest text.
pub struct Invocation {
    pub name: String,
    file: PathBuf,
    root: Arc<Root>,
    typed: String,
    project: PathBuf,
    session_id: Option<String>,
}

impl Invocation {
    pub fn new(
        skill: &Skill,
        typed: &str,
        project: Option<&Path>,
        session_id: Option<&str>,
    ) -> Self {
        Self {
            name: skill.name.clone(),
            file: skill.file.clone(),
            root: Arc::clone(&skill.root),
            typed: typed.trim().into(),
            // The model's tools start in the project, wherever that is.
            project: project.unwrap_or(".".as_ref()).into(),
            session_id: session_id.map(String::from),
        }
    }

    pub fn prompt(&self) -> Result<String, Error> {
        let bytes = disk::read_small(&self.file)?;
        let document = Document::decode(&bytes);
        let (entries, body) = (document.frontmatter(), document.body());
        let parts = markup::parts(body);
        let names = entries.arguments.map(Value::names);
        let positions = Positions::new(&parts, names.as_deref(), &entries.argument_hint.text());
        let mut filler =
            Filler::new(&self.typed, names.unwrap_or_default(), positions, self.variables());
        let filled = filler.fill_all(&parts)?;
        let request = filler.left_something_out().then(|| format!("User request:\n{}", self.typed));

        let (mut paragraphs, title) = self.opening();
        paragraphs.extend(notes::all(&parts, &mut filler, &self.project)?);
        paragraphs.extend([title, entries.description.text(), RULE.into(), filled]);
        paragraphs.extend(request.into_iter().flat_map(|request| [RULE.into(), request]));
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        Ok(paragraphs.join("\n\n"))
    }

    /// The first paragraphs and the title. For a skill they are those of zot's own `/skill:`.
    fn opening(&self) -> (Vec<String>, String) {
        let (opening, place, title) = match self.root.kind {
            Kind::Skill => (
                "Use the following skill for this request. Follow its instructions.",
                format!("Skill directory: {}", self.folder().display()),
                format!("# Skill: {}", self.name),
            ),
            Kind::CommandFile => (
                "The user ran the following slash command. Follow its instructions.",
                format!("Command file: {}", self.file.display()),
                format!("# Command: {}", self.name),
            ),
        };
        let mut paragraphs = vec![opening.into(), place];
        if let Source::Plugin(plugin) = &self.root.source {
            paragraphs.push(format!("Plugin directory: {}", plugin.folder.display()));
        }
        (paragraphs, title)
    }

    fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// Claude Code's variables that have a value here.
    fn variables(&self) -> Vec<(&'static str, String)> {
        let package = self.root.source.package();
        // A plugin may also have been cloned into a folder of skills.
        let cloned_plugin = || {
            let mut folders =
                self.folder().ancestors().take_while(|folder| folder.starts_with(&self.root.path));
            folders.find(|folder| folder.join(".claude-plugin").is_dir())
        };
        let folders = [
            ("{CLAUDE_SKILL_DIR}", Some(self.folder())),
            ("{CLAUDE_PROJECT_DIR}", Some(&*self.project)),
            (
                "{CLAUDE_PLUGIN_ROOT}",
                package.map(|package| &*package.folder).or_else(cloned_plugin),
            ),
            ("{CLAUDE_PLUGIN_DATA}", package.and_then(|package| package.data.as_deref())),
        ];
        let folders = folders
            .into_iter()
            .filter_map(|(name, path)| Some((name, path?.display().to_string())));
        folders.chain(self.session_id.clone().map(|id| ("{CLAUDE_SESSION_ID}", id))).collect()
    }
}
