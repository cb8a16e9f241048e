//! On X11 and Wayland, copied text lives only as long as the process that offers it. So, as
//! xclip does, this program runs twice more: a starter that exits once the text is on the
//! clipboard, and a holder that serves it until something else is copied.

use std::error::Error;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, thread};

use copypasta::{ClipboardContext, ClipboardProvider};
use serde_json::Value;
use wl_clipboard_rs::copy::{MimeSource, MimeType, Options, Source};
use x11rb::protocol::xproto::ConnectionExt;

use super::process;

const START: &str = "--start-clipboard-holder";
const HOLD: &str = "--hold-clipboard";

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

pub(super) fn start(on_wayland: bool, text: String, html: Option<String>) -> Result<(), String> {
    let input = Value::Array(vec![on_wayland.into(), text.into(), html.into()]).to_string();
    process::feed(&mut this_program(START), input, process::TIMEOUT)
}

/// Runs as the starter or the holder if the arguments ask for it.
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

/// The holder writes one byte when it has the clipboard.
fn await_holder() -> Outcome {
    let holder = this_program(HOLD).stdout(Stdio::piped()).spawn()?;
    let confirmed = holder.stdout.is_some_and(|mut output| output.read_exact(&mut [0]).is_ok());
    if confirmed { Ok(()) } else { Err("the holder failed".into()) }
}

fn hold() -> Outcome {
    let (on_wayland, text, html) = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    if on_wayland { hold_on_wayland(text, html) } else { hold_on_x11(text, html) }
}

fn hold_on_wayland(text: String, html: Option<String>) -> Outcome {
    let html = html.map(|html| (html, MimeType::Specific("text/html".into())));
    let sources = [(text, MimeType::Text)].into_iter().chain(html).map(|(content, mime_type)| {
        MimeSource { source: Source::Bytes(content.into_bytes().into()), mime_type }
    });
    let mut options = Options::new();
    options.foreground(true);
    let offer = options.prepare_copy_multi(sources.collect())?;
    writeln!(io::stdout())?;
    Ok(offer.serve()?)
}

fn hold_on_x11(text: String, html: Option<String>) -> Outcome {
    let (server, _) = x11rb::connect(None)?;
    // Each library serves the text from a thread, for as long as its value lives.
    let (mut plain, mut rich);
    if let Some(html) = html {
        rich = arboard::Clipboard::new()?;
        rich.set_html(html, Some(text))?;
        // Setting does not wait for the server; reading does.
        rich.get_text()?;
    } else {
        plain = ClipboardContext::new()?;
        plain.set_contents(text)?;
    }
    // Neither library tells both when the clipboard is taken over and when the server ends.
    let selection = server.intern_atom(false, b"CLIPBOARD")?.reply()?.atom;
    let owner = || Some(server.get_selection_owner(selection).ok()?.reply().ok()?.owner);
    let ours = owner().ok_or("the X server went away")?;
    writeln!(io::stdout())?;
    while owner() == Some(ours) {
        thread::sleep(Duration::from_millis(500));
    }
    Ok(())
}
