//! `cargo xtask bench`.

mod measure;
mod scenarios;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use extension_kit::disk::Manifest;
use fake_zot::Sandbox;
use xshell::cmd;

use self::measure::{Contender, medians};
use self::scenarios::{BESIDE_PEERS, FEATURES, Input, ON_REPEATS};
use crate::bundle::Bundle;
use crate::leaf::{Leaf, Profile, Target};
use crate::workspace::shell_in;

/// The least that an extension can do. Its time shows what starting any process costs.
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
        // Each extension is installed here, in a folder of its name.
        let ours = tempfile::tempdir()?;
        for &leaf in Leaf::all() {
            let bundle = Bundle::build(leaf, &Target::default(), Profile::Release)?;
            bundle.write_into(&ours.path().join(leaf.to_string()))?;
        }
        self.print_beside_peers(ours.path())?;
        println!("\n| Work | Usual size | ms | At ten times that |\n|---|---|--:|--:|");
        for &(input, scripts) in FEATURES {
            for script in scripts {
                if row_name(input, script).contains(&self.only) {
                    self.print_at_two_sizes(ours.path(), input, script)?;
                }
            }
        }
        for script in ON_REPEATS {
            self.print_slowest_repeat(ours.path(), script)?;
        }
        Ok(())
    }

    fn print_beside_peers(&self, ours: &Path) -> Result<()> {
        println!("| Work | ms | Peer | Times faster | MiB | Peer |\n|---|--:|--:|--:|--:|--:|");
        let [bare] = medians(&[bare_program(ours)?], &scenarios::ANSWER, 0, "spawn", self.runs)?;
        println!("| A bare program: spawn | {:.2} | | | {:.1} | |", bare.ms, bare.mib);
        for &(input, size, script) in BESIDE_PEERS {
            let name = format!("{}: `{script}`, {size} {}", input.leaf, input.unit);
            for (leaf, peer) in &self.against {
                if *leaf != input.leaf || !name.contains(&self.only) {
                    continue;
                }
                let both = [installed(ours, *leaf)?, Contender::in_folder(peer)?];
                let [we, they] = medians(&both, input, size, script, self.runs)?;
                let faster = they.ms / we.ms;
                print!("| {name} | {:.2} | {:.2} | {faster:.1} ", we.ms, they.ms);
                println!("| {:.1} | {:.1} |", we.mib, they.mib);
            }
        }
        Ok(())
    }

    fn print_at_two_sizes(&self, ours: &Path, input: &Input, script: &str) -> Result<()> {
        let alone = [installed(ours, input.leaf)?];
        let [usual] = medians(&alone, input, input.usual_size, script, self.runs)?;
        let [large] = medians(&alone, input, input.usual_size * 10, script, self.runs)?;
        println!("| {} | {:.1} | {:.1} |", row_name(input, script), usual.ms, large.ms);
        Ok(())
    }

    /// Tries each unit of Markdown once at the large size, and prints a row for the slowest.
    fn print_slowest_repeat(&self, ours: &Path, script: &str) -> Result<()> {
        const KILOBYTES: usize = 30;
        const UNIT: &str = "KB of repeated";
        if !format!("`{script}` | {KILOBYTES} {UNIT}").contains(&self.only) {
            return Ok(());
        }
        let copy = [installed(ours, Leaf::Copy)?];
        let mut slowest = String::new();
        let mut longest_ms = 0.0;
        for text in scenarios::markdown_units() {
            let prepare = |_: &Sandbox, size| scenarios::repeated(&text, size);
            let input = Input { prepare: &prepare, ..scenarios::ANSWER };
            let [sample] = medians(&copy, &input, KILOBYTES * 10, script, 1)?;
            if sample.ms > longest_ms {
                longest_ms = sample.ms;
                slowest = text;
            }
        }
        let input = Input {
            leaf: Leaf::Copy,
            usual_size: KILOBYTES,
            // A bar would end the table's cell.
            unit: &format!("{UNIT} ``{slowest:?}``").replace('|', r"\|"),
            prepare: &|_, size| scenarios::repeated(&slowest, size),
        };
        self.print_at_two_sizes(ours, &input, script)
    }
}

/// The first two cells of a row, which are what `--only` looks at.
fn row_name(input: &Input, script: &str) -> String {
    format!("`{script}` | {} {}", input.usual_size, input.unit)
}

fn installed(ours: &Path, leaf: Leaf) -> Result<Contender> {
    Contender::in_folder(&ours.join(leaf.to_string()))
}

/// Builds [`BARE_PROGRAM`] in `folder`, linked in the same way as the extensions.
fn bare_program(folder: &Path) -> Result<Contender> {
    fs::write(folder.join("bare.rs"), BARE_PROGRAM)?;
    let sh = shell_in(folder)?;
    let flags = Target::default().link_flags();
    cmd!(sh, "rustc -O -Cstrip=symbols bare.rs {flags...}").quiet().run()?;
    Ok(Contender {
        folder: folder.into(),
        manifest: Manifest { exec: "./bare".into(), ..Manifest::default() },
    })
}
