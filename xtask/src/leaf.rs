//! The three extensions, and building one.

use std::env::consts;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde_json::Value;
use shared_protocol::disk::Manifest;

use crate::workspace::{self, cargo, output};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Leaf {
    Scratchpad,
    Copy,
    SkillCmds,
}

impl fmt::Display for Leaf {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Scratchpad => "scratchpad",
            Self::Copy => "copy",
            Self::SkillCmds => "skill-cmds",
        })
    }
}

impl Leaf {
    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    pub fn named_or_all(named: &[Self]) -> &[Self] {
        if named.is_empty() { Self::all() } else { named }
    }

    /// Of the crate and its binary.
    pub fn package(self) -> String {
        format!("zot-{self}")
    }

    pub fn folder(self) -> PathBuf {
        workspace::root().join(self.to_string())
    }

    /// What the launcher answers to until there is a binary.
    pub fn commands(self) -> &'static str {
        match self {
            Self::Scratchpad => "note notes clear-notes",
            Self::Copy => "copy",
            Self::SkillCmds => "skill-cmds",
        }
    }

    /// The committed manifest, with the crate's name, version and description.
    pub fn manifest(self) -> Result<Manifest> {
        let metadata = workspace::metadata()?;
        let mut packages = metadata["packages"].as_array().into_iter().flatten();
        let package = packages
            .find(|package| package["name"] == self.package())
            .context("the crate is missing")?;
        let field = |name: &str| package[name].as_str().unwrap_or_default().to_owned();
        Ok(Manifest {
            args: vec![shared_protocol::SERVE_FLAG.into()],
            description: field("description"),
            enabled: Some(true),
            exec: "./launch".into(),
            language: "rust".into(),
            name: self.to_string(),
            version: field("version"),
            ..Manifest::default()
        })
    }

    /// The launcher's checksum of the sources.
    pub fn fingerprint(self) -> Result<String> {
        output(Command::new("sh").args(["launch", "--fingerprint"]).current_dir(self.folder()))
    }

    /// Quick to build, not to run.
    pub fn build_for_debugging(self) -> Result<PathBuf> {
        self.artifact(&["build"], &[])
    }

    pub fn build(self, target: &Target) -> Result<PathBuf> {
        let triple = target.triple.iter().flat_map(|triple| ["--target", triple]);
        let verb: Vec<_> = ["rustc", "--release"].into_iter().chain(triple).collect();
        self.artifact(&verb, target.link_flags())
    }

    fn artifact(self, verb: &[&str], rustc_flags: &[&str]) -> Result<PathBuf> {
        let mut build = cargo();
        build.args(verb).args([
            "--locked",
            "--message-format",
            "json-render-diagnostics",
            "--package",
            &self.package(),
        ]);
        let messages = output(build.args(rustc_flags.first().map(|_| "--")).args(rustc_flags))?;
        let executable = |line: &str| {
            Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into())
        };
        messages.lines().rev().find_map(executable).context("cargo built no binary")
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
    pub fn os(&self) -> &str {
        let Some(triple) = &self.triple else { return consts::OS };
        let systems = [
            ("windows", "windows"),
            ("darwin", "macos"),
            ("android", "android"),
            ("linux", "linux"),
        ];
        systems.into_iter().find(|(part, _)| triple.contains(part)).map_or("other", |(_, os)| os)
    }

    /// As the launcher spells it.
    pub fn platform(&self) -> String {
        let arch = self
            .triple
            .as_deref()
            .and_then(|triple| triple.split('-').next())
            .unwrap_or(consts::ARCH);
        format!("{}-{arch}", self.os())
    }

    /// A static binary starts sooner and needs no particular C library, but not every Linux has
    /// the archive to link one.
    pub fn link_flags(&self) -> &'static [&'static str] {
        let has_archive = || {
            output(Command::new("cc").arg("-print-file-name=libc.a"))
                .is_ok_and(|path| Path::new(&path).is_absolute())
        };
        if self.os() == "linux" && has_archive() {
            &["-C", "target-feature=+crt-static"]
        } else {
            &[]
        }
    }
}
