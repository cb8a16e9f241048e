//! Files that several zot windows share: locked, and replaced whole or not at all.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

/// Under the 5 s that zot allows its quickest request.
const LOCK_PATIENCE: Duration = Duration::from_secs(4);
const SMALL_FILE_LIMIT: u64 = 4 << 20;

#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    action: &'static str,
    path: PathBuf,
    cause: Box<dyn Error + Send + Sync>,
}

impl FileError {
    pub fn new(
        action: &'static str,
        path: &Path,
        cause: impl Into<Box<dyn Error + Send + Sync>>,
    ) -> Self {
        Self { action, path: path.into(), cause: cause.into() }
    }
}

pub fn without_bom(mut bytes: &[u8]) -> &[u8] {
    while let Some(rest) = bytes.strip_prefix("\u{feff}".as_bytes()) {
        bytes = rest;
    }
    bytes
}

fn require_regular(metadata: &fs::Metadata) -> io::Result<()> {
    if metadata.is_file() { Ok(()) } else { Err(io::Error::other("not a regular file")) }
}

/// Opens for reading, but never a FIFO or a device, which could block for good.
pub fn open_regular(path: &Path) -> io::Result<File> {
    require_regular(&fs::metadata(path)?)?;
    File::open(path)
}

/// Reads a manifest or a settings file.
pub fn read_small(path: &Path) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    match open_regular(path)
        .and_then(|file| file.take(SMALL_FILE_LIMIT + 1).read_to_end(&mut bytes))
    {
        Ok(size) if size as u64 > SMALL_FILE_LIMIT => {
            Err(FileError::new("read", path, "larger than 4 MiB"))
        }
        Ok(_) => Ok(bytes),
        Err(cause) => Err(FileError::new("read", path, cause)),
    }
}

/// As [`read_small`], but a missing file is an empty one.
pub fn read_small_or_empty(path: &Path) -> Result<Vec<u8>, FileError> {
    read_small(path).or_else(|error| match error.cause.downcast_ref::<io::Error>() {
        Some(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        _ => Err(error),
    })
}

/// Where a write to `path` lands: the end of its links, even if that does not exist yet.
pub fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |path: &PathBuf| Some(folder_of(path).join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

/// `path` as a user wrote it: `~` is their home, and a relative one starts at `base`.
pub fn expand(path: &Path, base: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(below), Some(home)) => home.join(below),
        _ => base.join(path),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Who may read a file that did not exist before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Owner,
    /// What the umask allows.
    Usual,
}

/// A file's next content, unseen until it is committed.
pub struct Draft {
    temporary: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// How the name of a draft starts; a killed process leaves one behind.
    pub const PREFIX: &str = ".draft-";

    /// Writes through a symlink, and keeps the permissions of an existing file.
    pub fn of(path: &Path, access: Access) -> io::Result<Self> {
        let target = follow_links(path);
        Self::within(folder_of(&target), target.clone(), access)
    }

    /// Drafts in `folder`, which must be on the same file system as `target`, not a link.
    pub fn within(folder: &Path, target: PathBuf, access: Access) -> io::Result<Self> {
        let existing = match fs::metadata(&target) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            other => Some(other?),
        };
        if let Some(existing) = &existing {
            require_regular(existing)?;
            // A rename would get past the file's own write protection.
            File::options().append(true).open(&target)?;
        }
        let private = access == Access::Owner || existing.is_some();
        let temporary = tempfile::Builder::new()
            .prefix(Self::PREFIX)
            .make_in(folder, |path| create_new(path, private))?;
        if let Some(existing) = existing {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Self { temporary, target })
    }

    pub fn fill(mut self, bytes: &[u8]) -> io::Result<Self> {
        self.temporary.as_file_mut().write_all(bytes)?;
        Ok(self)
    }

    /// Replaces the file, and returns when that would survive a power cut.
    pub fn commit(self) -> io::Result<()> {
        self.temporary.as_file().sync_all()?;
        self.temporary.persist(&self.target)?;
        sync_folder_of(&self.target)
    }

    /// Fails with `AlreadyExists` rather than replace anything. Nothing is at risk, so it does
    /// not wait for the disk.
    pub fn commit_new(self) -> io::Result<()> {
        self.temporary.persist_noclobber(&self.target)?;
        Ok(())
    }
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn create_new(path: &Path, private: bool) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if private { 0o600 } else { 0o666 });
    options.write(true).create_new(true).open(path)
}

/// Gives `path` the content `bytes` through a [`Draft`].
pub fn replace(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    Draft::of(path, access)?.fill(bytes)?.commit()
}

/// Makes the creation or renaming of `path` durable. Windows cannot open a folder for that.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder_of(path))?.sync_all() } else { Ok(()) }
}

/// Exclusive until dropped or until the process dies.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Locks `lock_file`, which must never be replaced: a lock follows the file, not its name.
    pub fn acquire(lock_file: &Path) -> io::Result<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(lock_file)?;
        let deadline = Instant::now() + LOCK_PATIENCE;
        loop {
            match fs2::FileExt::try_lock_exclusive(&file) {
                Ok(()) => return Ok(Self { _file: file }),
                Err(cause)
                    if cause.raw_os_error() != fs2::lock_contended_error().raw_os_error() =>
                {
                    return Err(cause);
                }
                Err(_) if Instant::now() < deadline => thread::sleep(Duration::from_micros(500)),
                Err(_) => {
                    let cause = format!(
                        "another process has held its lock for {} s",
                        LOCK_PATIENCE.as_secs()
                    );
                    return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_is_unseen_until_committed_and_a_new_one_replaces_nothing() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("file");
        let draft = Draft::of(&path, Access::Usual)?.fill(b"late")?;
        assert!(!path.exists());
        fs::write(&path, "first")?;
        assert_eq!(
            draft.commit_new().map_err(|cause| cause.kind()),
            Err(io::ErrorKind::AlreadyExists)
        );
        assert_eq!(fs::read(&path)?, b"first");
        assert_eq!(fs::read_dir(folder.path())?.count(), 1);
        Ok(())
    }

    #[cfg(unix)]
    #[test]
    fn replacing_follows_a_link_and_keeps_the_mode() -> io::Result<()> {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir()?;
        let (link, real) = (folder.path().join("link"), folder.path().join("real"));
        symlink("real", &link)?;
        replace(&link, b"one", Access::Owner)?;
        assert_eq!(fs::metadata(&real)?.permissions().mode() & 0o777, 0o600);
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640))?;
        replace(&link, b"two", Access::Usual)?;
        assert!(link.is_symlink());
        assert_eq!(
            (fs::read(&real)?, fs::metadata(&real)?.permissions().mode() & 0o777),
            (b"two".into(), 0o640)
        );
        Ok(())
    }
}
