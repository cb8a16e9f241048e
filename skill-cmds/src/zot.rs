//! The adapter for zot. Every request reads the disk again, so none acts on stale files or
//! settings.

mod panel;

use std::collections::{HashMap, VecDeque};
use std::env;

use extension_kit::{Extension, Failure, Host, Reply};
use serde_json::{Value, json};
use shared_protocol::{Event, EventKind, Level, Stop, ToolResult};

use self::panel::ListPanel;
use crate::catalog::{Catalog, Entry, Warning};
use crate::places::Places;
use crate::prompt::Invoker;
use crate::verb::{self, Verb, run};
use crate::{choose, model, prompt, report};

#[derive(Default)]
pub struct SkillCmds {
    /// Where commands were last looked for. After `/cd` it differs from where zot is.
    registered_for: Option<Places>,
    session_id: Option<String>,
    /// The prompts that wait for the consent of zot's `skill` tool, by the id of our call to it.
    waiting: HashMap<String, WaitingPrompt>,
}

struct WaitingPrompt {
    /// The skills in it that zot's tool has yet to allow. It is asked about one at a time.
    skill_names: VecDeque<String>,
    text: String,
}

impl Extension for SkillCmds {
    const NAME: &str = "skill-cmds";
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    const CAPABILITIES: &[&str] = &["commands", "tools", "panels", "call_tool"];
    const EDITS_SYSTEM_PROMPT: bool = true;

    fn register(&mut self, host: &mut Host) {
        host.register_command(
            Self::NAME,
            "list, enable or disable the commands of skills (/skill-cmds help)",
        );
        // After `/reload-ext` no event names the session before the next turn, but this variable
        // does.
        self.session_id = env::var("ZOT_SESSION_ID").ok().filter(|id| !id.is_empty());
        let catalog = self.refresh(host);
        // zot offers the model only the tools that it knew before `ready`. So the tool is
        // registered even without a skill for it, because `/cd` or a new plugin can bring some.
        host.register_tool(model::TOOL, &model::tool_description(&catalog), &model::tool_schema());
    }

    fn tool(&mut self, host: &mut Host, name: &str, args: Value) -> Result<String, Failure> {
        if name != model::TOOL {
            return Err(format!("unknown tool {name}").into());
        }
        model::call(&Catalog::load(places(host)), args, self.session_id.as_deref())
    }

    fn prompt_section(&mut self, host: &mut Host) -> Result<Option<String>, Failure> {
        Ok(model::prompt_section(&Catalog::load(places(host))))
    }

    /// Looks for new files when the model starts and ends its work, and after `/cd`. zot does not
    /// wait for an event's handler, so this holds up no turn.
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
            return Ok(Reply::Message(Level::Info, report::table(&verb::help())));
        };
        let mut catalog = Catalog::load(places(host));
        if let Verb::List { words, .. } = &verb
            && catalog.entries().len() > 0
        {
            register_commands(host, &catalog);
            return Ok(Reply::Panel(Box::new(ListPanel::new(catalog, words.join(" ")))));
        }
        let text = run(verb, &mut catalog, self.session_id.as_deref())?;
        register_commands(host, &catalog);
        Ok(match report::warnings(&catalog) {
            Some(warnings) => Reply::Message(Level::Warn, format!("{warnings}\n{text}")),
            None => Reply::Message(Level::Info, text),
        })
    }

    fn tool_result(&mut self, host: &mut Host, result: ToolResult) -> Result<(), Failure> {
        let Some(mut prompt) = self.waiting.remove(&result.id) else { return Ok(()) };
        let skill_name = prompt.skill_names.pop_front().unwrap_or_default();
        if let Some(cause) = refusal(&result) {
            return Err(format!("cannot load \"{skill_name}\": {cause}").into());
        }
        self.ask_or_submit(host, prompt)
    }
}

impl SkillCmds {
    /// Runs the skill whose `command` the user has typed.
    fn invoke(&mut self, host: &mut Host, command: &str, typed: &str) -> Result<Reply, Failure> {
        let mut catalog = Catalog::load(places(host));
        register_commands(host, &catalog);
        let entry = choose::with_command(&catalog, command)?;
        let text =
            prompt::build(&catalog, entry, Invoker::User, typed, self.session_id.as_deref())?;
        // zot's `skill` tool decides whether a skill that it knows may run. Its text is not used,
        // since it serves what it read when zot started. The command is answered now: a
        // confirmation may take longer than zot waits for that.
        let mut skill_names = VecDeque::new();
        for Entry { skill, .. } in [entry].into_iter().chain(prompt::followers(&catalog, typed)) {
            if skill.root.is_searched_by_zot && host.offers("call_tool") {
                skill_names.push_back(skill.name.clone());
            }
        }
        self.ask_or_submit(host, WaitingPrompt { skill_names, text })?;
        // `/skill-cmds` reports Claude Code's damaged files. Doing so for every command would be
        // noise.
        catalog.warnings.retain(|warning| !matches!(warning, Warning::Claude(_)));
        Ok(report::warnings(&catalog)
            .map_or(Reply::Silent, |text| Reply::Message(Level::Warn, text)))
    }

    /// Asks zot's `skill` tool about the next skill in `prompt`, or sends it if none is left.
    fn ask_or_submit(&mut self, host: &mut Host, prompt: WaitingPrompt) -> Result<(), Failure> {
        if let Some(name) = prompt.skill_names.front() {
            let call = host.call_tool("skill", &json!({"name": name}))?;
            self.waiting.insert(call, prompt);
        } else {
            host.submit(&prompt.text)?;
        }
        Ok(())
    }

    /// Registers the commands of new files, and gives all that was found.
    fn refresh(&mut self, host: &mut Host) -> Catalog {
        let catalog = Catalog::load(places(host));
        self.registered_for = Some(catalog.places.clone());
        register_commands(host, &catalog);
        catalog
    }
}

/// Registers the commands that zot does not have yet.
fn register_commands(host: &mut Host, catalog: &Catalog) {
    for (alias, skill) in catalog.commands() {
        host.register_command(alias, &report::menu_text(skill));
    }
}

/// Why zot's `skill` tool refused, if it did. zot tells its reasons apart only by their words.
fn refusal(result: &ToolResult) -> Option<&str> {
    match result.text.trim() {
        _ if !result.is_error => None,
        // This is no refusal. The call has passed zot's guards, and zot only lacks the skill
        // because it was written after zot started.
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
