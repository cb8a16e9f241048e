//! Takes a selection to its destination, for the slash command, the picker and the shell alike.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use extension_kit::cli;

use crate::conversation::Conversation;
use crate::error::Error;
use crate::format::{self, Format};
use crate::receipt::Receipt;
use crate::request::{Caller, Destination, Request};
use crate::select::Selection;
use crate::settings::Settings;
use crate::{clipboard, document, file};

/// Where a request is made.
pub struct Context {
    pub caller: Caller,
    pub state: PathBuf,
    pub project: Option<PathBuf>,
    pub conversation: Conversation,
}

pub fn deliver(
    mut selection: Selection,
    request: &Request,
    context: &Context,
) -> Result<Receipt, Error> {
    let parts = &selection.parts;
    let format = request.format;
    let project = context.project.as_deref();
    // Without a session file, only zot can tell us the project.
    if let Some(header) = &mut selection.header {
        header.project = header.project.take().or(context.project.clone());
    }
    let (text, plain_beside_html) = match format {
        Format::Html if request.destination == Destination::Clipboard => {
            let rich = format::rich(parts);
            (rich.html.into(), Some(rich.text))
        }
        _ => (format::render(parts, format, selection.header.as_ref()), None),
    };
    selection.warnings.extend(format::warning(&text, format).map(String::from));
    let mut receipt = match &request.destination {
        Destination::Clipboard => to_clipboard(&text, plain_beside_html.as_deref(), context)?,
        Destination::File { path, if_exists } => {
            let alias = context.conversation.alias.as_deref();
            file::write(&text, format, project, path, *if_exists, alias)?
        }
        Destination::StandardOutput => {
            cli::print_text(&text)?;
            Receipt::default()
        }
    };
    receipt.warnings.extend(selection.warnings);
    receipt.hints.extend(selection.hint);
    let opening = document::opening(parts);
    Ok(Receipt { label: selection.label, format, bytes: text.len(), opening, ..receipt })
}

/// If there is `plain` text, then `text` is HTML, and the clipboard gets both.
fn to_clipboard(text: &str, plain: Option<&str>, context: &Context) -> Result<Receipt, Error> {
    if text.is_empty() {
        return Err(Error::nothing("it is empty"));
    }
    let setting = Settings::load(&context.state)?.clipboard;
    let outcome = clipboard::copy(plain.unwrap_or(text), plain.and(Some(text)), setting.as_deref());
    // A pipe gets the text even if no clipboard took it.
    if context.caller == Caller::Shell && !io::stdout().is_terminal() {
        cli::print_text(text)?;
    }
    let words = if plain.is_some() { "html file" } else { "file" };
    outcome.map_err(|why| Error::NoClipboard { why, command: context.caller.command(), words })
}
