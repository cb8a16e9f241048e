//! Running a skill's command. zot's `skill` tool decides whether a skill that it knows may run.
//! The text always comes from the file, since the tool serves what it read when zot started.

use extension_kit::cli::first_word;
use shared_protocol::ToolResult;

use super::choose::one_named;
use crate::catalog::{Catalog, Warning};
use crate::outcome::{Answer, Error, NotLoaded, Outcome};
use crate::prompt::Invocation;
use crate::request::Context;
use crate::skill::Skill;

pub(super) fn start(
    command: &str,
    typed: &str,
    mut catalog: Catalog,
    context: &Context,
) -> Result<Outcome, Error> {
    let found = catalog.commands().find(|(alias, _)| alias.eq_ignore_ascii_case(command));
    let (_, skill) = found.ok_or_else(|| retired(&catalog, command))?;
    let invocation = invocation(skill, typed, context);
    let answer = if skill.root.is_zots && context.can_ask_zot {
        Answer::AskZot(invocation)
    } else {
        Answer::Submit(prompt(&invocation)?)
    };
    // Another program's damaged file is no reason to interrupt every command.
    let mut warnings = catalog.take_warnings();
    warnings.retain(|warning| !matches!(warning, Warning::Plugins(_)));
    Ok(Outcome { answer, warnings })
}

pub(super) fn resume(invocation: &Invocation, result: &ToolResult) -> Result<Outcome, Error> {
    if let Some(cause) = refusal(result) {
        return Err(Error::NotLoaded { name: invocation.name.clone(), cause });
    }
    Ok(Outcome { answer: Answer::Submit(prompt(invocation)?), warnings: Vec::new() })
}

/// `text` is a name, and then what would be typed after the command.
pub(super) fn preview(
    text: &str,
    mut catalog: Catalog,
    context: &Context,
) -> Result<Outcome, Error> {
    let (name, typed) = if catalog.named(text).is_empty() { first_word(text) } else { (text, "") };
    let skill = one_named(&catalog, name, |entry| entry.command.is_ok())?.skill;
    let answer = Answer::Preview(prompt(&invocation(skill, typed, context))?);
    Ok(Outcome { answer, warnings: catalog.take_warnings() })
}

fn invocation(skill: &Skill, typed: &str, context: &Context) -> Invocation {
    Invocation::new(skill, typed, context.places.project.as_deref(), context.session_id)
}

fn prompt(invocation: &Invocation) -> Result<String, Error> {
    invocation
        .prompt()
        .map_err(|cause| Error::NotLoaded { name: invocation.name.clone(), cause: cause.into() })
}

/// zot tells its reasons apart only by their words.
fn refusal(result: &ToolResult) -> Option<NotLoaded> {
    match result.text.trim() {
        _ if !result.is_error => None,
        // The call passed zot's guards, and the skill is only newer than zot's list.
        text if text.starts_with("skill: no skill named") => None,
        "unknown tool \"skill\"" => Some(NotLoaded::SkillsOff),
        "user cancelled" | "context canceled" | "context deadline exceeded" => {
            Some(NotLoaded::Unconfirmed)
        }
        "no active agent" => Some(NotLoaded::NotLoggedIn),
        "" => Some(NotLoaded::NoReason),
        text => Some(NotLoaded::Refused(text.into())),
    }
}

fn retired(catalog: &Catalog, command: &str) -> Error {
    let now =
        match catalog.named(command).first().map(|(_, entry)| (entry.skill.label(), entry.command))
        {
            Some((name, Ok(alias))) => format!("{name} is now /{alias}"),
            Some((name, Err(reason))) => format!("{name}: {reason}"),
            None => "no skill here has it".into(),
        };
    Error::Retired { command: command.into(), now }
}
