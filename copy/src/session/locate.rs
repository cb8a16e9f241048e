//! Finding a session's file. No frame names it.

use std::fs;
use std::path::{Path, PathBuf};

use extension_kit::disk::{self, SessionMeta, children, short_hash};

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

/// Where the open session most likely is. This lists no folder of sessions.
pub fn likely(state: &Path, project: &Path, alias: Option<&str>) -> impl Iterator<Item = PathBuf> {
    let named = alias.into_iter().flat_map(move |alias| {
        roots(state)
            .map(move |root| root.join(folder_name(project)).join(format!("named-{alias}.jsonl")))
    });
    let open = std::iter::once_with(open_in_parent).flatten();
    disk::inherited_session_file().into_iter().chain(named).chain(open)
}

/// The one session that zot is writing, for hosts that send no id.
pub fn being_written(state: &Path, project: &Path) -> Option<SessionFile> {
    let state = state.canonicalize().unwrap_or_else(|_| state.into());
    let files = open_in_parent().filter_map(SessionFile::open);
    let mut files = files.filter(|file| file.path.starts_with(&state) || file.meta.cwd == project);
    files.next().filter(|_| files.next().is_none())
}

/// The `.jsonl` files that the parent process has open for writing. Only Linux tells.
fn open_in_parent() -> impl Iterator<Item = PathBuf> {
    #[cfg(target_os = "linux")]
    let descriptors = children(format!("/proc/{}/fd", std::os::unix::process::parent_id()));
    #[cfg(not(target_os = "linux"))]
    let descriptors = std::iter::empty::<PathBuf>();
    let is_writable =
        |link: &PathBuf| link.symlink_metadata().is_ok_and(|link| !link.permissions().readonly());
    descriptors.filter(is_writable).filter_map(|link| {
        let target = fs::read_link(&link).ok()?;
        // A deleted file can still be read through the link.
        let is_deleted = target.to_string_lossy().ends_with(".jsonl (deleted)");
        if is_deleted { Some(link) } else { is_jsonl(&target).then_some(target) }
    })
}

/// The session of `project` that has a message and changed last.
pub fn newest(state: &Path, project: &Path) -> Option<SessionFile> {
    let paths =
        spellings(state, project).into_iter().flat_map(|path| all(state, folder_name(&path)));
    let mut dated: Vec<_> =
        paths.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).collect();
    dated.sort_unstable();
    let mut files = dated.into_iter().rev().filter_map(|(_, path)| SessionFile::open(path));
    files.find(|file| file.last_message().is_some())
}

/// zot hashes the path as its shell spelt it: through links, and on Windows in any letter case.
fn spellings(state: &Path, project: &Path) -> Vec<PathBuf> {
    let mut spellings = vec![project.to_owned()];
    if cfg!(windows) {
        let lower_case = |path: &Path| path.to_string_lossy().to_lowercase();
        let used = roots(state).flat_map(children).filter_map(|folder| {
            children(folder).find_map(|file| Some(SessionMeta::read(&file)?.cwd))
        });
        spellings.extend(used.filter(|used| lower_case(used) == lower_case(project)));
    } else {
        let typed = std::env::var_os("PWD").map(PathBuf::from);
        spellings
            .extend(typed.filter(|typed| typed.canonicalize().is_ok_and(|real| real == project)));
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
