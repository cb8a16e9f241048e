//! The ways to a clipboard, as data. Text always travels on standard input.

use std::env;
use std::time::Duration;

use super::run::PATIENCE;
use super::windows_html;

pub(super) struct Route {
    /// What replies and the `clipboard` setting call it.
    pub name: &'static str,
    /// `None` where it cannot work.
    pub reach: fn(&Surroundings) -> Option<Reach>,
    pub text: Option<Way>,
    pub html: Option<(Way, Pack)>,
    pub note: Option<&'static str>,
}

/// Makes a program's input of HTML and its plain text.
type Pack = fn(&str, &str) -> String;

pub(super) enum Way {
    Program { program: &'static str, args: &'static [&'static str], patience: Duration },
    Copypasta,
    Osc52,
}

/// Whose clipboard a route leads to, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    User,
    /// The user's, if their terminal agrees.
    Terminal,
    /// The far end of an SSH connection.
    RemoteMachine,
}

#[expect(clippy::struct_excessive_bools, reason = "independent facts")]
pub(super) struct Surroundings {
    os: &'static str,
    ssh: bool,
    wsl: bool,
    termux: bool,
    wayland: bool,
    display: Option<String>,
    tmux: bool,
    terminal: bool,
}

impl Surroundings {
    pub fn detect() -> Self {
        Self::from_variables(env::consts::OS, |name| {
            env::var(name).ok().filter(|value| !value.is_empty())
        })
    }

    pub fn from_variables(os: &'static str, variable: impl Fn(&str) -> Option<String>) -> Self {
        let any = |names: &[&str]| names.iter().any(|name| variable(name).is_some());
        Self {
            os,
            ssh: any(&["SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"]),
            wsl: any(&["WSL_DISTRO_NAME", "WSL_INTEROP"]),
            termux: os == "android" || any(&["TERMUX_VERSION"]),
            wayland: any(&["WAYLAND_DISPLAY"]),
            display: variable("DISPLAY"),
            tmux: any(&["TMUX"]),
            terminal: variable("TERM").is_some_and(|term| term != "dumb"),
        }
    }

    fn this_machine(&self, applies: bool) -> Option<Reach> {
        applies.then_some(if self.ssh { Reach::RemoteMachine } else { Reach::User })
    }

    fn x11(&self) -> Option<Reach> {
        // A display with a host is one that SSH forwards to the user.
        let is_forwarded = !self.display.as_ref()?.starts_with([':', '/']);
        if is_forwarded { Some(Reach::User) } else { self.this_machine(true) }
    }

    fn has_system_clipboard(&self) -> bool {
        matches!(self.os, "macos" | "windows")
    }
}

const fn program(program: &'static str, args: &'static [&'static str]) -> Way {
    Way::Program { program, args, patience: PATIENCE }
}

/// For an interpreter or an Android app, which can take seconds to start.
const fn slow_program(program: &'static str, args: &'static [&'static str]) -> Way {
    Way::Program { program, args, patience: Duration::from_secs(8) }
}

/// Browsers take HTML without a charset for Latin-1.
fn with_charset(html: &str, _text: &str) -> String {
    format!("<meta charset=\"utf-8\">{html}")
}

const POWERSHELL_TEXT: &str = "$ErrorActionPreference='Stop';[Console]::InputEncoding=[Text.Encoding]::UTF8;\
    Set-Clipboard -Value ([Console]::In.ReadToEnd())";

const POWERSHELL_HTML: &str = "$ErrorActionPreference='Stop';[Console]::InputEncoding=[Text.Encoding]::UTF8;\
    Add-Type -AssemblyName System.Windows.Forms;$both=[Console]::In.ReadToEnd().Split([char[]]@(0),2);\
    $data=New-Object Windows.Forms.DataObject;$data.SetText($both[0],'Html');\
    if($both[1]){$data.SetText($both[1],'UnicodeText')};[Windows.Forms.Clipboard]::SetDataObject($data,$true)";

const OSASCRIPT_HTML: &str = "ObjC.import('AppKit');\
    const input=$.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;\
    const both=JSON.parse($.NSString.alloc.initWithDataEncoding(input,$.NSUTF8StringEncoding).js);\
    const board=$.NSPasteboard.generalPasteboard;board.clearContents;\
    if(!board.setStringForType($(both[0]),$.NSPasteboardTypeHTML))throw 'the pasteboard refused it';\
    board.setStringForType($(both[1]),$.NSPasteboardTypeString)";

const PLAIN: Route = Route { name: "", reach: |_| None, text: None, html: None, note: None };

/// Among routes of the same reach, the earlier is tried first.
pub(super) const ALL: &[Route] = &[
    Route {
        name: "native",
        reach: |here| here.this_machine(here.has_system_clipboard()),
        text: Some(Way::Copypasta),
        ..PLAIN
    },
    Route {
        name: "osascript",
        reach: |here| here.this_machine(here.os == "macos"),
        html: Some((
            slow_program("osascript", &["-l", "JavaScript", "-e", OSASCRIPT_HTML]),
            |html, text| serde_json::json!([with_charset(html, text), text]).to_string(),
        )),
        ..PLAIN
    },
    Route {
        name: "powershell",
        reach: |here| here.this_machine(here.wsl || here.os == "windows"),
        text: Some(slow_program(
            "powershell.exe",
            &["-NoProfile", "-NonInteractive", "-Command", POWERSHELL_TEXT],
        )),
        html: Some((
            slow_program(
                "powershell.exe",
                &["-NoProfile", "-NonInteractive", "-STA", "-Command", POWERSHELL_HTML],
            ),
            |html, text| format!("{}\0{text}", windows_html::wrap(html)),
        )),
        note: None,
    },
    Route {
        name: "termux-clipboard-set",
        reach: |here| here.this_machine(here.termux),
        text: Some(slow_program("termux-clipboard-set", &[])),
        ..PLAIN
    },
    Route {
        name: "wl-copy",
        reach: |here| here.this_machine(here.wayland),
        // Without a type it guesses one from the content.
        text: Some(program("wl-copy", &["--type", "text/plain;charset=utf-8"])),
        html: Some((program("wl-copy", &["--type", "text/html"]), with_charset)),
        note: None,
    },
    Route {
        name: "xclip",
        reach: Surroundings::x11,
        text: Some(program("xclip", &["-selection", "clipboard"])),
        html: Some((
            program("xclip", &["-selection", "clipboard", "-t", "text/html"]),
            with_charset,
        )),
        note: None,
    },
    Route {
        name: "xsel",
        reach: Surroundings::x11,
        text: Some(program("xsel", &["--clipboard", "--input"])),
        ..PLAIN
    },
    Route {
        name: "x11",
        reach: |here| here.x11().filter(|_| !here.has_system_clipboard()),
        text: Some(Way::Copypasta),
        ..PLAIN
    },
    Route {
        name: "tmux",
        reach: |here| here.tmux.then_some(Reach::Terminal),
        text: Some(program("tmux", &["load-buffer", "-w", "-"])),
        html: None,
        note: Some("it is in tmux's buffer, and was sent on to the terminal"),
    },
    Route {
        name: "osc52",
        reach: |here| here.terminal.then_some(Reach::Terminal),
        text: Some(Way::Osc52),
        html: None,
        note: Some("terminals do not confirm it; if it does not paste, use /copy file"),
    },
];
