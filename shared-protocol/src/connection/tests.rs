use serde_json::{Value, json};

use super::*;
use crate::Identity;

/// Does what each request's name says.
struct Puppet;

impl Extension for Puppet {
    const IDENTITY: Identity = Identity { name: "puppet", version: "1.2.3" };
    const CAPABILITIES: &[&str] = &["commands"];

    fn register(&mut self, host: &mut Host) {
        host.register_command("say", "says\n\u{1b}[1mit");
    }

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure> {
        match name {
            "say" => Ok(Reply::Message(Level::Info, args.into())),
            "where" => Ok(Reply::Insert(host.project()?.display().to_string())),
            "huge" => Ok(Reply::Insert("x".repeat(4 << 20))),
            "fail" => Err(args.into()),
            _ => panic!("as asked"),
        }
    }

    fn tool(&mut self, _: &mut Host, name: &str, _: Value) -> Result<String, Failure> {
        assert_eq!(name, "huge");
        Ok("x".repeat(4 << 20))
    }
}

/// Keeps each write apart.
#[derive(Default)]
struct Writes(Vec<String>);

impl Write for Writes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.push(String::from_utf8_lossy(bytes).into_owned());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn replies(frames: &[Value]) -> Vec<Value> {
    let mut connection = Connection::new(Puppet, Writes::default());
    let frames =
        frames.iter().map(|frame| Incoming::parse(frame.to_string().as_bytes()).expect("a frame"));
    connection.run(frames).expect("writes to memory");
    let output = connection.output.0.concat();
    output.lines().map(|line| serde_json::from_str(line).expect("JSON")).collect()
}

fn command(name: &str, args: impl Into<Value>) -> Value {
    json!({"type": "command_invoked", "id": "1", "name": name, "args": args.into()})
}

#[test]
fn hello_goes_first_and_the_rest_of_the_handshake_is_one_write() {
    let mut connection = Connection::new(Puppet, Writes::default());
    assert!(connection.shake_hands(|| None).expect("writes to memory"));
    assert_eq!(
        connection.output.0,
        [
            "{\"type\":\"hello\",\"name\":\"puppet\",\"version\":\"1.2.3\",\"capabilities\":[\"commands\"]}\n",
            "{\"type\":\"register_command\",\"name\":\"say\",\"description\":\"says⏎␛[1mit\"}\n\
             {\"type\":\"subscribe\",\"events\":[\"session_start\",\"turn_start\"]}\n\
             {\"type\":\"ready\"}\n"
        ]
    );
}

#[test]
fn a_panic_an_oversized_reply_and_wrong_types_each_get_one_error() {
    let replies = replies(&[
        command("panic", ""),
        command("huge", ""),
        command("say", 5),
        json!({"type": "tool_call", "id": "1", "name": "panic"}),
        json!({"type": "tool_call", "id": "1", "name": "huge"}),
    ]);
    let errors: Vec<_> =
        replies.iter().map(|r| r["error"].as_str().or(r["content"][0]["text"].as_str())).collect();
    let expected =
        ["internal error", "less than 4 MiB", "cannot read", "internal error", "less than 4 MiB"];
    assert_eq!(errors.len(), expected.len());
    for (error, expected) in errors.iter().zip(expected) {
        assert!(error.is_some_and(|error| error.contains(expected)), "{error:?} lacks {expected}");
    }
    assert!(replies[3..].iter().all(|reply| reply["is_error"] == true));
}

#[test]
fn an_unknown_intercept_is_answered_and_changes_nothing() {
    assert_eq!(
        replies(&[json!({"type": "event_intercept", "id": "9", "event": "new"})]),
        [json!({"type": "event_intercept_response", "id": "9"})]
    );
}

#[test]
fn the_project_follows_every_event() {
    let replies = replies(&[
        json!({"type": "event", "event": "new", "cwd": "/b"}),
        json!({"type": "event", "event": "turn_start", "cwd": ""}),
        command("where", ""),
    ]);
    assert_eq!(
        replies,
        [json!({"type": "command_response", "id": "1", "action": "insert", "insert": "/b"})]
    );
}

#[test]
fn messages_never_pile_up_past_the_limit() {
    let tall = command("say", "line\n".repeat(7));
    let replies = replies(&[tall.clone(), tall.clone(), tall]);
    let kinds: Vec<_> = replies.iter().filter_map(|reply| reply["type"].as_str()).collect();
    let expected =
        "notify command_response notify command_response clear_notes notify command_response";
    assert_eq!(kinds.join(" "), expected);
}

#[test]
fn an_error_is_one_inert_line() {
    assert_eq!(replies(&[command("fail", "a\nb\u{1b}]0;x\u{7}")])[0]["error"], "a⏎b␛]0;x␇");
}
