//! Only zot's event is a `/clear`, and it holds for as long as that zot shows that session.

use std::fs;

use fake_zot::{FakeHost, Sandbox};
use serde_json::{Value, json};

use crate::PROGRAM;
use crate::session::{Session, copied, folder_name, recorded, text, write_session};

const NEVER: &str = "0001-01-01T00:00:00Z";
const SECOND_ALONE: &str = "## User\n\nsecond\n\n## Assistant\n\nTwo.";

fn clear(session: &mut Session) {
    session.event("wip_changed", json!({"since": NEVER}));
}

fn reload(session: Session) -> Session {
    let Session { sandbox, zot, file, id } = session;
    assert!(zot.shut_down().success());
    let mut command = sandbox.extension(PROGRAM);
    let zot = FakeHost::start_with(command.env("ZOT_SESSION_FILE", &file), &sandbox.hello_ack(&[]));
    Session { sandbox, zot, file, id }
}

#[test]
fn nothing_from_before_a_clear_is_copied_with_or_without_a_file() {
    let sandbox = Sandbox::default();
    for mut session in [Session::start(&sandbox), Session::resume(&sandbox, "none".into(), "b")] {
        session.prompt("first");
        session.run("ls", "$ ls\n\nold\n\n[exit 0]  Took 0.0s");
        session.say("One.", "end");
        session.event("wip_changed", json!({"since": "2026-11-01T09:06:00Z"}));
        assert_eq!(session.copied(""), "One.", "that was /wip");
        clear(&mut session);
        assert_eq!(session.copied(""), "nothing to copy: no answer since /clear");
        for what in ["turn", "all --tools", "prompt", "cmd", "output", "pick"] {
            assert!(session.copied(what).starts_with("nothing to copy"), "{what}");
        }
        session.exchange("second", "Two.");
        assert_eq!(session.copied("all"), SECOND_ALONE);
    }
}

#[test]
fn a_clear_outlives_reloads_but_not_the_session() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("first", "One.");
    clear(&mut session);
    session = reload(session);
    assert_eq!(session.copied(""), "nothing to copy: no answer since /clear");
    session.exchange("second", "Two.");
    session = reload(session);
    // Some hosts announce the session again.
    session.event("session_start", json!({}));
    assert_eq!(session.copied("all"), SECOND_ALONE);
    assert_eq!(sandbox.run(PROGRAM, &["2", "file", "-"]).stdout, b"One.", "the shell has all");

    session.event("session_end", json!({}));
    session.event("session_start", json!({}));
    assert_eq!(session.copied("2"), "One.");
    assert_eq!(reload(session).copied("2"), "One.");
}

/// All extensions of one test have the same parent, as zots in a container have the same id.
#[test]
fn the_clear_of_a_killed_zot_does_not_hold_in_the_next_with_its_process_id() {
    let sandbox = Sandbox::default();
    let mut killed = Session::start(&sandbox);
    killed.exchange("first", "One.");
    clear(&mut killed);
    let mut next = Session::resume(&sandbox, killed.file, killed.id);
    assert_eq!(next.copied(""), "One.");
    assert_eq!(reload(next).copied(""), "One.");
}

#[test]
fn a_wip_row_is_no_clear() {
    for (name, what, expected) in [
        ("session-older-resumed", "", "OLD ANSWER"),
        ("session-forked", "", "TWO"),
        ("session-cleared", "2", "BEFORE"),
    ] {
        let sandbox = Sandbox::default();
        let (file, id) = recorded(&sandbox, name);
        assert_eq!(Session::resume(&sandbox, file, &id).copied(what), expected);
    }
}

#[test]
fn the_recorded_clear_holds_until_the_resume() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let (file, _) = recorded(&sandbox, "session-cleared");
    let rows = fs::read_to_string(&file)?;
    let rows: Vec<_> = rows.split_inclusive('\n').collect();
    let frames = sandbox.frames_of(include_str!("traces/current/copy-clear-then-resume.jsonl"));
    fs::write(&file, rows[..2].concat())?;
    let mut zot = None;
    let mut answers = Vec::new();
    for frame in frames {
        match (frame["type"].as_str(), frame["event"].as_str(), frame["text"].as_str(), &mut zot) {
            (Some("hello_ack"), ..) => {
                zot = Some(FakeHost::start_with(&mut sandbox.extension(PROGRAM), &frame));
                continue;
            }
            (Some("shutdown"), ..) => continue,
            (.., Some("BEFORE"), _) => fs::write(&file, rows[..6].concat())?,
            (.., Some("AFTER"), _) => fs::write(&file, rows.concat())?,
            (_, Some("session_end"), _, Some(zot)) => answers.push(copied(&sandbox, zot, "all")),
            _ => {}
        }
        zot.as_mut().expect("a running extension").send(&frame);
    }
    let exchange = |word| format!("## User\n\nmock:say {word}\n\n## Assistant\n\n{word}");
    assert_eq!(answers, [exchange("AFTER"), exchange("BEFORE") + "\n\n" + &exchange("AFTER")]);
    Ok(())
}

#[test]
fn a_stored_guess_at_a_clear_no_longer_applies_and_the_system_prompt_is_left_alone() {
    let sandbox = Sandbox::default();
    let prompt = text("user", "second");
    let time = prompt["message"]["time"].as_str().expect("a time");
    let row = folder_name(format!("{time}second").as_ref());
    let rows = [text("assistant", "One."), prompt, text("assistant", "Two.")];
    let file = write_session(&sandbox, "#/a.jsonl", "a", &rows);
    let mark = json!({"row": row, "ending": "finished", "follows_clear": true, "session": file});
    let project = folder_name(&sandbox.path("project"));
    sandbox.write(&format!("state/copy-marks/{project}/{row}"), mark.to_string());
    let mut session = Session::resume(&sandbox, file, "a");
    assert_eq!(session.copied("2"), "One.");
    let subscription: &Value = session.zot.handshake.of("subscribe").next().expect("a frame");
    assert!(!subscription.to_string().contains("before_agent_start"), "{subscription}");
}

/// After `/new`, zot's events have the new session's id and the alias of the session before.
#[test]
fn a_new_session_is_found_by_its_id_despite_the_old_alias() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("first", "One.");
    session.event("session_end", json!({}));
    session.file = write_session(&sandbox, "#/named-new-owl.jsonl", "new-owl", &[]);
    for event in ["session_start", "wip_changed"] {
        session.zot.send(&json!({
            "type": "event", "event": event, "since": NEVER,
            "session_id": "new-owl", "session_alias": "calm-fox",
        }));
    }
    assert_eq!(session.copied(""), "nothing to copy: no answer in this session yet");
    session.save(text("user", "second"));
    session.save(text("assistant", "Two."));
    assert_eq!(session.copied("all"), SECOND_ALONE);
    let receipt = session.zot.command("/copy file").text();
    assert!(receipt.contains("new-owl-"), "{receipt}");
}

/// `/new` ends with the event of a `/clear`.
#[test]
fn a_new_session_was_not_cleared() {
    let sandbox = Sandbox::default();
    for mut session in [Session::start(&sandbox), Session::resume(&sandbox, "none".into(), "b")] {
        clear(&mut session);
        assert_eq!(session.copied(""), "nothing to copy: no answer in this session yet");
        assert!(!reload(session).copied("").contains("/clear"));
    }
}
