//! Waiting until a write would survive a power cut.

use std::fs::File;
use std::io;
use std::path::Path;

use super::path::folder_of;

/// Succeeds on a file system that cannot sync at all: there is nothing more to wait for.
pub fn sync_file(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    // On macOS that was `F_FULLFSYNC`. SMB shares refuse it, but take the plain call.
    #[cfg(target_os = "macos")]
    let synced = match synced {
        Err(cause) if is_unsupported(&cause) => {
            Ok(rustix::fs::fsync(file).map_err(io::Error::from))
        }
        other => other.map(Ok),
    }
    .flatten();
    synced.or_else(|cause| if is_unsupported(&cause) { Ok(()) } else { Err(cause) })
}

/// Makes the creation or renaming of `path` durable. Windows cannot open a folder for that.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    if cfg!(unix) { sync_file(&File::open(folder_of(path))?) } else { Ok(()) }
}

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
