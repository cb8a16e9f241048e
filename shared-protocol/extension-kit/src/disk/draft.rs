//! Replacing a file whole or not at all, and waiting until that would survive a power cut.
//!
//! The new content goes into a *draft*, a temporary file on the same file system. A rename then
//! puts the draft in the file's place, so that a reader sees either all of the old content or all
//! of the new.

use std::fs::{self, File};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use tempfile::NamedTempFile;

use super::{FileError, children, folder_of, follow_links, require_regular};
use crate::process::is_running;

/// Who may read a file that did not exist before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Only this user.
    Owner,
    /// Whoever the umask allows, as with a file that any other program makes.
    Usual,
}

/// The result of a replacement that took place. Where a function gives an `Err` in place of this,
/// the file still has its old content.
#[derive(Debug)]
#[must_use]
pub enum Replaced {
    /// The disk has confirmed the new content.
    Synced,
    /// A power cut could still bring the old content back.
    NotSynced(io::Error),
}

/// A file's next content, unseen until it is committed.
pub struct Draft {
    temporary: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// How the name of a draft starts. `zot-`, the writer's process id, `-` and random letters
    /// follow.
    pub const PREFIX: &str = ".draft-";

    /// Starts the next content of `path`, or of the file that it links to. An existing file keeps
    /// its mode, owner and group as far as they can be set, and on Linux its access control list.
    /// What cannot be kept does not make it more widely readable.
    pub fn of(path: &Path, access: Access) -> io::Result<Self> {
        let target = follow_links(path);
        Self::within(folder_of(&target), target.clone(), access)
    }

    /// Makes the draft in `folder`, which must be on the file system of `target`. If `target` is a
    /// link, the link itself is replaced.
    pub fn within(folder: &Path, target: PathBuf, access: Access) -> io::Result<Self> {
        let existing = match fs::metadata(&target) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            other => Some(other?),
        };
        if let Some(existing) = &existing {
            require_regular(existing)?;
            // A rename needs only the right to write to the folder, so it would replace a file that
            // the user has made read-only. Opening the file for writing fails in that case.
            retry_while_held(|| File::options().append(true).open(&target))?;
        }
        // The draft of an existing file starts out private, until it has that file's permissions.
        let access = if existing.is_some() { Access::Owner } else { access };
        let temporary = tempfile::Builder::new()
            .prefix(&format!("{}zot-{}-", Self::PREFIX, std::process::id()))
            .make_in(folder, |path| create_new(path, access))?;
        if let Some(existing) = existing {
            #[cfg(target_os = "linux")]
            copy_access_list(&target, temporary.as_file())?;
            copy_permissions(&existing, temporary.as_file())?;
        }
        Ok(Self { temporary, target })
    }

    /// Removes the drafts that killed processes left in the folder where `path` is written.
    pub fn remove_abandoned(path: &Path) {
        let writer_id = |file: &Path| {
            let name = file.file_name()?.to_str()?.strip_prefix(Self::PREFIX)?;
            let (id, _random) = name.strip_prefix("zot-")?.split_once('-')?;
            id.parse().ok()
        };
        for file in children(folder_of(&follow_links(path))) {
            if writer_id(&file).is_some_and(|id| !is_running(id)) {
                // A draft that cannot be removed does not hinder the new one.
                let _ = fs::remove_file(file);
            }
        }
    }

    /// Adds to the draft.
    pub fn fill(mut self, bytes: &[u8]) -> io::Result<Self> {
        self.temporary.as_file_mut().write_all(bytes)?;
        Ok(self)
    }

    /// Replaces the file, and waits until that would survive a power cut.
    pub fn commit(mut self) -> io::Result<Replaced> {
        sync_file(self.temporary.as_file())?;
        self.commit_unsynced()?;
        match sync_folder_of(&self.target) {
            Ok(()) => Ok(Replaced::Synced),
            Err(cause) => Ok(Replaced::NotSynced(cause)),
        }
    }

    /// Replaces the file without waiting for the disk, so a power cut could leave it empty.
    pub fn commit_unsynced(&mut self) -> io::Result<()> {
        retry_while_held(|| fs::rename(self.temporary.path(), &self.target))?;
        self.temporary.disable_cleanup(true);
        Ok(())
    }

    /// Creates the file, or fails with `AlreadyExists` if something has its name. No old content
    /// is at risk, so this does not wait for the disk.
    pub fn commit_new(self) -> io::Result<()> {
        self.temporary.persist_noclobber(&self.target)?;
        Ok(())
    }
}

/// Gives `path` the content `bytes` through a [`Draft`].
pub fn replace(path: &Path, bytes: &[u8], access: Access) -> io::Result<Replaced> {
    Draft::of(path, access)?.fill(bytes)?.commit()
}

/// Saves `value` in a private file, and makes the folders above it. This does not wait for the
/// disk, so it suits only data that may be lost in a power cut.
pub fn save_json(path: &Path, value: &impl Serialize) -> Result<(), FileError> {
    let save = || {
        fs::create_dir_all(folder_of(path))?;
        Draft::of(path, Access::Owner)?.fill(&serde_json::to_vec(value)?)?.commit_unsynced()
    };
    save().map_err(|cause| FileError::new("write", path, cause))
}

/// Windows refuses to change a file that another program has open, and editors, indexers and
/// virus scanners open files for a moment all the time. So on Windows this tries for a second.
pub fn retry_while_held<T>(mut action: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let is_held = |error: &io::Error| {
        matches!(error.raw_os_error(), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
    };
    let deadline = Instant::now() + Duration::from_secs(1);
    loop {
        match action() {
            Err(cause) if cfg!(windows) && is_held(&cause) && Instant::now() < deadline => {
                thread::sleep(Duration::from_millis(2));
            }
            outcome => return outcome,
        }
    }
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn create_new(path: &Path, access: Access) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(match access {
        Access::Owner => 0o600,
        Access::Usual => 0o666,
    });
    options.write(true).create_new(true).open(path)
}

/// Gives `draft` the access control list of `existing`, or none if that has none. Where a file has
/// such a list, the group's part of its mode is only an upper limit for the list's entries. Copied
/// without the list, it would become the rights of the whole group.
#[cfg(target_os = "linux")]
fn copy_access_list(existing: &Path, draft: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
    const NAME: &str = "system.posix_acl_access";
    const MAX_ATTRIBUTE_BYTES: usize = 64 << 10;

    let mut list = vec![0; MAX_ATTRIBUTE_BYTES];
    if let Ok(size) = getxattr(existing, NAME, &mut list[..]) {
        fsetxattr(draft, NAME, &list[..size], XattrFlags::empty())?;
    } else {
        // The draft may have inherited a list from its folder. Usually it has none, and this fails.
        let _ = fremovexattr(draft, NAME);
    }
    Ok(())
}

/// Gives `draft` the owner, group and mode of the `existing` file, as far as that is allowed.
#[cfg(unix)]
fn copy_permissions(existing: &fs::Metadata, draft: &File) -> io::Result<()> {
    const GROUP: u32 = 0o070;
    const OTHERS: u32 = 0o007;
    const READ_AND_WRITE: u32 = 0o666;

    // Only root may give a file away, but an owner may choose among their own groups.
    let group = Some(existing.gid());
    let _ = fchown(draft, Some(existing.uid()), group).or_else(|_| fchown(draft, None, group));
    let present = draft.metadata()?;
    let mut mode = existing.mode();
    if present.gid() != existing.gid() {
        // The group's rights would pass to other people, so leave it only what everyone had.
        mode &= !GROUP | (mode & OTHERS) << 3;
    }
    // Mounts that keep no modes, such as FAT and some network shares, refuse to set one. That is no
    // reason to fail, unless the draft as it is would let more people in than the file did.
    let is_more_open = present.mode() & !mode & READ_AND_WRITE != 0;
    match draft.set_permissions(fs::Permissions::from_mode(mode)) {
        Err(cause) if is_refusal(&cause) && !is_more_open => Ok(()),
        outcome => outcome,
    }
}

/// On Windows these are attributes such as "hidden", which do not say who may read the file.
#[cfg(windows)]
fn copy_permissions(existing: &fs::Metadata, draft: &File) -> io::Result<()> {
    match draft.set_permissions(existing.permissions()) {
        Err(cause) if is_refusal(&cause) => Ok(()),
        outcome => outcome,
    }
}

fn is_refusal(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied || is_unsupported(error)
}

/// Waits until the file's content is on the disk. On a file system that cannot sync at all this
/// succeeds, since there is nothing more to wait for.
pub fn sync_file(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    // On macOS `sync_all` uses `F_FULLFSYNC`. SMB shares refuse that, but accept a plain `fsync`.
    #[cfg(target_os = "macos")]
    let synced = match synced {
        Err(cause) if is_unsupported(&cause) => rustix::fs::fsync(file).map_err(io::Error::from),
        other => other,
    };
    synced.or_else(|cause| if is_unsupported(&cause) { Ok(()) } else { Err(cause) })
}

/// Makes the creation or renaming of `path` durable. On Windows this does nothing, because a
/// folder cannot be opened for a sync there.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    if cfg!(unix) { sync_file(&File::open(folder_of(path))?) } else { Ok(()) }
}

/// Whether the file system does not offer the call at all. Each kind says so in its own way.
#[cfg(unix)]
fn is_unsupported(error: &io::Error) -> bool {
    use rustix::io::Errno;
    let codes = [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP, Errno::NOTTY, Errno::OPNOTSUPP];
    Errno::from_io_error(error).is_some_and(|code| codes.contains(&code))
}

#[cfg(windows)]
fn is_unsupported(error: &io::Error) -> bool {
    const ERROR_INVALID_FUNCTION: i32 = 1;
    const ERROR_NOT_SUPPORTED: i32 = 50;
    matches!(error.raw_os_error(), Some(ERROR_INVALID_FUNCTION | ERROR_NOT_SUPPORTED))
}
