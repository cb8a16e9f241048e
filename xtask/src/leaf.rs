//! The three extensions, and building one.

use std::env::{self, consts};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;
use extension_kit::disk::Manifest;
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::workspace::{self, shell_in};

const BUILD_FLAGS: &[&str] = &["--locked", "--message-format=json-render-diagnostics"];

/// One of the extensions. They are the workspace's leaves, since no crate depends on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Leaf {
    Scratchpad,
    Copy,
    SkillCmds,
}

impl fmt::Display for Leaf {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

impl Leaf {
    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    pub fn named_or_all(named: &[Self]) -> &[Self] {
        if named.is_empty() { Self::all() } else { named }
    }

    /// The name of the crate and of its binary.
    pub fn package(self) -> String {
        format!("zot-{self}")
    }

    pub fn folder(self) -> PathBuf {
        workspace::root().join(self.to_string())
    }

    pub fn manifest(self) -> Result<Manifest> {
        Ok(Manifest::read(&self.folder())?)
    }

    /// Builds the extension, and gives the path of its binary.
    pub fn build(self, target: &Target, profile: Profile) -> Result<PathBuf> {
        let sh = shell_in(workspace::root())?;
        let cargo = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
        let package = self.package();
        let profile = profile.name();
        let triple = target.triple.as_ref().map(|triple| format!("--target={triple}"));
        let link_flags = target.link_flags();
        let build = cmd!(
            sh,
            "{cargo} rustc {BUILD_FLAGS...} --profile {profile} --package {package} {triple...} -- {link_flags...}"
        );
        for message in build.read()?.lines() {
            if let Some(binary) = message.parse::<Value>()?["executable"].as_str() {
                return Ok(binary.into());
            }
        }
        bail!("cargo built no binary")
    }
}

/// The checksum of the sources in an extension's folder. The launcher is asked for it, so that
/// there is one definition, and a published binary is filed where the launcher will look.
pub fn fingerprint(folder: &Path) -> Result<String> {
    let sh = shell_in(folder)?;
    Ok(cmd!(sh, "sh launch --fingerprint").read()?)
}

/// One of the profiles in the workspace's `Cargo.toml`.
#[derive(Clone, Copy)]
pub enum Profile {
    /// Quick to build, for a user who waits for it.
    Release,
    /// Fully optimised, for a binary that is built once and handed to many users.
    Dist,
}

impl Profile {
    fn name(self) -> &'static str {
        match self {
            Self::Release => "release",
            Self::Dist => "dist",
        }
    }
}

/// What to build for; by default this machine.
#[derive(Default, clap::Args)]
pub struct Target {
    /// Build for this Rust target, not for this machine
    #[arg(long = "target")]
    triple: Option<String>,
}

impl Target {
    /// Named as in [`consts::OS`].
    pub fn os(&self) -> &str {
        let Some(triple) = &self.triple else { return consts::OS };
        let names = ["windows", "darwin", "android", "linux"];
        match names.into_iter().find(|name| triple.contains(name)) {
            Some("darwin") => "macos",
            name => name.unwrap_or("other"),
        }
    }

    fn arch(&self) -> &str {
        let in_triple = self.triple.as_deref().and_then(|triple| triple.split('-').next());
        in_triple.unwrap_or(consts::ARCH)
    }

    /// Such as `linux-x86_64`, which is how the launcher names it too.
    pub fn platform(&self) -> String {
        format!("{}-{}", self.os(), self.arch())
    }

    /// The flags for rustc that put the C runtime inside the binary, so that it starts sooner and
    /// needs nothing installed. macOS does not allow that.
    ///
    /// The extensions parse files that come with cloned repositories, so a binary must stay
    /// position-independent. Only then can the system load it at a random address.
    pub fn link_flags(&self) -> Vec<String> {
        let static_runtime = "-Ctarget-feature=+crt-static".to_owned();
        match self.os() {
            "windows" => vec![static_runtime],
            "linux" if !can_link_static_pie() => Vec::new(),
            "linux" if self.arch() == "x86_64" => vec![static_runtime],
            // On other processors rustc asks the linker for a fixed address, with `-static
            // -no-pie`. The specs file has gcc replace those two flags with `-static-pie`.
            "linux" => {
                let specs = workspace::root().join("xtask/static-pie.specs");
                vec![static_runtime, format!("-Clink-arg=-specs={}", specs.display())]
            }
            _ => Vec::new(),
        }
    }
}

/// Whether this machine has the static C library, and the start-up code for a static
/// position-independent executable (PIE). Some distributions install neither by default.
fn can_link_static_pie() -> bool {
    ["libc.a", "rcrt1.o"].into_iter().all(|file| {
        // For a file that it does not have, the compiler prints the bare name.
        let path = Shell::new().and_then(|sh| cmd!(sh, "cc -print-file-name={file}").read());
        path.is_ok_and(|path| Path::new(&path).is_absolute())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_gets_its_c_runtime_linked_in_and_macos_does_not() {
        let flags = |triple: &str| Target { triple: Some(triple.into()) }.link_flags().join(" ");
        assert_eq!(flags("x86_64-pc-windows-msvc"), "-Ctarget-feature=+crt-static");
        assert_eq!(flags("aarch64-apple-darwin"), "");
    }

    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    #[test]
    fn a_linux_binary_is_loaded_at_a_random_address() -> Result<()> {
        /// The value of the ELF header's `e_type` for a position-independent file.
        const ET_DYN: u8 = 3;
        const E_TYPE_OFFSET: usize = 16;
        let folder = tempfile::tempdir()?;
        let sh = shell_in(folder.path())?;
        sh.write_file("program.rs", "fn main() {}")?;
        let flags = Target::default().link_flags();
        cmd!(sh, "rustc program.rs {flags...}").quiet().run()?;
        assert_eq!(sh.read_binary_file("program")?[E_TYPE_OFFSET], ET_DYN);
        Ok(())
    }
}
