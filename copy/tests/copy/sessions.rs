//! Finding the session's file, and reading it.

use std::fs;

use fake_zot::{FakeHost, Sandbox};
use serde_json::json;

use crate::PROGRAM;
use crate::session::{Session, copied, message, text, write_session};

#[test]
fn a_resumed_session_is_found_by_its_id_wherever_zot_keeps_it() {
    let sandbox = Sandbox::default();
    write_session(&sandbox, "#/named-old.jsonl", "impostor", &[text("assistant", "Wrong.")]);
    for (relative, id) in [
        ("#/20260101-000000-abcdef01.jsonl", "old"),
        ("agents/reviewer/sessions/#/named-agent.jsonl", "agent"),
    ] {
        let file = write_session(&sandbox, relative, id, &[text("assistant", id)]);
        assert_eq!(Session::resume(&sandbox, file, id).copied(""), id);
    }
    assert!(
        Session::resume(&sandbox, "none".into(), "unsaved")
            .copied("")
            .starts_with("nothing to copy")
    );
}

#[test]
fn after_a_reload_the_inherited_session_counts_until_a_switch() {
    let sandbox = Sandbox::default();
    let file = write_session(
        &sandbox,
        "elsewhere/a.jsonl",
        "a",
        &[text("assistant", "Before the reload.")],
    );
    let zot = FakeHost::start_with(
        sandbox.extension(PROGRAM).env("ZOT_SESSION_FILE", &file),
        &sandbox.hello_ack(&[]),
    );
    let mut session = Session { sandbox: &sandbox, zot, file, id: "a" };
    assert_eq!(session.copied(""), "Before the reload.");
    session.exchange("more", "After it.");
    assert_eq!(session.copied("2"), "Before the reload.");
    session.event("session_end", json!({}));
    assert!(session.copied("").starts_with("nothing to copy"));
    session.id = "b";
    session.event("session_start", json!({}));
    assert!(session.copied("").starts_with("nothing to copy"));
}

#[test]
fn only_what_was_said_is_read_from_the_file() {
    let sandbox = Sandbox::default();
    let kept = [text("user", "q1")["message"].clone(), text("assistant", "A1")["message"].clone()];
    let summary =
        json!({"role": "user", "content": [{"text": "summary"}], "meta": {"compaction": "true"}});
    let compaction = json!({"type": "compaction", "messages": [summary, kept[0], kept[1]]});
    let rows = [
        text("user", "q1"),
        text("assistant", "A1"),
        compaction.clone(),
        message("user", &json!([{"text": "q2"}, {"mime_type": "image/png", "data": "AA=="}])),
        message(
            "assistant",
            &json!([{"summary": "thinking", "text": "thinking"}, {"text": "A"}, {"id": "s", "name": "search", "server": true}, {"text": "2"}]),
        ),
        json!({"type": "message", "message": {"role": "user", "content": [{"text": "$ ls"}], "meta": {"shell_escape": "true"}}}),
        message("assistant", &json!([{"text": "Looking."}, {"id": "c", "name": "read"}])),
        message("tool", &json!([{"call_id": "c", "content": [{"text": "x".repeat(200_000)}]}])),
        message("assistant", &json!(null)),
        json!({"type": "novel", "message": 5}),
    ];
    let mut session =
        Session::resume(&sandbox, write_session(&sandbox, "#/a.jsonl", "a", &rows), "a");
    session.save(r#"{"type":"message","message":{"role":"assistant","content":[{"text":"torn"#);
    assert_eq!(
        session.copied("all"),
        "## User\n\nq1\n\n## Assistant\n\nA1\n\n## User\n\nq2\n\n[image]\n\n## Assistant\n\nA2"
    );

    let only_compacted = write_session(&sandbox, "#/b.jsonl", "b", &[compaction]);
    assert_eq!(Session::resume(&sandbox, only_compacted, "b").copied(""), "A1");
}

#[test]
fn a_host_without_ids_never_gets_another_sessions_answer() {
    let sandbox = Sandbox::default();
    write_session(&sandbox, "#/a.jsonl", "a", &[text("assistant", "Another window's.")]);
    let mut zot = FakeHost::start(&sandbox, PROGRAM);
    zot.send(&json!({"type": "event", "event": "session_start"}));
    for what in ["", "turn", "all"] {
        let reply = copied(&sandbox, &mut zot, what).replace('\n', " ");
        assert!(
            reply.contains("does not say which session") && reply.contains("zot-copy in a shell"),
            "{reply}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_host_without_ids_is_followed_by_the_file_that_it_has_open() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let files = ["a", "b"]
        .map(|id| write_session(&sandbox, &format!("#/{id}.jsonl"), id, &[text("assistant", id)]));
    let mut zot = FakeHost::start(&sandbox, PROGRAM);
    zot.send(&json!({"type": "event", "event": "session_start"}));
    for (file, answer) in files.iter().zip(["a", "b"]) {
        let _open = fs::File::options().append(true).open(file)?;
        assert_eq!(copied(&sandbox, &mut zot, ""), answer);
    }
    Ok(())
}

#[test]
fn a_file_that_was_emptied_leaves_the_events() -> std::io::Result<()> {
    for is_empty in [true, false] {
        let sandbox = Sandbox::default();
        let mut session = Session::start(&sandbox);
        if !is_empty {
            session.exchange("first", "One.");
        }
        fs::write(std::mem::take(&mut session.file), "")?;
        session.exchange("second", "Two.");
        assert_eq!(session.copied("all 1"), "## User\n\nsecond\n\n## Assistant\n\nTwo.");
        assert_eq!(session.copied("2") == "One.", !is_empty);
    }
    Ok(())
}

/// zot keeps the file open, and goes on writing to it. On Windows it cannot be deleted.
#[cfg(unix)]
#[test]
fn a_resumed_session_stays_whole_when_its_file_is_deleted() -> std::io::Result<()> {
    use std::io::Write;
    let sandbox = Sandbox::default();
    let file = write_session(&sandbox, "#/a.jsonl", "a", &[text("assistant", "One.")]);
    let mut session = Session::resume(&sandbox, file, "a");
    let mut open = fs::File::options().append(true).open(&session.file)?;
    fs::remove_file(&session.file)?;
    writeln!(open, "{}", text("user", "second"))?;
    session.event("turn_start", json!({"step": 1}));
    writeln!(open, "{}", text("assistant", "Two."))?;
    session.announce("Two.", "end");
    assert_eq!([session.copied(""), session.copied("2")], ["Two.", "One."]);
    Ok(())
}

/// Windows does not let a second zot delete the file.
#[cfg(unix)]
#[test]
fn the_empty_file_that_a_second_window_deletes_still_tells_a_btw_from_the_answer()
-> std::io::Result<()> {
    use std::io::Write;
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    let mut open = fs::File::options().append(true).open(&session.file)?;
    fs::remove_file(&session.file)?;
    writeln!(open, "{}", text("user", "hi"))?;
    session.event("turn_start", json!({"step": 1}));
    writeln!(open, "{}", text("assistant", "Main."))?;
    session.announce("Main.", "end");
    session.event("turn_start", json!({"step": 1}));
    session.announce("Aside.", "end");
    assert_eq!([session.copied(""), session.copied("btw")], ["Main.", "Aside."]);
    #[cfg(target_os = "linux")]
    assert_eq!(Session::resume(&sandbox, session.file, session.id).copied(""), "Main.");
    Ok(())
}

#[test]
fn without_a_file_events_do_not_search_the_other_sessions_again() {
    let sandbox = Sandbox::default();
    let mut session = Session::resume(&sandbox, "none".into(), "late");
    // Any search would find this file, and the answer would be saved as interrupted.
    session.file = write_session(&sandbox, "#/other-name.jsonl", "late", &[]);
    session.prompt("hi");
    session.say("Par", "aborted");
    assert!(!sandbox.path("state/copy-marks").exists());
    assert_eq!(session.copied("turn"), "Par");
}

#[test]
fn a_row_that_cannot_be_read_is_never_skipped_in_silence() -> std::io::Result<()> {
    let torn = r#"{"type":"message","message":{"role":"assistant","content":[{"text":"Tw"#;
    let foreign = message("assistant", &json!([{"text": 2}])).to_string();
    for (row, is_lost) in [
        (torn.into(), true),
        (format!("{torn}\n"), true),
        (foreign + "\n", true),
        ("\0\0\0".into(), true),
        (r#"{"type":"usage","usa"#.into(), false),
        ("\r\n".into(), false),
    ] {
        let sandbox = Sandbox::default();
        let mut session = Session::start(&sandbox);
        session.exchange("first", "One.");
        session.prompt("second");
        fs::write(&session.file, fs::read_to_string(&session.file)? + &row)?;
        for mut session in [Session::resume(&sandbox, session.file.clone(), session.id), session] {
            assert_eq!(session.copied(""), "One.");
            assert_eq!(session.reply("").ends_with("cannot be read, and was skipped"), is_lost);
            assert_eq!(session.copied("turn").contains("cannot be read"), is_lost, "{row}");
        }
        let remarks = sandbox.run(PROGRAM, &["file", "-"]).stderr;
        assert_eq!(remarks.ends_with(b"was skipped\n"), is_lost, "{row}");
    }
    Ok(())
}

#[test]
fn a_row_that_was_half_written_at_a_copy_is_read_whole_later() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("key?");
    let rows = fs::read_to_string(&session.file)? + &text("assistant", "SECRET").to_string();
    fs::write(&session.file, &rows[..rows.len() - 9])?;
    session.copied("");
    fs::write(&session.file, rows + "\n")?;
    session.announce("[redacted]", "end");
    assert_eq!(session.copied(""), "[redacted]");
    Ok(())
}

#[test]
fn a_skill_appears_as_its_name_and_the_request() {
    let skill = |name: &str| {
        format!(
            "Use the following skill for this request. Follow its instructions.\n\n# Skill: {name}\n\nAbout.\n\n---\n\nLong.\n\n---\n\nText."
        )
    };
    let asking = |request: &str| format!("\n\n---\n\nUser request:\n{request}");
    let pinned = format!(
        "Pinned skills for this conversation. Apply these.\n\n{}\n\n{}",
        skill("a"),
        skill("b")
    );
    for (prompt, shown) in [
        (skill("dev:fix"), "/skill:dev:fix"),
        (skill("fix") + &asking("bug\n12"), "/skill:fix bug\n12"),
        (pinned.clone() + &asking("hello"), "Pinned skills: a, b\n\nhello"),
        (pinned + &asking(&(skill("c") + &asking("go"))), "Pinned skills: a, b\n\n/skill:c go"),
        (
            "Pinned skills for this conversation. Why?".into(),
            "Pinned skills for this conversation. Why?",
        ),
    ] {
        let sandbox = Sandbox::default();
        let mut session = Session::start(&sandbox);
        session.exchange(&prompt, "One.");
        session.exchange("[auto-swarm update] 1 sub-agent(s) finished", "Two.");
        assert_eq!(
            session.copied("all"),
            format!("## User\n\n{shown}\n\n## Assistant\n\nOne.\n\n## Assistant\n\nTwo.")
        );
    }
}

#[test]
fn a_row_that_was_saved_before_we_first_looked_still_gets_its_events() {
    let sandbox = Sandbox::default();
    let rows = [text("assistant", "Whole."), text("user", "more"), text("assistant", "Par")];
    let file = write_session(&sandbox, "#/a.jsonl", "a", &rows);
    // As after `/reload-ext` in the middle of a turn.
    let zot = FakeHost::start(&sandbox, PROGRAM);
    let mut session = Session { sandbox: &sandbox, zot, file, id: "a" };
    session.announce("Par", "aborted");
    assert_eq!([session.copied(""), session.copied("turn")], ["Whole.", "Par"]);
}
