//! Carries out a request, for the slash command, the picker and the shell alike.

use std::borrow::Borrow;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use extension_kit::{cli, screen};

use crate::choices::Choices;
use crate::clipboard::{self, Content};
use crate::conversation::Conversation;
use crate::error::Error;
use crate::format::{self, Format};
use crate::receipt::Receipt;
use crate::request::{self, Caller, Destination, Request, What};
use crate::select::{self, Selected, Selection};
use crate::settings::Settings;
use crate::{document, file};

/// Where a request is made.
pub struct Context {
    pub caller: Caller,
    pub state: PathBuf,
    pub project: Option<PathBuf>,
}

pub enum Outcome {
    Message(String),
    Delivered(Receipt),
    /// The text went to standard output alone. These are the warnings.
    Printed(Vec<String>),
    Choose(Menu),
    AlwaysFull(bool),
}

/// What the picker shows.
pub struct Menu {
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
    let (mut what, format, destination) = match request {
        Request::Help => {
            return Ok(Outcome::Message(format!("{}\n{}", caller.usage(), request::HELP)));
        }
        Request::SetAlwaysFull(on) => {
            return Ok(Outcome::AlwaysFull(Settings::save_always_full(state, *on)?.always_full));
        }
        Request::Copy { what, format, destination } => (what, *format, destination),
    };
    if (what, *caller) == (&What::Default, Caller::Zot) && !Settings::load(state)?.always_full {
        what = &What::PickIfCode(NonZeroUsize::MIN);
    }
    let conversation = conversation()?;
    match (select::select(conversation.borrow(), what, *caller)?, caller, what) {
        (Selected::Ready(selection), ..) => {
            deliver(selection, format, destination, context, conversation.borrow())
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
            Ok(Outcome::Choose(Menu { choices, cursor, always_full }))
        }
    }
}

fn deliver(
    selection: Selection,
    format: Format,
    destination: &Destination,
    context: &Context,
    conversation: &Conversation,
) -> Result<Outcome, Error> {
    let Selection { label, parts, mut header, hint, mut warnings } = selection;
    let (mut hints, project) = (Vec::from_iter(hint), context.project.as_deref());
    let mut render = || -> Result<_, Error> {
        if let (Format::Html, Some(header)) = (format, &mut header) {
            conversation.complete(header)?;
            return Ok(format::page(&parts, Some(header), project).into());
        }
        let rendered = format::render(&parts, format);
        warnings.extend(rendered.warning.map(String::from));
        Ok(rendered.text)
    };
    let (verb, bytes, preposition, place) = match destination {
        Destination::StandardOutput => {
            print(&render()?)?;
            return Ok(Outcome::Printed(warnings));
        }
        Destination::File { path, if_exists } => {
            let (text, alias) = (render()?, conversation.alias.as_deref());
            let written = file::write(&text, format, project, path, *if_exists, alias)?;
            warnings.extend(written.warning);
            let in_project = project.and_then(|project| written.path.strip_prefix(project).ok());
            (
                written.verb,
                text.len(),
                "to",
                in_project.unwrap_or(&written.path).display().to_string(),
            )
        }
        Destination::Clipboard => {
            let (content, instead) = if format == Format::Html {
                let rich = format::rich(&parts);
                (Content { text: rich.text, html: Some(rich.html) }, "html file")
            } else {
                (Content { text: render()?.into_owned(), html: None }, "file")
            };
            let text = content.html.as_ref().unwrap_or(&content.text);
            if text.is_empty() {
                return Err(Error::nothing("it is empty"));
            }
            let route =
                clipboard::copy(&content, Settings::load(&context.state)?.clipboard.as_deref());
            if context.caller == Caller::Shell && !io::stdout().is_terminal() {
                print(text)?;
            }
            let instead = format!("{} {instead}", context.caller.command());
            let route = route.map_err(|why| Error::NoClipboard { why, instead })?;
            hints.extend(route.note.map(String::from));
            (route.verb, text.len(), "with", route.name.into())
        }
    };
    let opening = document::opening(&parts);
    let receipt =
        Receipt { verb, label, format, bytes, preposition, place, opening, hints, warnings };
    Ok(Outcome::Delivered(receipt))
}

/// A pipe or a file gets `text` as it is, and a terminal gets no control character.
fn print(text: &str) -> Result<(), Error> {
    let is_terminal = io::stdout().is_terminal();
    Ok(cli::print(|output| {
        if is_terminal {
            writeln!(output, "{}", screen::inert(text))
        } else {
            write!(output, "{text}")
        }
    })?)
}
