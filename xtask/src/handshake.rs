//! Asks a binary what it registers, as zot would.

use std::path::Path;

use anyhow::{Result, ensure};
use extension_kit::SERVE_FLAG;
use serde::Deserialize;
use serde_json::{Deserializer, json};
use xshell::{Shell, cmd};

#[derive(Default)]
pub struct Registered {
    pub commands: Vec<String>,
    pub tools: Vec<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Frame {
    RegisterCommand {
        name: String,
    },
    RegisterTool {
        name: String,
    },
    Ready,
    #[serde(other)]
    Other,
}

/// Runs `program` for a zot in `project`. It leaves when its input ends, after `hello_ack`.
pub fn registered_by(sh: &Shell, program: &Path, project: &Path) -> Result<Registered> {
    let ack = json!({"type": "hello_ack", "protocol_version": 1, "cwd": project.to_string_lossy()});
    let frames = cmd!(sh, "{program} {SERVE_FLAG}").stdin(format!("{ack}\n")).read()?;
    let (mut registered, mut is_ready) = (Registered::default(), false);
    for frame in Deserializer::from_str(&frames).into_iter() {
        match frame? {
            Frame::RegisterCommand { name } => registered.commands.push(name),
            Frame::RegisterTool { name } => registered.tools.push(name),
            Frame::Ready => is_ready = true,
            Frame::Other => {}
        }
    }
    ensure!(is_ready, "{} never said that it is ready", program.display());
    Ok(registered)
}
