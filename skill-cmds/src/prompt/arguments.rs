//! Splitting what the user typed into words.

/// As a shell would, except where prose would suffer: an apostrophe inside a word, a quote that
/// never closes, a `#`, and a backslash before an ordinary character are all text.
pub(super) fn split(mut text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut previous = ' ';
    while let Some(c) = text.chars().next() {
        text = &text[c.len_utf8()..];
        let next = text.chars().next();
        if c.is_whitespace() {
            words.extend(word.take());
        } else if let ('\\', Some(escaped @ (' ' | '"' | '\'' | '\\'))) = (c, next) {
            word.get_or_insert_default().push(escaped);
            text = &text[1..];
        } else if let Some((quoted, rest)) = quotation(previous, c, text) {
            word.get_or_insert_default().push_str(&quoted);
            text = rest;
        } else {
            word.get_or_insert_default().push(c);
        }
        previous = c;
    }
    words.extend(word);
    words
}

/// If `quote` opens a quotation: its content and the text after it.
fn quotation(previous: char, quote: char, text: &str) -> Option<(String, &str)> {
    if !(quote == '"' || quote == '\'' && !previous.is_alphanumeric()) {
        return None;
    }
    let mut content = String::new();
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        let in_word = content.ends_with(char::is_alphanumeric)
            && chars.peek().is_some_and(|(_, c)| c.is_alphanumeric());
        if c == quote && !(quote == '\'' && in_word) {
            return Some((content, &text[at + 1..]));
        }
        let escaped =
            chars.next_if(|&(_, next)| quote == '"' && c == '\\' && matches!(next, '"' | '\\'));
        content.push(escaped.map_or(c, |(_, escaped)| escaped));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_split_as_in_a_shell_and_prose_stays_prose() {
        let cases: [(&str, &[&str]); 6] = [
            (r#"a "b c" 'd e' f\ g"#, &["a", "b c", "d e", "f g"]),
            (r#"--m="say \"hi\"" '' x"#, &["--m=say \"hi\"", "", "x"]),
            ("don't touch Bob's \"two words\"", &["don't", "touch", "Bob's", "two words"]),
            ("'it's fine' 'tis", &["it's fine", "'tis"]),
            (r#"#12 C:\dir 5" $HOME"#, &["#12", r"C:\dir", "5\"", "$HOME"]),
            (" \n ", &[]),
        ];
        for (typed, words) in cases {
            assert_eq!(split(typed), words);
        }
    }
}
