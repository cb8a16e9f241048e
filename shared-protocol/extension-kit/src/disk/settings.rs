//! An extension's settings: one JSON object in zot's state folder.

use std::fs;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::draft::{Access, replace};
use super::lock::Lock;
use super::{FileError, read_small_or_empty, without_bom};

/// Reads the settings. A missing or blank file counts as an empty object, and a damaged one is an
/// error.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    typed(path, read_object(path)?)
}

/// Edits the object under a lock and gives the new settings. Keys that `change` leaves alone
/// are kept, and a file that does not read as a `T` is never overwritten.
pub fn update<T: DeserializeOwned>(
    path: &Path,
    change: impl FnOnce(&mut Map<String, Value>),
) -> Result<T, FileError> {
    let cannot_save = |cause| FileError::new("save", path, cause);
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(cannot_save)?;
    let _lock = Lock::acquire(&path.with_added_extension("lock")).map_err(cannot_save)?;
    let mut object = read_object(path)?;
    // Check before the change, which could hide the damage by overwriting a bad value.
    typed::<T>(path, object.clone())?;
    change(&mut object);
    let settings = typed(path, object.clone())?;
    let text = format!("{:#}\n", Value::Object(object));
    // A sync that failed is not reported, because the file has the new settings all the same.
    let _ = replace(path, text.as_bytes(), Access::Owner).map_err(cannot_save)?;
    Ok(settings)
}

fn read_object(path: &Path) -> Result<Map<String, Value>, FileError> {
    let bytes = read_small_or_empty(path)?;
    match without_bom(&bytes).trim_ascii_end() {
        [] => Ok(Map::new()),
        json => serde_json::from_slice(json).map_err(|cause| FileError::new("read", path, cause)),
    }
}

fn typed<T: DeserializeOwned>(path: &Path, object: Map<String, Value>) -> Result<T, FileError> {
    serde_json::from_value(Value::Object(object))
        .map_err(|cause| FileError::new("read", path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Default, PartialEq, serde::Deserialize)]
    #[serde(default)]
    struct Settings {
        on: bool,
    }

    fn switch_on(content: &str) -> (Option<Settings>, String) {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let path = folder.path().join("x.json");
        fs::write(&path, content).expect("a writable folder");
        let saved = update(&path, |object| drop(object.insert("on".into(), true.into())));
        (saved.ok(), fs::read_to_string(&path).expect("the file"))
    }

    #[test]
    fn unknown_keys_survive_in_a_file_saved_by_an_editor() {
        let expected = (Some(Settings { on: true }), "{\n  \"z\": 1,\n  \"on\": true\n}\n".into());
        assert_eq!(switch_on("\u{feff}{\r\n\"z\": 1}\r\n"), expected);
    }

    #[test]
    fn a_damaged_file_is_left_as_it_is() {
        for damaged in ["{\"on\":", "[]", "{\"on\":\"maybe\"}"] {
            assert_eq!(switch_on(damaged), (None, damaged.into()));
        }
    }
}
