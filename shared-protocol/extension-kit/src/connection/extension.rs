//! What an extension gives the connection.

use serde_json::Value;
use shared_protocol::{Event, Key, ToolResult};

use super::host::{Host, Reply};
use crate::screen::{Panel, Size};

/// Any error; its `Display` is what the user or the model reads.
pub type Failure = Box<dyn std::error::Error>;

/// What `hello` says. Made by [`identity!`](crate::identity), so it cannot drift from the crate.
pub struct Identity {
    pub name: &'static str,
    pub version: &'static str,
}

/// The calling crate's [`Identity`]: package `zot-x` is extension `x`.
#[macro_export]
macro_rules! identity {
    () => {
        $crate::Identity {
            name: env!("CARGO_PKG_NAME").split_at("zot-".len()).1,
            version: env!("CARGO_PKG_VERSION"),
        }
    };
}

/// Handlers run one at a time, in the order of zot's frames. A request's reply is the handler's
/// return value, so there is always exactly one. A panic counts as a [`Failure`].
pub trait Extension {
    const IDENTITY: Identity;
    /// For `hello`; of these zot acts only on `call_tool`.
    const CAPABILITIES: &[&str];
    /// Events besides the start and end of sessions and turns and `user_prompt_submit`, which
    /// always arrive.
    const EVENTS: &[&str] = &[];
    /// Whether [`Self::system_prompt`] should be asked.
    const EDITS_SYSTEM_PROMPT: bool = false;
    /// Whether [`Self::register`] must wait for zot's `hello_ack`, which names the project.
    const REGISTERS_PER_PROJECT: bool = false;

    /// Registers commands and tools. zot's start waits for this.
    fn register(&mut self, host: &mut Host);

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure>;

    /// A call by the model. `args` is `null` where zot sent none.
    fn tool(&mut self, _host: &mut Host, name: &str, _args: Value) -> Result<String, Failure> {
        Err(format!("unknown tool {name}").into())
    }

    /// [`Host::project`] already follows the event.
    fn event(&mut self, _host: &mut Host, _event: Event) {}

    /// The prompt to use in place of `prompt`, or `None` to leave it.
    fn system_prompt(
        &mut self,
        _host: &mut Host,
        _prompt: String,
    ) -> Result<Option<String>, Failure> {
        Ok(None)
    }

    /// zot's answer to [`Host::call_tool`].
    fn tool_result(&mut self, _host: &mut Host, _result: ToolResult) -> Result<Reply, Failure> {
        Ok(Reply::Silent)
    }

    /// Draws the panel, after [`Reply::Panel`] and whenever the terminal's size changes.
    fn panel(&mut self, _size: Size) -> Panel {
        Panel::default()
    }

    /// [`Reply::Panel`] keeps the panel open, and so does an error. Any other reply closes it.
    fn panel_key(&mut self, _host: &mut Host, _key: Key) -> Result<Reply, Failure> {
        Ok(Reply::Panel)
    }

    /// The user pressed Esc.
    fn panel_closed(&mut self) -> Reply {
        Reply::Silent
    }
}
