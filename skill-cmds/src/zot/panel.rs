//! The panel of `/skill-cmds list`.

use std::collections::HashMap;

use extension_kit::screen::{self, Cursor, Line, Panel, Size};
use extension_kit::{Host, Reply, View};
use shared_protocol::Key;

use crate::catalog::{Catalog, Entry};
use crate::report::{self, padded};
use crate::verb::{Names, Verb, run};

/// The lines below the list: a blank one, the file, and three for the verdict and the description.
const DETAIL_LINES: usize = 5;
/// A shorter panel gives all its room to the list.
const MIN_HEIGHT_FOR_DETAILS: usize = 10;
const MAX_NOTICE_LINES: usize = 3;
const MAX_FILTER_WIDTH: usize = 24;
const MAX_NAME_WIDTH: usize = 36;
const MAX_SOURCE_WIDTH: usize = 24;

pub(super) struct ListPanel {
    catalog: Catalog,
    filter: String,
    /// Indices of the catalog's entries, in the order shown.
    rows: Vec<usize>,
    cursor: Cursor,
    /// Why the last key did nothing.
    notice: Option<String>,
}

impl ListPanel {
    pub fn new(catalog: Catalog, filter: String) -> Self {
        let rows = rows(&catalog, &filter);
        Self { catalog, filter, rows, cursor: Cursor::default(), notice: None }
    }

    fn selected(&self) -> Option<Entry<'_>> {
        Some(self.catalog.entry(self.rows[self.cursor.selected(self.rows.len())?]))
    }

    fn act(&mut self, host: &mut Host, key: &Key) -> Option<Reply> {
        let entry = self.selected()?;
        let file = Names { words: vec![entry.skill.file.to_string_lossy().into()] };
        match (key, entry.command) {
            (Key::Enter, Ok(command)) => return Some(Reply::Insert(format!("/{command} "))),
            (Key::Enter, Err(reason)) => self.notice = Some(format!("no command: {reason}")),
            (Key::Tab, Ok(_)) => self.apply(host, Verb::Disable(file)),
            (Key::Tab, Err(_)) => self.apply(host, Verb::Enable(file)),
            _ => {}
        }
        None
    }

    /// Runs `verb` and shows the result. The rows keep their places, although a new search would
    /// sort the changed one elsewhere, so that the cursor stays on it.
    fn apply(&mut self, host: &mut Host, verb: Verb) {
        let mut catalog = Catalog::load(super::places(host));
        self.notice = run(verb, &mut catalog, None).err().map(|failure| failure.to_string());
        super::register_commands(host, &catalog);
        let by_file: HashMap<_, _> =
            catalog.entries().map(|entry| (entry.skill.file.as_os_str(), entry.index)).collect();
        let files = self.rows.iter().map(|&index| self.catalog.entry(index).skill.file.as_os_str());
        self.rows = files.filter_map(|file| by_file.get(file).copied()).collect();
        self.catalog = catalog;
    }
}

impl View for ListPanel {
    fn press(&mut self, host: &mut Host, key: &Key) -> Option<Reply> {
        self.notice = None;
        match key {
            Key::Rune { text } => self.filter.push(*text),
            Key::Backspace if self.filter.pop().is_some() => {}
            _ if self.cursor.navigate(key, self.rows.len()) => return None,
            _ => return self.act(host, key),
        }
        self.rows = rows(&self.catalog, &self.filter);
        self.cursor.select(0);
        None
    }

    fn draw(&mut self, size: Size) -> Panel {
        // A notice replaces the warnings until the next key. Both leave at least one row for the
        // list.
        let notice = self.notice.clone().or(report::warnings(&self.catalog)).unwrap_or_default();
        let notices = screen::wrap(&notice, size.width);
        let notices: Vec<_> =
            notices.take(MAX_NOTICE_LINES.min(size.height - 1)).map(Line::plain).collect();
        let details = match self.selected() {
            Some(entry) if size.height >= MIN_HEIGHT_FOR_DETAILS => details(entry, size.width),
            _ => Vec::new(),
        };
        let len = self.rows.len();
        let height = size.less(0, notices.len() + details.len()).height;
        let mut lines = self.cursor.lines(len, height, |row| {
            line(&self.catalog, self.catalog.entry(self.rows[row]), size.width)
        });
        if lines.is_empty() {
            lines.push(Line::plain("(nothing matches)"));
        }
        lines.extend(details.into_iter().chain(notices));
        let place = self.cursor.selected(len).map_or(0, |row| row + 1);
        let filter = screen::fit_end(&self.filter, MAX_FILTER_WIDTH);
        Panel {
            title: format!("skills and commands · {place} of {len} · filter: {filter}_"),
            lines,
            footer: "type to filter · enter insert · tab on/off · esc close".into(),
        }
    }
}

fn rows(catalog: &Catalog, filter: &str) -> Vec<usize> {
    let entries = catalog.search(filter, |entry| entry.command.unwrap_or(&entry.skill.name));
    entries.iter().map(|entry| entry.index).collect()
}

/// The command or name, the package or other source, and the description, in columns.
fn line(catalog: &Catalog, entry: Entry, width: usize) -> String {
    let skill = entry.skill;
    let column = |text: &str, width: usize| padded(&screen::fit(text, width), width + 2);
    let name = match entry.command {
        Ok(command) => format!("/{command}"),
        Err(_) if catalog.is_for_model(entry) => format!("(model) {}", skill.label()),
        Err(_) => format!("(off) {}", skill.label()),
    };
    let source = &skill.root.source;
    let source =
        source.package().map_or_else(|| source.to_string(), |package| package.prefix.clone());
    let name = column(&name, (width / 3).min(MAX_NAME_WIDTH));
    let source = column(&source, (width / 4).min(MAX_SOURCE_WIDTH));
    name + &source + skill.description()
}

fn details(entry: Entry, width: usize) -> Vec<Line> {
    let text = format!("{}\n{}", report::verdict(entry), report::menu_text(entry.skill));
    let text =
        screen::wrap(&text, width).chain(std::iter::repeat(String::new())).take(DETAIL_LINES - 2);
    let file = screen::fit_end(&entry.skill.file.to_string_lossy(), width);
    [String::new(), file].into_iter().chain(text).map(Line::plain).collect()
}
