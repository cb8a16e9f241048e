//! Finds the text in a line that Jira would take for markup.

use super::atom::{Atom, Effect, Line};

/// What starts and ends an effect (`?` only in pairs), or an image.
const PAIRED: [char; 8] = ['*', '_', '-', '+', '^', '~', '?', '!'];

/// What makes an icon between parentheses.
const ICONS: &[&str] = &[
    "y", "n", "i", "/", "x", "!", "+", "-", "?", "on", "off", "*", "*r", "*g", "*b", "*y", "flag",
    "flagoff",
];

pub(super) const MACROS: &[&str] =
    &["adf", "anchor", "code", "color", "loremipsum", "noformat", "panel", "quote"];

/// What goes before a character of text.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Guard {
    /// A word joiner, where Jira has no escape.
    pub joiner: bool,
    pub backslash: bool,
}

/// A guard for each atom, and one for the end of the line.
pub(super) fn find(line: Line, in_cell: bool) -> Vec<Guard> {
    let mut search = Search::over(line, in_cell);
    search.guard_second_readings();
    search.guard_addresses();
    search.guards
}

struct Search<'a> {
    line: Line<'a>,
    guards: Vec<Guard>,
}

impl<'a> Search<'a> {
    fn over(line: Line<'a>, in_cell: bool) -> Self {
        let mut search = Self { line, guards: vec![Guard::default(); line.0.len() + 1] };
        search.guard_start();
        let mut markers = Vec::new();
        for (index, atom) in line.0.iter().enumerate() {
            if let Atom::Text(c) = *atom
                && c.is_ascii_punctuation()
            {
                search.guard_character(index, c, in_cell);
                if PAIRED.contains(&c) && !markers.contains(&c) {
                    markers.push(c);
                }
            }
        }
        for marker in markers {
            search.guard_pairs(marker, in_cell);
        }
        search
    }

    fn escape(&mut self, index: usize, length: usize) {
        self.guards[index..index + length].iter_mut().for_each(|guard| guard.backslash = true);
    }

    fn guard_start(&mut self) {
        match block_start(self.line, 0) {
            Some(0) => self.escape(0, 1),
            Some(dot) => self.guards[dot].joiner = true,
            None => {}
        }
    }

    fn guard_character(&mut self, index: usize, c: char, in_cell: bool) {
        let (line, next) = (self.line, index + 1);
        let is_letter = |index| line.text(index).is_some_and(|c| c.is_ascii_alphanumeric());
        let is_icon = |icon: &&str| {
            line.reads(next, icon)
                && line.reads(next + icon.len(), ")")
                && !is_letter(next + icon.len() + 1)
        };
        match c {
            '{' | '}' | '[' | ']' => self.escape(index, 1),
            '|' if in_cell => self.escape(index, 1),
            '(' if ICONS.iter().any(is_icon) => self.escape(index, 1),
            ':' | ';' => {
                let mouth = next + usize::from(line.reads(next, "-"));
                let mouths = if c == ':' { ")(PpD" } else { ")" };
                if line.text(mouth).is_some_and(|c| mouths.contains(c)) && !is_letter(mouth + 1) {
                    if is_letter(next) {
                        self.guards[next].joiner = true;
                    } else {
                        self.escape(next, 1);
                    }
                }
            }
            // Standing alone, these become an en dash or an em dash.
            '-' if line.before(index) != Some('-') => {
                let dashes = line.run(index, |c| c == '-');
                if dashes > 1 && line.is_gap_before(index) && line.is_gap(index + dashes) {
                    self.escape(index, dashes);
                }
            }
            // Jira Server hands entities to the browser.
            '&' => {
                let name = line.run(next, |c| c.is_ascii_alphanumeric() || c == '#');
                self.guards[next].joiner |= name > 1 && line.reads(next + name, ";");
            }
            // It cannot escape itself, and would escape or break what follows.
            '\\' => {
                self.guards[next].joiner |=
                    line.text(next).is_none_or(|c| "\\-#*_+?^~|%{}[]()!@".contains(c));
            }
            _ => {}
        }
    }

    /// A marker is escaped only where another on the line could pair with it.
    fn guard_pairs(&mut self, marker: char, in_cell: bool) {
        let line = self.line;
        let width = if marker == '?' { 2 } else { 1 };
        // An image needs no boundary around it.
        let is_in_word =
            |neighbour: Option<char>| marker != '!' && neighbour.is_some_and(char::is_alphanumeric);
        let ends = |(index, atom): (usize, &Atom)| match *atom {
            Atom::Open(Effect::Marked(c)) | Atom::Close(Effect::Marked(c)) if c == marker => {
                Some((index, true, true))
            }
            Atom::Text(c) if c == marker && line.text(index + width - 1) == Some(marker) => {
                let opens = !is_in_word(line.before(index)) && !line.is_gap(index + width);
                let closes = !line.is_gap_before(index) && !is_in_word(line.text(index + width));
                Some((index, opens, closes))
            }
            // An address may hold any marker.
            Atom::Verbatim(_) | Atom::Address(_) => Some((index, false, true)),
            _ => None,
        };
        let found: Vec<_> = line.0.iter().enumerate().filter_map(ends).collect();
        let first_opener =
            found.iter().find(|(_, opens, _)| *opens).map_or(usize::MAX, |(index, ..)| *index);
        let last_closer =
            found.iter().rfind(|(.., closes)| *closes).map_or(0, |(index, ..)| *index);
        // An image may end in a later cell.
        let last_closer = if marker == '!' && in_cell { usize::MAX } else { last_closer };
        let mut is_inside = false;
        for (index, opens, closes) in found {
            if let Atom::Open(_) | Atom::Close(_) = line.0[index] {
                is_inside = !is_inside;
            }
            // Within its own effect, a marker after a space would cancel the whole of it.
            let breaks_effect = is_inside && !is_in_word(line.text(index + 1));
            let pairs = opens && index + width < last_closer
                || closes && index > first_opener.saturating_add(width);
            if line.text(index).is_some() && (pairs || breaks_effect) {
                self.escape(index, width);
            }
        }
    }

    /// Jira Cloud drops the backslashes within an effect and then reads it again as a line of its
    /// own, as it does a label.
    fn guard_second_readings(&mut self) {
        let mut read_up_to = 0;
        for (index, &atom) in self.line.0.iter().enumerate() {
            if let Atom::Open(Effect::Marked(_)) | Atom::Label = atom
                && let Some(at) = block_start(self.line, index + 1)
            {
                self.guards[at].joiner = true;
            }
            if let Atom::Open(effect @ Effect::Marked(_)) = atom
                && index >= read_up_to
            {
                read_up_to = self.line.close_of(index, effect);
                self.guard_second_reading(index + 1, Line(&self.line.0[index + 1..read_up_to]));
            }
        }
    }

    fn guard_second_reading(&mut self, offset: usize, inner: Line) {
        let mut in_monospace = false;
        for (index, guard) in Search::over(inner, false).guards.into_iter().enumerate() {
            if let Some(Atom::Open(Effect::Monospace) | Atom::Close(Effect::Monospace)) =
                inner.0.get(index)
            {
                in_monospace = !in_monospace;
            }
            if !guard.backslash {
                continue;
            }
            let (before, after) = match inner.text(index) {
                Some('{') if MACROS.iter().any(|name| inner.reads(index + 1, name)) => {
                    (false, true)
                }
                _ if in_monospace => (false, false),
                Some('{') => {
                    (false, inner.text(index + 1).is_some_and(|c| c == '{' || PAIRED.contains(&c)))
                }
                Some('[') => (false, inner.text(index + 1).is_some_and(|c| "~^#".contains(c))),
                Some('}' | ']' | '#' | '|') => (false, false),
                Some('(') => (inner.before(index) == Some(':'), true),
                Some(')') => (true, false),
                _ => (true, true),
            };
            self.guards[offset + index].joiner |= before;
            self.guards[offset + index + 1].joiner |= after;
        }
    }

    /// Jira links what looks like an address, and shows any backslash in it.
    fn guard_addresses(&mut self) {
        let line = self.line;
        let (mut in_monospace, mut is_disturbed) = (false, false);
        for (index, atom) in line.0.iter().enumerate().rev() {
            match atom {
                Atom::Open(Effect::Monospace) | Atom::Close(Effect::Monospace) => {
                    in_monospace = !in_monospace;
                }
                Atom::Text(':') if !in_monospace => {
                    let is_mail =
                        index >= "mailto".len() && line.reads(index - "mailto".len(), "mailto");
                    self.guards[index].joiner |=
                        is_mail || is_disturbed && line.reads(index, "://");
                }
                _ => {}
            }
            is_disturbed = !atom.is_space()
                && (is_disturbed
                    || self.guards[index].backslash
                    || matches!(atom, Atom::Open(_) | Atom::Address(_)));
        }
    }
}

/// If the text at `start` would begin a list, table, rule, heading or quote: where to break it.
fn block_start(line: Line, start: usize) -> Option<usize> {
    let markers = line.run(start, |c| "*#-".contains(c));
    let is_list = markers > 0 && line.text(start + markers).is_some_and(char::is_whitespace);
    if is_list || line.reads(start, "----") || line.reads(start, "|") {
        return Some(start);
    }
    let is_heading = line.reads(start, "h")
        && line.text(start + 1).is_some_and(|level| ('1'..='6').contains(&level));
    ((is_heading || line.reads(start, "bq")) && line.reads(start + 2, ".")).then_some(start + 2)
}
