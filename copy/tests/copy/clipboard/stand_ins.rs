//! Routes against stand-in programs. The sandbox has no terminal, and nothing else on its `PATH`.

use std::fs;
use std::os::unix::fs::symlink;

use fake_zot::Sandbox;
use serde_json::json;

use super::answered;

/// A script that saves its input in `home/input`, and its locale and arguments in `home/call`.
const KEEPS_INPUT: &str = r#"/bin/cat > "$HOME/input"; echo "$LC_ALL $*" > "$HOME/call""#;
/// A display that cannot be parsed, so that no route can reach a real one.
const NO_SERVER: (&str, &str) = ("DISPLAY", ":none");

/// Puts a program called `name` on the sandbox's `PATH`, which runs the shell `script`.
fn stand_in(sandbox: &Sandbox, name: &str, script: &str) {
    sandbox.write(&format!("bin/{name}.script"), script);
    // Linux refuses to run a file that is open for writing, and a test that forks at this moment
    // would keep it open. So the program is a link to a fixed runner, which reads the script.
    let runner = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/copy/stand-in");
    let _ = fs::remove_file(sandbox.path(&format!("bin/{name}")));
    symlink(runner, sandbox.path(&format!("bin/{name}"))).expect("a link");
}

#[test]
fn each_program_gets_the_text_on_its_input_in_a_utf_8_locale() {
    let routes = [
        (("WSL_DISTRO_NAME", "x"), "powershell.exe", "InputEncoding=[Text.Encoding]::UTF8"),
        (("TERMUX_VERSION", "1"), "termux-clipboard-set", ""),
        (("WAYLAND_DISPLAY", "none"), "wl-copy", "--type text/plain;charset=utf-8"),
        (NO_SERVER, "xclip", "-selection clipboard"),
        (NO_SERVER, "xsel", "--clipboard --input"),
        (("TMUX", "none"), "tmux", "load-buffer -w -"),
    ];
    for (variable, program, arguments) in routes {
        for answer in ["naïve 雪 🎉 Zoë → ok", "7\n"] {
            let sandbox = Sandbox::default();
            stand_in(&sandbox, program, KEEPS_INPUT);
            let reply = answered(&sandbox, &[variable, ("LC_ALL", "C"), ("LC_CTYPE", "C")], answer)
                .command("/copy")
                .text();
            let route = format!(" with {}: ", program.trim_end_matches(".exe"));
            assert!(
                reply.starts_with("copied the last answer") && reply.contains(&route),
                "{reply}"
            );
            assert_eq!(reply.lines().count(), 1, "there is nothing more to know: {reply}");
            let call = sandbox.read("home/call");
            assert!(
                call.starts_with("C.UTF-8 ") && call.contains(arguments) && !call.contains('雪'),
                "{call}"
            );
            let line_end = if program == "powershell.exe" { "\r\n" } else { "\n" };
            assert_eq!(sandbox.read("home/input"), answer.replace('\n', line_end));
        }
    }
}

#[test]
fn the_child_that_a_tool_leaves_behind_is_not_awaited() {
    let sandbox = Sandbox::default();
    // Like xclip's, this child keeps the tool's output open. It ends only after the reply.
    sandbox.write("home/hold", "");
    let child = r#"(while [ -e "$HOME/hold" ]; do /bin/sleep 0.05; done) &"#;
    stand_in(&sandbox, "xclip", &format!("{KEEPS_INPUT}; {child}"));
    let reply = answered(&sandbox, &[NO_SERVER], "hi").command("/copy").text();
    assert!(reply.starts_with("copied the last answer (2 bytes) with xclip"), "{reply}");
}

#[test]
fn a_later_route_that_works_leaves_no_error() {
    let sandbox = Sandbox::default();
    stand_in(&sandbox, "wl-copy", "exit 1");
    stand_in(&sandbox, "xclip", "exec /bin/sleep 60");
    stand_in(&sandbox, "xsel", KEEPS_INPUT);
    let mut zot =
        answered(&sandbox, &[("WAYLAND_DISPLAY", "none"), NO_SERVER], &"x".repeat(300_000));
    assert!(
        zot.command("/copy").text().starts_with("copied the last answer (300.0 KB) with xsel:")
    );
    assert_eq!(sandbox.read("home/input").len(), 300_000);
}

#[test]
fn when_no_route_works_the_error_says_why_and_offers_a_file() {
    let sandbox = Sandbox::default();
    let reply = answered(&sandbox, &[], "hi").command("/copy").text();
    assert!(
        reply.ends_with("no display (DISPLAY, WAYLAND_DISPLAY), tmux or terminal. Use /copy file"),
        "{reply}"
    );
    stand_in(&sandbox, "wl-copy", "echo no seat >&2; exit 3");
    stand_in(&sandbox, "xclip", "exit 0");
    let reply = answered(&sandbox, &[("WAYLAND_DISPLAY", "none"), NO_SERVER], &"x".repeat(300_000))
        .command("/copy")
        .text();
    for causes in [
        "wl-copy exited with 3 (no seat); wayland exited with 1 (",
        "xclip did not read all of the text; xsel not found; x11 exited with 1 (",
    ] {
        assert!(reply.contains(causes), "{reply}");
    }
}

#[test]
fn rich_text_skips_routes_that_carry_only_plain_text() {
    let sandbox = Sandbox::default();
    for program in ["tmux", "wl-copy", "powershell.exe"] {
        stand_in(&sandbox, program, KEEPS_INPUT);
    }
    let copy_html =
        |variable| answered(&sandbox, &[variable], "**雪**").command("/copy html").text();
    assert!(
        copy_html(("TMUX", "none")).ends_with("tmux carries only plain text. Use /copy html file")
    );
    assert!(copy_html(("WAYLAND_DISPLAY", "none")).contains("this is HTML alone"));
    assert_eq!(sandbox.read("home/input"), "<meta charset=\"utf-8\"><p><strong>雪</strong></p>\n");
    copy_html(("WSL_INTEROP", "x"));
    assert!(
        sandbox
            .read("home/input")
            .ends_with("<strong>&#38634;</strong></p>\n<!--EndFragment--></body></html>\0雪")
    );
}

#[test]
fn the_setting_forces_one_route() {
    let sandbox = Sandbox::default();
    stand_in(&sandbox, "tmux", KEEPS_INPUT);
    stand_in(&sandbox, "xclip", KEEPS_INPUT);
    let mut zot = answered(&sandbox, &[NO_SERVER], "hi");
    sandbox.write("state/copy.json", r#"{"clipboard":"tmux"}"#);
    assert!(zot.command("/copy").text().contains("with tmux"));
    assert_eq!(sandbox.read("home/input"), "hi");
    sandbox.write("state/copy.json", r#"{"clipboard":"pigeon"}"#);
    assert!(zot.command("/copy").text().contains("\"pigeon\", which is none of native, "));
}

#[test]
fn shutdown_ends_the_process_while_a_tool_hangs() {
    let sandbox = Sandbox::default();
    stand_in(&sandbox, "powershell.exe", r#"echo > "$HOME/started"; exec /bin/sleep 7"#);
    let mut zot = answered(&sandbox, &[("WSL_INTEROP", "x")], "hi");
    for id in 0..5 {
        zot.send_raw(
            json!({"type": "command_invoked", "id": id.to_string(), "name": "copy"}).to_string(),
        );
    }
    // The fake host waits 30 s for the exit, and the five commands together would take longer.
    assert!(zot.shut_down().success());
    assert!(sandbox.path("home/started").exists());
}
