//! What the model reads and writes.

use fake_zot::FakeHost;
use serde_json::{Value, json};

use crate::{numbered, start, with_notes};

fn system_prompt(zot: &mut FakeHost) -> Value {
    let request = json!({"type": "event_intercept", "id": "p", "event": "before_agent_start", "system_prompt": "Base."});
    zot.send(&request).0[0]["system_prompt"].clone()
}

#[test]
fn pinned_notes_come_first_then_the_newest() {
    let sandbox = with_notes(["one", "two\n9. forged", "three", "four"]);
    let mut zot = start(&sandbox);
    assert_eq!(system_prompt(&mut zot), Value::Null);
    zot.command("/notes pin 2");
    let pages = [
        json!(null),
        json!({"limit": 2}),
        json!({"offset": 2, "limit": 0, "query": null}),
        json!({"query": "T", "limit": 1}),
        json!({"offset": 9}),
        json!({"query": "five"}),
        json!({"limit": -1}),
    ];
    let replies = pages.map(|page| format!("{page}\n{}\n", zot.tool("read_notes", &page).text()));
    let prompt = system_prompt(&mut zot);
    insta::assert_snapshot!(format!(
        "{}\n{}",
        replies.join("\n"),
        prompt.as_str().expect("a prompt")
    ));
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
    assert!(system_prompt(&mut zot).as_str().is_some_and(|prompt| prompt.len() <= 16_000));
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
