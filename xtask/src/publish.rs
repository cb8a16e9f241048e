//! `cargo xtask publish`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use extension_kit::disk::Manifest;
use flate2::read::GzDecoder;
use xshell::{Shell, cmd};

use crate::bundle::Record;
use crate::leaf::{Leaf, Profile, Target, fingerprint};
use crate::workspace::{self, shell_in, sources_of};
use crate::{manual, sync};

/// Commit an extension, with its sources and binaries, to a git repository of its own
#[derive(clap::Args)]
pub struct Publish {
    name: Leaf,
    /// The repository, which must exist. Its README tells users to install from this URL
    #[arg(long, value_name = "URL")]
    to: String,
    /// Archives from `package` whose binaries to include, in place of building one here
    #[arg(long, value_name = "ARCHIVE", num_args = 1..)]
    with: Vec<PathBuf>,
}

/// A binary to publish.
struct Binary {
    platform: String,
    path: PathBuf,
}

impl Publish {
    pub fn run(self) -> Result<()> {
        let leaf = self.name;
        let url = without_credentials(&self.to);
        let scratch = tempfile::tempdir()?;
        let clone = scratch.path().join("clone");
        let sh = self.clone_into(&clone)?;

        cmd!(sh, "git rm -rq --ignore-unmatch -- . :!bin").quiet().run()?;
        copy_sources(leaf, &clone)?;
        fs::write(clone.join("README.md"), manual::published_readme(leaf, &url)?)?;
        // Remove the binaries of other sources. Those of these very sources were published from
        // other machines, and stay.
        let sources = fingerprint(&clone)?;
        let current = format!("bin/*-{sources}/*");
        cmd!(sh, "git rm -rq --ignore-unmatch -- bin :!{current}").quiet().run()?;
        for binary in self.binaries(scratch.path())? {
            let place = format!("bin/{}-{sources}/{}", binary.platform, leaf.package());
            workspace::copy(&binary.path, &clone.join(place))?;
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

    /// Clones the repository, and gives a shell in the clone. Publishing replaces every file, so
    /// this refuses a repository that holds anything but an earlier publication.
    fn clone_into(&self, clone: &Path) -> Result<Shell> {
        let leaf = self.name;
        let remote = &self.to;
        let sh = shell_in(".")?;
        cmd!(sh, "git clone --quiet -- {remote} {clone}").quiet().run()?;
        sh.change_dir(clone);
        let url = without_credentials(remote);
        let is_empty = cmd!(sh, "git ls-files").read()?.is_empty();
        ensure!(
            !is_empty || cmd!(sh, "git branch --remotes").read()?.is_empty(),
            "{url} has branches, but no files on its default one"
        );
        let is_ours = Manifest::read(clone).is_ok_and(|manifest| manifest.name == leaf.to_string())
            && clone.join("launch").exists();
        ensure!(is_empty || is_ours, "{url} holds something other than a published {leaf}");
        Ok(sh)
    }

    /// Unpacks the archives of `--with` into `scratch`. Without any, builds for this machine.
    fn binaries(&self, scratch: &Path) -> Result<Vec<Binary>> {
        if self.with.is_empty() {
            let target = Target::default();
            let path = self.name.build(&target, Profile::Dist)?;
            return Ok(vec![Binary { platform: target.platform(), path }]);
        }
        let sources = fingerprint(&self.name.folder())?;
        let mut binaries = Vec::new();
        for (index, archive) in self.with.iter().enumerate() {
            let name = archive.display();
            let place = scratch.join(index.to_string());
            let unpacked = File::open(archive)
                .and_then(|file| tar::Archive::new(GzDecoder::new(file)).unpack(&place));
            unpacked.with_context(|| format!("cannot unpack {name}"))?;
            let folder = place.join(self.name.to_string());
            let record = Record::read(&folder).unwrap_or_default();
            let is_current = record.fingerprint.as_ref() == Some(&sources);
            ensure!(is_current, "{name} is not a Linux or macOS package of these sources");
            let path = folder.join("bin").join(self.name.package());
            binaries.push(Binary { platform: record.platform, path });
        }
        Ok(binaries)
    }
}

/// `url` as it may stand in a public README. Whoever pushes over HTTP often has a token in it, as
/// in `https://TOKEN@host/x.git`. In an SSH address the user's name is needed, and is no secret.
fn without_credentials(url: &str) -> String {
    let Some((scheme @ ("http" | "https"), rest)) = url.split_once("://") else {
        return url.into();
    };
    let authority = rest.split('/').next().unwrap_or_default();
    let host_start = authority.rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host_start..])
}

/// Writes all that the launcher needs to build the extension, and its manual, into the folder `to`.
fn copy_sources(leaf: Leaf, to: &Path) -> Result<()> {
    let folder = leaf.folder();
    let mut files =
        [".gitignore", "Cargo.toml", "launch", Manifest::FILE_NAME].map(PathBuf::from).to_vec();
    files.extend(sources_of(&folder)?);
    for file in files {
        workspace::copy(&folder.join(&file), &to.join(&file))?;
    }
    // The checkout's `launch` may be out of date, so write it afresh. It was copied all the same,
    // because writing over the copy keeps the file executable.
    fs::write(to.join("launch"), sync::launcher(leaf)?)?;
    for page in manual::pages(leaf)? {
        shell_in(to)?.write_file(page.path, page.content)?;
    }
    // At each start the launcher looks at the date of every source file. To keep that quick, the
    // shared crates become one archive.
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
    // Keep git from converting line endings in a user's clone, which would change the fingerprint.
    Ok(fs::write(to.join(".gitattributes"), "* -text\n")?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_in_the_url_is_not_published() {
        for (given, published) in [
            ("https://token@example.com/o/x.git", "https://example.com/o/x.git"),
            ("http://me:p@ss@example.com/@o/x.git", "http://example.com/@o/x.git"),
            ("https://example.com/@o/x.git", "https://example.com/@o/x.git"),
            ("git@example.com:o/x.git", "git@example.com:o/x.git"),
            ("ssh://git@example.com/o/x.git", "ssh://git@example.com/o/x.git"),
        ] {
            assert_eq!(without_credentials(given), published);
        }
    }
}
