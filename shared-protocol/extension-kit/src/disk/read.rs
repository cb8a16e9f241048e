//! Reading files that anyone may have put in place, and the error that names a file.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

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

const MAX_SMALL_BYTES: u64 = 4 << 20;

pub fn without_bom(mut bytes: &[u8]) -> &[u8] {
    while let Some(rest) = bytes.strip_prefix("\u{feff}".as_bytes()) {
        bytes = rest;
    }
    bytes
}

pub(super) fn require_regular(metadata: &fs::Metadata) -> io::Result<()> {
    if metadata.is_file() { Ok(()) } else { Err(io::Error::other("not a regular file")) }
}

/// Opens for reading, but never a FIFO or a device, which could block for good.
pub fn open_regular(path: &Path) -> io::Result<File> {
    require_regular(&fs::metadata(path)?)?;
    File::open(path)
}

/// Reads a file that people write by hand, such as a manifest or settings.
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
        Err(io::Error::other("larger than 4 MiB"))
    } else {
        Ok(bytes)
    }
}
