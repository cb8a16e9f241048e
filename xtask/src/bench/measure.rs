//! Runs a scenario and takes its time and memory.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, ensure};
use fake_zot::{Sandbox, Wire};
use serde_json::Value;
use shared_protocol::disk::Manifest;

use super::scenarios::{Scenario, Work};
use crate::install;

pub(super) struct Contender {
    pub folder: PathBuf,
    pub manifest: Manifest,
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub milliseconds: f64,
    /// The peak, where Linux tells it of a live process.
    pub mebibytes: Option<f64>,
}

/// One for each contender. They take turns, so that all meet the same load.
pub(super) fn medians(
    contenders: &[Contender],
    scenario: &Scenario,
    runs: u16,
) -> Result<Vec<Sample>> {
    let sandbox = Sandbox::default();
    (scenario.prepare)(&sandbox);
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..runs {
        for (contender, samples) in contenders.iter().zip(&mut samples) {
            if scenario.changes_files {
                (scenario.prepare)(&sandbox);
            }
            let _ = fs::remove_file(sandbox.path("project/out"));
            samples.push(contender.run(&sandbox, &scenario.work)?);
        }
    }
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied()
    };
    let summarise = |samples: Vec<Sample>| Sample {
        milliseconds: median(samples.iter().map(|sample| sample.milliseconds).collect())
            .unwrap_or(f64::NAN),
        mebibytes: median(samples.iter().filter_map(|sample| sample.mebibytes).collect()),
    };
    Ok(samples.into_iter().map(summarise).collect())
}

impl Contender {
    pub fn in_folder(folder: PathBuf) -> Result<Self> {
        Ok(Self { manifest: Manifest::read(&folder)?, folder })
    }

    fn run(&self, sandbox: &Sandbox, work: &Work) -> Result<Sample> {
        let mut command = sandbox.command(install::program(&self.folder, &self.manifest));
        // Interpreters are found on the real path, and the time zone costs what it does in use.
        command
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env_remove("TZ")
            .stderr(Stdio::null());
        let since = |start: Instant| start.elapsed().as_secs_f64() * 1000.0;
        let (setup, timed, with_spawn) = match work {
            Work::Wire { setup, timed, with_spawn } => (setup, timed, *with_spawn),
            Work::Shell(words) => {
                let start = Instant::now();
                let status = command.args(words.split(' ')).stdout(Stdio::null()).status()?;
                ensure!(status.success(), "{status}");
                return Ok(Sample { milliseconds: since(start), mebibytes: None });
            }
        };
        let ack = sandbox.hello_ack(&[]).to_string();
        let mut start = Instant::now();
        let mut wire = Wire::spawn(command.args(&self.manifest.args).current_dir(&self.folder))?;
        wire.receive_line()?;
        wire.send(ack.as_bytes())?;
        // Unparsed, or this unoptimised program's own work would be on the clock.
        while wire.receive_line()? != br#"{"type":"ready"}"# {}
        setup.iter().try_for_each(|frame| exchange(&mut wire, frame))?;
        if !with_spawn {
            // A user's next command finds the process idle.
            std::thread::sleep(std::time::Duration::from_millis(30));
            start = Instant::now();
        }
        timed.iter().try_for_each(|frame| exchange(&mut wire, frame))?;
        let sample = Sample { milliseconds: since(start), mebibytes: peak_memory(wire.pid()) };
        let names_output = timed
            .iter()
            .any(|frame| frame["args"].as_str().is_some_and(|args| args.ends_with("file out")));
        ensure!(
            !names_output || sandbox.path("project/out").exists(),
            "{} wrote no file",
            self.manifest.name
        );
        Ok(sample)
    }
}

/// Sends a frame, and waits for its answer if it has one.
fn exchange(wire: &mut Wire, frame: &Value) -> Result<()> {
    wire.send(frame.to_string().as_bytes())?;
    let answer = match frame["type"].as_str() {
        Some("command_invoked") => "command_response",
        Some("tool_call") => "tool_result",
        Some("event_intercept") => "event_intercept_response",
        Some("panel_key") => "panel_render",
        _ => return Ok(()),
    };
    for frame in wire.receive_through(answer)? {
        ensure!(frame["error"].is_null() && frame["is_error"] != true, "{frame}");
    }
    Ok(())
}

fn peak_memory(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? / 1024.0)
}
