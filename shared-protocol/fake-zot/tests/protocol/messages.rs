use fake_zot::{FakeHost, Sandbox};
use serde_json::json;

use crate::{puppet, start};

fn lines(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}")).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_first_reply_after_a_resume_waits_until_a_command_has_ended_start_up() {
    let sandbox = Sandbox::default();
    let trace = include_str!("traces/resume-first-reply.jsonl").replace("\"copy\"", "\"say\"");
    let frames = sandbox.frames_of(&trace);
    let mut zot = FakeHost::start_with(&mut sandbox.extension(puppet()), &frames[0]);
    zot.send(&frames[1]);
    assert_eq!(
        zot.send(&frames[2]).0,
        [
            json!({"type": "submit_slash", "text": "/say (pending-reply)"}),
            json!({"type": "command_response", "id": "1", "action": "noop"}),
            json!({"type": "notify", "level": "success", "message": "file out.md"}),
            json!({"type": "command_response", "id": "1", "action": "noop"}),
        ]
    );
    assert_eq!(zot.command("/say more").kinds(), "notify noop");
}

#[test]
fn a_relay_that_an_earlier_process_asked_for_is_no_input() {
    let sandbox = Sandbox::default();
    assert_eq!(start(&sandbox).command("/say (pending-reply)").kinds(), "noop");
}

#[test]
fn once_a_turn_has_begun_a_reply_is_shown_at_once() {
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
fn what_a_panel_says_during_start_up_waits_too() {
    for (key, kinds, text) in [
        (
            "enter",
            "panel_close submit_slash submit_slash notify noop notify noop",
            "chosen\nclosed",
        ),
        ("esc", "submit_slash notify noop", "closed"),
        (
            "delete",
            "submit_slash notify noop",
            "internal error; `zot ext logs puppet` has the details",
        ),
    ] {
        let sandbox = Sandbox::default();
        let mut zot = start(&sandbox);
        zot.command("/panel");
        let frames = zot.key(key);
        assert_eq!((frames.kinds(), frames.text()), (kinds.into(), text.into()));
        zot.command("/panel");
        assert_eq!(zot.key("enter").kinds(), "panel_close notify notify");
    }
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
        ["submit_slash noop notify noop", "notify noop", "clear_notes notify noop"]
    );
    zot.start_turn();
    zot.resize(80, 30);
    assert_eq!(
        kinds_of_three(&mut zot, "/say", 7),
        ["notify noop", "notify noop", "clear_notes notify noop"]
    );
}

#[test]
fn a_message_is_wrapped_beside_the_name_that_zot_puts_before_it() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    let say = format!("/say {}", "x".repeat(160));
    let first_line = |zot: &mut FakeHost| zot.command(&say).text().lines().next().map(str::len);
    assert_eq!(first_line(&mut zot), Some(80 - "[puppet] ".len()));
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
    // `clear_notes` would miss a `display` for this command, which is not named like the extension.
    assert!(!zot.command("/say done").kinds().contains("display"));
    let reloaded = start(&sandbox);
    for mut zot in [zot, reloaded] {
        let frames = zot.command("/fail no room");
        assert_eq!(
            (frames.kinds(), frames.text()),
            ("clear_notes noop".into(), "error: no room".into())
        );
    }
}
