//! One line of the notes file. Only `text` is required.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::error::Error;

pub type Number = u64;

/// Leaves room to count on from any number that a file holds, in JavaScript too.
pub const MAX_NUMBER: Number = (1 << 53) - 1;
pub const MAX_TEXT_BYTES: usize = 64 << 10;

/// Text that may become a note: trimmed, not blank, not too long, and with plain newlines.
#[derive(Debug, PartialEq)]
pub struct NoteText(String);

impl NoteText {
    pub fn new(text: &str) -> Result<Self, Error> {
        match text.trim().replace("\r\n", "\n") {
            text if text.is_empty() => Err(Error::Blank),
            text if text.len() > MAX_TEXT_BYTES => Err(Error::TooLong),
            text => Ok(Self(text)),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    #[default]
    User,
    Model,
}

/// What a note says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// When the note was made, as its line spells it. That can be any text, so show [`Self::time`].
    pub at: Option<String>,
    pub text: String,
    pub pinned: bool,
    pub done: bool,
    pub by: Author,
}

/// Rows with the same time and text are one note, whatever their numbers and marks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    at: Option<&'a str>,
    text: &'a str,
}

impl Row {
    pub fn identity(&self) -> Identity<'_> {
        Identity { at: self.at.as_deref(), text: &self.text }
    }

    pub fn time(&self) -> Option<Timestamp> {
        self.at.as_ref()?.parse().ok()
    }

    pub fn local_time(&self) -> Option<DateTime> {
        static ZONE: LazyLock<TimeZone> = LazyLock::new(extension_kit::disk::time_zone);
        Some(ZONE.to_datetime(self.time()?))
    }

    /// A done note keeps its `pinned` field only so that it has its pin again when reopened.
    pub fn is_pinned(&self) -> bool {
        self.pinned && !self.done
    }
}

/// A row with its number. It also keeps its line, so that fields which we do not know survive a rewrite.
#[derive(Clone, Debug)]
pub struct Note {
    pub number: Number,
    /// The number in the line, which may be missing or belong to an earlier note.
    pub written_number: Option<Number>,
    row: Row,
    line: String,
}

impl Note {
    pub fn new(number: Number, text: &NoteText, by: Author) -> Self {
        let at = format!("{:.3}", Timestamp::now());
        let line = format!(r#"{{"at":"{at}","text":"","number":{number}}}"#);
        let row = Row { at: Some(at), ..Row::default() };
        let mut note = Self { number, written_number: Some(number), row, line };
        note.set_text(text.as_str(), by);
        note
    }

    /// `None` if the line is not a note. An optional field of another type counts as absent, and
    /// the last of two equal keys wins, as in JavaScript. A note whose line has no number gets 0,
    /// until its `Notebook` gives it one.
    pub fn parse(line: &str) -> Option<Self> {
        let has_escape = memchr::memchr(b'\\', line.as_bytes()).is_some();
        let string = |json: &str| match json.strip_prefix('"')?.strip_suffix('"')? {
            plain if !has_escape => Some(plain.to_owned()),
            _ => serde_json::from_str::<String>(json).ok(),
        };
        let mut row = Row::default();
        let mut text = None;
        let mut number = None;
        for_each_field(line, |key, json| match key {
            "text" => text = string(json),
            "at" => row.at = string(json),
            // Other tools may have made `"5"` or `5.0` of it.
            "number" => number = json.trim_matches('"').trim_end_matches(".0").parse().ok(),
            "pinned" => row.pinned = json == "true",
            "done" => row.done = json == "true",
            "by" => row.by = if json == "\"model\"" { Author::Model } else { Author::User },
            _ => {}
        })
        .ok()?;
        row.text = text?;
        let written_number = number.filter(|number| (1..=MAX_NUMBER).contains(number));
        Some(Self { number: written_number.unwrap_or(0), written_number, row, line: line.into() })
    }

    pub fn row(&self) -> &Row {
        &self.row
    }

    pub fn into_row(self) -> Row {
        self.row
    }

    pub fn set_text(&mut self, text: &str, by: Author) {
        self.line = with_field(&self.line, "text", Some(text.into()));
        self.line = with_field(&self.line, "by", (by == Author::Model).then(|| "model".into()));
        self.row.text = text.into();
        self.row.by = by;
    }

    pub fn set_pinned(&mut self, pinned: bool) {
        self.line = with_field(&self.line, "pinned", pinned.then_some(true.into()));
        self.row.pinned = pinned;
    }

    pub fn set_done(&mut self, done: bool) {
        self.line = with_field(&self.line, "done", done.then_some(true.into()));
        self.row.done = done;
    }

    /// Makes the line say the note's number, as it will in the file.
    pub fn write_number_in(&mut self) {
        if self.written_number != Some(self.number) {
            self.line = with_field(&self.line, "number", Some(self.number.into()));
            self.written_number = Some(self.number);
        }
    }

    /// Appends the line with the note's number written in, so that it keeps it wherever it goes.
    pub fn write_to(&self, bytes: &mut Vec<u8>) {
        if self.written_number == Some(self.number) {
            bytes.extend(self.line.as_bytes());
        } else {
            bytes.extend(with_field(&self.line, "number", Some(self.number.into())).as_bytes());
        }
        bytes.push(b'\n');
    }
}

/// A note's line with `key` set, or removed for `None`. All other values keep their exact bytes.
fn with_field(line: &str, key: &str, mut value: Option<Value>) -> String {
    let mut object = Vec::with_capacity(line.len() + 32);
    let mut push = |name: &str, json: &str| {
        object.push(if object.is_empty() { b'{' } else { b',' });
        serde_json::to_writer(&mut object, name).expect("a vector takes any string");
        object.push(b':');
        object.extend(json.as_bytes());
    };
    for_each_field(line, |name, json| {
        if name != key {
            push(name, json);
        } else if let Some(value) = value.take() {
            push(name, &value.to_string());
        }
    })
    .expect("the line was read as a note before");
    if let Some(value) = value {
        push(key, &value.to_string());
    }
    object.push(b'}');
    String::from_utf8(object).expect("every part is a string")
}

/// Calls `visit` with each key of a JSON object and the JSON text of its value.
fn for_each_field(object: &str, visit: impl FnMut(&str, &str)) -> serde_json::Result<()> {
    let mut json = serde_json::Deserializer::from_str(object);
    json.deserialize_map(Fields(visit))?;
    json.end()
}

struct Fields<F>(F);

impl<'a, F: FnMut(&str, &str)> Visitor<'a> for Fields<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<(), M::Error> {
        #[derive(Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

        while let Some((key, value)) = map.next_entry::<Key, &RawValue>()? {
            (self.0)(&key.0, value.get());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_string_text_makes_a_note() {
        for line in [r#"{"te"#, r#"{"text":5}"#, "{}", r#"["text"]"#, r#"{"text":"a"} x"#] {
            assert!(Note::parse(line).is_none(), "{line}");
        }
        let odd = r#" {"text":"old","at":7,"number":-1,"pinned":"no","by":[],"text":"a\nb"} "#;
        let row = Note::parse(odd).map(Note::into_row);
        assert_eq!(row, Some(Row { text: "a\nb".into(), ..Row::default() }));
    }

    #[test]
    fn a_number_survives_other_tools_spelling() {
        for spelling in ["50", "50.0", "\"50\""] {
            let line = format!(r#"{{"at":"","text":"a","number":{spelling}}}"#);
            assert_eq!(Note::parse(&line).map(|note| note.number), Some(50));
        }
    }

    #[test]
    fn setting_a_field_keeps_the_others_to_the_byte() {
        let line = r#"{"big":123456789012345678901234567890,"text":"a","x":{"y": 1.10}}"#;
        let edited = with_field(line, "text", Some("b".into()));
        assert_eq!(edited, r#"{"big":123456789012345678901234567890,"text":"b","x":{"y": 1.10}}"#);
        assert_eq!(with_field(r#"{"text":"a","pinned":true}"#, "pinned", None), r#"{"text":"a"}"#);
    }
}
