//! Lines to and from a child process, with a timeout on every receive.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

/// How long to wait for the extension. zot waits as long for the reply to a command.
const TIMEOUT: Duration = Duration::from_secs(30);

/// The pipes of a child process. Dropping this kills the child.
pub struct Wire {
    child: Child,
    lines: Receiver<Vec<u8>>,
}

impl Wire {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Self::to(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?)
    }

    /// Takes over a `child` that was started with pipes for its standard input and output.
    pub fn to(mut child: Child) -> io::Result<Self> {
        let output = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output.split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, lines })
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Sends `line` and a newline.
    pub fn send(&mut self, line: &[u8]) -> io::Result<()> {
        let input = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all(&[line, b"\n"].concat())
    }

    pub fn receive_line(&mut self) -> io::Result<Vec<u8>> {
        self.lines.recv_timeout(TIMEOUT).map_err(|cause| match cause {
            RecvTimeoutError::Timeout => io::Error::other("the extension sent nothing for 30 s"),
            RecvTimeoutError::Disconnected => io::Error::other("the extension closed its output"),
        })
    }

    pub fn receive(&mut self) -> io::Result<Value> {
        Ok(serde_json::from_slice(&self.receive_line()?)?)
    }

    /// Every frame up to and including the first of type `kind`.
    pub fn receive_through(&mut self, kind: &str) -> io::Result<Vec<Value>> {
        let mut frames: Vec<Value> = Vec::new();
        while frames.last().is_none_or(|frame| frame["type"] != kind) {
            frames.push(self.receive()?);
        }
        Ok(frames)
    }

    /// Waits for `hello`, answers with `ack`, and gives every frame through `ready`.
    pub fn shake_hands(&mut self, ack: &Value) -> io::Result<Vec<Value>> {
        let mut frames = vec![self.receive()?];
        if frames[0]["type"] != "hello" {
            return Err(io::Error::other(format!("expected hello, got {}", frames[0])));
        }
        self.send(ack.to_string().as_bytes())?;
        frames.extend(self.receive_through("ready")?);
        Ok(frames)
    }

    /// Closes the child's input and waits for it to exit.
    pub fn close(&mut self) -> io::Result<ExitStatus> {
        self.child.stdin = None;
        let deadline = Instant::now() + TIMEOUT;
        while Instant::now() < deadline {
            if let Some(status) = self.child.try_wait()? {
                return Ok(status);
            }
            thread::sleep(Duration::from_millis(1));
        }
        Err(io::Error::other("the extension did not exit"))
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
