//! Finding the session's file, and reading it.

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
        "## User\n\nq1\n\n## Assistant\n\nA1\n\n## User\n\nq2\n\n## Assistant\n\nA2"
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
    assert!(copied(&sandbox, &mut zot, "").starts_with("nothing to copy"));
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
        let _open = std::fs::File::options().append(true).open(file)?;
        assert_eq!(copied(&sandbox, &mut zot, ""), answer);
    }
    Ok(())
}
