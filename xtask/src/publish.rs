//! `cargo xtask publish`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use extension_kit::disk::Manifest;
use flate2::read::GzDecoder;
use xshell::cmd;

use crate::bundle::Record;
use crate::leaf::{Leaf, Target, fingerprint};
use crate::workspace::{self, shell_in, sources_of};
use crate::{manual, sync};

/// Commit an extension, with its sources and binaries, to a git repository of its own
#[derive(clap::Args)]
pub struct Publish {
    name: Leaf,
    /// The repository, which must exist
    #[arg(long, value_name = "URL")]
    to: String,
    /// Archives from `package` whose binaries to include, in place of building one here
    #[arg(long, value_name = "ARCHIVE", num_args = 1..)]
    with: Vec<PathBuf>,
}

impl Publish {
    pub fn run(self) -> Result<()> {
        let leaf = self.name;
        let scratch = tempfile::tempdir()?;
        let clone = scratch.path().join("clone");
        let (sh, url) = (shell_in(".")?, &self.to);
        cmd!(sh, "git clone --quiet -- {url} {clone}").quiet().run()?;
        sh.change_dir(&clone);
        let is_empty = cmd!(sh, "git ls-files").read()?.is_empty();
        ensure!(
            !is_empty || cmd!(sh, "git branch --remotes").read()?.is_empty(),
            "{url} has branches, but no files on its default one"
        );
        let is_ours = Manifest::read(&clone)
            .is_ok_and(|manifest| manifest.name == leaf.to_string())
            && clone.join("launch").exists();
        ensure!(is_empty || is_ours, "{url} holds something other than a published {leaf}");

        let remove_all_but = |kept: &str, among: &str| {
            cmd!(sh, "git rm -rq --ignore-unmatch -- {among} :!{kept}").quiet().run()
        };
        remove_all_but("bin", ".")?;
        copy_sources(leaf, &clone)?;
        let published = fingerprint(&clone)?;
        // Binaries of these very sources, published from other machines, stay.
        remove_all_but(&format!("bin/*-{published}/*"), "bin")?;
        for (platform, binary) in self.binaries(scratch.path())? {
            let place = format!("bin/{platform}-{published}/{}", leaf.package());
            workspace::copy(&binary, &clone.join(place))?;
        }

        cmd!(sh, "git add --all --force").quiet().run()?;
        // Git for Windows cannot see that a file is executable.
        cmd!(sh, "git add --force --chmod=+x launch bin").quiet().run()?;
        if cmd!(sh, "git status --porcelain").read()?.is_empty() {
            println!("{url} is up to date");
            return Ok(());
        }
        let subject = format!("Publish {leaf} {}", leaf.manifest()?.version);
        cmd!(sh, "git commit --quiet --message {subject}").quiet().run()?;
        cmd!(sh, "git push --quiet origin HEAD").quiet().run()?;
        println!("published {leaf}; install it with: zot ext install {url}");
        Ok(())
    }

    /// The binaries to publish, each with its platform.
    fn binaries(&self, scratch: &Path) -> Result<Vec<(String, PathBuf)>> {
        if self.with.is_empty() {
            let target = Target::default();
            return Ok(vec![(target.platform(), self.name.build(&target)?)]);
        }
        let sources = fingerprint(&self.name.folder())?;
        let mut binaries = Vec::new();
        for (index, archive) in self.with.iter().enumerate() {
            let (place, name) = (scratch.join(index.to_string()), archive.display());
            let unpacked = File::open(archive)
                .and_then(|file| tar::Archive::new(GzDecoder::new(file)).unpack(&place));
            unpacked.with_context(|| format!("cannot unpack {name}"))?;
            let folder = place.join(self.name.to_string());
            let record = Record::read(&folder).unwrap_or_default();
            let is_current = record.fingerprint.as_ref() == Some(&sources);
            ensure!(is_current, "{name} is not a Linux or macOS package of these sources");
            binaries.push((record.platform, folder.join("bin").join(self.name.package())));
        }
        Ok(binaries)
    }
}

/// The leaf as `zot ext install` would copy it, less its tests.
fn copy_sources(leaf: Leaf, to: &Path) -> Result<()> {
    let folder = leaf.folder();
    let mut files =
        [".gitignore", "Cargo.toml", "launch", Manifest::FILE_NAME].map(PathBuf::from).to_vec();
    files.extend(sources_of(&folder)?);
    for file in files {
        workspace::copy(&folder.join(&file), &to.join(&file))?;
    }
    // The checkout's may be out of date. Writing over its copy keeps the file executable.
    fs::write(to.join("launch"), sync::launcher(leaf)?)?;
    for (file, content) in manual::files(leaf)? {
        shell_in(to)?.write_file(file, content)?;
    }
    // At each start the launcher looks at the date of every source, so these become one file.
    let mut archive = tar::Builder::new(Vec::new());
    archive.mode(tar::HeaderMode::Deterministic);
    for (place, source) in sync::links()? {
        let source = workspace::root().join(source);
        if place.starts_with("shared-protocol") {
            archive.append_path_with_name(source, place)?;
        } else {
            workspace::copy(&source, &to.join(sync::LINKS).join(place))?;
        }
    }
    fs::write(to.join(sync::LINKS).join("shared-protocol.tar"), archive.into_inner()?)?;
    // Converted line endings would change the fingerprint.
    Ok(fs::write(to.join(".gitattributes"), "* -text\n")?)
}
