//! Runs a route's work with a timeout, so that a clipboard that hangs cannot hang `/copy`.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use extension_kit::screen;
use wait_timeout::ChildExt;

pub(super) const TIMEOUT: Duration = Duration::from_secs(2);
/// PowerShell and an Android app can take seconds to start, and a terminal may be behind a slow link.
pub(super) const LONG_TIMEOUT: Duration = Duration::from_secs(8);

/// Each program runs in this locale, since some would otherwise misread text beyond ASCII.
const UTF8_LOCALE: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };

/// Runs the program with `input` on its standard input. It must read all of that and exit with 0.
pub(super) fn feed(command: &mut Command, input: String, timeout: Duration) -> Result<(), String> {
    // A program such as xclip leaves a child behind to serve the clipboard, and that child keeps the
    // program's output open. Reading a pipe would wait for it, so error messages go to a file.
    let complaints = tempfile::tempfile().ok();
    let stderr = complaints.as_ref().and_then(|file| file.try_clone().ok());
    let stderr = stderr.map_or_else(Stdio::null, Stdio::from);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(stderr).env("LC_ALL", UTF8_LOCALE);
    // That child must not be killed with zot's process group, nor keep the project's folder in use.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0).current_dir("/");
    let mut child = command.spawn().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => "not found".into(),
        _ => format!("did not start: {cause}"),
    })?;
    // Writing blocks if the program does not read, so it happens on a thread that we can abandon.
    let stdin = child.stdin.take();
    let written = in_background(move || {
        stdin.is_some_and(|mut stdin| stdin.write_all(input.as_bytes()).is_ok())
    });
    let Ok(Some(status)) = child.wait_timeout(timeout) else {
        // Killing fails if the program has exited this instant, which does no harm.
        let _ = child.kill().and_then(|()| child.wait());
        return Err(timed_out(timeout));
    };
    if !status.success() {
        let ending =
            status.code().map_or("was killed".into(), |code| format!("exited with {code}"));
        let complaint = complaints.and_then(first_line).map(|line| format!(" ({line})"));
        return Err(ending + &complaint.unwrap_or_default());
    }
    match written.recv_timeout(timeout) {
        Ok(true) => Ok(()),
        _ => Err("did not read all of the text".into()),
    }
}

/// Runs `work` within this process, and waits at most [`LONG_TIMEOUT`] for it. A thread cannot be
/// killed, so work that hangs is left behind.
pub(super) fn with_timeout<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    in_background(work).recv_timeout(LONG_TIMEOUT).unwrap_or_else(|_| Err(timed_out(LONG_TIMEOUT)))
}

fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> mpsc::Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || drop(sender.send(work())));
    receiver
}

fn timed_out(timeout: Duration) -> String {
    format!("timed out after {} s", timeout.as_secs())
}

/// The first line of a program's error messages, made safe and short enough for a reply.
fn first_line(mut file: File) -> Option<String> {
    let mut start = Vec::new();
    file.rewind().and_then(|()| file.take(400).read_to_end(&mut start)).ok()?;
    String::from_utf8_lossy(&start).trim().lines().next().map(|line| screen::fit(line, 120))
}
