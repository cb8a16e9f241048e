//! The highest number given out, so that adding a note need not read the others.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::row::Number;

/// A file's size and time of change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version {
    size: u64,
    modified: u128,
}

impl Version {
    pub(super) fn of(file: &Path) -> Option<Self> {
        let metadata = fs::metadata(file).ok()?;
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos();
        Some(Self { size: metadata.len(), modified })
    }
}

/// Only a shortcut: it counts for the one version of the notes file that it was saved with.
pub(super) struct Counter<'a> {
    pub path: PathBuf,
    pub notes_file: &'a Path,
}

impl Counter<'_> {
    pub fn highest(&self) -> Option<Number> {
        fs::read_to_string(&self.path)
            .ok()?
            .strip_prefix(&self.prefix()?)?
            .strip_suffix('\n')?
            .parse()
            .ok()
    }

    pub fn save(&self, highest: Number) {
        let Some(prefix) = self.prefix() else { return };
        // Fixed widths let it be overwritten in place; truncating would cost a flush on ext4.
        let file = File::options().write(true).create(true).truncate(false).open(&self.path);
        // Without it, the next note is numbered by reading the file.
        let _ =
            file.and_then(|mut file| file.write_all(format!("{prefix}{highest:020}\n").as_bytes()));
    }

    fn prefix(&self) -> Option<String> {
        let Version { size, modified } = Version::of(self.notes_file)?;
        Some(format!("{size:020} {modified:030} "))
    }
}
