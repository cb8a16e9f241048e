//! What a real zot sent, played to the real commands.

use fake_zot::{FakeHost, Sandbox};

use crate::{PROGRAM, say_in, summary};

const SESSION: &str = "state/session.jsonl";

/// Gives the answers. A `hello_ack` starts a new process, as `/reload-ext` does.
fn play(sandbox: &Sandbox, trace: &str) -> Vec<String> {
    let mut zot = None;
    let mut answers = Vec::new();
    for frame in sandbox.frames_of(trace) {
        match frame["type"].as_str() {
            Some("hello_ack") => {
                let mut command = sandbox.extension(PROGRAM);
                // Only a process that a reload starts inherits the session's variables.
                command.envs(
                    (!answers.is_empty()).then(|| ("ZOT_SESSION_FILE", sandbox.path(SESSION))),
                );
                zot.insert(FakeHost::start_with(&mut command, &frame)).resize(400, 50);
            }
            Some("shutdown") => assert!(zot.take().expect("a process").shut_down().success()),
            kind => {
                let frames = zot.as_mut().expect("a process").send(&frame);
                if kind == Some("event_intercept") {
                    let prompt = frames.0[0]["system_prompt"].as_str().unwrap_or_default();
                    let notes = prompt.lines().filter_map(|line| line.split_once("[pinned] "));
                    answers
                        .push(format!("prompt {:?}", notes.map(|note| note.1).collect::<Vec<_>>()));
                } else if kind == Some("command_invoked") {
                    answers.push(frames.text());
                }
            }
        }
    }
    answers
}

#[test]
fn after_cd_and_a_reload_commands_act_on_the_new_folder() {
    let sandbox = Sandbox::default();
    let answers = play(&sandbox, include_str!("traces/notes-no-session-cd-reload.jsonl"));
    assert_eq!(answers[5], "noted (#2): after-reload");
    assert!(answers[6].ends_with("[pinned] PINother"), "{answers:?}");
    assert_eq!(summary(&sandbox), ["1 PINhome"]);
    assert_eq!(say_in(&sandbox, "other", "list"), "(scratchpad is empty)");
}

#[test]
fn after_a_reload_notes_do_not_go_to_where_the_session_was_made() {
    let sandbox = Sandbox::default();
    let meta =
        serde_json::json!({"type": "meta", "meta": {"id": "s", "cwd": sandbox.path("other")}});
    sandbox.write(SESSION, meta.to_string());
    play(&sandbox, include_str!("traces/notes-session-other-folder.jsonl"));
    assert_eq!(summary(&sandbox), ["1 before-reload", "2 after-reload"]);
}

#[test]
fn pinned_notes_reach_each_prompt_that_zot_asks_for() {
    insta::assert_snapshot!(
        play(&Sandbox::default(), include_str!("traces/pinned-notes.jsonl")).join("\n")
    );
}
