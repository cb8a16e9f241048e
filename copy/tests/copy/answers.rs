//! Which text each WHAT gives.

use fake_zot::{FakeHost, Sandbox};
use serde_json::json;

use crate::PROGRAM;
use crate::session::{Session, copied, message, text};

#[test]
fn a_whole_conversation() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.zot.command("/copy");
    session.exchange("hi", "Hello.");
    for line in [
        "/copy 2",
        "/copy code",
        "/copy btw",
        "/copy pdf",
        "/copy file jira",
        "/copy file -",
        "/copy HELP",
        "/other",
    ] {
        session.zot.command(line);
    }
    insta::assert_snapshot!(session.zot.transcript().replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    assert!(session.zot.shut_down().success());
}

#[test]
fn narration_is_no_answer_but_belongs_to_the_turn() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("first", " One.\r\n\u{1b}\n");
    session.prompt("*which* port?");
    session.use_tool("Use port 8080.", "Use port 8080.");
    assert_eq!(session.copied(""), " One.\r\n\u{1b}\n");
    session.say("Done.", "end");
    assert_eq!([session.copied("1"), session.copied("2")], ["Done.", " One.\r\n\u{1b}\n"]);
    assert_eq!(session.copied("turn"), "Use port 8080.\n\nDone.");
    assert!(
        session.copied("all").ends_with("\n\n## User\n\n*which* port?\n\n## Assistant\n\nDone.")
    );
    assert!(
        session
            .copied("all jira")
            .ends_with("h2. User\n\n\\*which\\* port?\n\nh2. Assistant\n\nDone.")
    );
}

#[test]
fn interrupted_text_is_no_answer_also_after_a_restart() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("first", "Whole.");
    session.prompt("second");
    session.say("Par", "aborted");
    for mut session in [Session::resume(&sandbox, session.file.clone(), session.id), session] {
        assert_eq!([session.copied(""), session.copied("turn")], ["Whole.", "Par"]);
        assert!(session.reply("").ends_with("newer text was interrupted; /copy turn has it"));
    }
}

#[test]
fn a_retry_replaces_the_failed_attempts_and_a_cut_answer_has_a_warning() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    session.event("turn_end", json!({"stop": "error"}));
    session.say("Failed hal", "error");
    session.say("Long answ", "length");
    assert_eq!(session.copied(""), "Long answ");
    assert!(session.reply("").ends_with("cut off by its token limit"));
    assert!(session.copied("2").contains("only 1 answer"));
}

#[test]
fn a_btw_reply_never_replaces_the_answer_even_in_the_middle_of_a_turn() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("first", "Main one.");
    session.event("turn_start", json!({"step": 1}));
    session.announce("Aside one.", "end");
    assert_eq!([session.copied(""), session.copied("btw")], ["Main one.", "Aside one."]);

    session.prompt("second");
    session.event("turn_start", json!({"step": 1}));
    session.save(text("assistant", "Main two."));
    session.announce("Aside two.", "end");
    session.announce("Main two.", "end");
    assert_eq!([session.copied(""), session.copied("btw")], ["Main two.", "Aside two."]);
    assert_eq!(Session::resume(&sandbox, session.file, session.id).copied(""), "Main two.");
}

#[test]
fn a_redacted_or_blocked_secret_never_comes_back() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("key?");
    session.use_tool("It is SECRET.", "It is [redacted].");
    session.save(text("assistant", "```\nSECRET\n```"));
    assert!(session.copied("").starts_with("nothing to copy"), "the redactor is still at work");
    session.announce("```\n[redacted]\n```", "end");
    assert_eq!(session.copied("turn"), "It is [redacted].\n\n```\n[redacted]\n```");
    session.prompt("again");
    session.save(text("assistant", "Blocked SECRET."));
    session.event("turn_end", json!({"stop": "end"}));
    assert_eq!(session.copied("code"), "[redacted]");
    assert_eq!(
        Session::resume(&sandbox, session.file.clone(), session.id).copied("code"),
        "[redacted]"
    );
    session.exchange("thanks", "Welcome.");
    for mut session in [Session::resume(&sandbox, session.file.clone(), session.id), session] {
        assert_eq!(session.copied("2 code"), "[redacted]");
        assert!(!session.copied("all").contains("SECRET"));
    }
}

#[test]
fn without_a_file_every_answer_of_the_run_is_kept() {
    let sandbox = Sandbox::default();
    let mut zot = FakeHost::start(&sandbox, PROGRAM);
    for round in 0..12 {
        zot.send(&json!({"type": "event", "event": "turn_start", "step": 1}));
        zot.send(&json!({"type": "event", "event": "assistant_message", "text": round.to_string() + &"x".repeat(1_000_000)}));
        zot.send(&json!({"type": "event", "event": "turn_end", "stop": "end"}));
    }
    assert!(copied(&sandbox, &mut zot, "12").starts_with("0x"));
    assert!(copied(&sandbox, &mut zot, "13").contains("only 12 answers"));
}

#[test]
fn a_btw_that_fails_beside_a_retry_leaves_the_retrys_answer() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    session.event("turn_start", json!({"step": 1}));
    session.say("Failed hal", "error");
    session.say("Whole.", "end");
    session.event("turn_end", json!({"stop": "error"}));
    assert_eq!(session.copied("all"), "## User\n\ngo\n\n## Assistant\n\nWhole.");
}

#[test]
fn a_queued_prompt_starts_a_turn_with_or_without_a_file() {
    let sandbox = Sandbox::default();
    for mut session in
        [Session::start(&sandbox), Session::resume(&sandbox, "none".into(), "unsaved")]
    {
        session.prompt("first");
        session.event("user_prompt_submit", json!({"text": "second", "queued": true}));
        session.say("One.", "end");
        session.save(text("user", "second"));
        session.event("turn_start", json!({"step": 2}));
        session.say("Two.", "end");
        assert_eq!(session.copied("turn"), "Two.");
        assert_eq!(session.copied("all 1"), "## User\n\nsecond\n\n## Assistant\n\nTwo.");
    }
}

#[test]
fn narration_before_a_tool_that_the_provider_runs_is_no_answer() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    let searching = |said: &str| {
        message(
            "assistant",
            &json!([{"text": said}, {"id": "s", "name": "search", "server": true}]),
        )
    };
    session.prompt("news?");
    session.save(searching("Searching."));
    session.announce("Searching.", "tool_use");
    assert!(session.copied("").starts_with("nothing to copy"));
    session.event("turn_start", json!({"step": 2}));
    session.save(searching("Found it."));
    session.announce("Found it.", "end");
    // The rows alone tell it too.
    std::fs::remove_dir_all(sandbox.path("state/copy-marks")).expect("a mark");
    for mut session in [Session::resume(&sandbox, session.file.clone(), session.id), session] {
        assert_eq!(session.copied("all"), "## User\n\nnews?\n\n## Assistant\n\nFound it.");
    }
}

#[test]
fn the_reply_quotes_the_opening_and_points_to_a_turn_that_holds_much_more() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("hi", &format!("## The\nplan \u{1b}[1m{}", "word ".repeat(30)));
    let line = "wrote the last answer (166 bytes) to reply: \"The plan ␛[1mword word wor…\"";
    assert_eq!(session.reply(""), line);
    let hint = "the turn holds much more; /copy turn has it";
    for (narration, remark, has_hint) in [(400, 5, true), (399, 5, false), (599, 200, false)] {
        session.prompt("draft it");
        session.use_tool(&"x".repeat(narration), &"x".repeat(narration));
        session.say(&"y".repeat(remark), "end");
        assert_eq!(session.reply("").ends_with(hint), has_hint, "{narration} and {remark}");
    }
    assert!(!session.reply("3").contains(hint), "that is not the last turn");
}
