//! zot's own files: its state folder, an extension's manifest, and the first row of a session.

use std::env;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shared_protocol::null_as_default;

use super::{FileError, open_regular, read_small, without_bom};

/// Where zot keeps sessions, settings, skills and extensions. zot does not tell an extension, so
/// this follows the same rules as zot does.
pub fn state_dir() -> PathBuf {
    locate(env::consts::OS, |name| {
        env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    })
}

fn locate(os: &str, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
    let platform = || match os {
        "macos" => Some(variable("HOME")?.join("Library").join("Application Support")),
        "windows" => variable("LOCALAPPDATA"),
        _ => Some(variable("HOME")?.join(".local").join("state")),
    };
    variable("ZOT_HOME")
        .or_else(|| Some(variable("XDG_STATE_HOME").or_else(platform)?.join("zot")))
        .unwrap_or_else(|| ".zot".into())
}

/// An extension's `extension.json`. The fields are in alphabetical order, as `zot ext enable`
/// writes them.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
pub struct Manifest {
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    #[serde(deserialize_with = "null_as_default")]
    pub exec: String,
    #[serde(deserialize_with = "null_as_default")]
    pub language: String,
    #[serde(deserialize_with = "null_as_default")]
    pub name: String,
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub version: String,
}

impl Manifest {
    pub const FILE_NAME: &str = "extension.json";

    /// The manifest in the extension folder `dir`. A byte order mark is an error here, because
    /// zot would not load that extension either.
    pub fn read(dir: &Path) -> Result<Self, FileError> {
        let path = dir.join(Self::FILE_NAME);
        let bytes = read_small(&path)?;
        serde_json::from_slice(&bytes).map_err(|cause| FileError::new("read", &path, cause))
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }
}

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

/// The file of the session that was open when this process started. zot names it only to a process
/// that `/reload-ext` or its shell starts, and the user may have switched sessions since.
pub fn inherited_session_file() -> Option<PathBuf> {
    std::env::var_os("ZOT_SESSION_FILE").filter(|file| !file.is_empty()).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_folder_and_variables_win_on_all() {
        let cases: [(&str, &[&str], &str); 6] = [
            ("linux", &["HOME"], "HOME/.local/state/zot"),
            ("macos", &["HOME"], "HOME/Library/Application Support/zot"),
            ("windows", &["HOME", "LOCALAPPDATA"], "LOCALAPPDATA/zot"),
            ("macos", &["HOME", "XDG_STATE_HOME"], "XDG_STATE_HOME/zot"),
            ("windows", &["XDG_STATE_HOME", "ZOT_HOME"], "ZOT_HOME"),
            ("linux", &[], ".zot"),
        ];
        for (os, set, expected) in cases {
            assert_eq!(
                locate(os, |name| set.contains(&name).then(|| name.into())),
                PathBuf::from(expected)
            );
        }
    }
}
