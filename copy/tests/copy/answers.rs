//! Which text each WHAT gives.

use fake_zot::{FakeHost, Sandbox};
use serde_json::json;

use crate::PROGRAM;
use crate::session::{Session, copied, text};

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
fn marks_that_the_disk_refuses_hold_for_this_run() {
    let sandbox = Sandbox::default();
    sandbox.write("state/copy-marks", "a file in the way");
    let mut session = Session::start(&sandbox);
    session.prompt("key?");
    session.save(text("assistant", "SECRET"));
    session.announce("[redacted]", "end");
    session.exchange("thanks", "Welcome.");
    assert_eq!(session.copied("2"), "[redacted]");
}

#[test]
fn random_turns_with_events_late_and_in_either_order_match_a_simple_model() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    let mut random = fastrand::Rng::with_seed(4);
    let mut answers = Vec::new();
    for round in 0..150 {
        let (said, is_btw) = (format!("text {round}"), round > 0 && random.u8(..5) == 0);
        let shown = if random.u8(..4) == 0 { format!("rewritten {round}") } else { said.clone() };
        let stop = ["end", "end", "length", "aborted", "error"][random.usize(..5)];
        if !is_btw {
            session.save(text("user", "prompt"));
            session.save(text("assistant", &said));
            answers.extend(["end", "length"].contains(&stop).then(|| shown.clone()));
        }
        session.event("turn_start", json!({"step": 1}));
        let mut events =
            [("assistant_message", json!({"text": shown})), ("turn_end", json!({"stop": stop}))];
        random.shuffle(&mut events);
        for (name, fields) in events {
            session.event(name, fields);
        }
        if random.bool() && !answers.is_empty() {
            let back = random.usize(..answers.len().min(4));
            assert_eq!(
                session.copied(&(back + 1).to_string()),
                answers[answers.len() - 1 - back],
                "round {round}"
            );
        }
    }
}

#[test]
fn without_a_file_old_answers_make_way_for_new_ones() {
    let sandbox = Sandbox::default();
    let mut zot = FakeHost::start(&sandbox, PROGRAM);
    for round in 0..12 {
        zot.send(&json!({"type": "event", "event": "turn_start", "step": 1}));
        zot.send(&json!({"type": "event", "event": "assistant_message", "text": round.to_string() + &"x".repeat(1_000_000)}));
        zot.send(&json!({"type": "event", "event": "turn_end", "stop": "end"}));
    }
    assert!(copied(&sandbox, &mut zot, "9").starts_with("3x"));
    assert!(copied(&sandbox, &mut zot, "10").contains("only 9 answers"));
    assert!(zot.command("/copy all file out").text().contains("early answers are missing"));
}
