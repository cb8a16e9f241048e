//! Runs a script and takes its time and memory.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf, is_separator};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use extension_kit::disk::Manifest;
use fake_zot::Sandbox;
use serde_json::{Value, json};

use super::scenarios::Input;
use crate::leaf::Leaf;

/// An installed extension to time: one of ours, or a peer.
pub(super) struct Contender {
    pub folder: PathBuf,
    pub manifest: Manifest,
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub ms: f64,
    /// The peak of memory. Only Linux tells it, so elsewhere it is not a number.
    pub mib: f64,
}

/// The run with the median time, for each contender. They take turns, so that a change in the
/// machine's load hits them alike.
pub(super) fn medians<const N: usize>(
    contenders: &[Contender; N],
    input: &Input,
    size: usize,
    script: &str,
    runs: u16,
) -> Result<[Sample; N]> {
    let sandbox = Sandbox::default();
    let events = (input.prepare)(&sandbox, size);
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..runs {
        for (contender, samples) in contenders.iter().zip(&mut samples) {
            samples.push(contender.run(&sandbox, &events, script).context(script.to_owned())?);
            if script.ends_with("file out") {
                fs::remove_file(sandbox.path("project/out")).context("no file was written")?;
            }
            // scratchpad's commands change the notes, so each run gets them afresh.
            if input.leaf == Leaf::Scratchpad {
                (input.prepare)(&sandbox, size);
            }
        }
    }
    Ok(samples.map(|mut samples| {
        samples.sort_by(|a, b| a.ms.total_cmp(&b.ms));
        samples[samples.len() / 2]
    }))
}

impl Contender {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        Ok(Self { manifest: Manifest::read(folder)?, folder: folder.into() })
    }

    fn command(&self, sandbox: &Sandbox) -> Command {
        // As in zot, a bare name is a program on the path.
        let exec = &self.manifest.exec;
        let mut command = sandbox.command(if exec.contains(is_separator) {
            self.folder.join(exec)
        } else {
            exec.into()
        });
        // Undo some of the sandbox's isolation. git and a peer's interpreter are on the real path,
        // and finding out the time zone and the terminal's size should take as long as in real use.
        command.env("PATH", env::var_os("PATH").unwrap_or_default()).env_remove("TZ");
        command.env("TERM", "xterm").stderr(Stdio::null());
        command
    }

    fn run(&self, sandbox: &Sandbox, events: &[Value], script: &str) -> Result<Sample> {
        let ack = format!("{}\n", sandbox.hello_ack(&[]));
        let mut command = self.command(sandbox);
        command.args(&self.manifest.args).current_dir(&self.folder);
        let mut start = Instant::now();
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        // xtask is built without optimisation, and its own work is timed too. So this does not use
        // `FakeHost`, which reads on a second thread and parses every frame of the handshake.
        let mut input = child.stdin.take().context("no pipe")?;
        let mut lines = BufReader::new(child.stdout.take().context("no pipe")?).lines();
        let mut receive = || anyhow::Ok(lines.next().context("the extension has ended")??);
        receive()?;
        input.write_all(ack.as_bytes())?;
        while receive()? != r#"{"type":"ready"}"# {}
        let from_spawn = script.starts_with("spawn");
        if !from_spawn {
            for event in events {
                input.write_all(format!("{event}\n").as_bytes())?;
            }
        }
        for step in script.split("; ").filter(|&step| step != "spawn") {
            if !from_spawn {
                // Let the process finish any earlier work, as it would while the user types.
                thread::sleep(Duration::from_millis(30));
                start = Instant::now();
            }
            if let Some(words) = step.strip_prefix("$ ") {
                let mut command = self.command(sandbox);
                let status = command.args(words.split(' ')).stdout(Stdio::null()).status()?;
                ensure!(status.success(), "{status}");
            } else {
                input.write_all(lines_for(step)?.as_bytes())?;
                while !is_answer(&receive()?)? {}
            }
        }
        let ms = start.elapsed().as_secs_f64() * 1000.0;
        let mib = peak_memory(child.id()).unwrap_or(f64::NAN);
        child.kill().and_then(|()| child.wait())?;
        Ok(Sample { ms, mib })
    }
}

/// The lines that zot sends for a step of a script.
fn lines_for(step: &str) -> Result<String> {
    let (first, rest) = step.split_once(' ').unwrap_or((step, ""));
    let frames = match first {
        "tool" => {
            let (name, args) = rest.split_once(' ').unwrap_or((rest, "{}"));
            let args: Value = args.parse()?;
            vec![json!({"type": "tool_call", "id": "1", "name": name, "args": args})]
        }
        "key" => vec![json!({"type": "panel_key", "key": "rune", "text": rest})],
        "prompt" => vec![
            json!({"type": "event", "event": "user_prompt_submit", "text": rest}),
            json!({"type": "event_intercept", "id": "1", "system_prompt": "x"}),
        ],
        command => {
            let name = command.strip_prefix('/').context("an unknown step")?;
            vec![json!({"type": "command_invoked", "id": "1", "name": name, "args": rest})]
        }
    };
    Ok(frames.iter().map(|frame| frame.to_string() + "\n").collect())
}

/// Whether `line` ends a step. A step that failed or did nothing is an error, so that it cannot
/// pass for a quick one.
fn is_answer(line: &str) -> Result<bool> {
    let frame: Value = line.parse()?;
    ensure!(frame["error"].is_null() && frame["is_error"] != true, "{frame}");
    if frame["type"] == "event_intercept_response" {
        ensure!(frame["system_prompt"].is_string(), "nothing was added to the system prompt");
    }
    Ok(frame["id"] == "1" || frame["type"] == "panel_render")
}

fn peak_memory(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? / 1024.0)
}
