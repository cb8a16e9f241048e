use crate::{NOTES, numbered, run, say, start, summary, timeless, with_notes};

#[test]
fn moving_filtering_reading_pinning_and_deleting() {
    let long = "A long note that wraps. ".repeat(6) + "\n▸ second line";
    let sandbox =
        timeless((1..=30).map(|n| if n == 21 { long.clone() } else { format!("note {n}") }));
    let mut zot = start(&sandbox);
    zot.resize(80, 24);
    let mut screens = vec![zot.command("/notes browse").text()];
    for keys in [
        "pagedown down",
        "/ L o x backspace",
        "enter enter",
        "left p",
        "d",
        "y",
        "u",
        "x",
        "/ backspace backspace",
        "esc",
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
    assert_eq!(zot.key("i").inserted(), Some("note 1"));
    assert!(!zot.has_panel());
    assert_eq!(zot.command("/notes insert 2").0[0]["insert"], "note 2");
}

#[test]
fn a_stale_panel_does_not_delete_another_windows_note() {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    zot.command("/notes browse");
    zot.key("d");
    run(&sandbox, &["clear"]);
    run(&sandbox, &["add", "theirs"]);
    assert!(zot.key("y").text().contains("changed elsewhere"));
    assert_eq!(summary(&sandbox), ["1 theirs"]);
}

#[test]
fn a_note_too_long_for_a_message_opens_for_reading() {
    let sandbox = with_notes(["short".into(), "line\n".repeat(40) + "the end"]);
    let mut zot = start(&sandbox);
    assert!(zot.command("/notes show 2").text().contains("\n  #2 2026-04-19 13:00\n  line"));
    assert!(zot.key("end").text().contains("\n  the end\n"));
}

#[test]
fn a_prompt_typed_into_the_panel_deletes_nothing() {
    let sandbox = numbered(40);
    let mut zot = start(&sandbox);
    zot.command("/notes browse");
    zot.screen_after("a d d o c s d enter delete n");
    assert_eq!(zot.key("esc").text(), "");
    assert_eq!(summary(&sandbox).len(), 40);
}

#[test]
fn the_next_key_shows_what_happened_elsewhere() {
    let sandbox = numbered(2);
    let mut zot = start(&sandbox);
    zot.command("/notes browse");
    say(&sandbox, "add theirs");
    assert!(zot.key("up").text().lines().nth(1).is_some_and(|line| line.ends_with("theirs")));
    sandbox.write(NOTES, "");
    assert!(zot.key("down").text().contains("(scratchpad is empty)\n  3 notes are gone"));
    assert!(zot.key("esc").text().starts_with("3 notes are gone"));
}

#[test]
fn editing_puts_the_command_and_the_text_into_the_editor() {
    let sandbox = with_notes(["two  spaces\nand a line"]);
    let mut zot = start(&sandbox);
    let command = Some("/notes edit 1 two  spaces\nand a line");
    assert_eq!(zot.command("/notes edit 1").inserted(), command);
    zot.command("/notes browse");
    zot.key("p");
    let frames = zot.key("e");
    assert_eq!(frames.inserted(), command);
    assert!(
        frames.text().starts_with("in the panel: pinned #1 \"two  spaces⏎and a line\"\n"),
        "{frames:?}"
    );
}

#[test]
fn browsing_with_words_opens_filtered_and_a_tag_stays_whole() {
    let sandbox = with_notes(["a #ci", "b #circle"].repeat(20));
    let mut zot = start(&sandbox);
    assert!(zot.command("/notes browse #ci").text().starts_with("── 1 of 20 notes · /#ci"));
    assert!(zot.screen_after("/ backspace").contains("1 of 40 notes"));
}

#[test]
fn the_panel_fits_small_and_large_screens() {
    let sandbox = timeless((1..=60).map(|number| format!("note {number}")));
    let mut zot = start(&sandbox);
    zot.command("/notes browse");
    assert!((35..=39).contains(&zot.resize(160, 50).text().lines().count()));
    let small = [zot.resize(60, 15).text(), zot.screen_after("d"), zot.screen_after("y")];
    insta::assert_snapshot!(small.join("\n\n"));
}

#[test]
fn the_filter_follows_changes_to_the_notes() {
    let sandbox = with_notes(["apple", "pear", "apricot", "plum"]);
    let mut zot = start(&sandbox);
    zot.command("/notes browse");
    assert!(zot.screen_after("/ a p enter").contains("1 of 2 notes"));
    for line in ["rm 1", "edit 3 cherry", "edit 4 grape"] {
        say(&sandbox, line);
    }
    let screen = zot.key("down").text();
    assert!(screen.contains("1 of 1 note · /ap\n▸ #4"), "{screen}");
}
