//! `cargo xtask bench`.

mod inputs;
mod measure;
mod scenarios;
mod script;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use extension_kit::disk::Manifest;
use xshell::cmd;

use self::measure::{Contender, Sample};
use crate::bundle::Bundle;
use crate::leaf::{Leaf, Target};
use crate::workspace::shell_in;

/// The least that an extension can do.
const BARE_PROGRAM: &str = r#"fn main() {
    println!("{}", "{\"type\":\"hello\",\"name\":\"bare\"}\n{\"type\":\"ready\"}");
    std::io::stdin().lines().count();
}"#;

/// Time every feature over zot's protocol and from the shell, in fresh processes
#[derive(clap::Args)]
pub struct Bench {
    /// Take turns with the extension in DIR, wherever it can do the same work
    #[arg(long, value_name = "NAME=DIR", value_parser = parse_rival)]
    against: Vec<(Leaf, PathBuf)>,
    /// Only the rows whose name holds this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// How many runs each median is of
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
}

fn parse_rival(argument: &str) -> Result<(Leaf, PathBuf)> {
    let (name, folder) = argument.split_once('=').context("expected NAME=DIR")?;
    Ok((Leaf::from_str(name, true).map_err(|cause| anyhow!(cause))?, std::path::absolute(folder)?))
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let installed = tempfile::tempdir()?;
        let folder = |leaf: Leaf| installed.path().join(leaf.to_string());
        for &leaf in Leaf::all() {
            Bundle::build(leaf, &Target::default())?.write_into(&folder(leaf))?;
        }
        println!(
            "| Work | ms | MiB | Other: ms | MiB | Times faster | Times smaller |\n|---|--:|--:|--:|--:|--:|--:|"
        );
        let bare = [bare_program(installed.path())?];
        self.report("bare handshake program: ready", &bare, &scenarios::ready(Leaf::Copy))?;
        for scenario in scenarios::all() {
            let name = format!("{}: {}", scenario.leaf, scenario.name);
            if name.contains(&self.only) {
                let rivals = self
                    .against
                    .iter()
                    .filter(|(leaf, _)| *leaf == scenario.leaf && scenario.is_comparable);
                let folders = [folder(scenario.leaf)]
                    .into_iter()
                    .chain(rivals.map(|(_, folder)| folder.clone()));
                self.report(
                    &name,
                    &folders.map(Contender::in_folder).collect::<Result<Vec<_>>>()?,
                    &scenario,
                )?;
            }
        }
        Ok(())
    }

    /// The first contender is ours.
    fn report(
        &self,
        name: &str,
        contenders: &[Contender],
        scenario: &scenarios::Scenario,
    ) -> Result<()> {
        let medians =
            measure::medians(contenders, scenario, self.runs).with_context(|| name.to_owned())?;
        let cells =
            |sample: &Sample| format!("{:.2} | {}", sample.milliseconds, decimal(sample.mebibytes));
        let ours = &medians[0];
        if medians.len() == 1 {
            println!("| {name} | {} | | | | |", cells(ours));
        }
        for theirs in &medians[1..] {
            let smaller = theirs.mebibytes.zip(ours.mebibytes).map(|(theirs, ours)| theirs / ours);
            let faster = theirs.milliseconds / ours.milliseconds;
            println!(
                "| {name} | {} | {} | {faster:.1} | {} |",
                cells(ours),
                cells(theirs),
                decimal(smaller)
            );
        }
        Ok(())
    }
}

fn decimal(number: Option<f64>) -> String {
    number.map(|number| format!("{number:.1}")).unwrap_or_default()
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
