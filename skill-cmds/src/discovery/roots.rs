//! Where zot looks for skills.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use shared_protocol::disk::Manifest;

use super::{Extension, Places};
use crate::alias::kebab;

/// A folder to walk, or a single SKILL.md.
pub(super) struct Root {
    pub path: PathBuf,
    pub extension: Option<Arc<Extension>>,
}

/// In order of precedence.
pub(super) fn all(Places { project, state }: &Places) -> Vec<Root> {
    let mut folders: Vec<_> =
        env::split_paths(&env::var_os("ZOT_AGENT_SKILLS").unwrap_or_default())
            .filter(|folder| !folder.as_os_str().is_empty())
            .map(|folder| project.join(folder))
            .collect();
    folders.extend([project.join(".zot").join("skills"), state.join("skills")]);
    for tool in [".claude", ".agents"] {
        let bases = [Some(project.clone()), env::home_dir()];
        folders.extend(bases.into_iter().flatten().map(|base| base.join(tool).join("skills")));
    }
    let mut roots = declared_by_extensions(&[
        project.join(".zot").join("extensions"),
        state.join("extensions"),
    ]);
    roots.extend(folders.into_iter().map(|path| Root { path, extension: None }));
    roots
}

fn declared_by_extensions(homes: &[PathBuf]) -> Vec<Root> {
    let mut names = HashSet::new();
    let mut roots = Vec::new();
    for home in homes {
        let mut folders: Vec<_> =
            fs::read_dir(home).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        folders.sort();
        for folder in folders {
            let Ok(manifest) = Manifest::read(&folder) else { continue };
            if !counts(&manifest, &folder) || !names.insert(manifest.name.clone()) {
                continue;
            }
            let extension = Arc::new(Extension { prefix: kebab(&manifest.name), folder });
            let paths = manifest.skills.iter().map(|entry| clean(&extension.folder.join(entry)));
            let inside = paths.filter(|path| path.starts_with(clean(&extension.folder)));
            roots.extend(inside.map(|path| Root { path, extension: Some(Arc::clone(&extension)) }));
        }
    }
    roots
}

/// Whether zot takes the manifest, so that it hides later ones of the same name.
fn counts(manifest: &Manifest, folder: &Path) -> bool {
    let has_theme =
        || ["theme.json", "themes/theme.json"].iter().any(|theme| folder.join(theme).exists());
    !manifest.name.is_empty()
        && manifest.is_enabled()
        && (!manifest.exec.is_empty() || !manifest.skills.is_empty() || has_theme())
}

/// Resolves `..` without looking at the disk, as Go does.
pub(super) fn clean(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut cleaned, component| {
        match component {
            Component::ParentDir => drop(cleaned.pop()),
            other => cleaned.push(other),
        }
        cleaned
    })
}
