//! `cargo xtask sync`: writes the files that let a leaf's folder be installed on its own.
//!
//! `zot ext install` copies only that one folder, but building it also takes the shared crates and
//! the workspace's `Cargo.toml` and `Cargo.lock`. So the leaf holds a link to each of those files.
//! zot copies the content of a link to a file, and fails on a link to a folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::leaf::Leaf;
use crate::workspace::{self, sources_of};

/// The folder of links in each leaf.
pub const LINKS: &str = ".workspace";

#[cfg(unix)]
pub fn run() -> Result<()> {
    use std::os::unix::fs::{PermissionsExt, symlink};
    for &leaf in Leaf::all() {
        let sh = workspace::shell_in(leaf.folder())?;
        sh.write_file("launch", launcher(leaf)?)?;
        fs::set_permissions(leaf.folder().join("launch"), PermissionsExt::from_mode(0o755))?;
        sh.remove_path(LINKS)?;
        for (place, source) in links()? {
            // From the link's folder, climb to `LINKS`, and on through the leaf to the workspace.
            let up = "../".repeat(place.components().count() + 1);
            let link = leaf.folder().join(LINKS).join(place);
            sh.create_dir(link.with_file_name(""))?;
            symlink(Path::new(&up).join(source), link)?;
        }
    }
    Ok(())
}

#[cfg(not(unix))]
pub fn run() -> Result<()> {
    anyhow::bail!("the links can only be made on Linux or macOS")
}

/// The text of a leaf's `launch`.
pub fn launcher(leaf: Leaf) -> Result<String> {
    const SCRIPT: &str = "xtask/launcher/stand-in.sh";
    // The launcher answers these commands while there is no binary. A test checks that they are
    // the ones that the binary registers.
    let commands = match leaf {
        Leaf::Scratchpad => "notes note clear-notes",
        Leaf::Copy => "copy",
        Leaf::SkillCmds => "skill-cmds",
    };
    // The script is copied, not linked, so that it can still answer in a clone without links.
    Ok(format!(
        "#!/bin/sh\n# Written by `cargo xtask sync`, from {SCRIPT}.\n\
         name={leaf}\nversion={}\ncommands='{commands}'\n\n{}",
        leaf.manifest()?.version,
        fs::read_to_string(workspace::root().join(SCRIPT))?
    ))
}

/// Each link's place below [`LINKS`], and the file of the workspace that it stands for.
pub fn links() -> Result<BTreeMap<PathBuf, PathBuf>> {
    let mut files = vec![PathBuf::from("Cargo.toml"), PathBuf::from("Cargo.lock")];
    for shared in ["shared-protocol", "shared-protocol/extension-kit"].map(Path::new) {
        files.push(shared.join("Cargo.toml"));
        for source in sources_of(&workspace::root().join(shared))? {
            files.push(shared.join(source));
        }
    }
    let mut links: BTreeMap<_, _> = files.into_iter().map(|file| (file.clone(), file)).collect();
    links.insert("start.sh".into(), "xtask/launcher/start.sh".into());
    Ok(links)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launchers_and_links_have_not_drifted() -> Result<()> {
        const ADVICE: &str = "run `cargo xtask sync`";
        for &leaf in Leaf::all() {
            assert_eq!(
                fs::read_to_string(leaf.folder().join("launch"))?,
                launcher(leaf)?,
                "{ADVICE}"
            );
            let folder = leaf.folder().join(LINKS);
            assert_eq!(
                workspace::files_below(&folder)?,
                links()?.into_keys().collect::<Vec<_>>(),
                "{ADVICE}"
            );
            for (place, source) in links()? {
                let link = folder.join(place);
                let wanted = fs::read_to_string(workspace::root().join(source))?;
                let mut text = fs::read_to_string(&link)?;
                // In place of a link, Git for Windows makes a file that holds the target's path.
                if cfg!(windows) && text != wanted {
                    text = fs::read_to_string(link.with_file_name(text))?;
                }
                assert!(text == wanted, "{} is out of date; {ADVICE}", link.display());
            }
        }
        Ok(())
    }

    #[test]
    fn each_manifest_agrees_with_its_crate() -> Result<()> {
        for &leaf in Leaf::all() {
            let manifest = leaf.manifest()?;
            let package = format!(
                "name = \"zot-{}\"\nversion = \"{}\"\ndescription = \"{}\"\n",
                manifest.name, manifest.version, manifest.description
            );
            assert!(
                fs::read_to_string(leaf.folder().join("Cargo.toml"))?.contains(&package),
                "{package}"
            );
            assert_eq!(manifest.exec, "./launch");
            assert_eq!(manifest.args, [extension_kit::SERVE_FLAG]);
        }
        Ok(())
    }

    /// The names of the crates that the one in `folder` needs.
    fn dependencies_of(folder: &str) -> Result<Vec<String>> {
        let manifest = fs::read_to_string(workspace::root().join(folder).join("Cargo.toml"))?;
        let tables = manifest.split("\n[").filter(|table| table.contains("dependencies]"));
        let lines = tables.flat_map(|table| table.lines().skip(1));
        Ok(lines.filter_map(|line| Some(line.split_once(['.', ' '])?.0.into())).collect())
    }

    #[test]
    fn the_frames_need_only_serde_and_no_crate_needs_a_leaf() -> Result<()> {
        assert_eq!(dependencies_of("shared-protocol")?, ["serde", "serde_json"]);
        let shared = ["shared-protocol/extension-kit", "shared-protocol/fake-zot"];
        for folder in ["scratchpad", "copy", "skill-cmds", "xtask"].iter().chain(&shared) {
            let needed = dependencies_of(folder)?;
            assert!(needed.contains(&"serde_json".into()), "{folder}: {needed:?}");
            assert!(Leaf::all().iter().all(|leaf| !needed.contains(&leaf.package())), "{folder}");
        }
        Ok(())
    }
}
