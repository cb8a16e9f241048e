//! Runs a scenario and takes its time and memory.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use extension_kit::disk::Manifest;
use fake_zot::{Sandbox, Wire};
use serde_json::{Value, json};

use super::scenarios::Scenario;
use super::script::Step;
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
            samples.push(contender.run(&sandbox, scenario)?);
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

    fn command(&self, sandbox: &Sandbox) -> Command {
        let mut command = sandbox.command(install::program(&self.folder, &self.manifest));
        // Interpreters are found on the real path, and the time zone and the terminal's size cost
        // what they do in use.
        command
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("TERM", "xterm")
            .env_remove("TZ")
            .stderr(Stdio::null());
        command
    }

    fn run(&self, sandbox: &Sandbox, scenario: &Scenario) -> Result<Sample> {
        let ack = sandbox.hello_ack(&[]).to_string();
        let mut command = self.command(sandbox);
        let mut start = Instant::now();
        let mut wire = Wire::spawn(command.args(&self.manifest.args).current_dir(&self.folder))?;
        wire.receive_line()?;
        wire.send(ack.as_bytes())?;
        // Unparsed, or this unoptimised program's own work would be on the clock.
        while wire.receive_line()? != br#"{"type":"ready"}"# {}
        let timed = scenario.steps.split_last().map(|(timed, setup)| (setup, timed));
        if let Some((setup, timed)) = timed {
            setup.iter().try_for_each(|step| self.take(step, sandbox, &mut wire))?;
            if !scenario.from_spawn {
                // A user's next command finds the process idle.
                std::thread::sleep(std::time::Duration::from_millis(30));
                start = Instant::now();
            }
            self.take(timed, sandbox, &mut wire)?;
            if matches!(timed, Step::Frame(frame) if !has_answer(frame)) {
                exchange(&mut wire, &json!({"type": "event_intercept", "id": "1"}))?;
            }
        }
        let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
        let is_missing =
            scenario.name.contains("file out") && !sandbox.path("project/out").exists();
        ensure!(!is_missing, "{} wrote no file", self.manifest.name);
        let in_shell = matches!(timed, Some((_, Step::Shell(_))));
        Ok(Sample { milliseconds, mebibytes: peak_memory(wire.pid()).filter(|_| !in_shell) })
    }

    fn take(&self, step: &Step, sandbox: &Sandbox, wire: &mut Wire) -> Result<()> {
        match step {
            Step::Frame(frame) => exchange(wire, frame)?,
            Step::DeleteNotes => fs::remove_dir_all(sandbox.path("project/.zot"))?,
            Step::Shell(words) => {
                let mut command = self.command(sandbox);
                let status = command.args(words.split(' ')).stdout(Stdio::null()).status()?;
                ensure!(status.success(), "{status}");
            }
        }
        Ok(())
    }
}

fn has_answer(frame: &Value) -> bool {
    frame["type"] != "event" && frame["type"] != "panel_close"
}

/// Sends a frame, and waits for its answer if it has one.
fn exchange(wire: &mut Wire, frame: &Value) -> Result<()> {
    const ANSWERS: [&str; 5] = [
        "command_response",
        "tool_result",
        "event_intercept_response",
        "panel_render",
        "panel_close",
    ];
    wire.send(frame.to_string().as_bytes())?;
    if !has_answer(frame) {
        return Ok(());
    }
    loop {
        let answer = wire.receive()?;
        ensure!(answer["error"].is_null() && answer["is_error"] != true, "{answer}");
        if ANSWERS.iter().any(|&kind| answer["type"] == kind) {
            return Ok(());
        }
    }
}

fn peak_memory(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? / 1024.0)
}
