//! The envelope in which Windows keeps HTML on its clipboard.

use std::fmt::Write;

const BEFORE: &str = "<html><body><!--StartFragment-->";
const AFTER: &str = "<!--EndFragment--></body></html>";

/// In ASCII alone, so that its byte offsets hold in whichever encoding PowerShell writes.
pub(super) fn wrap(html: &str) -> String {
    let mut fragment = String::with_capacity(html.len());
    for c in html.chars() {
        let _ = if c.is_ascii() && c != '\0' {
            fragment.write_char(c)
        } else {
            write!(fragment, "&#{};", u32::from(c))
        };
    }
    let header = |start: usize| {
        let (from, to) = (start + BEFORE.len(), start + BEFORE.len() + fragment.len());
        let end = to + AFTER.len();
        format!(
            "Version:0.9\r\nStartHTML:{start:010}\r\nEndHTML:{end:010}\r\nStartFragment:{from:010}\r\nEndFragment:{to:010}\r\n"
        )
    };
    format!("{}{BEFORE}{fragment}{AFTER}", header(header(0).len()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_offsets_frame_the_fragment() {
        let wrapped = super::wrap("<p>雪</p>");
        let offset = |name: &str| {
            wrapped.lines().find_map(|line| line.strip_prefix(name)?.parse().ok()).expect(name)
        };
        assert_eq!(&wrapped[offset("StartFragment:")..offset("EndFragment:")], "<p>&#38634;</p>");
        assert!(
            wrapped[offset("StartHTML:")..].starts_with("<html>")
                && offset("EndHTML:") == wrapped.len()
        );
    }
}
