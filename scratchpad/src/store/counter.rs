//! The highest number given out, and the version of the notes file that scratchpad last saw.
//! While that version is current, adding a note need not read the others.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use extension_kit::disk;

use crate::notes::{MAX_NUMBER, Number};

/// Differs after any write to a file. It is all zeros for a file that does not exist.
#[derive(Clone, Copy, Default, Hash, PartialEq, Eq)]
pub struct Version {
    pub size: u64,
    /// In nanoseconds since 1970.
    pub modified: u128,
    /// On Unix, the time of any change. Unlike `modified`, no program can set it back.
    changed: u128,
    inode: u64,
}

impl Version {
    pub fn at(path: &Path) -> io::Result<Self> {
        match fs::metadata(path) {
            Err(cause) if super::folders::is_absent(&cause) => Ok(Self::default()),
            metadata => Ok(Self::of(&metadata?)),
        }
    }

    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let (seconds, nanos) = (metadata.ctime(), metadata.ctime_nsec());
            let nanos = i128::from(seconds) * 1_000_000_000 + i128::from(nanos);
            (nanos.unsigned_abs(), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (0, 0);
        let age = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self { size: metadata.len(), modified: age.unwrap_or_default().as_nanos(), changed, inode }
    }

    pub fn exists(self) -> bool {
        self != Self::default()
    }

    /// Whether both are one file, perhaps moved to another folder or disk.
    pub fn looks_like(self, other: Self) -> bool {
        self.exists() && (self.size, self.modified) == (other.size, other.modified)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Counter {
    pub seen: Version,
    /// What `highest` was at the last rewrite. No removed note has a higher number.
    pub retired: Number,
    pub highest: Number,
}

impl Counter {
    /// A missing or damaged counter is all zeros, which sends the caller to the notes file.
    pub fn read(path: &Path) -> Self {
        let bytes = disk::read_small(path).unwrap_or_default();
        Self::parse(&String::from_utf8_lossy(&bytes)).unwrap_or_default()
    }

    fn parse(text: &str) -> Option<Self> {
        let fields: Option<Vec<u128>> = text.split_whitespace().map(|n| n.parse().ok()).collect();
        let [size, modified, changed, inode, retired, highest] = match fields?[..] {
            // Format 1.
            [size, modified, highest] => [size, modified, 0, 0, 0, highest],
            ref all => all.try_into().ok()?,
        };
        let number = |field| Number::try_from(field).ok().filter(|&number| number <= MAX_NUMBER);
        let (size, inode) = (size.try_into().ok()?, inode.try_into().ok()?);
        let seen = Version { size, modified, changed, inode };
        Some(Self { seen, retired: number(retired)?, highest: number(highest)? })
    }

    /// Its fields have fixed widths, so that it can be overwritten in place.
    pub fn to_line(self) -> String {
        let Self { seen: Version { size, modified, changed, inode }, retired, highest } = self;
        format!("{size:020} {modified:030} {changed:030} {inode:020} {retired:020} {highest:020}\n")
    }
}
