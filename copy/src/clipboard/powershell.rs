//! The Windows clipboard through PowerShell, which is how WSL reaches it.

use std::fmt::Write;
use std::process::Command;

use super::process;

const READ_UTF8: &str =
    "$ErrorActionPreference='Stop';[Console]::InputEncoding=[Text.Encoding]::UTF8;";
const SET_TEXT: &str = "Set-Clipboard -Value ([Console]::In.ReadToEnd())";
/// Takes the HTML, a NUL, and the text.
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

/// HTML as Windows keeps it on the clipboard. It is ASCII alone, so that its byte offsets hold
/// in whichever encoding PowerShell writes.
fn envelope(html: &str) -> String {
    const BEFORE: &str = "<html><body><!--StartFragment-->";
    const AFTER: &str = "<!--EndFragment--></body></html>";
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
