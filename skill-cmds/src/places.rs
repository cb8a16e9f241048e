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
    /// Makes a path from the environment or from settings absolute: `~` is the user's home, and a
    /// relative path starts in the project. The latter gives `None` while the project is unknown.
    pub fn expand(&self, path: &Path) -> Option<PathBuf> {
        let path = disk::expand(path, self.project.as_deref().unwrap_or("".as_ref()));
        path.has_root().then(|| clean(&path))
    }

    /// The folder that an environment variable names, unless it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        self.expand(env::var_os(name).filter(|value| !value.is_empty())?.as_ref())
    }

    /// `path` as a user would write it: from the project, or from their home.
    pub fn short(&self, path: &Path) -> String {
        if let Some(project) = &self.project
            && let Ok(below) = path.strip_prefix(project)
        {
            return below.display().to_string();
        }
        if let Some(home) = env::home_dir()
            && let Ok(below) = path.strip_prefix(home)
        {
            return Path::new("~").join(below).display().to_string();
        }
        path.display().to_string()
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
    let mut cleaned = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            cleaned.pop();
        } else {
            cleaned.push(component);
        }
    }
    cleaned
}
