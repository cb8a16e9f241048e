//! Finds the text in a line that Jira would take for markup, and says how to keep it text.
//!
//! The result is a list of [`Edit`]s, which `escape` carries out. An edit puts a backslash before a
//! character, or a word joiner where Jira has no escape. Here `¤` stands for the joiner:
//!
//! ```text
//! text: well-known a_b, 2 * 3
//! jira: well-known a_b, 2 * 3
//!
//! text: pass -v- or {x} to f(x) :D
//! jira: pass \-v\- or \{x\} to f\(x) :¤D
//!
//! text: h1. is a heading
//! jira: h1¤. is a heading
//! ```
//!
//! The first line needs no edit, because no two of its markers could make a pair. In the second,
//! `-v-` would be struck through, `{x}` would be a macro, and `(x)` and `:D` would be icons. The
//! third would start a block.

use super::MAX_LIST_DEPTH;
use super::line::{self, LINK_START, MONOSPACE, Place, VERBATIM, is_placeholder};
use crate::document::ByteSet;

/// The word joiner is invisible, and keeps Jira from seeing the characters around it as neighbours.
/// It travels with text that is copied from the ticket, so it is the last resort and never in code.
pub const JOINER: &[u8] = "\u{2060}".as_bytes();

/// The characters that a backslash escapes, and the backslash itself. Two backslashes are no escape
/// but a line break. So a backslash in the text disappears before any of these.
const SWALLOWS_BACKSLASH: &[u8] = b"\\-#*_+?^~|%{}[]()!@";

/// The names that make an icon when they stand in parentheses.
const ICONS: [&str; 18] = [
    "y", "n", "i", "/", "x", "!", "+", "-", "?", "on", "off", "*", "*r", "*g", "*b", "*y", "flag",
    "flagoff",
];

/// The macros that Jira Cloud's parser knows.
const MACROS: [&str; 8] =
    ["adf", "anchor", "code", "color", "loremipsum", "noformat", "panel", "quote"];

/// The bytes at which an edit may be needed. Those from 0xf8 up are the placeholders.
const SPECIAL: ByteSet = ByteSet::new(b"{}[]|(:;&\\*_-+^~?!\xf8\xf9\xfa\xfb\xfc\xfd\xfe");

/// What has to be done at one byte of a line to write it as markup.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit {
    /// The offset of the byte in the line.
    pub at: usize,
    pub change: Change,
}

/// Several changes at the same byte are made in the order in which they are declared here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// Put a word joiner before the byte.
    InsertJoiner,
    /// Put a backslash before the byte.
    InsertBackslash,
    /// The byte is a placeholder. Write the markup that it stands for.
    ExpandPlaceholder,
}

/// Markup that opens and closes with the same marker. A marker on its own is harmless, so it is
/// escaped only if another on the line could pair with it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pair {
    Strong,
    Emphasis,
    Strike,
    Underline,
    Superscript,
    Subscript,
    Citation,
    Image,
}

impl Pair {
    const ALL: [Self; 8] = [
        Self::Strong,
        Self::Emphasis,
        Self::Strike,
        Self::Underline,
        Self::Superscript,
        Self::Subscript,
        Self::Citation,
        Self::Image,
    ];

    /// The pair whose marker is made of `character`, if there is one.
    fn of(character: u8) -> Option<Self> {
        match character {
            b'*' => Some(Self::Strong),
            b'_' => Some(Self::Emphasis),
            b'-' => Some(Self::Strike),
            b'+' => Some(Self::Underline),
            b'^' => Some(Self::Superscript),
            b'~' => Some(Self::Subscript),
            b'?' => Some(Self::Citation),
            b'!' => Some(Self::Image),
            _ => None,
        }
    }

    /// The length of the marker. That of a citation is `??`, and all others are one character.
    fn width(self) -> usize {
        if self == Self::Citation { 2 } else { 1 }
    }
}

/// What the line so far holds of one [`Pair`].
#[derive(Default)]
struct PairState {
    /// The offset of the first marker that could open the pair, be it text or our own markup.
    first_opener: Option<usize>,
    /// The offsets of the markers in the text that could open the pair, and have no escape yet.
    unescaped_openers: Vec<usize>,
    /// Whether the scan is inside an effect of ours that has this marker.
    in_own_effect: bool,
}

/// One scanner serves line after line, so that its lists are allocated only once.
#[derive(Default)]
pub struct Scanner {
    /// The edits for the line that was scanned last, in order.
    pub edits: Vec<Edit>,
    /// A [`Pair`] is the index of its state.
    pairs: [PairState; Pair::ALL.len()],
    /// The offsets of the colons in `://` and `mailto:`, where Jira would make a link by itself.
    address_colons: Vec<usize>,
    in_code: bool,
    in_label: bool,
}

impl Scanner {
    /// Works out the [`Self::edits`] for `line`, which holds text and placeholders.
    pub fn scan(&mut self, line: &[u8], place: Place) {
        self.reset();
        if let Some(at) = block_start(line) {
            // Only a marker in the text can be escaped, and not our own, nor the dot of `h1.`.
            let can_escape = at == 0 && !is_placeholder(line[0]);
            self.add(at, if can_escape { Change::InsertBackslash } else { Change::InsertJoiner });
        }
        for at in SPECIAL.find_all(line) {
            if is_placeholder(line[at]) {
                self.placeholder(line, at);
            } else if let Some(pair) = Pair::of(line[at]) {
                self.marker_in_text(line, at, pair);
            } else {
                self.other_character(line, at);
            }
        }
        // An image may open in this cell and close in a later one, which we do not see from here.
        // So we act as if a closer stood far enough ahead to pair with every opener.
        if place == Place::Cell {
            let closer_in_later_cell = usize::MAX;
            self.escape_openers(Pair::Image, closer_in_later_cell);
        }
        self.edits.sort_unstable();
        self.break_up_addresses(line);
        self.edits.dedup();
    }

    fn reset(&mut self) {
        self.edits.clear();
        for state in &mut self.pairs {
            state.first_opener = None;
            state.unescaped_openers.clear();
            state.in_own_effect = false;
        }
        self.address_colons.clear();
        self.in_code = false;
        self.in_label = false;
    }

    fn add(&mut self, at: usize, change: Change) {
        self.edits.push(Edit { at, change });
    }

    /// Puts a backslash before each of the `length` bytes from `start`.
    fn escape(&mut self, start: usize, length: usize) {
        for at in start..start + length {
            self.add(at, Change::InsertBackslash);
        }
    }

    /// Handles our own markup, whose markers could pair with those in the text.
    fn placeholder(&mut self, line: &[u8], at: usize) {
        self.add(at, Change::ExpandPlaceholder);
        if let Some(pair) = line::marker(line[at]).and_then(Pair::of) {
            self.escape_openers(pair, at);
            let state = &mut self.pairs[pair as usize];
            state.first_opener.get_or_insert(at);
            state.in_own_effect = !state.in_own_effect;
            if state.in_own_effect {
                self.prevent_inner_block(line, at + 1);
            }
        } else if line[at] == MONOSPACE {
            self.in_code = !self.in_code;
        } else if line[at] == LINK_START {
            self.in_label = true;
            self.prevent_inner_block(line, at + 1);
        } else {
            // This is `VERBATIM`, which also ends a label. Its markup may hold any marker, in an
            // address for example, so it could close every pair.
            self.in_label = false;
            for pair in Pair::ALL {
                self.escape_openers(pair, at);
            }
        }
    }

    /// Jira Cloud reads the inside of an effect or a label as a line of its own, so `*h1. a*` would
    /// hold a heading. `start` is where that inside starts.
    fn prevent_inner_block(&mut self, line: &[u8], start: usize) {
        if let Some(offset) = block_start(&line[start..]) {
            self.add(start + offset, Change::InsertJoiner);
        }
    }

    /// Handles a character of the text from which the marker of `pair` is made.
    fn marker_in_text(&mut self, line: &[u8], at: usize, pair: Pair) {
        let before = line[..at].last().copied();
        // Two or three dashes that stand alone would become an en dash or an em dash.
        if line[at..].starts_with(b"--") && could_be_space(before) {
            let dashes = line[at..].iter().take_while(|&&byte| byte == b'-').count();
            if could_be_space(line.get(at + dashes).copied()) {
                self.escape(at, dashes);
            }
        }
        // Within our own effect, Jira Cloud takes any such character for the effect's end.
        if self.pairs[pair as usize].in_own_effect {
            self.escape(at, 1);
        }
        if pair == Pair::Citation && !line[at..].starts_with(b"??") {
            return;
        }
        // A marker can open or close if it has no space on its inner side, and no letter or digit
        // on its outer side. An image is the exception, and may touch a word.
        let after = line.get(at + pair.width()).copied();
        let is_space = |side: Option<u8>| side.is_none_or(|byte| byte == b' ');
        let is_word = |side: Option<u8>| {
            pair != Pair::Image && side.is_some_and(|byte| byte.is_ascii_alphanumeric())
        };
        let could_close = !is_space(before) && !is_word(after);
        let could_open = !is_space(after) && !is_word(before);
        let first_opener = self.pairs[pair as usize].first_opener;
        if could_close && first_opener.is_some_and(|opener| opener + pair.width() < at) {
            self.escape(at, pair.width());
            self.escape_openers(pair, at);
        }
        if could_open {
            let state = &mut self.pairs[pair as usize];
            state.first_opener.get_or_insert(at);
            state.unescaped_openers.push(at);
        }
    }

    /// Escapes each opener in the text that a marker at `closer` would pair with. An opener straight
    /// before the closer is spared, since a pair cannot be empty.
    fn escape_openers(&mut self, pair: Pair, closer: usize) {
        let openers = &mut self.pairs[pair as usize].unescaped_openers;
        for opener in openers.extract_if(.., |opener| *opener + pair.width() < closer) {
            for at in opener..opener + pair.width() {
                self.edits.push(Edit { at, change: Change::InsertBackslash });
            }
        }
    }

    /// Handles a special character of the text that is no marker of a pair.
    fn other_character(&mut self, line: &[u8], at: usize) {
        let rest = &line[at + 1..];
        match line[at] {
            b'{' | b'}' | b'[' | b']' => self.escape(at, 1),
            b'(' if is_icon(rest) => self.escape(at, 1),
            // A colon cannot be escaped, but the nose or the mouth after it can, unless it is a letter.
            b':' | b';' if is_smiley(&line[at..]) && !rest[0].is_ascii_alphabetic() => {
                self.escape(at + 1, 1);
            }
            b':' if !self.in_code => {
                let is_url = rest.starts_with(b"//") && !self.in_label;
                if is_url || line[..at].ends_with(b"mailto") {
                    self.address_colons.push(at);
                }
            }
            _ => {}
        }
        if !self.in_code && starts_unescapable(&line[at..]) {
            self.add(at + 1, Change::InsertJoiner);
        }
    }

    /// Keeps Jira from linking an address in the text where that would change it. Jira shows the
    /// backslashes within an address that it links, and it drops `mailto:`. A joiner before the
    /// colon prevents the link. The edits must be in order, and are in order again afterwards.
    fn break_up_addresses(&mut self, line: &[u8]) {
        let mut joiners = Vec::new();
        let mut word_end = 0;
        for &colon in &self.address_colons {
            // The end is found once for each word, however many colons it has.
            if colon >= word_end {
                word_end = colon + line[colon..].iter().take_while(|&&byte| byte != b' ').count();
            }
            let next_edit = self.edits.get(self.edits.partition_point(|edit| edit.at <= colon));
            let has_edit = next_edit.is_some_and(|edit| edit.at < word_end);
            if has_edit || line[..colon].ends_with(b"mailto") {
                joiners.push(Edit { at: colon, change: Change::InsertJoiner });
            }
        }
        if !joiners.is_empty() {
            self.edits.extend(joiners);
            self.edits.sort_unstable();
        }
    }
}

/// Whether Jira would show `text` as it is, without any edit.
pub fn is_plain(text: &str) -> bool {
    let mut scanner = Scanner::default();
    scanner.scan(text.as_bytes(), Place::Paragraph);
    scanner.edits.is_empty()
}

/// Whether `text` holds something that no backslash can keep from becoming markup.
pub fn has_unescapable(text: &str) -> bool {
    let text = text.as_bytes();
    SPECIAL.find_all(text).any(|at| starts_unescapable(&text[at..]))
}

/// Whether `text` starts with markup that only a word joiner after its first byte can break up.
fn starts_unescapable(text: &[u8]) -> bool {
    match text {
        // What follows the end of the text is unknown, so it too may swallow the backslash.
        [b'\\', rest @ ..] => {
            rest.trim_ascii_start().is_empty()
                || is_placeholder(rest[0])
                || SWALLOWS_BACKSLASH.contains(&rest[0])
        }
        [b':', b'P' | b'p' | b'D', ..] => is_smiley(text),
        // Jira Server hands an entity such as `&amp;` to the browser, which decodes it.
        [b'&', rest @ ..] => {
            let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'#';
            let name_length = rest.iter().take_while(is_in_name).count();
            name_length > 1 && rest.get(name_length) == Some(&b';')
        }
        // Jira Cloud would miss a macro of ours that comes straight after a brace.
        [b'{', VERBATIM, ..] => true,
        // In lists and tables, Jira Cloud runs a macro with parameters, such as `{code:java}`, even
        // if its brace is escaped.
        [b'{', rest @ ..] => {
            macro_name_length(rest).is_some_and(|length| rest.get(length) == Some(&b':'))
        }
        _ => false,
    }
}

/// If `text` starts with the name of a macro, in any letter case, returns the length of that name.
pub fn macro_name_length(text: &[u8]) -> Option<usize> {
    let starts_text = |name: &&str| {
        text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
    };
    MACROS.into_iter().find(starts_text).map(str::len)
}

/// The character that Jira will see for `byte`: the marker for an effect, or else the byte itself.
fn as_written(byte: u8) -> u8 {
    line::marker(byte).unwrap_or(byte)
}

/// Whether Jira could treat this neighbour like a space. `None` is the edge of the line.
///
/// A byte beyond ASCII counts for two reasons. It may belong to another kind of space. Or it is a
/// placeholder, and Jira Cloud reads the inside of an effect as a line of its own, which ends there.
fn could_be_space(neighbour: Option<u8>) -> bool {
    neighbour.is_none_or(|byte| !byte.is_ascii_graphic())
}

/// Jira shows no icon or smiley straight before a letter or a digit.
fn starts_with_word(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_alphanumeric)
}

/// Whether `rest`, which follows a `(`, completes an icon such as `(x)`.
fn is_icon(rest: &[u8]) -> bool {
    let Some(length) = rest.iter().take("flagoff)".len()).position(|&byte| byte == b')') else {
        return false;
    };
    let name = rest[..length].iter().map(|&byte| as_written(byte));
    ICONS.iter().any(|icon| icon.bytes().eq(name.clone())) && !starts_with_word(&rest[length + 1..])
}

/// Whether `text`, which starts with `:` or `;`, starts with a smiley such as `:)`, `:-D` or `;)`.
fn is_smiley(text: &[u8]) -> bool {
    let mouths: &[u8] = if text[0] == b':' { b")(PpD" } else { b")" };
    let after_nose = text[1..].strip_prefix(b"-").unwrap_or(&text[1..]);
    match after_nose {
        [mouth, rest @ ..] => mouths.contains(mouth) && !starts_with_word(rest),
        [] => false,
    }
}

/// Whether `text` starts with the markers of a list item, such as `#* `.
fn starts_list(text: &[u8]) -> bool {
    let is_marker = |byte: &&u8| b"*#-".contains(&as_written(**byte));
    let markers = text.iter().take(MAX_LIST_DEPTH + 1).take_while(is_marker).count();
    markers > 0 && text.get(markers).is_some_and(u8::is_ascii_whitespace)
}

/// If `text` would start a heading, a quote, a table, a rule or a list, returns the offset of the
/// byte that needs an edit to prevent that.
fn block_start(text: &[u8]) -> Option<usize> {
    match text {
        [b'h', b'1'..=b'6', b'.', ..] | [b'b', b'q', b'.', ..] => Some(2),
        [b'|', ..] | [b'-', b'-', b'-', b'-', ..] => Some(0),
        _ => starts_list(text).then_some(0),
    }
}
