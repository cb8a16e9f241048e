//! Notes as people name them: `7`, `#7`, `4-7`, `1,3`.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::notebook::Notebook;
use super::row::Number;
use crate::error::Error;

#[derive(Clone, Debug, PartialEq)]
pub struct Selection(Vec<RangeInclusive<Number>>);

/// `7`, or `#7` as listings show it.
pub fn parse_number(word: &str) -> Result<Number, Error> {
    word.strip_prefix('#').unwrap_or(word).parse().map_err(|_| Error::NotANumber(word.into()))
}

impl Selection {
    pub fn one(number: Number) -> Self {
        Self(vec![number..=number])
    }

    /// A range may have gaps, but each number or range must name some note.
    pub fn numbers_in(&self, notebook: &Notebook) -> Result<BTreeSet<Number>, Error> {
        let mut selected = BTreeSet::<Number>::new();
        let numbers: BTreeSet<_> = notebook.notes.iter().map(|note| note.number).collect();
        for range in &self.0 {
            selected.extend(numbers.range(range.clone()));
            if selected.range(range.clone()).next().is_none() {
                return Err(if range.start() == range.end() {
                    Error::NoSuchNote(*range.start())
                } else {
                    Error::EmptyRange(*range.start(), *range.end())
                });
            }
        }
        Ok(selected)
    }
}

impl FromStr for Selection {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let range = parse_number(first).ok()?..=parse_number(last).ok()?;
            (!range.is_empty()).then_some(range)
        };
        let ranges: Option<_> = word.trim_end_matches(',').split(',').map(range).collect();
        ranges.map(Self).ok_or_else(|| Error::NotANumber(word.into()))
    }
}

impl FromIterator<Self> for Selection {
    fn from_iter<T: IntoIterator<Item = Self>>(parts: T) -> Self {
        Self(parts.into_iter().flat_map(|part| part.0).collect())
    }
}
