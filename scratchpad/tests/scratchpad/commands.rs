use fake_zot::{FakeHost, Sandbox};
use serde_json::{Value, json};

use crate::{NOTES, PROGRAM, numbered, start, summary, with_notes};

#[test]
fn a_whole_conversation() {
    let sandbox = with_notes(["staging is flaky #ci", "Über\nzwei Zeilen"]);
    let mut zot = start(&sandbox);
    for line in [
        "/notes",
        "/notes pin 2",
        "/notes FIND über ZEILEN",
        "/notes find nowhere",
        "/notes edit #1 staging is\nfixed",
        "/notes show 1",
        "/notes insert 1",
        "/notes rm 1 9",
        "/notes rm 1",
        "/note third",
        "/notes undo",
        "/clear-notes 3",
        "/clear-notes",
        "/notes",
        "/note",
        "/notes pin x",
        "/notes what",
        "/notes help",
        "/other",
    ] {
        zot.command(line);
    }
    zot.tool("other", &json!({}));
    let transcript = sandbox.redact(zot.transcript()).replace(env!("CARGO_PKG_VERSION"), "VERSION");
    insta::assert_snapshot!(transcript);
    assert_eq!(sandbox.read(NOTES), "");
    assert!(zot.shut_down().success());
}

#[test]
fn a_new_row_is_one_that_the_original_reads() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    zot.command("/notes");
    zot.command("/clear-notes");
    zot.command("/notes undo");
    assert!(!sandbox.path("project/.zot").exists());
    assert_eq!(zot.command("/note rm 1\n  \"two\"").text(), "noted (#1)");
    let row: Value = serde_json::from_str(&sandbox.read(NOTES)).expect("one JSON line");
    assert_eq!(row["text"], "rm 1\n  \"two\"");
    let shape = row["at"].as_str().expect("a time").replace(|c: char| c.is_ascii_digit(), "0");
    assert_eq!(shape, "0000-00-00T00:00:00.000Z");
}

#[test]
fn a_note_holds_64_kib_and_no_more() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    assert_eq!(zot.command(&format!("/note {}", "x".repeat(65_536))).text(), "noted (#1)");
    assert!(
        zot.command(&format!("/note {}", "x".repeat(65_537)))
            .text()
            .starts_with("error: a note holds at most 64")
    );
    assert_eq!(summary(&sandbox).len(), 1);
}

#[test]
fn times_are_local_and_escapes_are_inert() {
    let sandbox = with_notes(["\u{1b}]52;c;aGk=\u{7}\rx"]);
    let mut zot = FakeHost::start_with(
        sandbox.extension(PROGRAM).env("TZ", "JST-9"),
        &sandbox.hello_ack(&[]),
    );
    assert_eq!(zot.command("/notes").text(), "#1 2026-04-19 22:00 ␛]52;c;aGk=␇␍x");
}

#[test]
fn notes_follow_cd_also_across_a_reload() {
    let sandbox = Sandbox::default();
    let meta = json!({"type": "meta", "meta": {"id": "s", "cwd": sandbox.path("home")}});
    let session = sandbox.write("state/session.jsonl", meta.to_string());
    let mut zot = start(&sandbox);
    zot.send(&json!({"type": "event", "event": "session_start", "cwd": sandbox.path("home")}));
    zot.command("/note moved");
    let mut reloaded = sandbox.extension(PROGRAM);
    let mut zot =
        FakeHost::start_with(reloaded.env("ZOT_SESSION_FILE", session), &sandbox.hello_ack(&[]));
    assert_eq!(zot.command("/note reloaded").text(), "noted (#2)");
    assert!(!sandbox.path("project/.zot").exists());
}

#[test]
fn numbers_outlast_removals_and_restarts() {
    let sandbox = numbered(4);
    start(&sandbox).command("/notes rm 1, 4");
    assert_eq!(start(&sandbox).command("/note new").text(), "noted (#5)");
    assert_eq!(summary(&sandbox), ["2 note 2", "3 note 3", "5 new"]);
    assert_eq!(start(&sandbox).command("/notes undo").text(), "restored #1, #4");
    assert_eq!(summary(&sandbox), ["1 note 1", "2 note 2", "3 note 3", "4 note 4", "5 new"]);
}

#[test]
fn undo_of_a_clear_keeps_newer_notes_and_survives_a_second_clear() {
    let sandbox = numbered(2);
    let mut zot = start(&sandbox);
    zot.command("/clear-notes");
    zot.command("/clear-notes");
    assert_eq!(zot.command("/note new").text(), "noted (#1)");
    assert_eq!(zot.command("/notes undo").text(), "restored #1, #2; the newer #1 is now #3");
    assert_eq!(summary(&sandbox), ["1 note 1", "2 note 2", "3 new"]);
    assert_eq!(zot.command("/notes undo").text(), "error: nothing to undo");
}

#[test]
fn undo_reaches_back_fifty_steps() {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    (1..=52).for_each(|step| drop(zot.command(&format!("/notes edit 1 step {step}"))));
    (0..60).for_each(|_| drop(zot.command("/notes undo")));
    assert_eq!(summary(&sandbox), ["1 step 2"]);
}

#[test]
fn a_hundred_thousand_notes_stay_within_the_limits() {
    let sandbox = numbered(100_000);
    let mut zot = start(&sandbox);
    assert_eq!(zot.command("/note last").text(), "noted (#100001)");
    assert!(zot.command("/notes").text().lines().count() <= 16);
    assert!(zot.tool("read_notes", &json!({})).text().len() <= 16_000);
    zot.command("/notes rm 99998");
    assert_eq!(zot.command("/notes find 99999").text(), "#99999  2026-04-19 13:00 note 99999");
}
