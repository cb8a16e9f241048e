//! Standard input and output, which carry the frames.
//!
//! zot's frames are read on a thread of their own: zot closes a pipe that is not drained, and when
//! it leaves, the process must end even if a handler is stuck.

use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{process, thread};

use shared_protocol::{FrameTooLarge, Incoming, Outgoing};

use crate::cli::log;

/// Once zot has left, the frames that it sent are still handled, unless a handler takes this
/// long. Noticing that takes up to twice this time, which is within the 2 s that zot waits for us.
const LAST_HANDLER_GRACE: Duration = Duration::from_millis(700);

/// The frames on standard input, up to and including `shutdown`.
pub(super) struct Inbox {
    frames: Receiver<Incoming>,
    /// Counts the calls of `receive`. While a handler is stuck, it stands still.
    progress: Arc<AtomicUsize>,
}

impl Inbox {
    pub fn open() -> io::Result<Self> {
        let (sender, frames) = mpsc::channel();
        let inbox = Self { frames, progress: Arc::default() };
        let progress = Arc::clone(&inbox.progress);
        thread::Builder::new().spawn(move || {
            let mut input = io::stdin().lock();
            while let Some(frame) = read_frame(&mut input) {
                let is_last = frame == Incoming::Shutdown;
                if sender.send(frame).is_err() || is_last {
                    break;
                }
            }
            drop(sender);
            exit_when_stuck(&progress);
        })?;
        Ok(inbox)
    }

    pub fn receive(&self, timeout: Duration) -> Result<Incoming, RecvTimeoutError> {
        self.progress.fetch_add(1, Ordering::Relaxed);
        self.frames.recv_timeout(timeout)
    }
}

/// Watches the main thread after the last frame. As a rule that thread ends the process first.
fn exit_when_stuck(progress: &AtomicUsize) -> ! {
    loop {
        let before = progress.load(Ordering::Relaxed);
        thread::sleep(LAST_HANDLER_GRACE);
        if progress.load(Ordering::Relaxed) == before {
            process::exit(0);
        }
    }
}

/// The next readable frame, or `None` at the end of input.
pub(super) fn read_frame(input: &mut impl BufRead) -> Option<Incoming> {
    for line in input.split(b'\n').map_while(Result::ok) {
        match Incoming::parse(&line) {
            Ok(frame) => return Some(frame),
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(cause) => log(format_args!("skipped a bad line: {cause}")),
        }
    }
    None
}

/// Frames that wait for the handler to return, so that they leave in one write.
#[derive(Default)]
pub(super) struct Outbox(Vec<u8>);

impl Outbox {
    pub fn try_send(&mut self, frame: &Outgoing) -> Result<(), FrameTooLarge> {
        frame.append_to(&mut self.0)
    }

    /// As [`Self::try_send`], but a frame that is too large for zot is only logged.
    pub fn send(&mut self, frame: &Outgoing) {
        self.try_send(frame).unwrap_or_else(log);
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let mut output = io::stdout().lock();
        output.write_all(&std::mem::take(&mut self.0))?;
        output.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_lines_are_skipped_and_the_last_needs_no_newline() {
        let mut input: &[u8] = b"\nnot json\n\xff\n\n[1]\n{\"type\":\"shutdown\"}";
        assert_eq!(read_frame(&mut input), Some(Incoming::Shutdown));
        assert_eq!(read_frame(&mut input), None);
    }
}
