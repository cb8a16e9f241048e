//! The adapter for zot.

mod list_panel;

use std::collections::{HashMap, HashSet};

use serde_json::json;
use shared_protocol::cli::log;
use shared_protocol::screen::{Panel, Size};
use shared_protocol::{
    Event, Extension, Failure, Host, Identity, Key, Level, Reply, ToolResult, screen,
};

use self::list_panel::ListPanel;
use crate::catalog::{Catalog, NoCommand};
use crate::discovery::Places;
use crate::prompt::Invocation;
use crate::report;
use crate::request::{Outcome, Request};

const OWN_COMMAND: &str = "skill-cmds";

/// Keeps no catalog: each command looks at the disk again, so none acts on stale skills or settings.
#[derive(Default)]
pub struct SkillCmds {
    /// zot cannot unregister, so this only grows.
    registered: HashSet<String>,
    registered_for: Option<Places>,
    /// Commands that wait for zot's `skill` tool, by the id of the call.
    waiting: HashMap<String, Invocation>,
    list: Option<ListPanel>,
}

impl Extension for SkillCmds {
    const IDENTITY: Identity = shared_protocol::identity!();
    const CAPABILITIES: &[&str] = &["commands", "panels", "call_tool"];
    const REGISTERS_PER_PROJECT: bool = true;

    fn register(&mut self, host: &mut Host) {
        host.register_command(
            OWN_COMMAND,
            "show, list, why, enable or disable the commands of skills",
        );
        self.follow_project(host);
    }

    fn event(&mut self, host: &mut Host, _event: Event) {
        self.follow_project(host);
    }

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure> {
        let places = places(host)?;
        if name == OWN_COMMAND {
            let Outcome { catalog, text } = Request::parse(args)?.run(&places)?;
            self.offer(host, &catalog);
            return Ok(self.present(host, &catalog, text));
        }
        let catalog = Catalog::load(&places);
        self.offer(host, &catalog);
        let Some((_, skill, head)) =
            catalog.commands().find(|(alias, ..)| alias.eq_ignore_ascii_case(name))
        else {
            return Err(no_longer_applies(&catalog, name).into());
        };
        let invocation = Invocation::new(skill, head, args, &places.project);
        if host.offers("call_tool") {
            // Reply now: a confirmation may take the user longer than zot waits for a command.
            let call = host.call_tool("skill", &json!({"name": skill.name}))?;
            self.waiting.insert(call, invocation);
        } else {
            submit(host, &invocation, None)?;
        }
        Ok(report::damage(&catalog)
            .map_or(Reply::Silent, |damage| Reply::Message(Level::Warn, damage)))
    }

    fn tool_result(&mut self, host: &mut Host, result: ToolResult) -> Result<Reply, Failure> {
        let Some(invocation) = self.waiting.remove(&result.id) else { return Ok(Reply::Silent) };
        let refuse = |reason: &str| Err(cannot_load(&invocation, reason));
        match result.text.trim() {
            text if result.is_error && text.contains("no skill named") => {
                refuse("zot has not loaded it yet; run /reload-ext")
            }
            "" => refuse("zot's skill tool gave no text"),
            text if result.is_error => refuse(text),
            // zot has allowed the skill, and the file holds what the result could not.
            _ if result.truncated => submit(host, &invocation, None),
            _ => submit(host, &invocation, Some(result.text)),
        }
        .map(|()| Reply::Silent)
    }

    fn panel(&mut self, size: Size) -> Panel {
        self.list.as_mut().map(|list| list.panel(size)).unwrap_or_default()
    }

    fn panel_key(&mut self, _host: &mut Host, key: Key) -> Result<Reply, Failure> {
        if let Some(list) = &mut self.list {
            list.press(&key);
        }
        Ok(Reply::Panel)
    }

    fn panel_closed(&mut self) -> Reply {
        self.list = None;
        Reply::Silent
    }
}

impl SkillCmds {
    fn follow_project(&mut self, host: &mut Host) {
        let Some(places) =
            places(host).ok().filter(|places| Some(places) != self.registered_for.as_ref())
        else {
            return;
        };
        let catalog = Catalog::load(&places);
        self.offer(host, &catalog);
        self.registered_for = Some(places);
        let is_diagnosed = |reason: &NoCommand| {
            matches!(
                reason,
                NoCommand::Taken { .. } | NoCommand::Unusable(_) | NoCommand::Unloadable(_)
            )
        };
        let troubled =
            catalog.entries.iter().filter(|entry| entry.command.as_ref().is_err_and(is_diagnosed));
        troubled
            .map(|entry| report::why(entry).replace('\n', " in "))
            .chain(report::damage(&catalog))
            .for_each(log);
    }

    /// Registers the commands that zot does not have yet.
    fn offer(&mut self, host: &mut Host, catalog: &Catalog) {
        for (alias, skill, head) in catalog.commands() {
            if self.registered.insert(alias.into()) {
                host.register_command(alias, &report::menu_text(skill, head));
            }
        }
    }

    fn present(&mut self, host: &mut Host, catalog: &Catalog, text: Option<String>) -> Reply {
        let damage = report::damage(catalog);
        let text = if let Some(text) = text {
            text
        } else {
            let entries = report::listed(catalog);
            let lines = report::table(&entries);
            let wrapped =
                lines.iter().flat_map(|line| screen::wrap(line, host.message_size().width));
            if wrapped.take(host.message_size().height + 1).count() > host.message_size().height {
                self.list = Some(ListPanel::new(&entries, lines));
                return Reply::Panel;
            }
            lines.join("\n")
        };
        match damage {
            Some(damage) => Reply::Message(Level::Warn, format!("{damage}\n{text}")),
            None => Reply::Message(Level::Info, text),
        }
    }
}

fn places(host: &Host) -> Result<Places, Failure> {
    Ok(Places { project: host.project()?.into(), state: host.state_dir() })
}

/// Without `instructions` from zot, reads them from the file.
fn submit(
    host: &mut Host,
    invocation: &Invocation,
    instructions: Option<String>,
) -> Result<(), Failure> {
    let attempt = || -> Result<(), Failure> {
        let instructions = instructions.map_or_else(|| invocation.read_instructions(), Ok)?;
        Ok(host.submit(&invocation.prompt(&instructions)?)?)
    };
    attempt().map_err(|cause| cannot_load(invocation, &cause.to_string()))
}

fn cannot_load(invocation: &Invocation, reason: &str) -> Failure {
    format!("cannot load skill \"{}\": {reason}", invocation.skill_name).into()
}

fn no_longer_applies(catalog: &Catalog, alias: &str) -> String {
    let now = catalog.resembling(alias).first().map_or("no skill here has it".into(), |entry| {
        let is = if entry.command.is_ok() { " is now" } else { ":" };
        format!("{}{is} {}", entry.skill.name, report::command_or_reason(entry))
    });
    format!("/{alias} no longer applies ({now}); /reload-ext takes it off the menu")
}
