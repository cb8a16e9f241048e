//! What `shared-protocol` promises, seen from outside. `traces` holds frames recorded from zot.

mod connection;
mod disk;
mod messages;
mod panels;
mod project;
mod repository;

use fake_zot::{FakeHost, Sandbox};

const PUPPET: &str = env!("CARGO_BIN_EXE_puppet");

fn start(sandbox: &Sandbox) -> FakeHost {
    FakeHost::start(sandbox, PUPPET)
}
