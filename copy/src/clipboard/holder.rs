//! Keeps copied text on the clipboard of X11 or Wayland after the extension has exited.
//!
//! There, copied text lives only as long as the process that offers it. So this program runs itself
//! twice more. The *holder* serves the text until something else is copied. The *starter* starts the
//! holder, and exits as soon as that has the clipboard. To the extension, the starter then looks
//! just like xclip: a program that reads its input, and whose exit status says whether it worked.

use std::error::Error;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, thread};

use copypasta::{ClipboardContext, ClipboardProvider};
use serde::{Deserialize, Serialize};
use wl_clipboard_rs::copy::{MimeSource, MimeType, Options, Source};
use x11rb::protocol::xproto::ConnectionExt;

use super::process;

const START: &str = "--start-clipboard-holder";
const HOLD: &str = "--hold-clipboard";

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

/// What the holder is to serve. It arrives as JSON on the standard input, which the holder inherits
/// from the starter.
#[derive(Deserialize, Serialize)]
pub(super) struct Offer {
    /// Whether the clipboard is that of Wayland, and not that of X11.
    pub on_wayland: bool,
    pub text: String,
    pub html: Option<String>,
}

/// Runs the starter, and so returns once a holder has the clipboard.
pub(super) fn start(offer: &Offer) -> Result<(), String> {
    let input = serde_json::to_string(offer).map_err(|cause| format!("failed: {cause}"))?;
    process::feed(&mut this_program(START), input, process::TIMEOUT)
}

/// Runs as the starter or the holder if the arguments ask for it, and returns the exit status.
pub fn run_if_asked() -> Option<ExitCode> {
    let outcome = match env::args_os().nth(1)?.to_str()? {
        START => await_holder(),
        HOLD => hold(),
        _ => return None,
    };
    Some(extension_kit::cli::finish("holder", outcome))
}

fn this_program(role: &str) -> Command {
    // On Linux this path still works after an upgrade has replaced the file.
    let program = if cfg!(target_os = "linux") {
        "/proc/self/exe".into()
    } else {
        env::current_exe().unwrap_or_default()
    };
    let mut command = Command::new(program);
    command.arg0("zot-copy").arg(role);
    command
}

/// The starter's work. The holder writes one byte when it has the clipboard, or exits without it.
fn await_holder() -> Outcome {
    let holder = this_program(HOLD).stdout(Stdio::piped()).spawn()?;
    let confirmed = holder.stdout.is_some_and(|mut output| output.read_exact(&mut [0]).is_ok());
    if confirmed { Ok(()) } else { Err("the holder failed".into()) }
}

/// Tells the starter that the holder has the clipboard.
fn tell_starter() -> io::Result<()> {
    writeln!(io::stdout())
}

fn hold() -> Outcome {
    let Offer { on_wayland, text, html } = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    if on_wayland { hold_on_wayland(text, html) } else { hold_on_x11(text, html) }
}

fn hold_on_wayland(text: String, html: Option<String>) -> Outcome {
    let source = |content: String, mime_type| MimeSource {
        source: Source::Bytes(content.into_bytes().into()),
        mime_type,
    };
    let mut sources = vec![source(text, MimeType::Text)];
    if let Some(html) = html {
        sources.push(source(html, MimeType::Specific("text/html".into())));
    }
    let mut options = Options::new();
    options.foreground(true);
    let prepared = options.prepare_copy_multi(sources)?;
    tell_starter()?;
    Ok(prepared.serve()?)
}

fn hold_on_x11(text: String, html: Option<String>) -> Outcome {
    let (server, _) = x11rb::connect(None)?;
    // Each library serves the text from a thread for as long as its value lives, so both values are
    // declared outside the `if`.
    let mut plain;
    let mut rich;
    if let Some(html) = html {
        rich = arboard::Clipboard::new()?;
        rich.set_html(html, Some(text))?;
        // `set_html` returns before the server has handled it. Reading the text back waits for that.
        rich.get_text()?;
    } else {
        plain = ClipboardContext::new()?;
        plain.set_contents(text)?;
    }
    // The holder must exit when something else is copied, and also when the server ends. Neither
    // library reports both, so we ask the server twice a second who owns the clipboard.
    let selection = server.intern_atom(false, b"CLIPBOARD")?.reply()?.atom;
    let owner = || Some(server.get_selection_owner(selection).ok()?.reply().ok()?.owner);
    let ours = owner().ok_or("the X server went away")?;
    tell_starter()?;
    while owner() == Some(ours) {
        thread::sleep(Duration::from_millis(500));
    }
    Ok(())
}
