//! What is kept on disk: zot's own files, and files that several zot windows share. Reading and
//! following paths are here, and writing is in `draft`.

mod draft;
mod lock;
mod repository;
pub mod settings;
mod zot;

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use sha2::{Digest, Sha256};

pub use self::draft::{
    Access, Draft, Replaced, replace, retry_while_held, save_json, sync_file, sync_folder_of,
};
pub use self::lock::Lock;
pub use self::repository::Repository;
pub use self::zot::{Manifest, SessionMeta, inherited_session_file, state_dir};

/// Reads as `cannot write /a/b: No space left on device`, where `write` is the action.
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

/// The limit of [`read_small`]. It keeps a huge file in a cloned repository from filling the
/// memory.
const MAX_SMALL_BYTES: u64 = 4 << 20;

/// `bytes` without the byte order marks that some editors put at the start of a UTF-8 file.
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

/// Whether the error says that nothing is at the path. That includes a path that leads through a
/// file where it needs a folder.
pub fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Reads a whole file, and gives no bytes if it does not exist.
pub fn read_or_empty(path: &Path) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    match open_regular(path).and_then(|mut file| file.read_to_end(&mut bytes)) {
        Err(cause) if !is_absent(&cause) => Err(FileError::new("read", path, cause)),
        _ => Ok(bytes),
    }
}

/// The paths in `folder`; none if it cannot be read.
pub fn children<P: AsRef<Path>>(folder: P) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The first 16 hex digits of a SHA-256, for the name of a file.
pub fn short_hash(parts: &[&[u8]]) -> String {
    let digest = parts.iter().fold(Sha256::new(), Digest::chain_update).finalize();
    let mut first_bytes = [0; 8];
    first_bytes.copy_from_slice(&digest[..8]);
    format!("{:016x}", u64::from_be_bytes(first_bytes))
}

/// Reads a file that people write by hand, such as a manifest or settings, of at most 4 MiB.
pub fn read_small(path: &Path) -> Result<Vec<u8>, FileError> {
    read_bounded(path).map_err(|cause| FileError::new("read", path, cause))
}

/// As [`read_small`], but a missing file is an empty one.
pub fn read_small_or_empty(path: &Path) -> Result<Vec<u8>, FileError> {
    match read_bounded(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        other => other.map_err(|cause| FileError::new("read", path, cause)),
    }
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let size = open_regular(path)?.take(MAX_SMALL_BYTES + 1).read_to_end(&mut bytes)?;
    if size as u64 > MAX_SMALL_BYTES {
        return Err(io::Error::other("larger than 4 MiB"));
    }
    Ok(bytes)
}

/// `path`, and then each path that its links lead to in turn.
pub fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    // Links can form a loop. This is where Linux gives up too.
    const MAX_LINKS: usize = 40;
    let next = |path: &PathBuf| Some(folder_of(path).join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

/// Where a write to `path` lands: the end of its links, even if that does not exist yet.
pub fn follow_links(path: &Path) -> PathBuf {
    link_chain(path).last().unwrap_or_default()
}

/// `path` as a user wrote it: `~` is their home, and a relative one starts at `base`.
pub fn expand(path: &Path, base: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(below), Some(home)) => home.join(below),
        _ => base.join(path),
    }
}

/// The system's time zone.
pub fn time_zone() -> TimeZone {
    // `TimeZone::system` lists every installed zone to find this one's name, which we do not need.
    // That would more than double the time of a `/copy file`, so read the zone's file directly
    // wherever `TZ` does not override it.
    if cfg!(unix)
        && std::env::var_os("TZ").is_none()
        && let Ok(bytes) = fs::read("/etc/localtime")
        && let Ok(zone) = TimeZone::tzif("", &bytes)
    {
        return zone;
    }
    TimeZone::system()
}

/// The folder that holds `path`. For a bare file name that is `.`, since "" cannot be opened.
fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
