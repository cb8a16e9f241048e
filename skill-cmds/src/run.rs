//! The one way in, for zot's commands, the panel and the shell. Every request reads the disk
//! again, so none acts on stale files or settings.

mod choose;
mod invoke;

use crate::catalog::Catalog;
use crate::config::{self, Setting};
use crate::outcome::{Answer, Error, Outcome, Report};
use crate::request::{Context, Request, Switch, Verb};
use crate::skill::Kind;

pub fn run(request: Request, context: &Context) -> Result<Outcome, Error> {
    let load = || Catalog::load(&context.places);
    match request {
        Request::Help => Ok(Outcome { answer: Answer::Help, warnings: Vec::new() }),
        Request::Verb(verb) => manage(verb, load(), context),
        Request::Invoke { command, typed } => invoke::start(&command, &typed, load(), context),
        Request::Resume(invocation, result) => invoke::resume(&invocation, &result),
    }
}

fn manage(verb: Verb, mut catalog: Catalog, context: &Context) -> Result<Outcome, Error> {
    let state = &context.places.state;
    let mut switch = |setting, switch: Switch| -> Result<Report, Error> {
        catalog.apply(config::save_setting(state, setting, switch.is_on())?);
        Ok(Report::Switched(setting, switch.is_on()))
    };
    let report = match verb {
        Verb::Prompt(text) => return invoke::preview(&text.joined(), catalog, context),
        Verb::Unmarked(position) => switch(Setting::Unmarked, position)?,
        Verb::Namespace(position) => switch(Setting::Namespace, position)?,
        Verb::Show => Report::Summary {
            settings_file: config::path(state),
            unmarked_would_add: unmarked_would_add(&catalog),
        },
        Verb::List { .. } => Report::List,
        Verb::Reload => Report::Reloaded,
        Verb::Why(name) => Report::Why(choose::all_named(&catalog, &name.joined())?),
        Verb::Enable(text) => choose::enable(&mut catalog, state, &text.joined())?,
        Verb::Disable(name) => choose::disable(&mut catalog, state, &name.joined())?,
        Verb::Reset(name) => choose::reset(&mut catalog, state, &name.joined())?,
    };
    let warnings = catalog.take_warnings();
    Ok(Outcome { answer: Answer::Report(Box::new(catalog), report), warnings })
}

/// How many skills would gain a command from `unmarked on`.
fn unmarked_would_add(catalog: &Catalog) -> usize {
    let mut without = catalog
        .entries()
        .filter(|entry| entry.command.is_err() && entry.skill.kind() == Kind::Skill)
        .peekable();
    if catalog.config.unmarked || without.peek().is_none() {
        return 0;
    }
    let then = catalog.commands_under(&catalog.config.clone().with_unmarked());
    without.filter(|entry| then[entry.index].is_ok()).count()
}
