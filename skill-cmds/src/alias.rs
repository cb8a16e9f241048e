//! What a command may be called.

use std::borrow::Cow;

const MAX_CHARS: usize = 128;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unusable {
    #[error("no typeable name: a command is 1 to {MAX_CHARS} ASCII letters, digits, - and _")]
    Untypeable,
    #[error("/{0} is built-in")]
    BuiltIn(String),
    #[error("/{0} belongs to the {1} extension")]
    OfExtension(String, &'static str),
}

pub fn is_typeable(alias: &str) -> bool {
    let typeable = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    (1..=MAX_CHARS).contains(&alias.len()) && alias.bytes().all(typeable)
}

/// `alias` in the one letter case that we register, since zot ignores case. `extensions` are the
/// names of those that are installed.
pub fn usable(mut alias: String, extensions: &[String]) -> Result<String, Unusable> {
    alias.make_ascii_lowercase();
    // zot gives a command that two extensions register to whichever starts first.
    let owner = match alias.as_str() {
        "note" | "notes" | "clear-notes" => "scratchpad",
        "copy" => "copy",
        _ if !is_typeable(&alias) => return Err(Unusable::Untypeable),
        // zot runs these itself. `mcp` it would hand over to us, and `skill-cmds` is our own.
        "btw" | "cd" | "clear" | "compact" | "exit" | "help" | "jail" | "jump" | "llama"
        | "login" | "logout" | "mcp" | "model" | "new" | "reasoning" | "reload-ext" | "session"
        | "sessions" | "settings" | "skill-cmds" | "skills" | "study" | "swarm" | "telegram"
        | "tg" | "unjail" | "wip" => return Err(Unusable::BuiltIn(alias)),
        _ => return Ok(alias),
    };
    let is_installed = extensions.iter().any(|name| name == owner);
    if is_installed { Err(Unusable::OfExtension(alias, owner)) } else { Ok(alias) }
}

/// `résumé` as `resume`. Other scripts stay as they are.
pub fn without_accents(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    // Latin letters, combining accents, and full-width forms.
    let is_latin = |c| matches!(c, 'À'..='ɏ' | '\u{300}'..='\u{36f}' | 'Ḁ'..='ỿ' | '！'..='～');
    let plain = |c| {
        deunicode::deunicode_char(c).filter(|_| is_latin(c)).map_or(c.to_string(), String::from)
    };
    text.chars().map(plain).collect::<String>().into()
}

/// `text` for comparing without regard to accents and letter case.
pub fn folded(text: &str) -> String {
    without_accents(text).to_lowercase()
}

/// The command for a name: empty if that has no Latin letter or digit.
pub fn slug(name: &str) -> String {
    kebab(&without_accents(name))
}

/// As [`slug`], but spells other scripts in Latin letters.
pub fn romanised(name: &str) -> String {
    kebab(&deunicode::deunicode(name))
}

/// zot's rule for names that it derives.
pub fn kebab(text: &str) -> String {
    let mut kebab = String::with_capacity(text.len());
    // Go lowers each character to exactly one.
    for c in text.chars().filter_map(|c| c.to_lowercase().next()) {
        if c.is_ascii_alphanumeric() {
            kebab.push(c);
        } else if !kebab.ends_with('-') {
            kebab.push('-');
        }
    }
    kebab.trim_matches('-').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kebab_follows_zot() {
        assert_eq!(kebab("  Über_Code  Review! "), "ber-code-review");
        assert_eq!(kebab("İstanbul"), "istanbul");
        assert_eq!(kebab("雪"), "");
    }

    #[test]
    fn accents_fall_away_however_they_are_encoded() {
        for (name, command) in [
            ("résumé", "resume"),
            ("re\u{301}sume\u{301}", "resume"),
            ("Größe Łódź", "grosse-lodz"),
            ("kiểm tra", "kiem-tra"),
            ("雪", ""),
        ] {
            assert_eq!(slug(name), command);
        }
    }
}
