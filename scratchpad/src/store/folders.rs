//! Plumbing for files and folders, with errors that name the path.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use extension_kit::disk::{self, Access, Draft, FileError, Lock, Replaced, is_absent};

pub const DOT_ZOT: &str = ".zot";
pub const FILE_NAME: &str = "scratchpad-notes.jsonl";

/// Locks one of scratchpad's own folders. It is created if need be, private and ignored by git.
pub fn lock(folder: &Path) -> Result<Lock, FileError> {
    let lock_file = folder.join("lock");
    remove_link(folder)?;
    create_private(folder)?;
    remove_link(&lock_file)?;
    let lock = Lock::acquire(&lock_file).map_err(|cause| FileError::new("write", folder, cause))?;
    // We hold the lock, so any draft here was left by a writer that was killed.
    for entry in list(folder)? {
        if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
            remove_link(&entry.path())?;
        } else if entry.file_name().to_string_lossy().starts_with(Draft::PREFIX) {
            remove_file(&entry.path())?;
        }
    }
    let rules = folder.join(".gitignore");
    if !rules.metadata().is_ok_and(|rules| rules.len() > 0) {
        fs::write(&rules, "*\n").map_err(|cause| FileError::new("write", &rules, cause))?;
    }
    Ok(lock)
}

/// We make no links. One that is here came with an archive, and could lead to any file.
fn remove_link(path: &Path) -> Result<(), FileError> {
    if !path.is_symlink() {
        return Ok(());
    }
    // On Windows, a link to a folder counts as a folder.
    remove_file(path).or_else(|error| fs::remove_dir(path).map_err(|_| error))
}

/// Creates the folder and those above it, so that they survive a power cut.
pub fn create(path: &Path) -> Result<(), FileError> {
    let missing: Vec<_> = path.ancestors().take_while(|folder| !folder.is_dir()).collect();
    let Some(&first) = missing.last() else { return Ok(()) };
    let created = if first.is_file() {
        Err(io::Error::other("a file is in its place"))
    } else {
        fs::create_dir_all(path)
            .and_then(|()| missing.into_iter().try_for_each(disk::sync_folder_of))
    };
    created.map_err(|cause| FileError::new("create the folder", first, cause))
}

/// Creates the folder, and closes it to other users. A group that may write to it keeps its access,
/// since several users then share the project.
pub fn create_private(path: &Path) -> Result<(), FileError> {
    create(path)?;
    #[cfg(unix)]
    if let Ok(metadata) = path.metadata() {
        use std::os::unix::fs::PermissionsExt;
        let mode = metadata.permissions().mode();
        let outsiders = if mode & 0o020 == 0 { 0o077 } else { 0o007 };
        if mode & outsiders != 0 {
            // Only the folder's owner may change its mode, and some file systems have none.
            // Neither is a reason to refuse a note.
            let _ = fs::set_permissions(path, fs::Permissions::from_mode(mode & !outsiders));
        }
    }
    Ok(())
}

/// False only if the path is surely absent. To pass over one that cannot be examined would hide its notes.
pub fn may_exist(path: &Path) -> bool {
    !fs::symlink_metadata(path).is_err_and(|cause| is_absent(&cause))
}

/// A folder that does not exist is an empty one.
pub fn list(folder: &Path) -> Result<Vec<DirEntry>, FileError> {
    match fs::read_dir(folder).and_then(Iterator::collect) {
        Err(cause) if is_absent(&cause) => Ok(Vec::new()),
        entries => entries.map_err(|cause| FileError::new("read", folder, cause)),
    }
}

/// Replaces a file, and fails unless it is synced. This is for rows that may be nowhere else.
pub fn write_synced(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    match disk::replace(path, bytes, Access::Usual) {
        Ok(Replaced::Synced) => Ok(()),
        Ok(Replaced::NotSynced(cause)) | Err(cause) => Err(FileError::new("write", path, cause)),
    }
}

/// Adds to the end of the file, which is created if it is missing. It does not wait for the disk.
pub fn append(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let appended = File::options()
        .append(true)
        .create(true)
        .open(path)
        .and_then(|mut file| file.write_all(bytes));
    appended.map_err(|cause| FileError::new("write", path, cause))
}

/// It is no error if the file is gone already. A link is removed, not its target.
pub fn remove_file(path: &Path) -> Result<(), FileError> {
    match disk::retry_while_held(|| fs::remove_file(path)) {
        Err(cause) if !is_absent(&cause) => Err(FileError::new("remove", path, cause)),
        _ => Ok(()),
    }
}

/// `path` from `base` on, with `/` on every system. One that lies elsewhere is given whole.
pub fn relative(path: &Path, base: &Path) -> String {
    match path.strip_prefix(base) {
        Ok(below) if below.is_relative() => {
            below.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        }
        _ => path.to_string_lossy().into(),
    }
}

/// Whether `path` or its folder is a link.
pub fn is_behind_link(path: &Path) -> bool {
    path.is_symlink() || path.parent().is_some_and(Path::is_symlink)
}

/// `path` with all links resolved, even if its end does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let path = disk::follow_links(path);
    let real = path.ancestors().find_map(|above| {
        let below = path.strip_prefix(above).ok()?;
        Some(dunce::canonicalize(above).ok()?.components().chain(below.components()).collect())
    });
    real.unwrap_or(path)
}
