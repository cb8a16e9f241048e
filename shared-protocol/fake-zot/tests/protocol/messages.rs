use fake_zot::{FakeHost, Sandbox, Wire};
use serde_json::json;

use crate::{puppet, start};

fn lines(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}")).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_first_reply_after_a_resume_is_a_display_and_then_a_redraw() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let trace = include_str!("traces/resume-first-reply.jsonl").replace("\"copy\"", "\"say\"");
    let frames = sandbox.frames_of(&trace);
    let mut wire = Wire::spawn(&mut sandbox.extension(puppet()))?;
    wire.shake_hands(&frames[0])?;
    frames[1..3].iter().try_for_each(|frame| wire.send(frame.to_string().as_bytes()))?;
    assert_eq!(
        wire.receive_through("notify")?,
        [
            json!({"type": "command_response", "id": "1", "action": "display", "display": "file out.md"}),
            json!({"type": "notify", "level": "info", "message": ""}),
        ]
    );
    Ok(())
}

#[test]
fn once_a_turn_has_begun_a_reply_has_its_colour() {
    let intercept = json!({"type": "event_intercept", "id": "1", "system_prompt": ""});
    for sign in [json!({"type": "event", "event": "turn_start"}), intercept] {
        let sandbox = Sandbox::default();
        let mut zot = start(&sandbox);
        zot.send(&sign);
        let frames = zot.command("/say hi");
        assert_eq!(frames.kinds(), "notify noop");
        assert_eq!(frames.0[0], json!({"type": "notify", "level": "success", "message": "hi"}));
    }
}

#[test]
fn what_a_panel_says_before_the_first_turn_is_a_display_too() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    for (key, kinds, text) in [
        ("enter", "panel_close submit_slash display", "chosen"),
        ("esc", "submit_slash display", "closed"),
        ("delete", "submit_slash display", "refused"),
    ] {
        zot.command("/panel");
        let frames = zot.key(key);
        assert_eq!((frames.kinds(), frames.text()), (kinds.into(), text.into()));
    }
    zot.start_turn();
    assert_eq!(zot.key("enter").kinds(), "panel_close notify");
}

fn kinds_of_three(zot: &mut FakeHost, command: &str, height: usize) -> [String; 3] {
    [(); 3].map(|()| zot.command(&format!("{command} {}", lines(height))).kinds())
}

#[test]
fn messages_never_pile_up_past_the_screen() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    assert_eq!(
        kinds_of_three(&mut zot, "/puppet", 7),
        ["display", "display", "clear_notes display"]
    );
    zot.start_turn();
    zot.resize(80, 30);
    assert_eq!(
        kinds_of_three(&mut zot, "/say", 7),
        ["notify noop", "notify noop", "clear_notes notify noop"]
    );
}

#[test]
fn displays_that_cannot_be_cleared_stop_at_half_the_room() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    assert_eq!(zot.command(&format!("/say {}", lines(7))).kinds(), "display");
    assert_eq!(zot.command("/say eighth").kinds(), "display submit_slash noop");
    assert_eq!(
        kinds_of_three(&mut zot, "/say", 3),
        ["notify noop", "notify noop", "clear_notes notify noop"]
    );
    let eight = format!("/say {}", lines(8));
    assert_eq!(zot.command(&eight).kinds(), "clear_notes open_panel");
    zot.start_turn();
    assert_eq!(zot.command(&eight).kinds(), "notify noop");
}

#[test]
fn a_message_is_wrapped_beside_the_name_that_zot_puts_before_it() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    let say = format!("/say {}", "x".repeat(160));
    let first_line = |zot: &mut FakeHost| zot.command(&say).text().lines().next().map(str::len);
    assert_eq!(first_line(&mut zot), Some(80 - "[say] ".len()));
    zot.start_turn();
    zot.resize(160, 50);
    assert_eq!(first_line(&mut zot), Some(160 - "[puppet] ".len()));
}

#[test]
fn a_message_taller_than_the_screen_scrolls_in_a_panel() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    zot.resize(60, 15);
    assert_eq!(zot.command(&format!("/puppet {}", lines(6))).text(), lines(6));
    let first = zot.command(&format!("/puppet {}", lines(7))).text();
    assert_eq!(first, "── lines 1-3 of 7\n  line 1\n  line 2\n  line 3\n── ↑↓ scroll · esc close");
    assert!(zot.screen_after("pagedown down down").contains("lines 5-7 of 7\n  line 5"));
    assert!(zot.resize(60, 16).text().starts_with("── lines 4-7 of 7\n  line 4"));
    assert_eq!(zot.key("enter").kinds(), "panel_close");
    zot.command(&format!("/puppet {}", lines(9)));
    assert_eq!(zot.key("esc").kinds(), "");
}

#[test]
fn an_error_never_stands_above_an_earlier_reply() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    zot.command("/puppet done");
    let frames = zot.command("/fail no room");
    assert_eq!(
        (frames.kinds(), frames.text()),
        ("clear_notes noop".into(), "error: no room".into())
    );
    // This reply is shown as `[say]`, which `clear_notes` does not remove.
    zot.command("/say done");
    let frames = zot.command("/fail no room");
    assert_eq!((frames.kinds(), frames.text()), ("display".into(), "error: no room".into()));
}
