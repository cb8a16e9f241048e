//! From a skill's file and what the user typed to the prompt that runs it.

mod markup;
mod notes;
mod placeholders;
mod positions;
mod words;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use extension_kit::disk::{self, FileError};

use self::placeholders::{Filler, TooLarge};
use self::positions::Positions;
use crate::frontmatter::{Document, Value};
use crate::skill::{Kind, PLUGIN_FOLDER, Root, Skill, Source};

/// A prompt has the form that zot's own `/skill:` gives it, which the copy extension recognises.
const OPENING: &str = "Use the following skill for this request. Follow its instructions.";
const RULE: &str = "---";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error("{} holds no instructions", .0.display())]
    Empty(PathBuf),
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
        let description = entries.description.text();
        if body.is_empty() && description.is_empty() {
            return Err(Error::Empty(self.file.clone()));
        }
        let parts = markup::parts(body);
        let names = entries.arguments.map(Value::names);
        let positions = Positions::new(&parts, names.as_deref(), &entries.argument_hint.text());
        let mut filler =
            Filler::new(&self.typed, names.unwrap_or_default(), positions, self.variables());
        let filled = filler.fill_all(&parts)?;
        let request = filler.left_something_out().then(|| format!("User request:\n{}", self.typed));

        let title = format!("# Skill: {}", self.name);
        let mut paragraphs = vec![OPENING.into(), self.whereabouts()];
        paragraphs.extend(notes::all(&parts, &mut filler, &self.project)?);
        paragraphs.extend([title, description, RULE.into(), filled]);
        paragraphs.extend(request.into_iter().flat_map(|request| [RULE.into(), request]));
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        Ok(paragraphs.join("\n\n"))
    }

    /// Where the instructions come from, so that the model finds the files that they mention.
    fn whereabouts(&self) -> String {
        let own = match self.root.kind {
            Kind::Skill => format!("Skill directory: {}", self.folder().display()),
            Kind::CommandFile => format!("Command file: {}", self.file.display()),
        };
        match &self.root.source {
            Source::Plugin(plugin) => {
                format!("{own}\nPlugin directory: {}", plugin.folder.display())
            }
            _ => own,
        }
    }

    fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// Claude Code's variables that have a value here.
    fn variables(&self) -> Vec<(&'static str, String)> {
        let package = self.root.source.package();
        // A plugin may also lie in a folder of skills.
        let in_place = || {
            let mut folders =
                self.folder().ancestors().take_while(|folder| folder.starts_with(&self.root.path));
            folders.find(|folder| folder.join(PLUGIN_FOLDER).is_dir())
        };
        let folders = [
            ("{CLAUDE_SKILL_DIR}", Some(self.folder())),
            ("{CLAUDE_PROJECT_DIR}", Some(&*self.project)),
            ("{CLAUDE_PLUGIN_ROOT}", package.map(|package| &*package.folder).or_else(in_place)),
            ("{CLAUDE_PLUGIN_DATA}", package.and_then(|package| package.data.as_deref())),
        ];
        let folders = folders
            .into_iter()
            .filter_map(|(name, path)| Some((name, path?.display().to_string())));
        folders.chain(self.session_id.clone().map(|id| ("{CLAUDE_SESSION_ID}", id))).collect()
    }
}
