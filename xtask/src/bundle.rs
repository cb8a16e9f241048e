//! An extension's folder with its binary, as `install` and `package` lay it out.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use extension_kit::disk::Manifest;
use serde::{Deserialize, Serialize};

use crate::leaf::{Leaf, Target};
use crate::replace::{self, replace};
use crate::{manual, workspace};

pub struct Bundle {
    pub manifest: Manifest,
    pub record: Record,
    binary: PathBuf,
    manual: Vec<(String, Vec<u8>)>,
}

/// Says which files in a folder are ours.
#[derive(Default, Deserialize, Serialize)]
pub struct Record {
    /// The binary first and the manifest last.
    pub files: Vec<String>,
    pub platform: String,
    /// The launcher's checksum of the sources. `publish` takes only a package that has the right one.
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
        Self::around(leaf, leaf.build(target)?, target)
    }

    fn around(leaf: Leaf, binary: PathBuf, target: &Target) -> Result<Self> {
        // On Windows zot takes only a backslash for a separator.
        let (suffix, separator) = if target.os() == "windows" { (".exe", "\\") } else { ("", "/") };
        let program = format!("bin/{}{suffix}", leaf.package());
        let manifest =
            Manifest { exec: format!("./{program}").replace('/', separator), ..leaf.manifest()? };
        let manual = manual::files(leaf)?;
        let mut files = vec![program];
        files.extend(manual.iter().map(|(file, _)| file.clone()));
        files.push(Manifest::FILE_NAME.into());
        let record = Record { files, platform: target.platform(), fingerprint: None };
        Ok(Self { manifest, record, binary, manual })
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
        for dropped in ours.iter().filter(|file| !self.record.files.contains(file)) {
            replace::remove(folder, dropped)?;
        }
        // The record goes first, so that a run that fails half way can be repeated.
        replace(folder, Record::FILE_NAME, |draft| Ok(fs::write(draft, pretty(&self.record)?)?))?;
        replace(folder, &self.record.files[0], |draft| workspace::copy(&self.binary, draft))?;
        for (file, content) in &self.manual {
            replace(folder, file, |draft| Ok(fs::write(draft, content)?))?;
        }
        let manifest = pretty(&Manifest { enabled, ..self.manifest.clone() })?;
        replace(folder, Manifest::FILE_NAME, |draft| Ok(fs::write(draft, manifest)?))?;
        replace::sweep(folder);
        Ok(())
    }
}

fn pretty(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

#[cfg(test)]
mod tests {
    use fake_zot::Sandbox;

    use super::*;
    use crate::uninstall;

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
        sandbox.write("state/extensions/copy/.draft-a1b2c3/old", "from an earlier run");
        assert!(uninstall::remove(&folder)?.contains("not ours"));
        assert_eq!(workspace::files_below(&folder)?, [Path::new("mine.txt")]);
        bundle(&sandbox, "again")?.write_into(&folder)
    }

    #[cfg(unix)]
    #[test]
    fn nothing_is_said_to_remain_in_a_folder_behind_a_link() -> Result<()> {
        let sandbox = Sandbox::default();
        let folder = sandbox.path("state/copy");
        std::os::unix::fs::symlink(sandbox.path("home"), &folder)?;
        bundle(&sandbox, "ours")?.write_into(&folder)?;
        assert_eq!(uninstall::remove(&folder)?, "");
        assert_eq!(fs::read_dir(sandbox.path("home"))?.count(), 0);
        Ok(())
    }

    #[cfg(windows)]
    #[test]
    fn a_running_binary_is_upgraded_and_uninstalled_and_goes_once_it_has_stopped() -> Result<()> {
        use std::process::{Child, Command, Stdio};
        let sandbox = Sandbox::default();
        let (home, folder) = (sandbox.path("state"), sandbox.path("state/copy"));
        // The command interpreter serves as a binary that runs until its input ends.
        let bundle =
            Bundle::around(Leaf::Copy, std::env::var("ComSpec")?.into(), &Target::default())?;
        let start = || -> Result<Child> {
            let mut command = Command::new(folder.join(&bundle.manifest.exec));
            Ok(command.current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?)
        };
        let files = || workspace::files_below(&home);
        bundle.write_into(&folder)?;
        let installed = files()?;

        let mut running = start()?;
        bundle.write_into(&folder)?;
        assert_eq!(files()?.len(), installed.len() + 1, "the old binary is in use");
        running.wait()?;
        bundle.write_into(&folder)?;
        assert_eq!(files()?, installed);

        let mut running = start()?;
        assert!(uninstall::remove(&folder)?.contains("while it runs"));
        assert!(files()?.iter().all(|file| !file.starts_with("copy")));
        running.wait()?;
        assert_eq!(uninstall::remove(&folder)?, "");
        assert_eq!(fs::read_dir(&home)?.count(), 0);
        Ok(())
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
        assert!(uninstall::remove(&folder).is_err());
        assert_eq!(workspace::files_below(&folder)?, [Path::new("extension.json")]);
        Ok(())
    }
}
