//! Copying to a clipboard. The tests against real X11, Wayland and tmux servers are in `servers`.

#[cfg(any(target_os = "linux", target_os = "macos", windows))]
mod native;
#[cfg(target_os = "linux")]
mod stand_ins;

use fake_zot::{FakeHost, Sandbox};
use serde_json::json;

use crate::PROGRAM;

/// A zot in which the model has just given `answer`.
pub fn answered(sandbox: &Sandbox, variables: &[(&str, &str)], answer: &str) -> FakeHost {
    let mut zot = FakeHost::start_with(
        sandbox.extension(PROGRAM).envs(variables.iter().copied()),
        &sandbox.hello_ack(&[]),
    );
    zot.send(&json!({"type": "event", "event": "assistant_message", "text": answer}));
    zot.send(&json!({"type": "event", "event": "turn_end", "stop": "end"}));
    zot
}

/// Runs `/copy WORDS` on `answer`, lets the extension exit, and returns its reply.
pub fn copy_and_exit(
    sandbox: &Sandbox,
    variables: &[(&str, &str)],
    answer: &str,
    words: &str,
) -> String {
    let mut zot = answered(sandbox, variables, answer);
    let reply = zot.command(&format!("/copy {words}")).text();
    assert!(zot.shut_down().success());
    reply
}
