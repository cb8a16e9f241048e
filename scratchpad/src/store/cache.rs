//! Spares an open panel from parsing the file again for each key.

use std::path::PathBuf;
use std::rc::{Rc, Weak};

use super::counter::Version;
use super::location::Location;
use super::notes_file::{self, Snapshot};
use crate::error::Error;
use crate::notebook::Notebook;
use crate::row::Number;

/// The notebook that was last read or written, for as long as someone else holds it.
/// It is used only while its file is unchanged.
#[derive(Default)]
pub struct Cache {
    file: PathBuf,
    version: Version,
    notebook: Weak<Notebook>,
}

impl Cache {
    pub fn load(&mut self, location: &Location, retired: Number) -> Result<Snapshot, Error> {
        let version = location.version()?;
        if let Some(notebook) = self.notebook.upgrade()
            && (&self.file, self.version) == (&location.file, version)
        {
            return Ok(Snapshot { notebook, version });
        }
        let snapshot = version.exists().then(|| notes_file::read(&location.file, retired));
        let snapshot = snapshot.transpose().map_err(|cause| location.cannot("read", cause))?;
        let snapshot = snapshot.unwrap_or_default();
        self.remember(location, &snapshot.notebook, snapshot.version);
        Ok(snapshot)
    }

    pub fn remember(&mut self, location: &Location, notebook: &Rc<Notebook>, version: Version) {
        *self = Self { file: location.file.clone(), version, notebook: Rc::downgrade(notebook) };
    }
}
