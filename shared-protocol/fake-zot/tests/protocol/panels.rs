use extension_kit::screen::width;
use fake_zot::{Frames, Sandbox};
use serde_json::json;

use crate::start;

/// The title, in which the puppet names its size; the number of lines; and the widest of them.
fn measure(frames: &Frames) -> (String, usize, usize) {
    let text = frames.text().replace("── ", "");
    let title = text.lines().next().unwrap_or_default().into();
    (title, text.lines().count() - 2, text.lines().map(width).max().unwrap_or(0))
}

#[test]
fn without_a_terminal_a_panel_is_for_80_by_24_or_what_zot_reports() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    assert_eq!(measure(&zot.command("/panel")), ("78x12".into(), 12, 80));
    assert_eq!(measure(&zot.resize(160, 50)), ("158x38".into(), 38, 160));
    assert_eq!(measure(&zot.resize(100, 0)), ("98x38".into(), 38, 100));
    assert_eq!(measure(&zot.resize(1, 1)), ("10x1".into(), 1, 12));
    assert_eq!(zot.resize(1, 1).kinds(), "");
}

#[cfg(unix)]
#[test]
fn a_panel_fills_the_controlling_terminal_and_follows_a_resize() -> pty_process::Result<()> {
    use std::process::Stdio;

    use fake_zot::{FakeHost, Wire};
    use pty_process::{Size, blocking};

    let sandbox = Sandbox::default();
    let (terminal, device) = blocking::open()?;
    terminal.resize(Size::new(50, 160))?;
    let command = blocking::Command::new(crate::puppet()).env_clear().env("TERM", "xterm");
    let command = command.env("ZOT_HOME", sandbox.path("state")).arg(extension_kit::SERVE_FLAG);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn(device)?;
    let mut zot = FakeHost::attach(Wire::to(child)?, &sandbox.hello_ack(&[]));
    assert_eq!(measure(&zot.command("/panel")), ("158x38".into(), 38, 160));
    terminal.resize(Size::new(15, 60))?;
    let frames = zot.wait_for("open_panel");
    assert_eq!(frames.kinds(), "panel_close open_panel");
    assert_eq!(measure(&frames), ("58x3".into(), 3, 60));
    terminal.resize(Size::new(30, 100))?;
    assert_eq!(measure(&zot.wait_for("panel_render")), ("98x18".into(), 18, 100));
    Ok(())
}

#[test]
fn a_key_can_close_the_panel_and_fill_the_editor() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    zot.command("/panel");
    assert_eq!(zot.key("down").kinds(), "panel_render");
    let frames = zot.key("tab");
    assert_eq!(frames.kinds(), "panel_close submit_slash submit_slash insert notify noop");
    assert_eq!(frames.text(), "closed");
    assert_eq!(frames.inserted(), Some("inserted"));
    let late_key = json!({"type": "panel_key", "panel_id": "puppet", "key": "enter"});
    assert_eq!(zot.send(&late_key).kinds(), "");
}

#[test]
fn a_panic_while_drawing_is_shown_in_the_panel() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    zot.resize(13, 24);
    assert!(zot.command("/panel").text().starts_with("── intern"));
}

#[test]
fn a_panic_while_closing_is_shown_and_the_extension_goes_on() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    for key in ["esc", "enter"] {
        zot.command("/sulk");
        assert!(zot.key(key).text().starts_with("internal error"), "{key}");
    }
}

#[test]
fn a_panel_leaves_room_for_the_frame_of_the_editor() {
    for (style, size) in [("plain", "78x12"), ("lines", "78x10"), ("block", "78x10")] {
        let sandbox = Sandbox::default();
        sandbox.write("state/config.json", json!({"tui_input_style": style}).to_string());
        assert_eq!(measure(&start(&sandbox).command("/panel")).0, size, "{style}");
    }
}

#[test]
fn a_panel_leaves_room_for_queued_prompts_while_the_model_works() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    let queued = json!({"type": "event", "event": "user_prompt_submit", "queued": true});
    for (event, size) in [
        (json!({"type": "event", "event": "turn_start"}), "78x7"),
        (queued.clone(), "78x7"),
        (queued, "78x6"),
        (json!({"type": "event", "event": "turn_end", "stop": "tool_use"}), "78x6"),
        (json!({"type": "event", "event": "turn_start"}), "78x7"),
        (json!({"type": "event", "event": "turn_end", "stop": "end"}), "78x12"),
    ] {
        zot.send(&event);
        assert_eq!(measure(&zot.command("/panel")).0, size, "after {event}");
        zot.key("esc");
    }
}
