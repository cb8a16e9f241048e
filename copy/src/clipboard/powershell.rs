//! The Windows clipboard through PowerShell, which is how WSL reaches it.

use std::fmt::Write;
use std::process::Command;

use super::process;

/// Goes before each script, so that an error fails the command and the input is read as UTF-8.
const READ_UTF8: &str =
    "$ErrorActionPreference='Stop';[Console]::InputEncoding=[Text.Encoding]::UTF8;";
const SET_TEXT: &str = "Set-Clipboard -Value ([Console]::In.ReadToEnd())";
/// Sets HTML and plain text together. Its input is the HTML, a NUL, and the text.
const SET_BOTH: &str = "Add-Type -AssemblyName System.Windows.Forms;\
    $both=[Console]::In.ReadToEnd().Split([char[]]@(0),2);\
    $data=New-Object Windows.Forms.DataObject;$data.SetText($both[0],'Html');\
    if($both[1]){$data.SetText($both[1],'UnicodeText')};\
    [Windows.Forms.Clipboard]::SetDataObject($data,$true)";

pub(super) fn copy(text: String, html: Option<&str>) -> Result<(), String> {
    let (script, input) = match html {
        None => (SET_TEXT, text),
        Some(html) => (SET_BOTH, format!("{}\0{text}", envelope(html))),
    };
    let mut command = Command::new("powershell.exe");
    command.args(["-NoProfile", "-NonInteractive", "-STA", "-Command"]);
    process::feed(command.arg([READ_UTF8, script].concat()), input, process::LONG_TIMEOUT)
}

/// Wraps `html` as Windows keeps it on the clipboard, behind a header that gives its byte offsets.
/// All beyond ASCII becomes an entity, so that the offsets hold in whichever encoding
/// PowerShell writes.
fn envelope(html: &str) -> String {
    const BEFORE: &str = "<html><body><!--StartFragment-->";
    const AFTER: &str = "<!--EndFragment--></body></html>";
    let mut fragment = String::with_capacity(html.len());
    for c in html.chars() {
        // Writing to a string cannot fail.
        let _ = if c.is_ascii() && c != '\0' {
            fragment.write_char(c)
        } else {
            write!(fragment, "&#{};", u32::from(c))
        };
    }
    let header = |start_html: usize| {
        let start_fragment = start_html + BEFORE.len();
        let end_fragment = start_fragment + fragment.len();
        let end_html = end_fragment + AFTER.len();
        format!(
            "Version:0.9\r\nStartHTML:{start_html:010}\r\nEndHTML:{end_html:010}\r\n\
             StartFragment:{start_fragment:010}\r\nEndFragment:{end_fragment:010}\r\n"
        )
    };
    // The offsets count the header too. They have a fixed width, so any header gives its length.
    let header_length = header(0).len();
    format!("{}{BEFORE}{fragment}{AFTER}", header(header_length))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_offsets_frame_the_fragment() {
        let wrapped = super::envelope("<p>雪</p>");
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
