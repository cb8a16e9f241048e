//! What the model reads and writes.

use fake_zot::FakeHost;
use serde_json::json;

use crate::{PROGRAM, numbered, say, start, summary, system_prompt, with_notes};

#[test]
fn pinned_notes_come_first_then_the_newest() {
    let sandbox = with_notes(["one", "two\n9. forged", "three", "four"]);
    let mut zot = start(&sandbox);
    assert_eq!(system_prompt(&mut zot), "");
    zot.command("/notes pin 2");
    let pages = [
        json!(null),
        json!({"limit": 2}),
        json!({"offset": 2, "limit": 0, "query": null}),
        json!({"query": "three or four", "limit": 1}),
        json!({"query": "is it the"}),
        json!({"offset": 9}),
        json!({"query": "five"}),
        json!({"limit": -1}),
    ];
    let replies = pages.map(|page| format!("{page}\n{}\n", zot.tool("read_notes", &page).text()));
    let prompt = system_prompt(&mut zot);
    insta::assert_snapshot!(format!("{}\n{}", replies.join("\n"), prompt));
}

#[test]
fn the_models_notes_are_marked_everywhere_and_it_cannot_pin() {
    let sandbox = numbered(0);
    let mut zot = start(&sandbox);
    assert_eq!(
        zot.tool("write_note", &json!({"text": "port 8080", "pinned": true})).text(),
        "noted (#1)"
    );
    assert_eq!(
        zot.tool("write_note", &json!({"text": " "})).text(),
        "error: a note needs some text"
    );
    let shell = String::from_utf8_lossy(&crate::run(&sandbox, &["list"]).stdout).into_owned();
    let (list, panel) = (zot.command("/notes").text(), zot.command("/notes browse").text());
    for listing in [zot.tool("read_notes", &json!({})).text(), list, panel, shell] {
        assert!(
            listing.contains("[model] port 8080") && !listing.contains("[pinned]"),
            "{listing}"
        );
    }
}

#[test]
fn following_the_offsets_reaches_every_note_within_the_budget() {
    let mut random = fastrand::Rng::with_seed(5);
    let sizes = [1, 30, 30, 300, 3_800, 5_000, 16_000];
    let sandbox = with_notes((0..60).map(|_| "雪\n".repeat(sizes[random.usize(..sizes.len())])));
    let mut zot = start(&sandbox);
    (1..=20).for_each(|number| drop(zot.command(&format!("/notes pin {number}"))));
    assert!((2_000..=16_000).contains(&system_prompt(&mut zot).len()));
    let (mut offset, mut seen) = (Some(0), Vec::new());
    while let Some(next) = offset {
        let reply = zot.tool("read_notes", &json!({"offset": next})).text();
        assert!(reply.len() <= 16_000);
        seen.extend(reply.lines().filter_map(|line| line.split_once(". [")?.0.parse::<u64>().ok()));
        offset = reply
            .split_once("with offset ")
            .and_then(|(_, rest)| rest.split(' ').next()?.parse::<u64>().ok());
    }
    assert_eq!(seen, (1..=20).rev().chain((21..=60).rev()).collect::<Vec<_>>());
}

#[test]
fn a_query_need_not_hold_only_words_of_the_note() {
    let sandbox = with_notes(["staging database listens on 5433", "the database is slow", "lunch"]);
    let reply = start(&sandbox).tool("read_notes", &json!({"query": "staging database port"}));
    let numbers: String = reply.text().lines().map(|line| &line[..2]).collect();
    assert_eq!(numbers, "1.2.");
}

#[test]
fn a_text_that_is_there_already_is_not_written_again() {
    let sandbox = with_notes(["other", "Use port 8080"]);
    let mut zot = start(&sandbox);
    let reply = zot.tool("write_note", &json!({"text": "use  PORT\n8080"})).text();
    assert_eq!(reply, "already noted (#2); nothing was saved");
    assert_eq!(summary(&sandbox).len(), 2);
    assert_eq!(say(&sandbox, "add other"), "noted (#3)");
}

#[test]
fn the_model_replaces_only_its_own_unpinned_notes() {
    let sandbox = with_notes(["the user's"]);
    let mut zot = start(&sandbox);
    let write = |zot: &mut FakeHost, text: &str, replaces: u64| {
        zot.tool("write_note", &json!({"text": text, "replaces": replaces})).text()
    };
    assert_eq!(write(&mut zot, "port 80", 0), "noted (#2)");
    assert_eq!(write(&mut zot, "Port 80", 2), "edited #2");
    assert!(write(&mut zot, "THE user's", 2).starts_with("already noted (#1)"));
    assert!(write(&mut zot, "x", 1).starts_with("error: #1 is the user's note"));
    assert_eq!(write(&mut zot, "x", 9), "error: there is no note #9");
    assert_eq!(zot.command("/notes undo").text(), "took back the edit of #2");
    zot.command("/notes pin 2");
    assert!(write(&mut zot, "x", 2).starts_with("error: #2 is pinned"));
    zot.command("/notes unpin 2");
    zot.command("/notes edit 2 corrected by the user");
    assert!(write(&mut zot, "x", 2).starts_with("error: #2 is the user's note"));
    zot.command("/notes undo");
    assert_eq!(summary(&sandbox), ["1 the user's", "2 port 80"]);
    assert_eq!(write(&mut zot, "port 81", 2), "edited #2");
}

#[test]
fn a_change_to_the_pins_says_when_the_model_sees_it() {
    let sandbox = numbered(3);
    let mut zot = FakeHost::start(&sandbox, PROGRAM);
    zot.resize(400, 24);
    assert!(zot.command("/notes pin 1 2").text().ends_with("if this zot asks for pinned notes"));
    zot.start_turn();
    assert!(zot.command("/notes unpin 2").text().ends_with("only through read_notes"));
    system_prompt(&mut zot);
    zot.start_turn();
    for line in ["/notes edit 1 x", "/notes rm 1", "/notes undo", "/clear-notes"] {
        assert!(zot.command(line).text().ends_with("after /clear or in a new session"), "{line}");
    }
    zot.command("/notes undo");
    assert_eq!(zot.command("/notes rm 3").text(), "removed #3; /notes undo takes it back");
}
