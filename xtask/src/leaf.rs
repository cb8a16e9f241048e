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

    /// Gives the binary's path.
    pub fn build(self, target: &Target) -> Result<PathBuf> {
        let (sh, package) = (shell_in(workspace::root())?, self.package());
        let cargo = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
        let triple = target.triple.as_ref().map(|triple| format!("--target={triple}"));
        let link_flags = target.link_flags();
        let build = cmd!(
            sh,
            "{cargo} rustc --release {BUILD_FLAGS...} --package {package} {triple...} -- {link_flags...}"
        );
        for message in build.read()?.lines() {
            if let Some(binary) = message.parse::<Value>()?["executable"].as_str() {
                return Ok(binary.into());
            }
        }
        bail!("cargo built no binary")
    }
}

/// The launcher's checksum of the sources in an extension's folder.
pub fn fingerprint(folder: &Path) -> Result<String> {
    let sh = shell_in(folder)?;
    Ok(cmd!(sh, "sh launch --fingerprint").read()?)
}

/// What to build for; by default this machine.
#[derive(Default, clap::Args)]
pub struct Target {
    /// Build for this Rust target, not for this machine
    #[arg(long = "target")]
    triple: Option<String>,
}

impl Target {
    pub fn os(&self) -> &str {
        let Some(triple) = &self.triple else { return consts::OS };
        let names = ["windows", "darwin", "android", "linux"];
        match names.into_iter().find(|name| triple.contains(name)) {
            Some("darwin") => "macos",
            name => name.unwrap_or("other"),
        }
    }

    /// Such as `linux-x86_64`, which is how the launcher names it too.
    pub fn platform(&self) -> String {
        let arch = self.triple.as_deref().and_then(|triple| triple.split('-').next());
        format!("{}-{}", self.os(), arch.unwrap_or(consts::ARCH))
    }

    /// With the C runtime inside it, a binary starts sooner and needs nothing installed. macOS
    /// does not allow that, and on Linux it takes `libc.a`, which not every machine has.
    pub fn link_flags(&self) -> &'static [&'static str] {
        let has_static_libc = || {
            let path = Shell::new().and_then(|sh| cmd!(sh, "cc -print-file-name=libc.a").read());
            path.is_ok_and(|path| Path::new(&path).is_absolute())
        };
        match self.os() {
            "windows" => &["-Ctarget-feature=+crt-static"],
            // At a fixed address, it need not patch thousands of pointers at each start.
            "linux" if has_static_libc() => {
                &["-Ctarget-feature=+crt-static", "-Crelocation-model=static"]
            }
            _ => &[],
        }
    }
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
}
