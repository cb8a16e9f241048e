//! Small helpers for the folders and files that are scratchpad's own.

use std::fs::{self, DirBuilder, DirEntry, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread;

use extension_kit::disk::{self, Draft, FileError};

/// Never creates the folders above: a deleted project must not come back.
pub fn create(path: &Path) -> Result<(), FileError> {
    create_with(&DirBuilder::new(), path)
}

/// Creates the folders above too, and lets no other user in.
pub fn create_private(path: &Path) -> Result<(), FileError> {
    if path.is_dir() {
        return Ok(());
    }
    path.parent().map(create_private).transpose()?;
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has modes"))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    create_with(&builder, path)
}

fn create_with(builder: &DirBuilder, path: &Path) -> Result<(), FileError> {
    match builder.create(path) {
        Ok(()) => disk::sync_folder_of(path),
        Err(_) if path.is_dir() => Ok(()),
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
            Err(io::Error::other("a file is in its place"))
        }
        Err(cause) => Err(cause),
    }
    .map_err(|cause| FileError::new("create the folder", path, cause))
}

/// A folder that does not exist is an empty one.
pub fn list(folder: &Path) -> Result<Vec<DirEntry>, FileError> {
    match fs::read_dir(folder).and_then(Iterator::collect) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries.map_err(|cause| FileError::new("read", folder, cause)),
    }
}

/// It is no error if the file is gone already. A link is removed, not its target.
pub fn remove_file(path: &Path) -> Result<(), FileError> {
    match disk::retry_while_held(|| fs::remove_file(path)) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            Err(FileError::new("remove", path, cause))
        }
        _ => Ok(()),
    }
}

/// Removes what killed writers left behind. Only for use under the folder's lock.
pub fn remove_drafts(entries: &[DirEntry]) -> Result<(), FileError> {
    let is_draft = |file: &&DirEntry| file.file_name().to_string_lossy().starts_with(Draft::PREFIX);
    entries.iter().filter(is_draft).try_for_each(|draft| remove_file(&draft.path()))
}

/// Closing a file that has been replaced frees its pages, which for a large one is slow.
pub fn close_in_background(file: File) {
    const MIN_BYTES: u64 = 1 << 20;
    if file.metadata().is_ok_and(|metadata| metadata.len() >= MIN_BYTES) {
        // Without a thread, the file is closed here.
        let _ = thread::Builder::new().spawn(move || drop(file));
    }
}
