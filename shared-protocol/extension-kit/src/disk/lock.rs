//! Keeps two processes from changing one file at once.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

/// Less than the 5 s that zot waits for its quickest request.
const MAX_WAIT: Duration = Duration::from_secs(4);

/// Exclusive until dropped or until the process dies.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Locks `lock_file`, which must never be replaced: a lock follows the file, not its name.
    pub fn acquire(lock_file: &Path) -> io::Result<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(lock_file)?;
        let deadline = Instant::now() + MAX_WAIT;
        while let Err(cause) = fs2::FileExt::try_lock_exclusive(&file) {
            if cause.raw_os_error() != fs2::lock_contended_error().raw_os_error() {
                return Err(cause);
            } else if Instant::now() >= deadline {
                let cause =
                    format!("another process has held its lock for {} s", MAX_WAIT.as_secs());
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            thread::sleep(Duration::from_micros(500));
        }
        Ok(Self { _file: file })
    }
}
