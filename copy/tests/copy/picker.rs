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
            .starts_with("── copy from the last answer\n▸ full answer")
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
