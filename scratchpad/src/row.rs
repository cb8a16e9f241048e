//! One line of the notes file. Only `text` is required.

mod usual;

use std::borrow::Cow;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

pub use self::usual::TextSpan;
use self::usual::Usual;

pub type Number = u64;

/// Leaves room to count on from any number that a file holds, in JavaScript too.
pub const MAX_NUMBER: Number = (1 << 53) - 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    #[default]
    User,
    Model,
}

impl Author {
    #[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
    fn is_user(&self) -> bool {
        *self == Self::User
    }
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<&'a str>,
    pub text: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<Number>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    #[serde(skip_serializing_if = "Author::is_user")]
    pub by: Author,
}

impl<'a> Row<'a> {
    /// `None` if the line is not a note. An optional field of another type counts as absent, and
    /// the last of two equal keys wins, as in JavaScript.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        Self::parse_usual(line).or_else(|| Self::parse_any(line))
    }

    fn parse_usual(line: &'a [u8]) -> Option<Self> {
        let usual = Usual::scan(line)?;
        let Outline { number, pinned, .. } = Outline::from(&usual);
        let by = if usual.is_by_model { Author::Model } else { Author::User };
        let (at, text) = (str::from_utf8(usual.at).ok(), usual.text.decode(line)?);
        Some(Self { at, text, number, pinned, by })
    }

    fn parse_any(line: &'a [u8]) -> Option<Self> {
        let mut json = serde_json::Deserializer::from_str(str::from_utf8(line).ok()?);
        let row = json.deserialize_map(RowVisitor).ok()?;
        json.end().ok().and(row)
    }

    /// Equal for rows with the same time and text. Such rows are one note, even where a merge has
    /// changed its number or its pin. It is never stored.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.at, &self.text).hash(&mut hasher);
        hasher.finish()
    }

    /// With its newline.
    pub fn to_line(&self) -> Vec<u8> {
        (serde_json::to_string(self).expect("a row has only string keys") + "\n").into()
    }
}

/// What every command needs to know of every row.
pub struct Outline {
    pub number: Option<Number>,
    pub pinned: bool,
    /// `None` if only [`Row::parse`] can find the text.
    pub text: Option<TextSpan>,
}

impl Outline {
    /// `None` if the line is not a note.
    pub fn of(line: &[u8]) -> Option<Self> {
        Usual::scan(line).as_ref().map(Self::from).or_else(|| {
            let Row { number, pinned, .. } = Row::parse_any(line)?;
            Some(Self { number, pinned, text: None })
        })
    }
}

impl From<&Usual<'_>> for Outline {
    fn from(usual: &Usual) -> Self {
        let number = usual.number.and_then(|digits| number(str::from_utf8(digits).ok()?));
        Self { number, pinned: usual.pinned, text: Some(usual.text) }
    }
}

fn number(json: &str) -> Option<Number> {
    json.parse().ok().filter(|number| (1..=MAX_NUMBER).contains(number))
}

struct RowVisitor;

impl<'a> Visitor<'a> for RowVisitor {
    type Value = Option<Row<'a>>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a note")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        #[derive(Deserialize)]
        #[serde(field_identifier, rename_all = "lowercase")]
        enum Field {
            At,
            Text,
            Number,
            Pinned,
            By,
            #[serde(other)]
            Unknown,
        }
        #[derive(Deserialize)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

        let raw = |map: &mut M| map.next_value::<&RawValue>().map(RawValue::get);
        let (mut row, mut text) = (Row::default(), None);
        while let Some(field) = map.next_key()? {
            match field {
                Field::Text => text = Some(map.next_value::<Text>()?.0),
                Field::At => {
                    row.at = raw(&mut map)?.strip_prefix('"').and_then(|at| at.strip_suffix('"'));
                }
                // Other tools may have made `"5"` or `5.0` of it.
                Field::Number => {
                    row.number = number(raw(&mut map)?.trim_matches('"').trim_end_matches(".0"));
                }
                Field::Pinned => row.pinned = raw(&mut map)? == "true",
                Field::By if raw(&mut map)? == "\"model\"" => row.by = Author::Model,
                Field::By => row.by = Author::User,
                Field::Unknown => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(text.map(|text| Row { text, ..row }))
    }
}

/// A note's line with `key` set, or removed for `None`. All other values keep their exact bytes.
pub fn with_field(line: &[u8], key: &str, value: Option<Value>) -> Vec<u8> {
    let mut fields = serde_json::Deserializer::from_slice(line)
        .deserialize_map(FieldsVisitor)
        .expect("the line was read as a note before");
    let value = value.map(|value| value.to_string());
    let place = fields.iter().position(|(name, _)| name == key).unwrap_or(fields.len());
    fields.retain(|(name, _)| name != key);
    if let Some(value) = &value {
        fields.insert(place, (key.into(), value));
    }
    let fields: Vec<_> =
        fields.into_iter().map(|(name, value)| format!("{}:{value}", Value::from(name))).collect();
    format!("{{{}}}", fields.join(",")).into_bytes()
}

struct FieldsVisitor;

impl<'a> Visitor<'a> for FieldsVisitor {
    type Value = Vec<(String, &'a str)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut fields = Vec::new();
        while let Some((name, value)) = map.next_entry::<String, &RawValue>()? {
            fields.push((name, value.get()));
        }
        Ok(fields)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_string_text_makes_a_note() {
        for line in [r#"{"te"#, r#"{"text":5}"#, "{}", r#"["text"]"#, r#"{"text":"a"} x"#] {
            assert_eq!(Row::parse(line.as_bytes()), None, "{line}");
        }
        let odd = br#" {"text":"old","at":7,"number":-1,"pinned":"no","by":[],"text":"a\nb"} "#;
        assert_eq!(Row::parse(odd), Some(Row { text: "a\nb".into(), ..Row::default() }));
    }

    #[test]
    fn the_shortcut_agrees_with_the_parser_on_damaged_lines_too() {
        let mut random = fastrand::Rng::with_seed(6);
        let mut shortcuts = 0;
        for _ in 0..5000 {
            let lines = [
                r#"{"at":"2026","text":"a b","number":12}"#,
                r#"{"at":"2026","text":"\"a\\\n","number":1,"pinned":true,"by":"model"}"#,
            ];
            let mut line: Vec<_> = lines[random.usize(..2)].chars().collect();
            for _ in 0..random.usize(..3) {
                let at = random.usize(..line.len());
                line.splice(
                    at..at + random.usize(..2),
                    random.choice("\"\\\t+-0.,} 雪".chars().collect::<Vec<_>>()),
                );
            }
            let line = String::from_iter(line);
            let is_note = Row::parse_any(line.as_bytes()).is_some();
            assert_eq!(Outline::of(line.as_bytes()).is_some(), is_note, "{line}");
            shortcuts += Row::parse_usual(line.as_bytes())
                .inspect(|row| {
                    assert_eq!(Row::parse_any(line.as_bytes()).as_ref(), Some(row), "{line}");
                })
                .iter()
                .count();
        }
        assert!(shortcuts > 1000);
    }

    #[test]
    fn a_number_survives_other_tools_spelling() {
        for spelling in ["50", "50.0", "\"50\""] {
            let line = format!(r#"{{"at":"","text":"a","number":{spelling}}}"#);
            assert_eq!(Row::parse(line.as_bytes()).and_then(|row| row.number), Some(50));
        }
    }

    #[test]
    fn setting_a_field_keeps_the_others_to_the_byte() {
        let line = br#"{"big":123456789012345678901234567890,"text":"a","x":{"y": 1.10}}"#;
        let edited = with_field(line, "text", Some("b".into()));
        assert_eq!(edited, br#"{"big":123456789012345678901234567890,"text":"b","x":{"y": 1.10}}"#);
        assert_eq!(
            with_field(br#"{"text":"a","pinned":true}"#, "pinned", None),
            br#"{"text":"a"}"#
        );
    }
}
