//! Real clipboards, on servers that each test starts for itself.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use fake_zot::Sandbox;

use crate::PROGRAM;
use crate::clipboard::answered;
use crate::session::eventually;

const TOOLS: (&str, &str) = ("PATH", env!("PATH"));

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // A gentle signal lets it remove its socket.
        let _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        let _ = self.0.wait();
    }
}

fn half_a_megabyte() -> String {
    (0..11_000)
        .map(|line| format!("{line} naïve 雪 🎉 привет שלום\t\\\r\n"))
        .collect::<Vec<_>>()
        .concat()
}

/// Copies, lets the extension exit, and gives its reply.
fn copy_and_exit(
    sandbox: &Sandbox,
    variables: &[(&str, &str)],
    answer: &str,
    words: &str,
) -> String {
    let mut zot = answered(sandbox, variables, answer);
    let reply = zot.command(&format!("/copy {words}")).text();
    assert!(zot.shut_down().success());
    reply
}

fn output_of(sandbox: &Sandbox, variables: &[(&str, &str)], words: &[&str]) -> String {
    let output = sandbox
        .command(words[0])
        .envs([TOOLS])
        .envs(variables.iter().copied())
        .args(&words[1..])
        .output();
    String::from_utf8_lossy(&output.expect(words[0]).stdout).into_owned()
}

/// How many of this sandbox's processes hold a clipboard.
fn holders(sandbox: &Sandbox) -> usize {
    let read = |process: &fs::DirEntry, file| {
        String::from_utf8_lossy(&fs::read(process.path().join(file)).unwrap_or_default())
            .into_owned()
    };
    let is_ours = |process: &fs::DirEntry| {
        read(process, "cmdline").contains("--hold-clipboard")
            && read(process, "environ").contains(&*sandbox.path("home").to_string_lossy())
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter(is_ours).count()
}

fn xvfb() -> (Server, String) {
    let mut command = Command::new("Xvfb");
    command
        .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = Server(command.spawn().expect("Xvfb is installed"));
    let number =
        server.0.stdout.take().and_then(|output| BufReader::new(output).lines().next()?.ok());
    (server, format!(":{}", number.expect("a display")))
}

#[test]
#[ignore = "needs Xvfb, xclip and xsel"]
fn x11_keeps_plain_and_rich_text_with_a_tool_and_without() {
    let (sandbox, (server, display)) = (Sandbox::default(), xvfb());
    let display = ("DISPLAY", display.as_str());
    let paste = |target: &str| {
        output_of(&sandbox, &[display], &["xclip", "-o", "-selection", "clipboard", "-t", target])
    };
    for (variables, route) in [(&[display, TOOLS][..], "xclip"), (&[display], "x11")] {
        let text = half_a_megabyte() + route;
        assert!(
            text.len() > 500_000
                && copy_and_exit(&sandbox, variables, &text, "")
                    .contains(&format!("with {route}:"))
        );
        eventually(route, || paste("UTF8_STRING") == text);
        let targets = paste("TARGETS");
        assert!(targets.contains("UTF8_STRING"));
        assert!(
            targets
                .lines()
                .filter(|&target| target != "TARGETS")
                .all(|target| paste(target) == text)
        );
    }
    assert_eq!(holders(&sandbox), 1);
    let reply = copy_and_exit(&sandbox, &[display, TOOLS], "*雪*", "html");
    assert!(reply.contains("with x11"), "{reply}");
    assert!(paste("text/html").contains("<em>雪</em>"));
    assert_eq!(paste("UTF8_STRING"), "雪");
    sandbox.write("state/copy.json", r#"{"clipboard":"xsel"}"#);
    copy_and_exit(&sandbox, &[display, TOOLS], "雪 by xsel", "");
    eventually("xsel", || paste("UTF8_STRING") == "雪 by xsel");
    eventually("the holders end with their text", || holders(&sandbox) == 0);
    copy_and_exit(&sandbox, &[display, TOOLS], "*again*", "html");
    assert_eq!((paste("UTF8_STRING"), holders(&sandbox)), ("again".into(), 1));
    drop(server);
    eventually("the holder ends with the server", || holders(&sandbox) == 0);
}

#[test]
#[ignore = "needs sway and wl-clipboard"]
fn wayland_keeps_plain_and_rich_text_with_a_tool_and_without() -> std::io::Result<()> {
    const NOBODY: u32 = 65_534;
    let sandbox = Sandbox::default();
    let config = sandbox.write("run/config", "xwayland disable\n");
    let runtime = sandbox.path("run");
    let mut sway = sandbox.command("sway");
    // sway refuses to run as root.
    if fs::metadata(&runtime)?.uid() == 0 {
        fs::set_permissions(sandbox.path(""), fs::Permissions::from_mode(0o755))?;
        std::os::unix::fs::chown(&runtime, Some(NOBODY), Some(NOBODY))?;
        sway.uid(NOBODY).gid(NOBODY);
    }
    let runtime = runtime.to_string_lossy();
    let variables = [TOOLS, ("XDG_RUNTIME_DIR", &runtime), ("WAYLAND_DISPLAY", "wayland-1")];
    sway.envs([
        ("WLR_BACKENDS", "headless"),
        ("WLR_RENDERER", "pixman"),
        ("WLR_LIBINPUT_NO_DEVICES", "1"),
    ]);
    let server = Server(
        sway.envs(variables[..2].iter().copied())
            .arg("-c")
            .arg(config)
            .stderr(Stdio::null())
            .spawn()?,
    );
    eventually("sway listens", || sandbox.path("run/wayland-1").exists());
    let text = half_a_megabyte();
    eventually("sway is ready", || {
        copy_and_exit(&sandbox, &variables, &text, "").contains("with wl-copy")
    });
    let paste =
        |kind| output_of(&sandbox, &variables, &["wl-paste", "--no-newline", "--type", kind]);
    assert!(paste("text/plain") == text);
    let text = text + "with no tool";
    assert!(copy_and_exit(&sandbox, &variables[1..], &text, "").contains("with wayland"));
    assert!(paste("text/plain") == text);
    assert!(copy_and_exit(&sandbox, &variables, "*雪*", "html").contains("with wayland"));
    assert!(paste("text/html").contains("<em>雪</em>"));
    assert_eq!([paste("text/plain"), paste("text/plain;charset=utf-8")], ["雪", "雪"]);
    eventually("the first holder ends with its text", || holders(&sandbox) == 1);
    drop(server);
    eventually("the holder ends with the server", || holders(&sandbox) == 0);
    Ok(())
}

/// With the path of its socket.
fn tmux_server(sandbox: &Sandbox) -> std::io::Result<(Server, String)> {
    let socket = sandbox.path("tmux").to_string_lossy().into_owned();
    let server = Server(
        sandbox
            .command("tmux")
            .envs([TOOLS])
            .args(["-D", "-f", "/dev/null", "-S", &socket])
            .stdin(Stdio::null())
            .spawn()?,
    );
    eventually("tmux listens", || sandbox.path("tmux").exists());
    Ok((server, socket))
}

#[test]
#[ignore = "needs tmux"]
fn tmux_keeps_the_text_by_its_own_route_and_by_osc_52() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let (_server, socket) = tmux_server(&sandbox)?;
    let tmux = |words: &[&str]| {
        output_of(&sandbox, &[], &[&["tmux", "-u", "-S", &socket], words].concat())
    };
    tmux(&["new-session", "-d", "sleep 600"]);
    let text = half_a_megabyte();
    assert!(
        copy_and_exit(&sandbox, &[TOOLS, ("TMUX", &format!("{socket},0,0"))], &text, "")
            .contains("with tmux")
    );
    assert!(tmux(&["save-buffer", "-"]) == text);

    // As over SSH, where tmux is the user's terminal and unknown to the far end.
    tmux(&["set", "-g", "set-clipboard", "on"]);
    let text = text + "by OSC 52";
    sandbox.write("project/answer", &text);
    tmux(&[
        "new-session",
        "-d",
        &format!("env -u TMUX SSH_TTY=x '{PROGRAM}' --stdin < answer 2> reply; sleep 600"),
    ]);
    eventually("OSC 52", || tmux(&["save-buffer", "-"]) == text);
    eventually("the reply", || !sandbox.read("project/reply").is_empty());
    let reply = sandbox.read("project/reply");
    assert!(
        reply.starts_with("sent the last answer (")
            && reply.contains("KB) with osc52")
            && reply.contains("add `file`"),
        "{reply}"
    );
    Ok(())
}

#[test]
#[ignore = "needs tmux, Xvfb and xclip"]
fn in_tmux_the_text_goes_to_where_the_user_is_attached_from() -> std::io::Result<()> {
    let (sandbox, (_x_server, display)) = (Sandbox::default(), xvfb());
    let (_server, socket) = tmux_server(&sandbox)?;
    let tmux = |words: &[&str]| {
        output_of(&sandbox, &[], &[&["tmux", "-u", "-S", &socket], words].concat())
    };
    tmux(&["new-session", "-d", "-s", "zot", "sleep 600"]);
    let in_tmux = format!("{socket},0,0");
    // Where zot was started, where the user is now, and the route that reaches them.
    for (started, attached, route) in [("", "x", "with tmux"), ("x", "", "with xclip")] {
        // Another session serves as the user's terminal.
        let attach = format!("TMUX= SSH_CONNECTION={attached} tmux -S '{socket}' attach -t zot");
        tmux(&["new-session", "-d", "-s", route, &attach]);
        eventually("a client attaches", || !tmux(&["list-clients"]).is_empty());
        let variables =
            [TOOLS, ("DISPLAY", &display), ("TMUX", &in_tmux), ("SSH_CONNECTION", started)];
        let reply = copy_and_exit(&sandbox, &variables, route, "");
        assert!(reply.contains(&format!(") {route}")), "{reply}");
        tmux(&["detach-client", "-s", "zot"]);
        eventually("the client leaves", || tmux(&["list-clients"]).is_empty());
    }
    assert_eq!(tmux(&["save-buffer", "-"]), "with tmux");
    Ok(())
}
