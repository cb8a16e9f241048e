//! Finds a session's file, which zot never names to an extension.

use std::fs;
use std::path::{Path, PathBuf};

use extension_kit::disk::{self, Repository, SessionMeta, children, short_hash};

use super::file::SessionFile;

/// What zot calls the folder that holds the sessions of `project`.
pub fn folder_name(project: &Path) -> String {
    short_hash(&[project.as_os_str().as_encoded_bytes()])
}

fn is_jsonl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

/// Where zot keeps a folder for each project: once for itself, and once for each named agent.
fn roots(state: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let own = state.join("sessions");
    let agents = std::iter::once(own.join("agents")).flat_map(children);
    std::iter::once(own).chain(agents.map(|agent| agent.join("sessions")))
}

/// All session files of the project with this [`folder_name`].
pub fn all(state: &Path, name: String) -> impl Iterator<Item = PathBuf> + use<> {
    roots(state).flat_map(move |root| children(root.join(&name))).filter(|path| is_jsonl(path))
}

/// Where the open session most likely is. This is quick, since it lists no folder of sessions.
pub fn likely(state: &Path, project: &Path, alias: Option<&str>) -> impl Iterator<Item = PathBuf> {
    let named = alias.into_iter().flat_map(move |alias| {
        roots(state)
            .map(move |root| root.join(folder_name(project)).join(format!("named-{alias}.jsonl")))
    });
    let open = std::iter::once_with(open_in_parent).flatten();
    disk::inherited_session_file().into_iter().chain(named).chain(open)
}

/// The session that zot is writing, for hosts that send no id. If zot has several open, we cannot
/// tell which is meant, and give none.
pub fn being_written(state: &Path, project: &Path) -> Option<SessionFile> {
    let state = state.canonicalize().unwrap_or_else(|_| state.into());
    let files = open_in_parent().filter_map(SessionFile::open);
    let mut files = files.filter(|file| file.path.starts_with(&state) || file.meta.cwd == project);
    files.next().filter(|_| files.next().is_none())
}

/// The `.jsonl` files that the parent process has open for writing. Only on Linux can we see them.
fn open_in_parent() -> impl Iterator<Item = PathBuf> {
    #[cfg(target_os = "linux")]
    let descriptors = children(format!("/proc/{}/fd", std::os::unix::process::parent_id()));
    #[cfg(not(target_os = "linux"))]
    let descriptors = std::iter::empty::<PathBuf>();
    // The permissions of a link in that folder are the mode in which the file was opened.
    let is_writable =
        |link: &PathBuf| link.symlink_metadata().is_ok_and(|link| !link.permissions().readonly());
    descriptors.filter(is_writable).filter_map(|link| {
        let target = fs::read_link(&link).ok()?;
        // A deleted file can still be read through the link.
        let is_deleted = target.to_string_lossy().ends_with(".jsonl (deleted)");
        if is_deleted { Some(link) } else { is_jsonl(&target).then_some(target) }
    })
}

/// The newest session of `folder`. If it has none, the folders above it are tried in turn, up to
/// the root of its repository.
pub fn nearest(state: &Path, folder: &Path) -> Option<SessionFile> {
    newest(state, folder).or_else(|| {
        Repository::around(folder)?.folders().skip(1).find_map(|above| newest(state, above))
    })
}

/// Of the sessions of `project` that are not empty, the one that changed last.
fn newest(state: &Path, project: &Path) -> Option<SessionFile> {
    let paths =
        spellings(state, project).into_iter().flat_map(|path| all(state, folder_name(&path)));
    let mut dated: Vec<_> =
        paths.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).collect();
    dated.sort_unstable();
    let mut files = dated.into_iter().rev().filter_map(|(_, path)| SessionFile::open(path));
    files.find(SessionFile::has_entries)
}

/// The ways in which zot may have spelt `project`. It hashes the path as its shell gave it, which
/// may lead through links, and on Windows may have any letter case.
fn spellings(state: &Path, project: &Path) -> Vec<PathBuf> {
    let mut spellings = vec![project.to_owned()];
    if cfg!(windows) {
        let lower_case = |path: &Path| path.to_string_lossy().to_lowercase();
        let used = roots(state).flat_map(children).filter_map(|folder| {
            children(folder).find_map(|file| Some(SessionMeta::read(&file)?.cwd))
        });
        spellings.extend(used.filter(|used| lower_case(used) == lower_case(project)));
    } else if let Some(typed) = std::env::var_os("PWD") {
        let is_project = |path: &&Path| path.canonicalize().is_ok_and(|real| real == project);
        spellings.extend(Path::new(&typed).ancestors().find(is_project).map(PathBuf::from));
    }
    spellings.dedup_by(|one, other| one.as_os_str() == other.as_os_str());
    spellings
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_hash_is_the_start_of_sha_256() {
        assert_eq!(super::short_hash(&[b"a", b"bc"]), "ba7816bf8f01cfea");
    }
}
