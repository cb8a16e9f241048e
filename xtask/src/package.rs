//! `cargo xtask package`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::bundle::{Bundle, Record};
use crate::leaf::{Leaf, Profile, Target, fingerprint};
use crate::workspace;

/// Make a folder and an archive of each extension that `zot ext install` accepts
#[derive(clap::Args)]
pub struct Package {
    /// All three if none is named
    names: Vec<Leaf>,
    #[command(flatten)]
    target: Target,
    /// Where to put them [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Package {
    pub fn run(self) -> Result<()> {
        let out = self.out.unwrap_or_else(|| workspace::root().join("target").join("dist"));
        for &leaf in Leaf::named_or_all(&self.names) {
            let mut bundle = Bundle::build(leaf, &self.target, Profile::Dist)?;
            // The fingerprint comes from the launcher, a shell script. Only `publish` needs it, and
            // that takes no package for Windows.
            if cfg!(unix) {
                bundle.record.fingerprint = Some(fingerprint(&leaf.folder())?);
            }
            let folder = out.join(leaf.to_string());
            bundle.write_into(&folder)?;
            let version = &bundle.manifest.version;
            let platform = &bundle.record.platform;
            let name = format!("{}-{version}-{platform}.tar.gz", leaf.package());
            let archive = archive(&folder, &bundle.record, leaf)?;
            let checksum = Sha256::digest(&archive).0.map(|byte| format!("{byte:02x}")).concat();
            fs::write(out.join(&name), archive)?;
            fs::write(out.join(format!("{name}.sha256")), format!("{checksum}  {name}\n"))?;
            println!("{}\n{}", folder.display(), out.join(name).display());
        }
        Ok(())
    }
}

/// The bundle in `folder` as a `.tar.gz`. It unpacks to a folder with the extension's name, because
/// zot names an installed extension after the folder that it came from.
fn archive(folder: &Path, record: &Record, leaf: Leaf) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    archive.mode(tar::HeaderMode::Deterministic);
    for file in record.files.iter().map(String::as_str).chain([Record::FILE_NAME]) {
        archive.append_path_with_name(folder.join(file), format!("{leaf}/{file}"))?;
    }
    Ok(archive.into_inner()?.finish()?)
}
