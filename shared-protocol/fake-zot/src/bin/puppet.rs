//! An extension that does what each request's name says, for the tests of `extension-kit`.

use std::time::Duration;
use std::{fs, thread};

use extension_kit::screen::{Line, Panel, Size};
use extension_kit::{Extension, Failure, Host, Reply, View};
use serde_json::{Value, json};
use shared_protocol::{Key, Level};

struct Puppet;

impl Extension for Puppet {
    const NAME: &str = "puppet";
    const VERSION: &str = "1.2.3";
    const CAPABILITIES: &[&str] = &["commands"];

    fn register(&mut self, host: &mut Host) {
        host.register_command("puppet", "says\n\u{1b}[1mit");
        host.register_tool("huge", "says too much", &json!({}));
    }

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure> {
        match name {
            "puppet" | "say" => Ok(Reply::Message(Level::Success, args.into())),
            "where" => Ok(Reply::Insert(host.project()?.display().to_string())),
            "call" if host.offers("call_tool") => {
                Ok(Reply::Insert(host.call_tool(args, &json!({}))?))
            }
            "call" => Err("not offered".into()),
            "panel" => Ok(Reply::Panel(Box::new(Self))),
            "sulk" => Ok(Reply::Panel(Box::new(Sulker))),
            "huge" => Ok(Reply::Insert("x".repeat(4 << 20))),
            "fail" => Err(args.into()),
            "sleep" => {
                thread::sleep(Duration::from_millis(args.parse()?));
                fs::write(host.project()?.join("woke"), args)?;
                Ok(Reply::Silent)
            }
            _ => panic!("as asked"),
        }
    }

    fn tool(&mut self, _: &mut Host, name: &str, _: Value) -> Result<String, Failure> {
        assert_eq!(name, "huge");
        Ok("x".repeat(4 << 20))
    }
}

/// A panel that panics when it closes.
struct Sulker;

impl View for Sulker {
    fn draw(&mut self, _: Size) -> Panel {
        Panel::default()
    }

    fn press(&mut self, _: &mut Host, _: &Key) -> Option<Reply> {
        Some(Reply::Silent)
    }

    fn farewell(&self) -> Reply {
        panic!("as asked")
    }
}

impl View for Puppet {
    /// Draws a panel that is wider and taller than any screen, with the given size as its title.
    fn draw(&mut self, size: Size) -> Panel {
        // A test gets a panic while drawing by asking for this width.
        assert_ne!(size.width, 11, "as asked");
        let long = "x".repeat(500);
        let lines = (0..500).map(|_| Line::plain(&long)).collect();
        Panel { title: format!("{}x{}", size.width, size.height), lines, footer: long }
    }

    fn press(&mut self, _: &mut Host, key: &Key) -> Option<Reply> {
        // A test gets a panic in a key's handler by pressing Delete.
        assert_ne!(*key, Key::Delete, "as asked");
        match key {
            Key::Enter => Some(Reply::Message(Level::Success, "chosen".into())),
            Key::Tab => Some(Reply::Insert("inserted".into())),
            _ => None,
        }
    }

    fn farewell(&self) -> Reply {
        Reply::Message(Level::Info, "closed".into())
    }
}

fn main() -> std::process::ExitCode {
    if extension_kit::started_by_zot() { extension_kit::serve(Puppet) } else { 2.into() }
}
