//! Real clipboards, on servers that each test starts for itself.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use fake_zot::Sandbox;

use crate::PROGRAM;
use crate::clipboard::copy_and_exit;
use crate::session::eventually;

/// Lets a sandboxed process find the installed programs, such as xclip.
const TOOLS: (&str, &str) = ("PATH", env!("PATH"));

/// A server that is stopped when this value is dropped.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // `Child::kill` sends SIGKILL, which would leave the server's socket behind.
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

/// Runs the program and the arguments in `words`, and returns what it prints.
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

/// An X server without a screen, on a display number that nothing else uses.
pub struct XServer {
    /// The value for `DISPLAY`.
    pub display: String,
    _server: Server,
}

impl XServer {
    pub fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Server(command.spawn().expect("Xvfb is installed"));
        let number =
            server.0.stdout.take().and_then(|output| BufReader::new(output).lines().next()?.ok());
        Self { display: format!(":{}", number.expect("a display")), _server: server }
    }

    /// What the clipboard holds in the format that X11 calls `target`.
    pub fn paste(&self, sandbox: &Sandbox, target: &str) -> String {
        let xclip = ["xclip", "-o", "-selection", "clipboard", "-t", target];
        output_of(sandbox, &[("DISPLAY", &self.display)], &xclip)
    }
}

#[test]
#[ignore = "needs Xvfb, xclip and xsel"]
fn x11_keeps_plain_and_rich_text_with_a_tool_and_without() {
    let sandbox = Sandbox::default();
    let server = XServer::start();
    let display = ("DISPLAY", server.display.as_str());
    let paste = |target: &str| server.paste(&sandbox, target);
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
    assert_eq!(paste("UTF8_STRING"), "again");
    assert_eq!(holders(&sandbox), 1);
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
    let runtime = ("XDG_RUNTIME_DIR", &*runtime);
    let display = ("WAYLAND_DISPLAY", "wayland-1");
    let variables = [TOOLS, runtime, display];
    sway.envs([
        ("WLR_BACKENDS", "headless"),
        ("WLR_RENDERER", "pixman"),
        ("WLR_LIBINPUT_NO_DEVICES", "1"),
    ]);
    let server =
        Server(sway.envs([TOOLS, runtime]).arg("-c").arg(config).stderr(Stdio::null()).spawn()?);
    eventually("sway listens", || sandbox.path("run/wayland-1").exists());
    let text = half_a_megabyte();
    eventually("sway is ready", || {
        copy_and_exit(&sandbox, &variables, &text, "").contains("with wl-copy")
    });
    let paste =
        |kind| output_of(&sandbox, &variables, &["wl-paste", "--no-newline", "--type", kind]);
    assert!(paste("text/plain") == text);
    let text = text + "with no tool";
    assert!(copy_and_exit(&sandbox, &[runtime, display], &text, "").contains("with wayland"));
    assert!(paste("text/plain") == text);
    assert!(copy_and_exit(&sandbox, &variables, "*雪*", "html").contains("with wayland"));
    assert!(paste("text/html").contains("<em>雪</em>"));
    assert_eq!([paste("text/plain"), paste("text/plain;charset=utf-8")], ["雪", "雪"]);
    eventually("the first holder ends with its text", || holders(&sandbox) == 1);
    drop(server);
    eventually("the holder ends with the server", || holders(&sandbox) == 0);
    Ok(())
}

/// Starts a tmux server, and returns it with the path of its socket.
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

    // Now tmux plays the user's terminal. As at the far end of SSH, copy is not told that it is
    // in tmux, so only OSC 52 can reach it.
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
    let sandbox = Sandbox::default();
    let x_server = XServer::start();
    let (_server, socket) = tmux_server(&sandbox)?;
    let tmux = |words: &[&str]| {
        output_of(&sandbox, &[], &[&["tmux", "-u", "-S", &socket], words].concat())
    };
    tmux(&["new-session", "-d", "-s", "zot", "sleep 600"]);
    let in_tmux = format!("{socket},0,0");
    // Each case has `SSH_CONNECTION` as it was when zot started and as it is for the attached
    // client, and the route that reaches the user.
    for (started, attached, route) in [("", "x", "with tmux"), ("x", "", "with xclip")] {
        // Another session serves as the user's terminal.
        let attach = format!("TMUX= SSH_CONNECTION={attached} tmux -S '{socket}' attach -t zot");
        tmux(&["new-session", "-d", "-s", route, &attach]);
        eventually("a client attaches", || !tmux(&["list-clients"]).is_empty());
        let variables = [
            TOOLS,
            ("DISPLAY", &x_server.display),
            ("TMUX", &in_tmux),
            ("SSH_CONNECTION", started),
        ];
        let reply = copy_and_exit(&sandbox, &variables, route, "");
        assert!(reply.contains(&format!(") {route}")), "{reply}");
        tmux(&["detach-client", "-s", "zot"]);
        eventually("the client leaves", || tmux(&["list-clients"]).is_empty());
    }
    assert_eq!(tmux(&["save-buffer", "-"]), "with tmux");
    Ok(())
}
