//! Frames that wait for the handler to return, so that they leave in one write.

use std::io::{self, Write};

use shared_protocol::{FrameTooLarge, Outgoing};

use crate::cli::log;

#[derive(Default)]
pub(super) struct Outbox(Vec<u8>);

impl Outbox {
    pub fn try_send(&mut self, frame: &Outgoing) -> Result<(), FrameTooLarge> {
        frame.append_to(&mut self.0)
    }

    pub fn send(&mut self, frame: &Outgoing) {
        self.try_send(frame).unwrap_or_else(log);
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let mut output = io::stdout().lock();
        output.write_all(&std::mem::take(&mut self.0))?;
        output.flush()
    }
}
