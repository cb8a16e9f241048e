//! zot's side of a conversation, as verbs that panic when the extension breaks the protocol.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, ExitStatus};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::wire::Wire;

/// Plays zot for one running extension, which is killed when this is dropped.
pub struct FakeHost {
    wire: Wire,
    /// How many requests were sent, which numbers them.
    requests: u64,
    transcript: String,
    /// The id of the panel that is open.
    panel: Option<Value>,
    /// Everything from `hello` through `ready`.
    pub handshake: Frames,
}

/// What the extension sent in answer to something.
#[derive(Debug, Default)]
pub struct Frames(pub Vec<Value>);

impl FakeHost {
    /// Starts `program` under a host that offers no capabilities.
    pub fn start(sandbox: &Sandbox, program: impl AsRef<Path>) -> Self {
        Self::start_with(&mut sandbox.extension(program), &sandbox.hello_ack(&[]))
    }

    /// Starts `command`, and answers its `hello` with `hello_ack`.
    pub fn start_with(command: &mut Command, hello_ack: &Value) -> Self {
        Self::attach(Wire::spawn(command).expect("the extension starts"), hello_ack)
    }

    /// As [`Self::start_with`], for a process that is running already.
    pub fn attach(mut wire: Wire, hello_ack: &Value) -> Self {
        let frames = wire.shake_hands(hello_ack).expect("a handshake");
        let mut host = Self {
            wire,
            requests: 0,
            transcript: String::new(),
            panel: None,
            handshake: Frames::default(),
        };
        host.handshake = host.record(frames);
        host
    }

    /// Sends any bytes as a line, without waiting.
    pub fn send_raw(&mut self, line: impl AsRef<[u8]>) {
        let _ = writeln!(self.transcript, "> {}", String::from_utf8_lossy(line.as_ref()));
        self.wire.send(line.as_ref()).expect("the extension reads its input");
    }

    /// Sends a frame and gives all that the extension says to it.
    pub fn send(&mut self, frame: &Value) -> Frames {
        self.send_raw(frame.to_string());
        self.settle()
    }

    /// Waits until all frames sent so far are handled, and gives the answers not yet taken.
    /// As zot does, it runs the slash commands that the extension submits.
    pub fn settle(&mut self) -> Frames {
        // The extension handles frames in order and answers every intercept. So once it has
        // answered this one, it has said all that it will about the earlier frames.
        let marker = br#"{"type":"event_intercept","id":"settled","event":"settle"}"#;
        self.wire.send(marker).expect("the extension reads its input");
        let mut frames = Vec::new();
        loop {
            match self.wire.receive().expect("the extension answers") {
                frame if frame["id"] == "settled" => break,
                frame => frames.push(frame),
            }
        }
        let mut frames = self.record(frames);
        let submitted: Vec<_> =
            frames.of("submit_slash").map(|frame| frame["text"].clone()).collect();
        for line in submitted {
            frames.0.extend(self.command(line.as_str().expect("a command line")).0);
        }
        frames
    }

    /// Waits for a frame of this type that the extension sends unasked.
    pub fn wait_for(&mut self, kind: &str) -> Frames {
        let frames = self.wire.receive_through(kind).expect("the extension sends it");
        self.record(frames)
    }

    /// Plays a whole turn in which the model says nothing. That ends zot's start-up, so later
    /// messages come at once and are not relayed.
    pub fn start_turn(&mut self) -> Frames {
        self.send_raw(r#"{"type":"event","event":"turn_start","step":1}"#);
        self.send(&json!({"type": "event", "event": "turn_end", "stop": "end"}))
    }

    /// Reports a new size of the screen. An extension in a sandbox has no terminal to ask, so it
    /// goes by this.
    pub fn resize(&mut self, width: usize, height: usize) -> Frames {
        let panel = &self.panel;
        self.send(
            &json!({"type": "panel_resize", "panel_id": panel, "width": width, "height": height}),
        )
    }

    /// Runs a slash command as typed: `/note hello`.
    pub fn command(&mut self, line: &str) -> Frames {
        let (name, args) = line.trim_start_matches('/').split_once(' ').unwrap_or((&line[1..], ""));
        let mut frame = json!({"type": "command_invoked", "id": null, "name": name});
        if !args.is_empty() {
            frame["args"] = args.trim().into();
        }
        self.request(frame, "command_response")
    }

    /// Calls a tool as the model would.
    pub fn tool(&mut self, name: &str, args: &Value) -> Frames {
        self.request(
            json!({"type": "tool_call", "id": null, "name": name, "args": args}),
            "tool_result",
        )
    }

    /// Presses a named key in the open panel, or else types the single character `key`.
    pub fn key(&mut self, key: &str) -> Frames {
        let panel = self.panel.clone().expect("a panel is open");
        let frame = match key {
            "esc" => json!({"type": "panel_close", "panel_id": self.panel.take()}),
            _ if key.chars().count() == 1 => {
                json!({"type": "panel_key", "panel_id": panel, "key": "rune", "text": key})
            }
            _ => json!({"type": "panel_key", "panel_id": panel, "key": key}),
        };
        self.send(&frame)
    }

    /// Presses each of `keys`, such as `"down enter"`. Gives the reply to the last one under the
    /// heading `[down enter]`, for a snapshot.
    pub fn screen_after(&mut self, keys: &str) -> String {
        let screen = keys.split(' ').map(|key| self.key(key).text()).last();
        format!("[{keys}]\n{}", screen.unwrap_or_default())
    }

    /// Checks that the text of a `launch` script lists the commands that the extension registered.
    /// The script answers those while there is no binary.
    pub fn assert_commands_are_in(&self, launch: &str) {
        let registered = self.handshake.of("register_command");
        let names: Vec<_> = registered.filter_map(|frame| frame["name"].as_str()).collect();
        let line = format!("commands='{}'", names.join(" "));
        assert!(launch.lines().any(|found| found == line), "xtask/src/sync.rs must write {line}");
    }

    pub fn has_panel(&self) -> bool {
        self.panel.is_some()
    }

    /// Every line so far, `>` from the host and `<` from the extension.
    pub fn transcript(&self) -> &str {
        &self.transcript
    }

    /// Sends `shutdown`, closes the pipe and waits for the exit, as zot does.
    pub fn shut_down(mut self) -> ExitStatus {
        self.send_raw(r#"{"type":"shutdown"}"#);
        self.wire.close().expect("the extension exits")
    }

    /// Sends `frame` with a new id, and checks that one frame of the type `reply` answers it.
    fn request(&mut self, mut frame: Value, reply: &str) -> Frames {
        self.requests += 1;
        frame["id"] = self.requests.to_string().into();
        let frames = self.send(&frame);
        let replies = frames.of(reply).filter(|answer| answer["id"] == frame["id"]).count();
        assert_eq!(replies, 1, "a request gets exactly one reply: {frames:?}");
        frames
    }

    /// Adds frames of the extension's to the transcript, and follows which panel is open.
    fn record(&mut self, frames: Vec<Value>) -> Frames {
        for frame in &frames {
            let _ = writeln!(self.transcript, "< {frame}");
            if let Some(panel) = opened_panel(frame) {
                self.panel = Some(panel["id"].clone());
            } else if frame["type"] == "panel_close" || frame["type"] == "panel_render" {
                assert_eq!(
                    self.panel.as_ref(),
                    Some(&frame["panel_id"]),
                    "zot would ignore {frame}"
                );
                if frame["type"] == "panel_close" {
                    self.panel = None;
                }
            }
        }
        Frames(frames)
    }
}

/// A panel opens as the answer to a command, or by a frame of its own.
fn opened_panel(frame: &Value) -> Option<&Value> {
    frame.get("open_panel").or(frame.get("panel"))
}

impl Frames {
    /// The frames of this type.
    pub fn of(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |frame| frame["type"] == kind)
    }

    /// The frames' types, as in `"notify noop"`. A command's response is named by its action.
    pub fn kinds(&self) -> String {
        let kinds = self.0.iter().map(|frame| frame.get("action").unwrap_or(&frame["type"]));
        kinds.filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
    }

    /// What was put into the editor.
    pub fn inserted(&self) -> Option<&str> {
        self.0.iter().find_map(|frame| frame["insert"].as_str())
    }

    /// What a user or the model would read: messages, errors, panels and tool results.
    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        let mut add = |label: &str, value: &Value| {
            if let Some(text) = value.as_str() {
                lines.push(format!("{label}{text}"));
            }
        };
        for frame in &self.0 {
            add("", &frame["message"]);
            add("", &frame["display"]);
            add("error: ", &frame["error"]);
            let result_label = if frame["is_error"] == true { "error: " } else { "" };
            add(result_label, &frame["content"][0]["text"]);
            // A `panel_render` has the panel's fields in the frame itself.
            let panel = opened_panel(frame).unwrap_or(frame);
            add("── ", &panel["title"]);
            for line in panel["lines"].as_array().into_iter().flatten() {
                add("", line);
            }
            add("── ", &panel["footer"]);
        }
        lines.join("\n")
    }
}
