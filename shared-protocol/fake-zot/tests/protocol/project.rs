use std::fs;
use std::path::PathBuf;

use fake_zot::{FakeHost, Sandbox};
use serde_json::{Value, json};

use crate::{puppet, start};

fn folder(zot: &mut FakeHost) -> Option<PathBuf> {
    zot.command("/where").inserted().map(PathBuf::from)
}

fn event(name: &str, cwd: impl Into<Value>) -> Value {
    json!({"type": "event", "event": name, "cwd": cwd.into()})
}

fn cd(zot: &mut FakeHost, sandbox: &Sandbox, folder: &str) {
    zot.send(&event("session_start", sandbox.path(folder).display().to_string()));
}

fn records(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.path("state/ext-projects")).map_or(0, Iterator::count)
}

/// As `/reload-ext` starts it, in a session that was made in `other`.
fn respawn(sandbox: &Sandbox, hello_ack: &Value) -> FakeHost {
    let meta = json!({"type": "meta", "meta": {"id": "s", "cwd": sandbox.path("other")}});
    let session = sandbox.write("other/session.jsonl", meta.to_string());
    FakeHost::start_with(sandbox.extension(puppet()).env("ZOT_SESSION_FILE", session), hello_ack)
}

/// Plays the events of a trace up to its reload, and gives the `hello_ack` that follows.
fn play_until_reload(sandbox: &Sandbox, trace: &str) -> Value {
    let mut frames = sandbox.frames_of(trace).into_iter();
    let hello_ack = frames.next().expect("a first frame");
    let mut zot = FakeHost::start_with(&mut sandbox.extension(puppet()), &hello_ack);
    for frame in frames.by_ref().take_while(|frame| frame["type"] != "shutdown") {
        if frame["type"] != "command_invoked" {
            zot.send(&frame);
        }
    }
    assert!(zot.shut_down().success());
    frames.next().expect("a second start")
}

#[test]
fn a_reload_after_cd_stays_in_the_new_folder() {
    let sandbox = Sandbox::default();
    let trace = include_str!("traces/notes-no-session-cd-reload.jsonl");
    let hello_ack = play_until_reload(&sandbox, trace);
    for _ in 0..2 {
        let mut zot = FakeHost::start_with(&mut sandbox.extension(puppet()), &hello_ack);
        assert_eq!(folder(&mut zot), Some(sandbox.path("other")));
    }
}

#[test]
fn a_reload_does_not_move_to_where_the_session_was_made() {
    let sandbox = Sandbox::default();
    let trace = include_str!("traces/notes-session-other-folder.jsonl");
    let hello_ack = play_until_reload(&sandbox, trace);
    assert_eq!(folder(&mut respawn(&sandbox, &hello_ack)), Some(sandbox.path("project")));
}

#[test]
fn an_extension_that_joins_late_does_not_guess() {
    let sandbox = Sandbox::default();
    let mut zot = respawn(&sandbox, &sandbox.hello_ack(&[]));
    assert!(zot.command("/where").text().starts_with("error: zot has not said which folder"));
    zot.send(&event("new", sandbox.path("other").display().to_string()));
    zot.send(&event("turn_start", ""));
    assert_eq!(folder(&mut zot), Some(sandbox.path("other")));
}

#[test]
fn the_record_goes_with_the_session_or_with_a_dead_zot() {
    let sandbox = Sandbox::default();
    sandbox.write("state/ext-projects/2000000000", "{}");
    let mut zot = start(&sandbox);
    for _ in 0..2 {
        cd(&mut zot, &sandbox, "other");
        assert_eq!(records(&sandbox), 1);
        zot.send(&event("session_end", sandbox.path("other").display().to_string()));
        assert_eq!(records(&sandbox), 0);
    }
}

#[test]
fn a_record_of_an_earlier_zot_with_the_same_process_id_is_ignored() {
    let sandbox = Sandbox::default();
    cd(&mut start(&sandbox), &sandbox, "other");
    let hello_ack = json!({"type": "hello_ack", "cwd": sandbox.path("home")});
    let mut zot = FakeHost::start_with(&mut sandbox.extension(puppet()), &hello_ack);
    assert_eq!(folder(&mut zot), Some(sandbox.path("home")));
}

#[cfg(unix)]
#[test]
fn another_zot_in_the_same_folder_neither_follows_nor_disturbs() {
    let sandbox = Sandbox::default();
    cd(&mut start(&sandbox), &sandbox, "other");
    // The shell stays as the parent, as a second zot would be.
    let mut shell = sandbox.command("/bin/sh");
    let mut second = FakeHost::start_with(
        shell.args(["-c", "\"$0\" --serve; :", puppet()]),
        &sandbox.hello_ack(&[]),
    );
    assert_eq!(folder(&mut second), Some(sandbox.path("project")));
    cd(&mut second, &sandbox, "home");
    assert_eq!(folder(&mut start(&sandbox)), Some(sandbox.path("other")));
}

#[test]
fn a_state_folder_that_cannot_be_written_costs_only_the_record() {
    let sandbox = Sandbox::default();
    sandbox.write("state/ext-projects", "a file");
    let mut zot = start(&sandbox);
    cd(&mut zot, &sandbox, "other");
    assert_eq!(folder(&mut zot), Some(sandbox.path("other")));
    assert!(sandbox.read("state/log").contains("cannot write"));
}
