//! From a skill's instructions to the prompt that runs it.

mod arguments;
mod placeholders;

use std::path::{Path, PathBuf};

use shared_protocol::disk::{self, FileError};

use self::placeholders::Values;
use crate::discovery::{Head, Skill};
use crate::frontmatter::{self, Frontmatter, Split};

/// The line with which zot's own `/skill:` starts.
const OPENING: &str = "Use the following skill for this request. Follow its instructions.";
const RULE: &str = "\n\n---\n\n";
const SIZE_LIMIT: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
#[error("with its arguments it is larger than the 4 MiB that zot takes")]
pub struct TooLarge;

/// A command that the user has typed, complete but for the instructions.
pub struct Invocation {
    pub skill_name: String,
    file: PathBuf,
    typed: String,
    declared: Option<Vec<String>>,
    variables: Vec<(&'static str, String)>,
}

impl Invocation {
    pub fn new(skill: &Skill, head: &Head, typed: &str, project: &Path) -> Self {
        let variables = [
            ("{CLAUDE_SKILL_DIR}", skill.file.parent()),
            ("{CLAUDE_PROJECT_DIR}", Some(project)),
            ("{CLAUDE_PLUGIN_ROOT}", skill.extension.as_ref().map(|extension| &*extension.folder)),
        ];
        Self {
            skill_name: skill.name.clone(),
            file: skill.file.clone(),
            typed: typed.trim().into(),
            declared: head.arguments.clone(),
            variables: variables
                .into_iter()
                .filter_map(|(name, path)| Some((name, path?.display().to_string())))
                .collect(),
        }
    }

    /// What zot's `skill` tool would give.
    pub fn read_instructions(&self) -> Result<String, FileError> {
        Ok(self.as_tool_text(&disk::read_small(&self.file)?))
    }

    fn as_tool_text(&self, file: &[u8]) -> String {
        let file = disk::without_bom(file);
        let (head, body) = match frontmatter::split(file) {
            Split::Closed { head, body } => (head, body),
            Split::Absent | Split::Unclosed => (&[][..], file),
        };
        let description =
            Frontmatter::parse(&String::from_utf8_lossy(head)).description.as_zot_description();
        format!(
            "# Skill: {}\n\n{description}{RULE}{}",
            self.skill_name,
            String::from_utf8_lossy(body).trim()
        )
    }

    pub fn prompt(&self, instructions: &str) -> Result<String, TooLarge> {
        let instructions = match instructions.split_once(RULE) {
            // zot missed this file's frontmatter and passed it on as the body.
            Some((_, file)) if file.starts_with('\u{feff}') => self.as_tool_text(file.as_bytes()),
            _ => instructions.into(),
        };
        let instructions = instructions.replace("\r\n", "\n");
        // The description stands before the rule, and may speak of placeholders.
        let (heading, body) = instructions.split_at(instructions.find(RULE).unwrap_or(0));
        let values = Values {
            typed: &self.typed,
            declared: self.declared.as_deref(),
            variables: &self.variables,
        };
        let body = values.fill(body.trim_end())?;
        let folder = self.file.parent().unwrap_or(&self.file).display();
        let mut prompt =
            format!("{OPENING}\n\nSkill directory: {folder}\n\n{heading}{}", body.text);
        if !body.took_arguments && !self.typed.is_empty() {
            prompt.extend([RULE, "User request:\n", &self.typed]);
        }
        Ok(prompt)
    }
}
