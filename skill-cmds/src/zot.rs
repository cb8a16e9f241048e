//! The adapter for zot.

mod panel;

use std::collections::{HashMap, HashSet};
use std::env;
use std::time::Instant;

use extension_kit::cli::log;
use extension_kit::screen::{Panel, Size};
use extension_kit::{Extension, Failure, Host, Identity, Reply};
use serde_json::json;
use shared_protocol::{Event, EventKind, Key, Level, ToolResult};

use self::panel::{Action, ListPanel};
use crate::catalog::Catalog;
use crate::outcome::{Answer, Error, Outcome, Report};
use crate::places::Places;
use crate::prompt::Invocation;
use crate::report;
use crate::request::{Context, Request, Verb};
use crate::run::run;

const OWN_COMMAND: &str = "skill-cmds";
/// The later steps of a turn look at the disk for at most one part in this many of the time, so
/// that they cannot pile up in front of a command where the disk is slow.
const REST_FACTOR: u32 = 20;

#[derive(Default)]
pub struct SkillCmds {
    /// zot cannot unregister, so this only grows.
    registered: HashSet<String>,
    registered_for: Option<Places>,
    rest_until: Option<Instant>,
    session_id: Option<String>,
    /// Commands that wait for zot's `skill` tool, by the id of the call.
    waiting: HashMap<String, Invocation>,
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
        let request = match name {
            OWN_COMMAND => Request::parse(args)?,
            _ => Request::Invoke { command: name.into(), typed: args.into() },
        };
        self.reply(host, request)
    }

    fn tool_result(&mut self, host: &mut Host, result: ToolResult) -> Result<Reply, Failure> {
        match self.waiting.remove(&result.id) {
            Some(invocation) => self.reply(host, Request::Resume(invocation, result)),
            None => Ok(Reply::Silent),
        }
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
                let outcome = self.run(host, Request::Verb(verb));
                if let Some(list) = &mut self.list {
                    list.show(outcome);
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
    /// Runs the request, and registers any new command that it came across.
    fn run(&mut self, host: &mut Host, request: Request) -> Result<Outcome, Error> {
        let (session_id, can_ask_zot) = (self.session_id.as_deref(), host.offers("call_tool"));
        let outcome = run(request, &Context { places: places(host), session_id, can_ask_zot })?;
        if let Answer::Report(catalog, _) = &outcome.answer {
            self.offer(host, catalog);
        }
        Ok(outcome)
    }

    fn reply(&mut self, host: &mut Host, request: Request) -> Result<Reply, Failure> {
        let Outcome { answer, warnings } = self.run(host, request)?;
        let text = match answer {
            Answer::Report(catalog, Report::List) if catalog.entries().len() > 0 => {
                self.list = Some(ListPanel::new(*catalog, warnings));
                return Ok(Reply::Panel);
            }
            Answer::Submit(prompt) => {
                host.submit(&prompt)?;
                None
            }
            // The command is answered now: a confirmation may take longer than zot waits for that.
            Answer::AskZot(invocation) => {
                let call = host.call_tool("skill", &json!({"name": invocation.name}))?;
                self.waiting.insert(call, invocation);
                None
            }
            _ => Some(report::text(&answer)),
        };
        let level = if warnings.is_empty() { Level::Info } else { Level::Warn };
        let lines: Vec<_> = warnings.iter().map(ToString::to_string).chain(text).collect();
        Ok(if lines.is_empty() { Reply::Silent } else { Reply::Message(level, lines.join("\n")) })
    }

    /// Registers the commands of new files. On entering a project, logs what is wrong there.
    fn refresh(&mut self, host: &mut Host) {
        let started = Instant::now();
        let is_new = self.registered_for.replace(places(host)) != self.registered_for;
        if let Ok(Outcome { answer: Answer::Report(catalog, _), warnings }) =
            self.run(host, Request::Verb(Verb::Reload))
            && is_new
        {
            let lines: Vec<_> = report::troubles(&catalog)
                .chain(warnings.iter().map(ToString::to_string))
                .collect();
            if !lines.is_empty() {
                log(lines.join("\n"));
            }
        }
        self.rest_until = Some(Instant::now() + started.elapsed() * REST_FACTOR);
    }

    /// Registers the commands that zot does not have yet.
    fn offer(&mut self, host: &mut Host, catalog: &Catalog) {
        self.registered.reserve(catalog.entries().len().saturating_sub(self.registered.len()));
        for (alias, skill) in catalog.commands() {
            if self.registered.insert(alias.into()) {
                host.register_command(alias, &report::menu_text(skill));
            }
        }
    }
}

fn places(host: &Host) -> Places {
    Places { project: host.project().ok().map(Into::into), state: host.state_dir() }
}
