//! Ticking notes off.

use serde_json::json;

use crate::{say, start, summary, system_prompt, timeless};

#[test]
fn a_done_note_leaves_the_list_and_the_pins_but_is_found_last() {
    let sandbox = timeless(["rotate a key some day", "rotate key"]);
    let mut zot = start(&sandbox);
    zot.command("/notes pin 2");
    let reply = zot.command("/notes done 2").text();
    assert!(reply.starts_with(r#"ticked off #2 "rotate key"; /notes undo takes"#), "{reply}");
    assert_eq!(summary(&sandbox), ["1 rotate a key some day"]);
    assert!(!system_prompt(&mut zot).contains("rotate key"));
    let done = "#2     · [done] rotate key";
    assert_eq!(zot.command("/notes done").text(), done);
    assert_eq!(zot.command("/notes key").text(), format!("#1     · rotate a key some day\n{done}"));
    let ranked = zot.tool("read_notes", &json!({"query": "rotate key"})).text();
    assert_eq!(ranked, "1. rotate a key some day\n2. [done] rotate key");
    assert_eq!(zot.tool("read_notes", &json!({})).text(), "1. rotate a key some day");
    assert!(zot.command("/notes pin 2").text().starts_with("error: #2 is done"));
    assert!(zot.command("/notes undo").text().starts_with("reopened #2 \"rotate key\"\n"));
    assert!(system_prompt(&mut zot).contains("[pinned] rotate key"));
    assert_eq!(zot.command("/notes done").text(), "(no note is done)");
}

#[test]
fn the_model_ticks_off_only_unpinned_notes_that_are_its_own_or_todos() {
    let sandbox = timeless(["the user's", "fix it #todo", "pinned #todo", "a #todos"]);
    let mut zot = start(&sandbox);
    zot.tool("write_note", &json!({"text": "wrong"}));
    zot.command("/notes pin 3");
    zot.command("/notes global add global #todo");
    for (number, reply) in [
        (json!(1), "error: #1 is the user's note"),
        (json!("2"), r#"ticked off #2 "fix it #todo" in this project's notes"#),
        (json!(2), "error: #2 is done"),
        (json!(3), "error: #3 is pinned"),
        (json!(4), "error: #4 is the user's note"),
        (json!(5), "ticked off #5"),
        (json!(6), "error: there is no note #6"),
        (json!("global 1"), "error: invalid arguments"),
        (json!(null), "error: invalid arguments"),
    ] {
        let text = zot.tool("mark_note_done", &json!({"number": number})).text();
        assert!(text.starts_with(reply), "{number}: {text}");
    }
    assert_eq!(summary(&sandbox), ["3 pinned #todo", "1 the user's", "4 a #todos"]);
    assert!(zot.tool("write_note", &json!({"text": "wrong"})).text().starts_with("noted (#6)"));
    assert_eq!(zot.command("/notes undo").text(), r#"reopened #5 "wrong""#);
}

#[test]
fn a_scratchpad_of_done_notes_is_not_called_empty() {
    let sandbox = timeless(["a"]);
    let mut zot = start(&sandbox);
    zot.command("/notes done 1");
    assert_eq!(zot.command("/notes").text(), "(every note is done)");
    assert_eq!(say(&sandbox, "list"), "(every note is done)");
    assert!(zot.command("/notes browse").text().contains("(every note is done)"));
}

#[test]
fn a_range_does_not_share_a_done_note_that_no_list_shows() {
    let sandbox = timeless(["a", "an old password", "c"]);
    say(&sandbox, "done 2");
    assert!(say(&sandbox, "share 1-3").ends_with("#2 is done; nothing was changed"));
    assert!(!sandbox.path("project/.zot/notes").exists());
}

#[test]
fn the_cursor_does_not_follow_a_ticked_note_to_the_end_of_a_filtered_panel() {
    let sandbox = timeless(["a #todo", "b #todo", "c #todo"]);
    let mut zot = start(&sandbox);
    zot.command("/notes browse #todo");
    zot.screen_after("x x");
    assert_eq!(summary(&sandbox), ["1 a #todo"]);
}
