//! Carries out a request, for the slash command, the picker and the shell alike.

use std::borrow::Borrow;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::choices::Choices;
use crate::clipboard::{self, Content};
use crate::conversation::Conversation;
use crate::error::Error;
use crate::file::{self, DefaultName};
use crate::format::{self, Format};
use crate::receipt::{self, Receipt};
use crate::request::{self, Caller, Destination, PartKind, Request, What};
use crate::select::{self, Selected, Selection};
use crate::settings::Settings;

/// Where a request is made.
pub struct Context {
    pub caller: Caller,
    pub state: PathBuf,
    pub project: Option<PathBuf>,
}

pub enum Outcome {
    Message(String),
    Delivered(Receipt),
    /// For standard output.
    Output {
        text: String,
        warnings: Vec<String>,
    },
    Choose(Page),
    AlwaysFull(bool),
}

/// What the picker shows.
pub struct Page {
    pub choices: Choices,
    /// The choice to start at.
    pub cursor: usize,
    pub always_full: bool,
}

/// `conversation` is asked for only if the request needs it.
pub fn run<C: Borrow<Conversation>>(
    request: &Request,
    context: &Context,
    conversation: impl FnOnce() -> Result<C, Error>,
) -> Result<Outcome, Error> {
    let Context { caller, state, .. } = context;
    let (what, format, destination) = match request {
        Request::Help => {
            return Ok(Outcome::Message(format!("{}\n{}", caller.usage(), request::words_help())));
        }
        Request::SetAlwaysFull(on) => {
            return Ok(Outcome::AlwaysFull(Settings::save_always_full(state, *on)?.always_full));
        }
        Request::Copy { what, format, destination } => (*what, *format, destination),
    };
    let conversation = conversation()?;
    let conversation = conversation.borrow();
    let select = |what| select::select(conversation, what, *caller);
    let mut selected = select(what)?;
    if let Selected::Ready(Selection { parts, .. }) = &selected
        && (what, *caller) == (What::Default, Caller::Zot)
        && !Settings::load(state)?.always_full
        && !PartKind::Code.find(parts[0].text()).is_empty()
    {
        selected = select(What::Pick(NonZeroUsize::MIN))?;
    }
    match (selected, caller, what) {
        (Selected::Ready(selection), ..) => {
            deliver(selection, format, destination, context, conversation.alias.as_deref())
        }
        (Selected::Choices(choices), Caller::Shell, What::Part { kind, .. }) => {
            Err(Error::SeveralParts {
                noun: kind.noun(),
                word: kind.word(),
                choices: choices.table(),
            })
        }
        (Selected::Choices(choices), ..) => {
            let cursor = usize::from(matches!(what, What::Part { .. }));
            let always_full = Settings::load(state)?.always_full;
            Ok(Outcome::Choose(Page { choices, cursor, always_full }))
        }
    }
}

fn deliver(
    Selection { label, parts, hint, mut warnings }: Selection,
    format: Format,
    destination: &Destination,
    context: &Context,
    alias: Option<&str>,
) -> Result<Outcome, Error> {
    let mut render = || {
        let rendered = format::render(&parts, format);
        warnings.extend(rendered.warning.map(String::from));
        rendered.text
    };
    let described = |bytes| format!("{label}{} ({})", format.as_suffix(), receipt::size(bytes));
    let mut hints = Vec::from_iter(hint);
    let (headline, path) = match destination {
        Destination::StandardOutput => {
            return Ok(Outcome::Output { text: render().into_owned(), warnings });
        }
        Destination::File { path, if_exists } => {
            let (text, default) = (render(), DefaultName { alias, extension: format.extension() });
            let written =
                file::write(&text, context.project.as_deref(), path, *if_exists, &default)?;
            warnings.extend(written.warning);
            (format!("{} {} to", written.verb, described(text.len())), Some(written.path))
        }
        Destination::Clipboard => {
            let (content, instead) = if format == Format::Html {
                let rich = format::rich(&parts);
                (Content { text: rich.text, html: Some(rich.html) }, "html file")
            } else {
                (Content { text: render().into_owned(), html: None }, "file")
            };
            let bytes = content.html.as_ref().unwrap_or(&content.text).len();
            if bytes == 0 {
                return Err(Error::nothing("it is empty"));
            }
            let setting = Settings::load(&context.state)?.clipboard;
            let route = clipboard::copy(&content, setting.as_deref()).map_err(|why| {
                Error::NoClipboard {
                    why,
                    instead: format!("{} {instead}", context.caller.command()),
                }
            })?;
            hints.extend(route.note.map(String::from));
            (format!("{} {} with {}", route.verb, described(bytes), route.name), None)
        }
    };
    let opening = receipt::opening(&parts);
    Ok(Outcome::Delivered(Receipt { headline, path, opening, hints, warnings }))
}
