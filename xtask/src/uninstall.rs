//! `cargo xtask uninstall`.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

use crate::bundle::Record;
use crate::install::Scope;
use crate::leaf::Leaf;
use crate::replace;

/// Remove an installed extension; notes and settings stay
#[derive(clap::Args)]
pub struct Uninstall {
    name: Leaf,
    #[command(flatten)]
    scope: Scope,
}

impl Uninstall {
    pub fn run(self) -> Result<()> {
        let folder = self.scope.extensions_folder()?.join(self.name.to_string());
        let remains = remove(&folder)?;
        println!("removed {} from {}{remains}", self.name, folder.display());
        Ok(())
    }
}

/// Removes the files that xtask installed in `folder`. Gives the end of the reply: words on what
/// remains, or nothing if all is gone.
pub fn remove(folder: &Path) -> Result<&'static str> {
    replace::sweep(folder);
    ensure!(folder.exists(), "nothing is installed in {}", folder.display());
    let is_empty = || extension_kit::disk::children(folder).next().is_none();
    let files = match Record::read(folder) {
        Some(record) => record.files,
        None if is_empty() => Vec::new(),
        None => bail!("{} was not installed by xtask; use `zot ext remove`", folder.display()),
    };
    // The manifest goes first, so that zot never finds one without its binary.
    for file in files.iter().rev().map(String::as_str).chain([Record::FILE_NAME]) {
        replace::remove(folder, file)?;
    }
    let is_swept = replace::sweep(folder);
    for entry in WalkDir::new(folder).contents_first(true).into_iter().flatten() {
        // `remove_dir` fails on a folder that is not empty, so the user's own files stay.
        if entry.file_type().is_dir() {
            let _ = fs::remove_dir(entry.path());
        }
    }
    if is_swept && !is_empty() {
        Ok(", which keeps the files that were not ours")
    } else if is_swept && (!folder.exists() || folder.is_symlink()) {
        Ok("")
    } else {
        // Either the binary is left, or the empty folder that the running process is in.
        Ok("\nWindows keeps a binary while it runs. Quit zot and run this again to delete it.")
    }
}
