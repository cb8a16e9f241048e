//! `cargo xtask sync`: the files that let a leaf's folder be installed on its own. zot copies the
//! content of a file's link, so links give the copy all that it needs to build.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use extension_kit::disk::Manifest;

use crate::bundle::pretty;
use crate::leaf::Leaf;
use crate::workspace::{self, files_below, shell_in, sources_of};

/// The folder of links in each leaf.
pub const LINKS: &str = ".workspace";

pub fn run() -> Result<()> {
    for &leaf in Leaf::all() {
        for (file, content) in generated(leaf)? {
            fs::write(leaf.folder().join(file), content)?;
        }
        #[cfg(unix)]
        fs::set_permissions(
            leaf.folder().join("launch"),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )?;
        if !has_current_links(&leaf.folder())? {
            relink(&leaf.folder())?;
        }
    }
    Ok(())
}

/// Fails if `sync` would change anything.
pub fn check(leaf: Leaf) -> Result<()> {
    for (file, content) in generated(leaf)? {
        let found = fs::read_to_string(leaf.folder().join(file)).unwrap_or_default();
        ensure!(found == content, "{leaf}/{file} is out of date; run `cargo xtask sync`");
    }
    ensure!(
        has_current_links(&leaf.folder())?,
        "{leaf}/{LINKS} is out of date; run `cargo xtask sync`"
    );
    Ok(())
}

fn generated(leaf: Leaf) -> Result<[(&'static str, String); 3]> {
    const SCRIPT: &str = "xtask/launcher/stand-in.sh";
    let manifest = leaf.manifest()?;
    // The launcher answers these while there is no binary. A test holds them to the binary's.
    let commands = match leaf {
        Leaf::Scratchpad => "notes note clear-notes",
        Leaf::Copy => "copy",
        Leaf::SkillCmds => "skill-cmds",
    };
    // The script is copied, not linked, so that it can still answer in a clone without links.
    let launch = format!(
        "#!/bin/sh\n# Written by `cargo xtask sync`, from {SCRIPT}.\n\
         name={leaf}\nversion={}\ncommands='{commands}'\n\n{}",
        manifest.version,
        fs::read_to_string(workspace::root().join(SCRIPT))?
    );
    Ok([
        (Manifest::FILE_NAME, pretty(&manifest)?),
        ("launch", launch),
        (".gitignore", "/built/\n".into()),
    ])
}

/// Each link's place below [`LINKS`], and its target.
fn links() -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut files = vec![PathBuf::from("Cargo.toml"), PathBuf::from("Cargo.lock")];
    for shared in ["shared-protocol", "shared-protocol/extension-kit"].map(Path::new) {
        files.push(shared.join("Cargo.toml"));
        for source in sources_of(&workspace::root().join(shared))? {
            files.push(shared.join(source));
        }
    }
    let mut links = vec![("start.sh".into(), "../../xtask/launcher/start.sh".into())];
    for file in files {
        let up: PathBuf = std::iter::repeat_n("..", file.components().count() + 1).collect();
        links.push((file.clone(), up.join(file)));
    }
    links.sort();
    Ok(links)
}

fn has_current_links(leaf_folder: &Path) -> Result<bool> {
    let folder = leaf_folder.join(LINKS);
    let (places, targets): (Vec<_>, Vec<_>) = links()?.into_iter().unzip();
    let leads_to = |(place, target): (&PathBuf, PathBuf)| leads_to(&folder.join(place), &target);
    Ok(folder.is_dir()
        && files_below(&folder)? == places
        && places.iter().zip(targets).all(leads_to))
}

fn leads_to(link: &Path, target: &Path) -> bool {
    if cfg!(unix) {
        return fs::read_link(link).is_ok_and(|found| found == target);
    }
    // In place of a link, Git for Windows makes a file that holds the target's path.
    fs::read_to_string(link).is_ok_and(|text| {
        Path::new(&text) == target
            || fs::read_to_string(link.with_file_name(target)).is_ok_and(|real| real == text)
    })
}

#[cfg(unix)]
fn relink(leaf_folder: &Path) -> Result<()> {
    let sh = shell_in(leaf_folder.join(LINKS))?;
    sh.remove_path(sh.current_dir())?;
    for (place, target) in links()? {
        sh.create_dir(place.with_file_name(""))?;
        std::os::unix::fs::symlink(target, sh.current_dir().join(place))?;
    }
    Ok(())
}

#[cfg(not(unix))]
fn relink(leaf_folder: &Path) -> Result<()> {
    anyhow::bail!("the links in {} can only be made on Linux or macOS", leaf_folder.display())
}

#[cfg(test)]
mod tests {
    use fake_zot::Sandbox;

    use super::*;

    #[test]
    fn manifests_launchers_and_links_have_not_drifted() -> Result<()> {
        Leaf::all().iter().try_for_each(|&leaf| check(leaf))
    }

    #[test]
    fn a_missing_link_or_a_wrong_one_is_noticed_on_every_system() -> Result<()> {
        let sandbox = Sandbox::default();
        let leaf = sandbox.path("project");
        #[cfg(unix)]
        relink(&leaf)?;
        #[cfg(windows)]
        for (place, target) in links()? {
            let target = target.to_string_lossy().replace('\\', "/");
            sandbox.write(&format!("project/{LINKS}/{}", place.display()), target);
        }
        assert!(has_current_links(&leaf)?);
        fs::remove_file(leaf.join(LINKS).join("Cargo.lock"))?;
        assert!(!has_current_links(&leaf)?);
        fs::write(leaf.join(LINKS).join("Cargo.lock"), "../Cargo.lock")?;
        assert!(!has_current_links(&leaf)?);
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
