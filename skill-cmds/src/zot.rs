//! The adapter for zot. Every request reads the disk again, so none acts on stale files or settings.

mod panel;

use std::collections::HashMap;
use std::env;

use extension_kit::{Extension, Failure, Host, Reply};
use serde_json::json;
use shared_protocol::{Event, EventKind, Level, Stop, ToolResult};

use self::panel::ListPanel;
use crate::catalog::{Catalog, Warning};
use crate::places::Places;
use crate::verb::{self, Verb, run};
use crate::{choose, prompt, report};

#[derive(Default)]
pub struct SkillCmds {
    registered_for: Option<Places>,
    session_id: Option<String>,
    /// The names and prompts of skills that wait for zot's `skill` tool, by the id of the call.
    waiting: HashMap<String, (String, String)>,
}

impl Extension for SkillCmds {
    const NAME: &str = "skill-cmds";
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    const CAPABILITIES: &[&str] = &["commands", "panels", "call_tool"];

    fn register(&mut self, host: &mut Host) {
        host.register_command(
            Self::NAME,
            "list, enable or disable the commands of skills (/skill-cmds help)",
        );
        // After `/reload-ext` no event names the session before the next turn.
        self.session_id = env::var("ZOT_SESSION_ID").ok().filter(|id| !id.is_empty());
        self.refresh(host);
    }

    /// zot does not wait for this, so looking at the disk holds up no turn.
    fn event(&mut self, host: &mut Host, event: Event) {
        self.session_id = event.session_id.filter(|id| !id.is_empty()).or(self.session_id.take());
        let is_due = match event.kind {
            EventKind::TurnStart { step } => step <= 1,
            // The model may have written a skill.
            EventKind::TurnEnd { stop } => stop != Stop::ToolUse,
            _ => false,
        };
        if is_due || self.registered_for != Some(places(host)) {
            self.refresh(host);
        }
    }

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure> {
        if name != Self::NAME {
            return self.invoke(host, name, args);
        }
        let Some(verb) = Verb::parse(args)? else {
            return Ok(Reply::Message(Level::Info, report::table(&verb::all())));
        };
        let mut catalog = Catalog::load(places(host));
        if let Verb::List { words, .. } = &verb
            && catalog.entries().len() > 0
        {
            offer(host, &catalog);
            return Ok(Reply::Panel(Box::new(ListPanel::new(catalog, words.join(" ")))));
        }
        let text = run(verb, &mut catalog, self.session_id.as_deref())?;
        offer(host, &catalog);
        Ok(match report::warnings(&catalog) {
            Some(warnings) => Reply::Message(Level::Warn, format!("{warnings}\n{text}")),
            None => Reply::Message(Level::Info, text),
        })
    }

    fn tool_result(&mut self, host: &mut Host, result: ToolResult) -> Result<(), Failure> {
        if let Some((name, prompt)) = self.waiting.remove(&result.id) {
            if let Some(cause) = refusal(&result) {
                return Err(format!("cannot load \"{name}\": {cause}").into());
            }
            host.submit(&prompt)?;
        }
        Ok(())
    }
}

impl SkillCmds {
    /// The user has typed a skill's command.
    fn invoke(&mut self, host: &mut Host, command: &str, typed: &str) -> Result<Reply, Failure> {
        let mut catalog = Catalog::load(places(host));
        offer(host, &catalog);
        let entry = choose::owner(&catalog, command)?;
        let prompt = prompt::build(&catalog, entry, typed, self.session_id.as_deref())?;
        // zot's `skill` tool decides whether a skill that it knows may run. Its text is not used,
        // since it serves what it read when zot started. The command is answered now: a
        // confirmation may take longer than zot waits for that.
        if entry.skill.root.is_searched_by_zot && host.offers("call_tool") {
            let call = host.call_tool("skill", &json!({"name": entry.skill.name}))?;
            self.waiting.insert(call, (entry.skill.name.clone(), prompt));
        } else {
            host.submit(&prompt)?;
        }
        // Another program's damaged file is no reason to interrupt every command.
        catalog.warnings.retain(|warning| !matches!(warning, Warning::Claude(_)));
        Ok(report::warnings(&catalog)
            .map_or(Reply::Silent, |text| Reply::Message(Level::Warn, text)))
    }

    /// Registers the commands of new files.
    fn refresh(&mut self, host: &mut Host) {
        self.registered_for = Some(places(host));
        offer(host, &Catalog::load(places(host)));
    }
}

/// Registers the commands that zot does not have yet.
fn offer(host: &mut Host, catalog: &Catalog) {
    for (alias, skill) in catalog.commands() {
        host.register_command(alias, &report::menu_text(skill));
    }
}

/// Why zot's `skill` tool refused, if it did. zot tells its reasons apart only by their words.
fn refusal(result: &ToolResult) -> Option<&str> {
    match result.text.trim() {
        _ if !result.is_error => None,
        // The call passed zot's guards, and the skill is only newer than zot's list.
        text if text.starts_with("skill: no skill named") => None,
        "unknown tool \"skill\"" => Some("skills are off, since zot was started with --no-skill"),
        "user cancelled" | "context canceled" | "context deadline exceeded" => Some(
            "zot's confirmation timed out or was cancelled, so nothing was sent; run the command again",
        ),
        "no active agent" => Some("zot is not logged in; run /login"),
        "" => Some("zot's skill tool refused, and gave no reason"),
        text => Some(text),
    }
}

fn places(host: &Host) -> Places {
    Places { project: host.project().ok().map(Into::into), state: host.state_dir() }
}
