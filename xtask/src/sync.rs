//! `cargo xtask sync`: the files that let a leaf's folder be installed on its own. zot copies the
//! content of a file's link, so links give the copy all that it needs to build.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use shared_protocol::disk::Manifest;

use crate::bundle::pretty;
use crate::leaf::Leaf;
use crate::workspace::{self, files_below};

/// The folder of links in each leaf.
pub const LINKS: &str = ".workspace";

/// Rewrite each extension's manifest, launcher and links after a change to the workspace
#[derive(clap::Args)]
pub struct Sync {}

fn generated(leaf: Leaf) -> Result<[(&'static str, String); 3]> {
    let manifest = leaf.manifest()?;
    let launch = format!(
        "#!/bin/sh\n# Written by `cargo xtask sync`.\nname={leaf} version={} commands='{}'\n\
         case $0 in */*) cd \"${{0%/*}}\" || exit ;; esac\n. ./{LINKS}/launcher.sh\n",
        manifest.version,
        leaf.commands()
    );
    Ok([
        (Manifest::FILE_NAME, pretty(&manifest)?),
        ("launch", launch),
        (".gitignore", "/built/\n".into()),
    ])
}

/// Each link's place below [`LINKS`], and its target.
fn links() -> Result<Vec<(PathBuf, PathBuf)>> {
    let sources = Path::new("shared-protocol/src");
    let mut files =
        ["Cargo.toml", "Cargo.lock", "shared-protocol/Cargo.toml"].map(PathBuf::from).to_vec();
    let is_source = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "rs");
    files.extend(
        files_below(&workspace::root().join(sources))?
            .into_iter()
            .filter(is_source)
            .map(|file| sources.join(file)),
    );
    let places = files
        .into_iter()
        .map(|file| (file.clone(), file))
        .chain([("launcher.sh".into(), "xtask/launcher.sh".into())]);
    let link = |(place, file): (PathBuf, PathBuf)| {
        let up: PathBuf = std::iter::repeat_n("..", place.components().count() + 1).collect();
        (place, up.join(file))
    };
    let mut links: Vec<_> = places.map(link).collect();
    links.sort();
    Ok(links)
}

/// Fails if `sync` would change anything. Git for Windows makes plain files of links.
pub fn check(leaf: Leaf) -> Result<()> {
    let folder = leaf.folder();
    for (file, content) in generated(leaf)? {
        ensure!(
            fs::read(folder.join(file)).is_ok_and(|found| found == content.as_bytes()),
            "{leaf}/{file} is out of date; run `cargo xtask sync`"
        );
    }
    let folder = folder.join(LINKS);
    let with_target =
        |place: PathBuf| (place.clone(), fs::read_link(folder.join(place)).unwrap_or_default());
    let found: Vec<_> = files_below(&folder)?.into_iter().map(with_target).collect();
    ensure!(
        cfg!(windows) || found == links()?,
        "{leaf}/{LINKS} is out of date; run `cargo xtask sync`"
    );
    Ok(())
}

pub fn run() -> Result<()> {
    for &leaf in Leaf::all() {
        for (file, content) in generated(leaf)? {
            fs::write(leaf.folder().join(file), content)?;
        }
        #[cfg(unix)]
        relink(&leaf.folder())?;
    }
    Ok(())
}

#[cfg(unix)]
fn relink(leaf_folder: &Path) -> Result<()> {
    use std::os::unix::fs::{PermissionsExt, symlink};
    fs::set_permissions(leaf_folder.join("launch"), fs::Permissions::from_mode(0o755))?;
    let folder = leaf_folder.join(LINKS);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    for (place, target) in links()? {
        let place = folder.join(place);
        fs::create_dir_all(place.parent().unwrap_or(&folder))?;
        symlink(target, place)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn manifests_launchers_and_links_have_not_drifted() -> Result<()> {
        Leaf::all().iter().try_for_each(|&leaf| check(leaf))
    }

    #[test]
    fn the_launchers_fingerprint_reaches_every_source() -> Result<()> {
        const LEVELS: usize = 3;
        for folder in Leaf::all()
            .iter()
            .map(|leaf| leaf.folder())
            .chain([workspace::root().join("shared-protocol")])
        {
            for file in files_below(&folder.join("src"))? {
                assert!(
                    file.components().count() <= LEVELS,
                    "launcher.sh does not look as deep as {}",
                    file.display()
                );
            }
        }
        Ok(())
    }

    #[test]
    fn no_crate_depends_on_a_leaf() -> Result<()> {
        let metadata = workspace::metadata()?;
        let list = |value: &serde_json::Value| value.as_array().cloned().unwrap_or_default();
        let dependencies: Vec<_> = list(&metadata["packages"])
            .iter()
            .flat_map(|package| list(&package["dependencies"]))
            .collect();
        assert!(!dependencies.is_empty());
        assert!(Leaf::all().iter().all(|leaf| {
            dependencies.iter().all(|dependency| dependency["name"] != leaf.package())
        }));
        Ok(())
    }
}
