//! The conversation with zot: the handshake, then a handler call for each frame.

mod dispatch;
mod extension;
mod host;
mod pipe;
mod presenter;
mod project;

use std::io;
use std::process::ExitCode;

use self::dispatch::Connection;
pub use self::extension::{Extension, Failure, Identity};
pub use self::host::{Host, Reply};
pub use self::project::NoProject;

/// The manifest's one argument, which tells a start by zot from one in a shell.
pub const SERVE_FLAG: &str = "--serve";

pub fn started_by_zot() -> bool {
    std::env::args_os().skip(1).eq([SERVE_FLAG])
}

/// Talks to zot over standard input and output until it leaves.
pub fn serve(extension: impl Extension) -> ExitCode {
    let mut connection = Connection::new(extension);
    let outcome = connection.run();
    // Freeing what the extension holds would only delay zot's exit.
    std::mem::forget(connection);
    match outcome {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            crate::cli::log(format_args!("lost the connection to zot: {cause}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
