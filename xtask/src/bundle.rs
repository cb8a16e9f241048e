//! An extension's folder with its binary, as `install` and `package` lay it out.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use shared_protocol::disk::Manifest;

use crate::leaf::{Leaf, Target};
use crate::workspace;

pub struct Bundle {
    pub manifest: Manifest,
    record: Record,
    /// The source of each of the record's files but the manifest.
    sources: Vec<PathBuf>,
}

/// Says which files in a folder are ours.
#[derive(Default, Deserialize, Serialize)]
pub struct Record {
    /// The binary first and the manifest last.
    pub files: Vec<String>,
    pub platform: String,
    /// The launcher's checksum of the sources, where `publish` may want the binary.
    pub fingerprint: Option<String>,
}

impl Record {
    pub const FILE_NAME: &str = ".bundle.json";

    pub fn read(folder: &Path) -> Option<Self> {
        let record: Self =
            serde_json::from_slice(&fs::read(folder.join(Self::FILE_NAME)).ok()?).ok()?;
        let stays_inside = |file: &String| {
            Path::new(file).components().all(|part| matches!(part, std::path::Component::Normal(_)))
        };
        record.files.iter().all(stays_inside).then_some(record)
    }
}

impl Bundle {
    pub fn build(leaf: Leaf, target: &Target) -> Result<Self> {
        let mut bundle = Self::around(leaf, leaf.build(target)?, target)?;
        bundle.record.fingerprint = cfg!(unix).then(|| leaf.fingerprint()).transpose()?;
        Ok(bundle)
    }

    fn around(leaf: Leaf, binary: PathBuf, target: &Target) -> Result<Self> {
        // On Windows zot takes only a backslash for a separator.
        let (suffix, separator) = if target.os() == "windows" { (".exe", "\\") } else { ("", "/") };
        let program = format!("bin/{}{suffix}", leaf.package());
        let manifest =
            Manifest { exec: format!("./{program}").replace('/', separator), ..leaf.manifest()? };
        let files = vec![program, "README.md".into(), "LICENSE".into(), Manifest::FILE_NAME.into()];
        let sources =
            vec![binary, leaf.folder().join("README.md"), workspace::root().join("LICENSE")];
        Ok(Self {
            manifest,
            record: Record { files, platform: target.platform(), fingerprint: None },
            sources,
        })
    }

    /// Replaces only files that an earlier bundle put there, and keeps the `enabled` flag.
    pub fn write_into(&self, folder: &Path) -> Result<()> {
        let ours = Record::read(folder).unwrap_or_default().files;
        let is_foreign =
            |file: &&String| !ours.contains(file) && folder.join(file).symlink_metadata().is_ok();
        if let Some(file) = self.record.files.iter().rfind(is_foreign) {
            let name = folder.file_name().unwrap_or_default().display();
            bail!(
                "{} was not installed by xtask; remove it first, as with `zot ext remove {name}`",
                folder.join(file).display()
            );
        }
        let enabled =
            Manifest::read(folder).map_or(self.manifest.enabled, |installed| installed.enabled);
        // The record goes first, so that a run that fails half way can be repeated.
        swap_in(&folder.join(Record::FILE_NAME), |draft| {
            Ok(fs::write(draft, pretty(&self.record)?)?)
        })?;
        for (file, source) in self.record.files.iter().zip(&self.sources) {
            swap_in(&folder.join(file), |draft| workspace::copy(source, draft))?;
        }
        let manifest = pretty(&Manifest { enabled, ..self.manifest.clone() })?;
        swap_in(&folder.join(Manifest::FILE_NAME), |draft| Ok(fs::write(draft, manifest)?))
    }
}

pub fn pretty(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

/// By rename, which leaves a running binary undisturbed.
fn swap_in(path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let swap = || -> Result<()> {
        let folder = path.parent().context("no folder")?;
        fs::create_dir_all(folder)?;
        let drafts = tempfile::Builder::new().prefix(".draft-").tempdir_in(folder)?;
        let draft = drafts.path().join("new");
        write(&draft)?;
        // Windows moves a running binary aside, but does not replace it.
        if cfg!(windows) && path.exists() {
            fs::rename(path, drafts.path().join("old"))?;
        }
        Ok(fs::rename(draft, path)?)
    };
    swap().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use fake_zot::Sandbox;

    use super::*;

    fn bundle(sandbox: &Sandbox, binary: &str) -> Result<Bundle> {
        Bundle::around(Leaf::Copy, sandbox.write("binary", binary), &Target::default())
    }

    #[test]
    fn an_upgrade_keeps_the_flag_and_other_files_and_so_does_uninstalling() -> Result<()> {
        let sandbox = Sandbox::default();
        let folder = sandbox.path("state/extensions/copy");
        bundle(&sandbox, "old")?.write_into(&folder)?;
        let disabled = Manifest { enabled: Some(false), ..Manifest::read(&folder)? };
        sandbox.write("state/extensions/copy/extension.json", pretty(&disabled)?);
        sandbox.write("state/extensions/copy/mine.txt", "mine");
        bundle(&sandbox, "new")?.write_into(&folder)?;
        assert_eq!(Manifest::read(&folder)?, disabled);
        assert_eq!(fs::read(folder.join(&disabled.exec))?, b"new");
        crate::uninstall::remove(&folder)?;
        assert_eq!(workspace::files_below(&folder)?, [Path::new("mine.txt")]);
        bundle(&sandbox, "again")?.write_into(&folder)
    }

    #[test]
    fn a_folder_of_another_origin_is_left_alone() -> Result<()> {
        let sandbox = Sandbox::default();
        let folder = sandbox.path("state/extensions/copy");
        sandbox.write("state/extensions/copy/extension.json", "theirs");
        assert!(
            bundle(&sandbox, "ours")?
                .write_into(&folder)
                .is_err_and(|error| error.to_string().contains("zot ext remove copy"))
        );
        assert!(crate::uninstall::remove(&folder).is_err());
        assert_eq!(workspace::files_below(&folder)?, [Path::new("extension.json")]);
        Ok(())
    }
}
