//! What an extension gives the connection.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;
use shared_protocol::{Event, Key, ToolResult};

use super::host::{Host, Reply};
use crate::screen::{Panel, Size};

/// Any error; its `Display` is what the user or the model reads.
pub type Failure = Box<dyn std::error::Error>;

/// Handlers run one at a time, in the order of zot's frames. A request's reply is the handler's
/// return value, so there is always exactly one. A panic counts as a [`Failure`].
pub trait Extension {
    /// The `name` in the extension's manifest.
    const NAME: &str;
    const VERSION: &str;
    /// What the extension tells zot that it can do. [`Host::call_tool`] works only if this lists
    /// `call_tool`.
    const CAPABILITIES: &[&str];
    /// The further events to subscribe to. The start and end of sessions and turns always arrive,
    /// and so does `user_prompt_submit`.
    const EVENTS: &[&str] = &[];
    /// Whether [`Self::prompt_section`] should be asked.
    const EDITS_SYSTEM_PROMPT: bool = false;

    /// Registers commands and tools. zot's start waits for this.
    fn register(&mut self, host: &mut Host);

    /// Runs a slash command. `args` is all that the user typed after its name.
    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure>;

    /// Runs a tool that the model has called. `args` is `null` where zot sent none.
    fn tool(&mut self, _host: &mut Host, name: &str, _args: Value) -> Result<String, Failure> {
        Err(format!("unknown tool {name}").into())
    }

    /// Tells of an event. If that names a new folder, [`Host::project`] gives it by now.
    fn event(&mut self, _host: &mut Host, _event: Event) {}

    /// What to add to the end of the system prompt.
    fn prompt_section(&mut self, _host: &mut Host) -> Result<Option<String>, Failure> {
        Ok(None)
    }

    /// zot's answer to [`Host::call_tool`].
    fn tool_result(&mut self, _host: &mut Host, _result: ToolResult) -> Result<(), Failure> {
        Ok(())
    }
}

/// What is behind an open panel. It is dropped when the panel closes.
pub trait View {
    /// Called after each key, and whenever the terminal's size changes.
    fn draw(&mut self, size: Size) -> Panel;

    /// Handles a key. Returning a reply closes the panel. zot itself closes it on Esc, and does not
    /// pass that key on.
    fn press(&mut self, host: &mut Host, key: &Key) -> Option<Reply>;

    /// What the user is told when Esc or a reply closes the panel, but not when another panel
    /// replaces it.
    fn farewell(&self) -> Reply {
        Reply::Silent
    }
}

/// Runs a handler of the `extension`, and turns its panic into a failure.
pub(super) fn shield<T>(
    extension: &str,
    handler: impl FnOnce() -> Result<T, Failure>,
) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(handler)).unwrap_or_else(|_| {
        Err(format!("internal error; `zot ext logs {extension}` has the details").into())
    })
}
