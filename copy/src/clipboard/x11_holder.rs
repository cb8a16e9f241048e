//! Stands in for xclip where none is installed. Like xclip it is two processes: one that exits
//! once the text is on the clipboard, and one that serves it until something else is copied.

use std::error::Error;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, thread};

use copypasta::{ClipboardContext, ClipboardProvider};
use x11rb::protocol::xproto::ConnectionExt;

const START: &str = "--start-x11-holder";
const HOLD: &str = "--hold-x11-clipboard";

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

pub(super) fn starter() -> Command {
    this_program(START)
}

/// Plays either part if the arguments ask for it.
pub fn run_if_asked() -> Option<ExitCode> {
    let outcome = match env::args_os().nth(1)?.to_str()? {
        START => start(),
        HOLD => hold(),
        _ => return None,
    };
    Some(shared_protocol::shell::finish("zot-copy", outcome.map(|()| String::new())))
}

fn this_program(part: &str) -> Command {
    // On Linux this path still works after an upgrade has replaced the file.
    let program = if cfg!(target_os = "linux") {
        "/proc/self/exe".into()
    } else {
        env::current_exe().unwrap_or_default()
    };
    let mut command = Command::new(program);
    command.arg0("zot-copy").arg(part);
    command
}

fn start() -> Outcome {
    let holder = this_program(HOLD).stdout(Stdio::piped()).spawn()?;
    let confirmed = holder.stdout.is_some_and(|mut output| output.read_exact(&mut [0]).is_ok());
    if confirmed { Ok(()) } else { Err("the holder failed".into()) }
}

fn hold() -> Outcome {
    let text = io::read_to_string(io::stdin())?;
    let mut clipboard = ClipboardContext::new()?;
    clipboard.set_contents(text)?;
    // copypasta does not tell when it loses the clipboard.
    let (server, _) = x11rb::connect(None)?;
    let selection = server.intern_atom(false, b"CLIPBOARD")?.reply()?.atom;
    let owner = || Some(server.get_selection_owner(selection).ok()?.reply().ok()?.owner);
    let ours = owner().ok_or("the X server went away")?;
    writeln!(io::stdout())?;
    while owner() == Some(ours) {
        thread::sleep(Duration::from_millis(500));
    }
    Ok(())
}
