//! What identifies a session file.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::read::{open_regular, without_bom};

/// The first row of a session file.
#[derive(Debug, Deserialize)]
pub struct SessionMeta {
    pub id: String,
    #[serde(default)]
    pub cwd: PathBuf,
    pub alias: Option<String>,
}

impl SessionMeta {
    /// `None` if `file` is not a readable session.
    pub fn read(file: &Path) -> Option<Self> {
        const MAX_ROW_BYTES: u64 = 1 << 20;
        #[derive(Deserialize)]
        struct MetaRow {
            meta: SessionMeta,
        }
        let mut line = Vec::new();
        let file = open_regular(file).ok()?;
        BufReader::with_capacity(1024, file.take(MAX_ROW_BYTES))
            .read_until(b'\n', &mut line)
            .ok()?;
        serde_json::from_slice::<MetaRow>(without_bom(&line)).ok().map(|row| row.meta)
    }
}

/// The session in which this process was started, by `/reload-ext` or from zot's shell.
/// Stale after the next session switch.
pub fn inherited_session_file() -> Option<PathBuf> {
    std::env::var_os("ZOT_SESSION_FILE").filter(|file| !file.is_empty()).map(PathBuf::from)
}
