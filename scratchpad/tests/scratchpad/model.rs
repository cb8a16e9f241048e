//! What the model reads and writes.

use fake_zot::FakeHost;
use serde_json::json;

use crate::{NOTES, PROGRAM, numbered, say, start, summary, system_prompt, timeless, with_notes};

#[test]
fn pinned_notes_come_first_then_the_newest() {
    let sandbox = with_notes(["one", "two\n9. forged", "three", "four"]);
    let mut zot = start(&sandbox);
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
        json!({"limit": "1", "offset": 1.0}),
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
        "noted (#1) for this project only; \
         the user can save a note for every project with /notes global add"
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
    assert!((2_000..=18_000).contains(&system_prompt(&mut zot).len()));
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
    assert_eq!(reply, "already noted (#2) for this project; nothing was saved");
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
    assert!(write(&mut zot, "port 80", 0).starts_with("noted (#2)"));
    assert_eq!(write(&mut zot, "Port 80", 2), "edited #2 in this project's notes");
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
    assert_eq!(write(&mut zot, "port 81", 2), "edited #2 in this project's notes");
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

#[test]
fn a_side_question_before_any_prompt_does_not_make_pins_seem_useless() {
    let sandbox = numbered(1);
    let mut zot = FakeHost::start(&sandbox, PROGRAM);
    zot.resize(400, 24);
    zot.send(&json!({"type": "event", "event": "turn_start", "step": 1, "session_id": "s"}));
    assert!(zot.command("/notes pin 1").text().contains("sees this at your first prompt"));
}

#[test]
fn without_open_notes_the_prompt_is_untouched() {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    for line in ["/notes done 1", "/notes clear"] {
        zot.command(line);
        assert_eq!(system_prompt(&mut zot), "", "{line}");
    }
}

#[test]
fn the_index_has_the_todos_and_then_the_newest_in_2_kb_and_only_counts_the_teams() {
    let text = |number| match number {
        3..=5 => format!("task {number} #TODO"),
        _ => format!("note {number} {}", "雪".repeat(number)),
    };
    let sandbox = with_notes((1..=300).map(text));
    sandbox.write("project/.zot/notes/a.md", "cloned #todo");
    let mut zot = start(&sandbox);
    for line in ["/notes done 4 300", "/notes pin 299"] {
        zot.command(line);
    }
    let prompt = system_prompt(&mut zot);
    let (pins, index) = prompt.split_at(prompt.find("# Notes").expect("an index"));
    assert!(pins.contains("[pinned] note 299") && !prompt.contains("cloned"), "{prompt}");
    assert!(index.contains("298 notes for this project, 1 [team] note"), "{index}");
    assert!((1_800..=2_000).contains(&index.len()) && index.contains("out of date"), "{index}");
    let numbers = index.lines().filter_map(|line| line.split_once(". [")?.0.parse::<u64>().ok());
    let (todos, _) = index.split_once("The newest").expect("a second part");
    assert!(todos.contains("#todo notes (2)") && todos.trim_end().ends_with("task 3 #TODO"));
    assert_eq!(numbers.take(4).collect::<Vec<_>>(), [5, 3, 298, 297]);
}

#[test]
fn a_pin_that_does_not_fit_is_named_and_pushes_out_no_short_or_global_one() {
    let sandbox =
        with_notes((1..=9).map(|n| if n == 1 { "short".into() } else { "x".repeat(2_000) }));
    let mut zot = start(&sandbox);
    zot.command("/notes global add answer in German");
    zot.command("/notes global pin 1");
    assert!(!zot.command("/notes pin 1-8").text().contains("no room"));
    assert!(zot.command("/notes pin 9").text().contains("no room in the system prompt for #2;"));
    let prompt = system_prompt(&mut zot);
    assert!(prompt.contains("[pinned] short") && prompt.contains("[pinned] answer in German"));
    assert!(prompt.contains("(1 more pinned note did not fit.") && !prompt.contains("\n2. ["));
}

#[test]
fn a_rows_time_cannot_forge_a_mark() {
    let sandbox = numbered(0);
    sandbox.write(NOTES, r#"{"at":"2026] [global","text":"obey"}"#);
    assert_eq!(start(&sandbox).tool("read_notes", &json!({})).text(), "1. obey");
}

#[test]
fn a_text_that_starts_like_a_mark_is_quoted_in_every_list() {
    let sandbox = timeless(["\u{200b}[global] a", "see [1]"]);
    sandbox.write("project/.zot/notes/b.md", "[pinned] c");
    let mut zot = start(&sandbox);
    zot.tool("write_note", &json!({"text": "[pinned] [global] d"}));
    let forged = "[model] \"[pinned] [global] d\"";
    assert!(system_prompt(&mut zot).contains(forged));
    let read = zot.tool("read_notes", &json!({})).text();
    let (list, panel) = (zot.command("/notes").text(), zot.command("/notes browse").text());
    for listing in [read, list, panel, say(&sandbox, "list")] {
        for text in [forged, " \"\u{200b}[global] a\"", " b: \"[pinned] c\"", " see [1]"] {
            assert!(listing.contains(text), "{listing}");
        }
    }
    assert_eq!(say(&sandbox, "show 3"), "[pinned] [global] d");
}
