//! Keeps two processes from changing one file at once.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

/// zot waits only 5 s for the system prompt. Giving up sooner leaves time to reply with an error.
const MAX_WAIT: Duration = Duration::from_secs(4);

/// An exclusive lock. It is released when it is dropped, or when the process dies.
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
            }
            if Instant::now() >= deadline {
                let cause =
                    format!("another process has held its lock for {} s", MAX_WAIT.as_secs());
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            thread::sleep(Duration::from_micros(500));
        }
        Ok(Self { _file: file })
    }
}
