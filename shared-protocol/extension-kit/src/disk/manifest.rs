//! `extension.json`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use shared_protocol::null_as_default;

use super::error::FileError;
use super::read::read_small;

/// Fields stand in the order that `zot ext enable` writes them.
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
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl Manifest {
    pub const FILE_NAME: &str = "extension.json";

    /// The manifest in the extension folder `dir`. As strict as zot, which refuses a BOM.
    pub fn read(dir: &Path) -> Result<Self, FileError> {
        let path = dir.join(Self::FILE_NAME);
        let bytes = read_small(&path)?;
        serde_json::from_slice(&bytes).map_err(|cause| FileError::new("read", &path, cause))
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }
}
