//! The folders that everything else is found from.

use std::env;
use std::path::{Component, Path, PathBuf};

use extension_kit::disk;

#[derive(Clone, PartialEq)]
pub struct Places {
    /// `None` while zot has not said which folder it is in.
    pub project: Option<PathBuf>,
    /// zot's state folder.
    pub state: PathBuf,
}

impl Places {
    /// A path from the environment or from settings, where `~` is the user's home.
    pub fn expand(&self, path: &Path) -> Option<PathBuf> {
        let path = disk::expand(path, self.project.as_deref().unwrap_or("".as_ref()));
        path.has_root().then(|| clean(&path))
    }

    /// The folder that an environment variable names, unless it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        self.expand(env::var_os(name).filter(|value| !value.is_empty())?.as_ref())
    }

    /// Where Claude Code keeps the user's own files.
    pub fn claude(&self) -> Option<PathBuf> {
        self.variable("CLAUDE_CONFIG_DIR").or_else(|| Some(env::home_dir()?.join(".claude")))
    }
}

/// A path that a manifest in `folder` declares, unless it leads out of that folder.
pub fn inside(folder: &Path, declared: &str) -> Option<PathBuf> {
    Some(clean(&folder.join(declared))).filter(|path| path.starts_with(clean(folder)))
}

/// Resolves `..` without looking at the disk, as zot does.
fn clean(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut cleaned, component| {
        match component {
            Component::ParentDir => drop(cleaned.pop()),
            other => cleaned.push(other),
        }
        cleaned
    })
}
