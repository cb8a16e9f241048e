//! What the shared connection promises, seen through a real process.

use std::io::{self, Write};
use std::process::Stdio;

use shared_protocol::fake_host::{Sandbox, Wire};

use crate::{PROGRAM, start, summary};

const NOTE: &[u8] = br#"{"type":"command_invoked","id":"1","name":"note","args":"kept","new":{}}"#;

#[test]
fn bad_lines_are_logged_and_unknown_frames_ignored() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    for line in [&b"not json"[..], b"\xff\xfe", b"[]", br#"{"type":"new","id":"9"}"#, b""] {
        zot.send_raw(line);
    }
    assert!(zot.settle().0.is_empty());
    assert_eq!(sandbox.read("state/log").matches("skipped a bad line").count(), 3);
    assert_eq!(zot.command("/note alive").text(), "noted (#1)");
}

#[test]
fn the_end_of_input_is_a_clean_exit_after_what_was_sent() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let mut wire = Wire::spawn(&mut sandbox.extension(PROGRAM))?;
    wire.shake_hands(&sandbox.hello_ack(&[]))?;
    wire.send(NOTE)?;
    assert!(wire.close()?.success());
    assert_eq!(summary(&sandbox), ["1 kept"]);
    Ok(())
}

#[test]
fn a_broken_pipe_is_a_clean_exit_while_input_is_still_open() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let mut child =
        sandbox.extension(PROGRAM).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    child.stdout = None;
    // Each request makes it write, until it is gone.
    while input.write_all(&[NOTE, b"\n"].concat()).is_ok() {}
    assert!(child.wait()?.success());
    Ok(())
}
