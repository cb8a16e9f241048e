//! The adapter for zot. Every request reads the disk again, so none acts on stale files or settings.

mod panel;

use std::collections::{HashMap, HashSet};
use std::env;
use std::time::Instant;

use extension_kit::screen::{Panel, Size};
use extension_kit::{Extension, Failure, Host, Identity, Reply};
use serde_json::json;
use shared_protocol::{Event, EventKind, Key, Level, ToolResult};

use self::panel::{Action, ListPanel};
use crate::catalog::{Catalog, Warning};
use crate::places::Places;
use crate::run::run;
use crate::verb::{self, Verb};
use crate::{choose, prompt, report};

const OWN_COMMAND: &str = "skill-cmds";
/// After a look at the disk, the later steps of a turn wait this many times as long before they
/// look again. Otherwise, on a slow disk, those looks would queue up in front of a typed command.
const REST_FACTOR: u32 = 20;

#[derive(Default)]
pub struct SkillCmds {
    /// zot cannot unregister, so this only grows.
    registered: HashSet<String>,
    registered_for: Option<Places>,
    rest_until: Option<Instant>,
    session_id: Option<String>,
    /// The names and prompts of skills that wait for zot's `skill` tool, by the id of the call.
    waiting: HashMap<String, (String, String)>,
    list: Option<ListPanel>,
}

impl Extension for SkillCmds {
    const IDENTITY: Identity = extension_kit::identity!();
    const CAPABILITIES: &[&str] = &["commands", "panels", "call_tool"];
    const REGISTERS_PER_PROJECT: bool = true;

    fn register(&mut self, host: &mut Host) {
        host.register_command(
            OWN_COMMAND,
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
            EventKind::TurnStart { step } => step <= 1 || self.rest_until < Some(Instant::now()),
            _ => false,
        };
        if is_due || self.registered_for != Some(places(host)) {
            self.refresh(host);
        }
    }

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure> {
        if name != OWN_COMMAND {
            return self.invoke(host, name, args);
        }
        let Some(verb) = Verb::parse(args)? else {
            return Ok(Reply::Message(Level::Info, report::table(&verb::all())));
        };
        let mut catalog = Catalog::load(places(host));
        if let Verb::List { words, .. } = &verb
            && catalog.entries().len() > 0
        {
            self.offer(host, &catalog);
            self.list = Some(ListPanel::new(catalog, words.join(" ")));
            return Ok(Reply::Panel);
        }
        let text = run(verb, &mut catalog, self.session_id.as_deref())?;
        self.offer(host, &catalog);
        Ok(match report::warnings(&catalog) {
            Some(warnings) => Reply::Message(Level::Warn, format!("{warnings}\n{text}")),
            None => Reply::Message(Level::Info, text),
        })
    }

    fn tool_result(&mut self, host: &mut Host, result: ToolResult) -> Result<Reply, Failure> {
        if let Some((name, prompt)) = self.waiting.remove(&result.id) {
            if let Some(cause) = refusal(&result) {
                return Err(format!("cannot load \"{name}\": {cause}").into());
            }
            host.submit(&prompt)?;
        }
        Ok(Reply::Silent)
    }

    fn panel(&mut self, size: Size) -> Panel {
        self.list.as_mut().map(|list| list.panel(size)).unwrap_or_default()
    }

    fn panel_key(&mut self, host: &mut Host, key: Key) -> Result<Reply, Failure> {
        match self.list.as_mut().and_then(|list| list.press(&key)) {
            Some(Action::Insert(text)) => {
                self.list = None;
                return Ok(Reply::Insert(text));
            }
            Some(Action::Run(verb)) => {
                let mut catalog = Catalog::load(places(host));
                let outcome = run(verb, &mut catalog, None);
                self.offer(host, &catalog);
                if let Some(list) = &mut self.list {
                    list.show(catalog, outcome.err());
                }
            }
            None => {}
        }
        Ok(Reply::Panel)
    }

    fn panel_closed(&mut self) -> Reply {
        self.list = None;
        Reply::Silent
    }
}

impl SkillCmds {
    /// Registers the commands that zot does not have yet.
    fn offer(&mut self, host: &mut Host, catalog: &Catalog) {
        for (alias, skill) in catalog.commands() {
            if self.registered.insert(alias.into()) {
                host.register_command(alias, &report::menu_text(skill));
            }
        }
    }

    /// The user has typed a skill's command.
    fn invoke(&mut self, host: &mut Host, command: &str, typed: &str) -> Result<Reply, Failure> {
        let mut catalog = Catalog::load(places(host));
        self.offer(host, &catalog);
        let entry = choose::owner(&catalog, command)?;
        let prompt = prompt::build(&catalog, entry, typed, self.session_id.as_deref())?;
        // zot's `skill` tool decides whether a skill that it knows may run. Its text is not used,
        // since it serves what it read when zot started. The command is answered now: a
        // confirmation may take longer than zot waits for that.
        if entry.skill.root.is_zots && host.offers("call_tool") {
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
        let started = Instant::now();
        self.registered_for = Some(places(host));
        self.offer(host, &Catalog::load(places(host)));
        self.rest_until = Some(Instant::now() + started.elapsed() * REST_FACTOR);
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
