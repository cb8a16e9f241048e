//! An error that names the file and what was being done to it.

use std::error::Error;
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
