use crate::{numbered, run, start, summary, with_notes};

#[test]
fn moving_filtering_reading_pinning_and_deleting() {
    let long = "A long note that wraps. ".repeat(6) + "\n▸ second line";
    let sandbox =
        with_notes((1..=30).map(|n| if n == 21 { long.clone() } else { format!("note {n}") }));
    let mut zot = start(&sandbox);
    let mut screens = vec![zot.command("/notes").text()];
    for keys in [
        "pagedown down",
        "/ L o x backspace",
        "enter enter",
        "left p",
        "d",
        "u",
        "/ backspace backspace",
    ] {
        screens.push(zot.screen_after(keys));
    }
    insta::assert_snapshot!(screens.join("\n\n"));
}

#[test]
fn inserting_closes_the_panel_and_fills_the_editor() {
    let sandbox = numbered(2);
    let mut zot = start(&sandbox);
    zot.command("/notes browse");
    zot.key("G");
    assert_eq!(zot.key("i").inserted(), Some("note 2"));
    assert!(!zot.has_panel());
    assert_eq!(zot.command("/notes insert 2").0[0]["insert"], "note 2");
}

#[test]
fn a_stale_panel_does_not_delete_another_windows_note() {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    zot.command("/notes browse");
    run(&sandbox, &["clear"]);
    run(&sandbox, &["add", "theirs"]);
    assert!(zot.key("d").text().contains("changed elsewhere"));
    assert_eq!(summary(&sandbox), ["1 theirs"]);
}

#[test]
fn a_note_too_long_for_a_message_opens_for_reading() {
    let sandbox = with_notes(["short".into(), "line\n".repeat(40) + "the end"]);
    let mut zot = start(&sandbox);
    assert!(zot.command("/notes show 2").text().starts_with("── #2 2026-04-19 13:00\n  line"));
    assert!(zot.key("end").text().contains("\n  the end\n"));
}
