//! An extension's folder with its binary, as `install` and `package` lay it out.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use extension_kit::disk::Manifest;
use serde::{Deserialize, Serialize};

use crate::leaf::{Leaf, Profile, Target};
use crate::replace::{self, replace};
use crate::{manual, workspace};

pub struct Bundle {
    pub manifest: Manifest,
    pub record: Record,
    binary: PathBuf,
    manual: Vec<manual::Page>,
}

/// The list of files that xtask wrote into a folder. An upgrade or `uninstall` touches no others.
#[derive(Default, Deserialize, Serialize)]
pub struct Record {
    /// The binary first and the manifest last.
    pub files: Vec<String>,
    /// What the binary runs on, such as `linux-x86_64`.
    pub platform: String,
    /// The checksum of the sources that the binary was built from. `publish` compares it with the
    /// sources that it publishes, and refuses a package of others.
    pub fingerprint: Option<String>,
}

impl Record {
    pub const FILE_NAME: &str = ".bundle.json";

    /// `None` if the record is missing or damaged. One that names a file outside `folder` counts
    /// as damaged, since the files that it names get deleted.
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
    pub fn build(leaf: Leaf, target: &Target, profile: Profile) -> Result<Self> {
        Self::with_binary(leaf, leaf.build(target, profile)?, target)
    }

    fn with_binary(leaf: Leaf, binary: PathBuf, target: &Target) -> Result<Self> {
        let is_windows = target.os() == "windows";
        let program = format!("bin/{}{}", leaf.package(), if is_windows { ".exe" } else { "" });
        let mut manifest = leaf.manifest()?;
        manifest.exec = format!("./{program}");
        if is_windows {
            // There zot takes only a backslash for a separator.
            manifest.exec = manifest.exec.replace('/', "\\");
        }
        let manual = manual::pages(leaf)?;
        let mut files = vec![program];
        files.extend(manual.iter().map(|page| page.path.clone()));
        files.push(Manifest::FILE_NAME.into());
        let record = Record { files, platform: target.platform(), fingerprint: None };
        Ok(Self { manifest, record, binary, manual })
    }

    /// Replaces only files that an earlier bundle put there, and keeps the `enabled` flag.
    pub fn write_into(&self, folder: &Path) -> Result<()> {
        let ours = Record::read(folder).unwrap_or_default().files;
        let is_foreign =
            |file: &&String| !ours.contains(file) && folder.join(file).symlink_metadata().is_ok();
        // The search starts at the manifest, which is the most telling file to name in the error.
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
        // Write the record first. If we fail halfway, the next run then knows the files as ours.
        replace(folder, Record::FILE_NAME, |draft| Ok(fs::write(draft, pretty(&self.record)?)?))?;
        let program = self.record.files.first().context("the bundle has no binary")?;
        replace(folder, program, |draft| workspace::copy(&self.binary, draft))?;
        for page in &self.manual {
            replace(folder, &page.path, |draft| Ok(fs::write(draft, &page.content)?))?;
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
        Bundle::with_binary(Leaf::Copy, sandbox.write("binary", binary), &Target::default())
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
        let home = sandbox.path("state");
        let folder = home.join("copy");
        // The command interpreter serves as a binary that runs until its input ends.
        let bundle =
            Bundle::with_binary(Leaf::Copy, std::env::var("ComSpec")?.into(), &Target::default())?;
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
