//! Finds the skills that zot finds, in zot's order and under zot's names.

mod exclusions;
mod roots;
mod skill_file;
mod walk;

use std::path::PathBuf;
use std::sync::Arc;

use self::exclusions::Exclusions;

/// The folders that discovery starts from, besides the user's home.
#[derive(Clone, PartialEq)]
pub struct Places {
    pub project: PathBuf,
    pub state: PathBuf,
}

pub struct Skill {
    /// What zot's `skill` tool calls it.
    pub name: String,
    pub file: PathBuf,
    pub extension: Option<Arc<Extension>>,
    pub head: Result<Head, Unloadable>,
}

/// The extension that declares a skill.
pub struct Extension {
    /// The manifest's name in kebab case.
    pub prefix: String,
    pub folder: PathBuf,
}

/// What the frontmatter says.
#[derive(Default)]
pub struct Head {
    /// The name as its author meant it. zot's differs after a BOM or with a trailing comment.
    pub given_name: String,
    pub description: String,
    pub argument_hint: String,
    /// The names of the positional arguments, if it declares any.
    pub arguments: Option<Vec<String>>,
    pub user_invocable: Option<bool>,
}

/// Why zot does not load a file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unloadable {
    #[error("file not spelt SKILL.md")]
    Misspelt,
    #[error("unreadable: {0}")]
    Unreadable(String),
}

/// Every skill file, shadowed ones too.
pub fn discover(places: &Places) -> Vec<Skill> {
    let exclusions = Exclusions::load(places);
    roots::all(places).iter().flat_map(|root| walk::walk(root, &exclusions)).collect()
}
