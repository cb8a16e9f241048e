//! The one way in, for zot's commands, the panel and the shell. Every request reads the disk
//! again, so none acts on stale files or settings.

use std::collections::BTreeSet;

use extension_kit::disk::FileError;

use crate::catalog::{Catalog, Entry, Warning};
use crate::config::Change;
use crate::places::Places;
use crate::request::{Request, Switch, Verb};
use crate::{choose, config, prompt, words};

pub struct Outcome {
    /// As the request left it.
    pub catalog: Catalog,
    pub answer: Answer,
}

/// Entries are given by their index in the catalog.
pub enum Answer {
    Summary,
    /// With its filter.
    List(String),
    Why(BTreeSet<usize>),
    Chosen(Vec<Change>),
    /// The verb of a setting, and whether that is now on.
    Switched(&'static str, bool),
    Reloaded,
    /// A prompt to look at.
    Preview(String),
    /// An entry's prompt, to send to the model.
    Submit(usize, String),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Choice(#[from] choose::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("/{command} no longer applies ({now}); /reload-ext takes it off the menu")]
    Retired { command: String, now: String },
    #[error("cannot make the prompt: {0}")]
    Prompt(#[from] prompt::Error),
}

pub fn run(request: Request, places: Places, session_id: Option<&str>) -> Result<Outcome, Error> {
    let mut catalog = Catalog::load(places);
    let answer = match request {
        Request::Verb(verb) => manage(verb, &mut catalog, session_id)?,
        Request::Invoke { command, typed } => {
            // Another program's damaged file is no reason to interrupt every command.
            catalog.warnings.retain(|warning| !matches!(warning, Warning::Claude(_)));
            let entry = owner(&catalog, &command)?;
            Answer::Submit(entry.index, prompt::build(&catalog, entry, &typed, session_id)?)
        }
    };
    Ok(Outcome { catalog, answer })
}

fn manage(verb: Verb, catalog: &mut Catalog, session_id: Option<&str>) -> Result<Answer, Error> {
    let changes = match verb {
        Verb::Enable(text) => choose::enable(catalog, &text.words.join(" "))?,
        Verb::Disable(text) => choose::disable(catalog, &text.words.join(" "))?,
        Verb::Reset(text) => choose::reset(catalog, &text.words.join(" "))?,
        Verb::Unmarked(Switch { on }) => return switch(catalog, "unmarked", on),
        Verb::Namespace(Switch { on }) => return switch(catalog, "namespace_cmds", on),
        Verb::Show => return Ok(Answer::Summary),
        Verb::List { words, .. } => return Ok(Answer::List(words.join(" "))),
        Verb::Reload => return Ok(Answer::Reloaded),
        Verb::Why(name) => {
            return Ok(Answer::Why(choose::all_named(catalog, &name.words.join(" "))?));
        }
        Verb::Prompt(text) => {
            let text = text.words.join(" ");
            let is_name = !catalog.named(&text).is_empty();
            let (name, typed) = if is_name { (text.clone(), "") } else { words::first(&text) };
            let entry = choose::one_named(catalog, &name, |entry| entry.command.is_ok())?;
            return Ok(Answer::Preview(prompt::build(catalog, entry, typed, session_id)?));
        }
    };
    catalog.apply(config::save_choices(&catalog.places.state, &changes)?);
    Ok(Answer::Chosen(changes))
}

fn switch(catalog: &mut Catalog, key: &'static str, on: bool) -> Result<Answer, Error> {
    catalog.apply(config::save_switch(&catalog.places.state, key, on)?);
    Ok(Answer::Switched(key.trim_end_matches("_cmds"), on))
}

/// zot's menu keeps a command after its file has lost it.
fn owner<'a>(catalog: &'a Catalog, command: &str) -> Result<Entry<'a>, Error> {
    let wanted = command.to_ascii_lowercase();
    if let Some(entry) = catalog.entries().find(|entry| entry.command == Ok(&wanted)) {
        return Ok(entry);
    }
    let now = match catalog.named(command).first().map(|(_, e)| (e.skill.label(), e.command)) {
        Some((name, Ok(alias))) => format!("{name} is now /{alias}"),
        Some((name, Err(reason))) => format!("{name}: {reason}"),
        None => "no skill here has it".into(),
    };
    Err(Error::Retired { command: command.into(), now })
}
