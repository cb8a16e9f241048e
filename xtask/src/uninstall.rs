//! `cargo xtask uninstall`.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::bundle::Record;
use crate::install::Scope;
use crate::leaf::Leaf;

/// Remove an installed extension; notes and settings stay
#[derive(clap::Args)]
pub struct Uninstall {
    name: Leaf,
    #[command(flatten)]
    scope: Scope,
}

impl Uninstall {
    pub fn run(self) -> Result<()> {
        let folder = self.scope.home()?.join(self.name.to_string());
        ensure!(folder.exists(), "{} is not installed in {}", self.name, folder.display());
        remove(&folder)?;
        let rest = if folder.exists() { ", which keeps the files that were not ours" } else { "" };
        println!("removed {} from {}{rest}", self.name, folder.display());
        Ok(())
    }
}

pub fn remove(folder: &Path) -> Result<()> {
    let record = Record::read(folder).with_context(|| {
        format!("{} was not installed by xtask; use `zot ext remove`", folder.display())
    })?;
    // The manifest goes first, so that zot never finds one without its binary.
    for file in record
        .files
        .iter()
        .rev()
        .map(String::as_str)
        .chain([Record::FILE_NAME])
        .map(|file| folder.join(file))
    {
        match fs::remove_file(&file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {}
            removed => removed.with_context(|| format!("cannot remove {}", file.display()))?,
        }
    }
    for emptied in [&folder.join("bin"), folder] {
        // One that still holds something stays.
        let _ = fs::remove_dir(emptied);
    }
    Ok(())
}
