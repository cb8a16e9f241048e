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

/// The run with the median time, for each contender. They take turns, to meet the same load.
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
            // Only scratchpad changes its input.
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
        // Interpreters and git are found on the real path, and the time zone and the terminal's
        // size cost what they do in use.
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
        // This program is unoptimised and its own work is on the clock, so it reads the pipe
        // without a second thread, and does not parse the handshake.
        let mut input = child.stdin.take().context("no pipe")?;
        let mut lines = BufReader::new(child.stdout.take().context("no pipe")?).lines();
        let mut receive = || anyhow::Ok(lines.next().context("the extension has ended")??);
        receive()?;
        input.write_all(ack.as_bytes())?;
        while receive()? != r#"{"type":"ready"}"# {}
        let from_spawn = script.starts_with("spawn");
        for event in events.iter().filter(|_| !from_spawn) {
            input.write_all(format!("{event}\n").as_bytes())?;
        }
        for step in script.split("; ").skip(from_spawn.into()) {
            if !from_spawn {
                // A user's next command finds the process idle.
                thread::sleep(Duration::from_millis(30));
                start = Instant::now();
            }
            if let Some(words) = step.strip_prefix("$ ") {
                let mut command = self.command(sandbox);
                let status = command.args(words.split(' ')).stdout(Stdio::null()).status()?;
                ensure!(status.success(), "{status}");
            } else {
                input.write_all(format!("{}\n", frame_for(step)?).as_bytes())?;
                while !is_answer(&receive()?)? {}
            }
        }
        let ms = start.elapsed().as_secs_f64() * 1000.0;
        let mib = peak_memory(child.id()).unwrap_or(f64::NAN);
        child.kill().and_then(|()| child.wait())?;
        Ok(Sample { ms, mib })
    }
}

fn frame_for(step: &str) -> Result<Value> {
    let (first, rest) = step.split_once(' ').unwrap_or((step, ""));
    Ok(match first {
        "tool" => {
            let (name, args) = rest.split_once(' ').unwrap_or((rest, "{}"));
            json!({"type": "tool_call", "id": "1", "name": name, "args": args.parse::<Value>()?})
        }
        "key" => json!({"type": "panel_key", "key": "rune", "text": rest}),
        "system" => json!({"type": "event_intercept", "id": "1", "system_prompt": "x"}),
        _ => json!({"type": "command_invoked", "id": "1", "name": &first[1..], "args": rest}),
    })
}

fn is_answer(line: &str) -> Result<bool> {
    let frame: Value = line.parse()?;
    ensure!(frame["error"].is_null() && frame["is_error"] != true, "{frame}");
    Ok(frame["id"] == "1" || frame["type"] == "panel_render")
}

fn peak_memory(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? / 1024.0)
}
