use fake_zot::Sandbox;

use crate::session::Session;

const TWO_BLOCKS: &str =
    "Two ways:\n\n```sh\nmake\nmake test\n```\n\n1. Or:\n\n   ```\n   \u{1b}[1mjust\n   ```";

#[test]
fn the_picker_moves_through_blocks_answers_and_formats() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("one", "First.");
    session.exchange("two", TWO_BLOCKS);
    let mut screens = vec![session.zot.command("/copy code file picked").text()];
    for keys in ["down f", "left left", "right a"] {
        screens.push(session.zot.screen_after(keys));
    }
    insta::assert_snapshot!(screens.join("\n\n"));
    session.zot.key("down");
    assert_eq!(session.zot.key("enter").0[0]["type"], "panel_close");
    assert_eq!(sandbox.read("project/picked"), "{code:sh}\nmake\nmake test\n{code}");
    assert_eq!(sandbox.read("state/copy.json"), "{\n  \"always_full\": false\n}\n");
}

#[test]
fn with_the_setting_off_a_bare_copy_asks_and_w_writes_a_file() {
    let sandbox = Sandbox::default();
    sandbox.write("state/copy.json", r#"{"always_full":false}"#);
    let mut session = Session::start(&sandbox);
    session.exchange("two", TWO_BLOCKS);
    assert!(
        session
            .zot
            .command("/copy")
            .text()
            .starts_with("── the last answer · 3 choices · Markdown\n▸ 0  answer")
    );
    assert!(session.zot.key("w").text().starts_with("wrote the last answer"));
    assert_eq!(session.copied("code 2"), "\u{1b}[1mjust");
}

#[test]
fn an_open_picker_shows_no_row_that_arrives_meanwhile() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("one", "First.");
    session.exchange("two", "Second.");
    session.zot.command("/copy pick");
    session.prompt("key?");
    session.save(crate::session::text("assistant", "SECRET"));
    session.announce("[redacted]", "end");
    assert!(session.zot.key("left").text().contains("First."));
    assert!(session.zot.key("right").text().contains("Second."));
}

#[test]
fn digits_choose_and_the_kind_that_was_asked_for_comes_first() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    let section = |number| format!("# Part {number}\n\n```\ncode\n```\n\n");
    session.exchange("go", &(1..=12).map(section).collect::<String>());
    for (keys, expected) in [("3", 3), ("1 2", 12), ("9 4", 4), ("1 up 2", 2), ("x 5", 5)] {
        let opened = session.zot.command("/copy section --force file out").text();
        assert!(opened.starts_with("── the last answer · 25 choices"), "{opened}");
        session.zot.screen_after(&format!("{keys} enter"));
        assert_eq!(sandbox.read("project/out"), section(expected).trim_end());
    }
}

#[test]
fn the_picker_fits_each_screen_and_follows_a_resize() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange(
        "go",
        &format!(
            "{TWO_BLOCKS}\n\n# Results\n\n| name | n |\n|---|---|\n| {} | 1 |",
            "long ".repeat(40)
        ),
    );
    session.zot.command("/copy pick");
    let mut screens = Vec::new();
    for (width, height) in [(160, 50), (80, 24), (60, 15), (20, 5)] {
        screens.push(format!("[{width}x{height}]\n{}", session.zot.resize(width, height).text()));
    }
    session.zot.resize(60, 15);
    screens.push(session.zot.screen_after("end left"));
    insta::assert_snapshot!(screens.join("\n\n"));
}
