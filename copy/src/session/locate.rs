//! Finding a session's file. No frame names it.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use shared_protocol::disk::SessionMeta;

use super::MessagesBackward;

pub struct SessionFile {
    pub path: PathBuf,
    pub meta: SessionMeta,
}

impl SessionFile {
    pub fn at(path: PathBuf) -> Option<Self> {
        Some(Self { meta: SessionMeta::read(&path)?, path })
    }
}

/// The first 16 hex digits of a SHA-256, as zot names a project's folder of sessions.
pub fn short_hash(parts: &[&[u8]]) -> String {
    let digest = parts.iter().fold(Sha256::new(), Digest::chain_update).finalize();
    format!("{:016x}", digest.iter().take(8).fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// The project's own folder of sessions, then each named agent's.
fn folders(state: &Path, project: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let name = short_hash(&[project.as_os_str().as_encoded_bytes()]);
    let sessions = state.join("sessions");
    let own = sessions.join(&name);
    let agents = std::iter::once(sessions.join("agents")).flat_map(entries);
    std::iter::once(own).chain(agents.map(move |agent| agent.join("sessions").join(&name)))
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_jsonl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

/// The file whose first row has `id`, cheapest guesses first.
pub fn by_id(state: &Path, project: &Path, id: &str, alias: Option<&str>) -> Option<SessionFile> {
    let named = alias.into_iter().flat_map(|alias| {
        folders(state, project).map(move |folder| folder.join(format!("named-{alias}.jsonl")))
    });
    let open = std::iter::once_with(open_in_parent).flatten();
    let all = folders(state, project).flat_map(entries).filter(|path| is_jsonl(path));
    let candidates = shared_protocol::disk::inherited_session_file()
        .into_iter()
        .chain(named)
        .chain(open)
        .chain(all);
    candidates.filter_map(SessionFile::at).find(|file| file.meta.id == id)
}

/// The one session of `project` that zot is writing, for hosts that send no id.
pub fn being_written(project: &Path) -> Option<SessionFile> {
    let mut files = open_in_parent()
        .into_iter()
        .filter_map(SessionFile::at)
        .filter(|file| file.meta.cwd == project);
    files.next().filter(|_| files.next().is_none())
}

/// The `.jsonl` files that the parent process has open for writing. Only Linux tells.
fn open_in_parent() -> Vec<PathBuf> {
    #[cfg(target_os = "linux")]
    let descriptors = entries(format!("/proc/{}/fd", std::os::unix::process::parent_id()).into());
    #[cfg(not(target_os = "linux"))]
    let descriptors = std::iter::empty::<PathBuf>();
    let is_writable =
        |link: &PathBuf| link.symlink_metadata().is_ok_and(|link| !link.permissions().readonly());
    descriptors
        .filter(is_writable)
        .filter_map(|link| fs::read_link(link).ok())
        .filter(|path| is_jsonl(path))
        .collect()
}

/// The session with a message that changed last, under any of the `spellings` of a project's path.
pub fn newest(state: &Path, spellings: &[PathBuf]) -> Option<SessionFile> {
    let paths = spellings
        .iter()
        .flat_map(|project| folders(state, project))
        .flat_map(entries)
        .filter(|path| is_jsonl(path));
    let mut dated: Vec<_> =
        paths.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).collect();
    dated.sort_unstable();
    let has_message = |file: &SessionFile| {
        MessagesBackward::open(&file.path, super::WHOLE).is_ok_and(|mut all| all.next().is_some())
    };
    dated.into_iter().rev().filter_map(|(_, path)| SessionFile::at(path)).find(has_message)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_hash_is_the_start_of_sha_256() {
        assert_eq!(super::short_hash(&[b"a", b"bc"]), "ba7816bf8f01cfea");
    }
}
