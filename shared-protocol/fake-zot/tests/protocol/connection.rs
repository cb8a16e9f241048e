use std::io::{self, Write};
use std::process::Stdio;

use fake_zot::{FakeHost, Sandbox, Wire};
use serde_json::json;

use crate::{puppet, start};

#[test]
fn the_handshake_is_hello_registrations_and_ready() {
    assert_eq!(
        start(&Sandbox::default()).handshake.0,
        [
            json!({"type": "hello", "name": "puppet", "version": "1.2.3", "capabilities": ["commands"]}),
            json!({"type": "register_command", "name": "puppet", "description": "says⏎␛[1mit"}),
            json!({"type": "register_tool", "name": "huge", "description": "says too much", "schema": {}}),
            json!({"type": "subscribe", "events": ["session_start", "session_end", "user_prompt_submit", "turn_start", "turn_end"]}),
            json!({"type": "ready"}),
        ]
    );
}

#[test]
fn a_panic_an_oversized_reply_and_wrong_types_each_get_one_error() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    let wrong_type = json!({"type": "command_invoked", "id": "9", "name": "say", "args": 5});
    for (frames, expected) in [
        (zot.command("/panic"), "error: internal error"),
        (zot.command("/huge"), "error: the text needs 4194"),
        (zot.send(&wrong_type), "error: cannot read zot's request"),
        (zot.tool("panic", &json!({})), "error: internal error"),
        (zot.tool("huge", &json!({})), "error: the text needs 4194"),
    ] {
        let replies = frames.0.iter().filter(|frame| frame["type"] != "clear_notes");
        assert!(replies.count() == 1 && frames.text().starts_with(expected), "{frames:?}");
    }
}

#[test]
fn an_error_is_one_inert_line_that_fits_the_screen() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    assert_eq!(zot.command("/fail a\nb\u{1b}]0;x\u{7}").text(), "error: a⏎b␛]0;x␇");
    zot.resize(43, 13);
    let cut = format!("error: a{}…{}z", "x".repeat(59), "x".repeat(58));
    assert_eq!(zot.command(&format!("/fail a{}z", "x".repeat(900))).text(), cut);
}

#[test]
fn an_intercept_is_always_answered_and_by_default_changes_nothing() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    for (field, value) in [("event", "new"), ("system_prompt", "be brief")] {
        let frames = zot.send(&json!({"type": "event_intercept", "id": "9", field: value}));
        assert_eq!(frames.0, [json!({"type": "event_intercept_response", "id": "9"})]);
    }
}

#[test]
fn each_call_of_a_tool_that_zot_offers_has_an_id_of_its_own() {
    let sandbox = Sandbox::default();
    assert_eq!(start(&sandbox).command("/call read").text(), "error: not offered");
    let hello_ack = sandbox.hello_ack(&["call_tool"]);
    let mut zot = FakeHost::start_with(&mut sandbox.extension(puppet()), &hello_ack);
    for id in ["call-1", "call-2"] {
        let frames = zot.command("/call read");
        assert_eq!(frames.0[0], json!({"type": "call_tool", "id": id, "name": "read", "args": {}}));
        assert_eq!(frames.inserted(), Some(id));
    }
}

#[test]
fn only_the_manifests_argument_means_zot() {
    for args in [&[][..], &["--serve", "more"]] {
        assert_eq!(Sandbox::default().run(puppet(), args).status.code(), Some(2));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_output_that_cannot_be_written_is_a_failure() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let status =
        sandbox.extension(puppet()).stdout(std::fs::File::create("/dev/full")?).status()?;
    assert_eq!(status.code(), Some(1));
    assert!(sandbox.read("state/log").contains("lost the connection to zot"));
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_extension_sleeps() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let mut wire = Wire::spawn(&mut sandbox.extension(puppet()))?;
    wire.shake_hands(&sandbox.hello_ack(&[]))?;
    // It holds the process's state, and how often it has been woken.
    let status = || std::fs::read_to_string(format!("/proc/{}/status", wire.pid()));
    for _ in 0..50 {
        let before = status()?;
        std::thread::sleep(std::time::Duration::from_millis(100));
        if before.contains("(sleeping)") && status()? == before {
            return Ok(());
        }
    }
    Err(io::Error::other("it kept running"))
}

#[test]
fn bad_lines_are_logged_and_unknown_frames_ignored() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    for line in [&b"not json"[..], b"\xff\xfe", b"[]", br#"{"type":"new","id":"9"}"#, b""] {
        zot.send_raw(line);
    }
    assert!(zot.settle().0.is_empty());
    assert_eq!(sandbox.read("state/log").matches("skipped a bad line").count(), 3);
    assert_eq!(zot.command("/say alive").text(), "alive");
}

fn sleep(milliseconds: u32) -> String {
    let args = milliseconds.to_string();
    json!({"type": "command_invoked", "id": "1", "name": "sleep", "args": args}).to_string()
}

#[test]
fn the_end_of_input_is_a_clean_exit_after_all_that_was_sent() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let mut wire = Wire::spawn(&mut sandbox.extension(puppet()))?;
    wire.shake_hands(&sandbox.hello_ack(&[]))?;
    // Together they take longer than one stuck handler is given.
    (1..=50).try_for_each(|milliseconds| wire.send(sleep(milliseconds).as_bytes()))?;
    assert!(wire.close()?.success());
    assert_eq!(sandbox.read("project/woke"), "50");
    Ok(())
}

#[test]
fn a_stuck_handler_does_not_keep_zot_waiting() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    // zot would send its signal after 2 s and kill after 3.
    zot.send_raw(sleep(3000));
    assert!(zot.shut_down().success());
    assert!(!sandbox.path("project/woke").exists());
}

#[test]
fn a_broken_pipe_is_a_clean_exit_while_input_is_still_open() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let mut child =
        sandbox.extension(puppet()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    child.stdout = None;
    // Each request makes it write, until it is gone.
    while writeln!(input, "{}", sleep(0)).is_ok() {}
    assert!(child.wait()?.success());
    Ok(())
}
