//! `cargo xtask install`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use extension_kit::disk::{Manifest, children, state_dir};

use crate::bundle::Bundle;
use crate::leaf::{Leaf, Profile, Target};

/// Build extensions and install or upgrade them for zot
#[derive(clap::Args)]
pub struct Install {
    /// All three if none is named
    names: Vec<Leaf>,
    #[command(flatten)]
    scope: Scope,
}

// Whether an extension is installed for all projects or for one. A doc comment here would become
// the command's description.
#[derive(clap::Args)]
pub struct Scope {
    /// For this project alone, in DIR/.zot/extensions
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl Scope {
    /// The folder in which each installed extension has a folder of its own.
    pub fn extensions_folder(&self) -> Result<PathBuf> {
        let base = match &self.project {
            Some(project) if !project.is_dir() => bail!("{} is not a folder", project.display()),
            Some(project) => project.join(".zot"),
            None => state_dir(),
        };
        Ok(std::path::absolute(base.join("extensions"))?)
    }
}

impl Install {
    pub fn run(self) -> Result<()> {
        let extensions = self.scope.extensions_folder()?;
        let mut failed = Vec::new();
        for &leaf in Leaf::named_or_all(&self.names) {
            if let Err(error) = install(leaf, &extensions) {
                eprintln!("{leaf}: {error:#}");
                failed.push(leaf.to_string());
            }
        }
        ensure!(failed.is_empty(), "not installed: {}", failed.join(", "));
        println!("In a running zot, /reload-ext loads them.");
        Ok(())
    }
}

fn install(leaf: Leaf, extensions: &Path) -> Result<()> {
    let folder = extensions.join(leaf.to_string());
    if let Some(rival) = rival(leaf, extensions) {
        let name = rival.file_name().unwrap_or_default().display();
        bail!(
            "{} claims the same extension; first run `zot ext remove {name}` or `zot ext disable {name}`",
            rival.display()
        );
    }
    Bundle::build(leaf, &Target::default(), Profile::Release)?.write_into(&folder)?;
    let manifest = Manifest::read(&folder)?;
    let state = if manifest.is_enabled() { "" } else { " (disabled, as it was)" };
    println!("installed {leaf} {} in {}{state}", manifest.version, folder.display());
    Ok(())
}

/// The folder of another enabled extension that would compete with `leaf` for its commands. That is
/// one with the same name, or with `zot-` before it, as the original skill-cmds has.
fn rival(leaf: Leaf, extensions: &Path) -> Option<PathBuf> {
    let claims = |manifest: Manifest| {
        manifest.is_enabled() && [leaf.to_string(), leaf.package()].contains(&manifest.name)
    };
    children(extensions).find(|folder| {
        !folder.ends_with(leaf.to_string()) && Manifest::read(folder).is_ok_and(claims)
    })
}

#[cfg(test)]
mod tests {
    use fake_zot::Sandbox;

    use super::*;

    #[test]
    fn the_originals_are_rivals_until_they_are_disabled() {
        let sandbox = Sandbox::default();
        let manifests = [
            ("zot-copy", r#"{"name":"copy"}"#),
            ("zot-skill-cmds", r#"{"name":"zot-skill-cmds"}"#),
            ("scratchpad", r#"{"name":"scratchpad"}"#),
            ("old-scratchpad", r#"{"name":"scratchpad","enabled":false}"#),
        ];
        for (folder, manifest) in manifests {
            sandbox.write(&format!("state/{folder}/extension.json"), manifest);
        }
        let rivals: Vec<_> =
            Leaf::all().iter().map(|&leaf| rival(leaf, &sandbox.path("state"))).collect();
        assert_eq!(
            rivals,
            [
                None,
                Some(sandbox.path("state/zot-copy")),
                Some(sandbox.path("state/zot-skill-cmds"))
            ]
        );
    }
}
