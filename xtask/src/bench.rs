//! `cargo xtask bench`.

mod measure;
mod scenarios;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use extension_kit::disk::Manifest;
use xshell::cmd;

use self::measure::{Contender, medians};
use self::scenarios::{BESIDE_PEERS, FEATURES};
use crate::bundle::Bundle;
use crate::leaf::{Leaf, Profile, Target};
use crate::workspace::shell_in;

/// The least that an extension can do.
const BARE_PROGRAM: &str = r#"fn main() {
    println!("{}", "{\"type\":\"hello\",\"name\":\"bare\"}\n{\"type\":\"ready\"}");
    std::io::stdin().lines().count();
}"#;

/// Time the extensions over zot's protocol and from the shell, in fresh processes
#[derive(clap::Args)]
pub struct Bench {
    /// Take turns with the extension in DIR, wherever it can do the same work
    #[arg(long, value_name = "NAME=DIR", value_parser = parse_peer)]
    against: Vec<(Leaf, PathBuf)>,
    /// Only the rows whose name holds this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// How many runs each median is of
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
}

fn parse_peer(argument: &str) -> Result<(Leaf, PathBuf)> {
    let (name, folder) = argument.split_once('=').context("expected NAME=DIR")?;
    Ok((Leaf::from_str(name, true).map_err(|cause| anyhow!(cause))?, std::path::absolute(folder)?))
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let home = tempfile::tempdir()?;
        let ours = |leaf: Leaf| home.path().join(leaf.to_string());
        for &leaf in Leaf::all() {
            Bundle::build(leaf, &Target::default(), Profile::Release)?.write_into(&ours(leaf))?;
        }

        println!("| Work | ms | Peer | Times faster | MiB | Peer |\n|---|--:|--:|--:|--:|--:|");
        let bare = [bare_program(home.path())?];
        let bare = medians(&bare, &scenarios::ANSWER, 0, "spawn", self.runs)?[0];
        println!("| A bare program: spawn | {:.2} | | | {:.1} | |", bare.ms, bare.mib);
        for &(input, size, script) in BESIDE_PEERS {
            let name = format!("{}: `{script}`, {size} {}", input.leaf, input.unit);
            for (leaf, peer) in &self.against {
                if *leaf != input.leaf || !name.contains(&self.only) {
                    continue;
                }
                let both = [Contender::in_folder(&ours(*leaf))?, Contender::in_folder(peer)?];
                let [we, they] = medians(&both, input, size, script, self.runs)?;
                let faster = they.ms / we.ms;
                print!("| {name} | {:.2} | {:.2} | {faster:.1} ", we.ms, they.ms);
                println!("| {:.1} | {:.1} |", we.mib, they.mib);
            }
        }

        println!("\n| Work | Usual size | ms | At ten times that |\n|---|---|--:|--:|");
        for &(input, scripts) in FEATURES {
            let alone = [Contender::in_folder(&ours(input.leaf))?];
            for script in scripts {
                let name = format!("`{script}` | {} {}", input.usual, input.unit);
                if name.contains(&self.only) {
                    let [usual] = medians(&alone, input, input.usual, script, self.runs)?;
                    let [large] = medians(&alone, input, input.usual * 10, script, self.runs)?;
                    println!("| {name} | {:.1} | {:.1} |", usual.ms, large.ms);
                }
            }
        }
        Ok(())
    }
}

/// Linked as the extensions are.
fn bare_program(folder: &Path) -> Result<Contender> {
    fs::write(folder.join("bare.rs"), BARE_PROGRAM)?;
    let (shell, flags) = (shell_in(folder)?, Target::default().link_flags());
    cmd!(shell, "rustc -O -Cstrip=symbols bare.rs {flags...}").quiet().run()?;
    Ok(Contender {
        folder: folder.into(),
        manifest: Manifest { exec: "./bare".into(), ..Manifest::default() },
    })
}
