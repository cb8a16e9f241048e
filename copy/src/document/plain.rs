//! A shortcut past the parser, whose cost is by the byte: many headings, items and paragraphs
//! hold no inline markup at all.

use super::{Block, Inline, Item};

/// What the parser would make of `piece`, if that is certain at a glance.
pub(super) fn block(piece: &str) -> Option<Block> {
    let piece = piece.trim_end_matches('\n');
    if piece.starts_with(char::is_alphabetic) {
        return text(piece).map(Block::Paragraph);
    }
    let (marker, rest) = piece.split_once(' ').filter(|_| !piece.contains('\n'))?;
    let start = match marker {
        "#" | "##" | "###" | "####" if !rest.ends_with('#') => {
            return Some(Block::Heading(marker.len().try_into().ok()?, text(rest)?));
        }
        "-" | "*" => None,
        _ => Some(
            marker
                .strip_suffix('.')
                .filter(|digits| digits.len() < 4 && !digits.starts_with('+'))?
                .parse()
                .ok()?,
        ),
    };
    Some(Block::List {
        start,
        items: vec![Item { checked: None, blocks: vec![Block::Paragraph(text(rest)?)] }],
    })
}

fn text(text: &str) -> Option<Vec<Inline>> {
    let bytes = text.as_bytes();
    let is_plain_line =
        |line: &str| line.starts_with(char::is_alphabetic) && !line.ends_with([' ', '\t']);
    let is_inert = |(at, byte): (usize, &u8)| match byte {
        b'*' | b'`' | b'[' | b'<' | b'\\' | b'&' | b'~' | b'\0' => false,
        b'_' => {
            bytes[at - 1].is_ascii_alphanumeric()
                && bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric)
        }
        _ => true,
    };
    let is_plain = text.split('\n').all(is_plain_line)
        && bytes.iter().enumerate().all(is_inert)
        && !may_hold_address(text);
    is_plain.then(|| vec![Inline::Text(text.into())])
}

/// Whether GFM could find a bare link or mail address.
pub(super) fn may_hold_address(text: &str) -> bool {
    text.contains('@')
        || text.contains("://")
        || text.as_bytes().windows(4).any(|four| four.eq_ignore_ascii_case(b"www."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{lower, parse};

    #[test]
    fn the_shortcut_agrees_with_the_parser() {
        let mut random = fastrand::Rng::with_seed(8);
        let starts = ["", "", "# ", "#### ", "- ", "* ", "7. ", "+7. ", "-  ", "1) "];
        let bits = [
            "a", "a", "é", "b ", " ", "\n", "\n", "\t", "_", "#", "-", "=", "|", ":", "]", "!",
            ">", "1.", "www.", "\u{a0}",
        ];
        let mut shortcuts = 0;
        for _ in 0..20_000 {
            let mut piece = starts[random.usize(..starts.len())].to_owned() + "a";
            (0..random.usize(..6)).for_each(|_| piece.push_str(bits[random.usize(..bits.len())]));
            if let Some(block) = block(&piece) {
                let parsed = parse::tree(&piece)
                    .and_then(|root| lower::blocks(root.children()?, &lower::Links::default()));
                assert_eq!(parsed, Some(vec![block]), "{piece:?}");
                shortcuts += 1;
            }
        }
        assert!(shortcuts > 5000);
    }
}
