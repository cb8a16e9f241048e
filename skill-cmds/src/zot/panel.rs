//! The panel of `/skill-cmds list`.

use std::collections::HashMap;

use extension_kit::screen::{self, FilteredList, Line, Panel, Size};
use shared_protocol::Key;

use crate::alias::folded;
use crate::catalog::{Catalog, Entry, Warning};
use crate::outcome::{Answer, Error, Outcome};
use crate::report::{self, padded};
use crate::request::Verb;

/// Below the list: a blank line, the description, the verdict and the file.
const DETAIL_LINES: usize = 5;
/// A shorter panel gives all its room to the list.
const MIN_HEIGHT_FOR_DETAILS: usize = 10;
const MAX_NOTICE_LINES: usize = 3;

pub(super) enum Action {
    Insert(String),
    Run(Verb),
}

pub(super) struct ListPanel {
    catalog: Catalog,
    warnings: Vec<Warning>,
    /// Indices of the catalog's entries, in the order shown.
    order: Vec<usize>,
    /// For each of `order`, the text that the filter is looked for in.
    texts: Vec<String>,
    list: FilteredList,
    /// Why the last key did nothing.
    notice: Option<String>,
}

impl ListPanel {
    pub fn new(catalog: Catalog, warnings: Vec<Warning>) -> Self {
        let mut entries: Vec<_> = catalog.entries().collect();
        entries.sort_by_key(|entry| {
            (entry.command.is_err(), entry.command.unwrap_or(&entry.skill.name))
        });
        let order: Vec<_> = entries.iter().map(|entry| entry.index).collect();
        let texts = entries.into_iter().map(searched_text).collect();
        Self { list: FilteredList::new(order.len()), catalog, warnings, order, texts, notice: None }
    }

    pub fn press(&mut self, key: &Key) -> Option<Action> {
        self.notice = None;
        if self.list.navigate(key) || self.list.type_key(key, |filter| matcher(&self.texts, filter))
        {
            return None;
        }
        let entry = self.selected()?;
        let file = || entry.skill.file.to_string_lossy().into_owned().into();
        match (key, entry.command) {
            (Key::Enter, Ok(command)) => return Some(Action::Insert(format!("/{command} "))),
            (Key::Tab, Ok(_)) => return Some(Action::Run(Verb::Disable(file()))),
            (Key::Tab, Err(_)) => return Some(Action::Run(Verb::Enable(file()))),
            (Key::Enter, Err(reason)) => self.notice = Some(format!("no command: {reason}")),
            _ => {}
        }
        None
    }

    /// Takes in what came of an [`Action::Run`]. The rows keep their places.
    pub fn show(&mut self, outcome: Result<Outcome, Error>) {
        let (catalog, warnings) = match outcome {
            Ok(Outcome { answer: Answer::Report(catalog, _), warnings }) => (*catalog, warnings),
            Ok(_) => return,
            Err(error) => return self.notice = Some(error.to_string()),
        };
        let old_entries = self.order.iter().map(|&index| self.catalog.entry(index));
        let old: HashMap<_, _> = old_entries
            .enumerate()
            .map(|(row, entry)| (entry.skill.file.as_os_str(), row))
            .collect();
        let old_row = |entry: &Entry| old.get(entry.skill.file.as_os_str()).copied();
        let mut entries: Vec<_> = catalog.entries().collect();
        entries.sort_by_cached_key(|entry| old_row(entry).unwrap_or(usize::MAX));
        self.order = entries.iter().map(|entry| entry.index).collect();
        self.texts = entries.into_iter().map(searched_text).collect();
        self.list.reset(self.order.len(), self.list.filter().into(), |filter| {
            matcher(&self.texts, filter)
        });
        (self.catalog, self.warnings) = (catalog, warnings);
    }

    pub fn panel(&mut self, size: Size) -> Panel {
        // A notice takes the place of the warnings for one key. At least one row is the list's.
        let notices = self.notice.clone().unwrap_or_else(|| {
            self.warnings.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
        });
        let room = MAX_NOTICE_LINES.min(size.height - 1);
        let notices: Vec<_> =
            screen::wrap(&notices, size.width).take(room).map(Line::plain).collect();
        let details = self
            .selected()
            .filter(|_| size.height >= MIN_HEIGHT_FOR_DETAILS)
            .map(|entry| details(entry, size.width))
            .unwrap_or_default();
        let height = size.less(0, notices.len() + details.len()).height;
        let mut lines =
            self.list.lines(height, |row| line(self.catalog.entry(self.order[row]), size.width));
        if lines.is_empty() {
            lines.push(Line::plain("(nothing matches)"));
        }
        lines.extend(details.into_iter().chain(notices));
        Panel {
            title: self.list.title("skill", !self.list.filter().is_empty()),
            lines,
            footer: "type to filter · enter insert · tab on/off · esc close".into(),
        }
    }

    fn selected(&self) -> Option<Entry<'_>> {
        Some(self.catalog.entry(self.order[self.list.selected()?]))
    }
}

/// It leaves out the reason for having no command, so that a row stays when it is switched.
fn searched_text(Entry { skill, command, .. }: Entry) -> String {
    let description = skill.head.as_ref().map_or("", |head| &head.description);
    folded(&format!(
        "/{} {} {} {description}",
        command.unwrap_or(&skill.name),
        skill.label(),
        skill.root.source
    ))
}

/// Every word of the filter must occur.
fn matcher<'a>(texts: &'a [String], filter: &str) -> impl FnMut(usize) -> bool + use<'a> {
    let filter = folded(filter);
    move |row| filter.split_whitespace().all(|word| texts[row].contains(word))
}

/// The command or name, the package or other source, and the description, in columns.
fn line(Entry { skill, command, .. }: Entry, width: usize) -> String {
    let column = |text: &str, width: usize| padded(&screen::fit(text, width), width + 2);
    let name = command
        .map_or_else(|_| format!("(off) {}", skill.label()), |command| format!("/{command}"));
    let description = skill.head.as_ref().map_or("", |head| &head.description);
    let source = &skill.root.source;
    let source =
        source.package().map_or_else(|| source.to_string(), |package| package.prefix.clone());
    [&column(&name, (width / 3).min(36)), &column(&source, (width / 4).min(24)), description]
        .concat()
}

fn details(entry: Entry, width: usize) -> Vec<Line> {
    let text = format!("{}\n{}", report::verdict(entry), report::menu_text(entry.skill));
    let text =
        screen::wrap(&text, width).chain(std::iter::repeat(String::new())).take(DETAIL_LINES - 2);
    let file = screen::fit_end(&entry.skill.file.to_string_lossy(), width);
    [String::new(), file].into_iter().chain(text).map(Line::plain).collect()
}
