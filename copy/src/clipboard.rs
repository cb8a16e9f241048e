//! Puts text on the user's clipboard.
//!
//! A *route* is one way to reach a clipboard, such as xclip or OSC 52. `routes` lists those that
//! could work here, best first, and each is tried until one succeeds.
//!
//! A route's error is worded to follow the route's name in a sentence. "not found" is shown to the
//! user as "xclip not found".

#[cfg(all(unix, not(any(target_os = "macos", target_os = "android"))))]
pub mod holder;
mod osc52;
mod powershell;
mod process;
mod routes;

use std::process::Command;

use self::routes::{Clipboard, Environment, Flavour, Locality, Method, Route};
use crate::receipt::Receipt;

/// Copies `text`. If there is `html`, only a route that can carry it will do, and `text` goes beside
/// it where the route allows. `setting` is the user's choice of a route, or `auto`. If no route
/// works, the error says why each has failed.
pub fn copy(text: &str, html: Option<&str>, setting: Option<&str>) -> Result<Receipt, String> {
    let flavour = if html.is_some() { Flavour::Rich } else { Flavour::Plain };
    let mut failures = Vec::new();
    for (route, locality) in routes::in_order(&Environment::detect(), setting, flavour)? {
        if let Err(cause) = copy_by(route, text, html) {
            failures.push(format!("{} {cause}", route.name));
            continue;
        }
        let hint = if locality == Locality::Remote {
            Some("that is the clipboard of the machine that you are connected to")
        } else if route.drops_plain_text(flavour) {
            Some("this is HTML alone; for a plain text field, ask for `text`")
        } else if route.clipboard == Clipboard::Terminal {
            Some("terminals do not confirm it; if it does not paste, add `file`")
        } else {
            None
        };
        let verb = if route.clipboard == Clipboard::Terminal { "sent" } else { "copied" };
        let hints = Vec::from_iter(hint.map(String::from));
        return Ok(Receipt { hints, ..Receipt::new(verb, "with", route.name.into()) });
    }
    if failures.is_empty() {
        failures.push("there is no display (DISPLAY, WAYLAND_DISPLAY), tmux or terminal".into());
    }
    Err(failures.join("; "))
}

fn copy_by(route: &Route, text: &str, html: Option<&str>) -> Result<(), String> {
    // Programs on Windows expect CRLF in pasted text.
    let is_for_windows =
        route.clipboard == Clipboard::Windows || cfg!(windows) && route.method == Method::Native;
    let text =
        if is_for_windows { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.into() };
    let is_app = route.clipboard == Clipboard::Android;
    let timeout = if is_app { process::LONG_TIMEOUT } else { process::TIMEOUT };
    match (&route.method, html) {
        (Method::Native, html) => native(route.clipboard, text, html.map(String::from)),
        (Method::PowerShell, html) => powershell::copy(text, html),
        (Method::Program { text_args, .. }, None) => {
            process::feed(Command::new(route.name).args(*text_args), text, timeout)
        }
        (Method::Program { html_args: Some(args), .. }, Some(html)) => {
            process::feed(Command::new(route.name).args(*args), with_charset(html), timeout)
        }
        (Method::Osc52, None) => process::with_timeout(move || osc52::send(&text)),
        (_, Some(_)) => Err("carries only plain text".into()),
    }
}

/// Declares the HTML as UTF-8. On X11 and Wayland, browsers would otherwise read it as Latin-1.
fn with_charset(html: &str) -> String {
    format!("<meta charset=\"utf-8\">{html}")
}

#[cfg(any(windows, target_os = "macos"))]
fn native(_: Clipboard, text: String, html: Option<String>) -> Result<(), String> {
    use copypasta::{ClipboardContext, ClipboardProvider};
    let set = move || match html {
        None => ClipboardContext::new()?.set_contents(text),
        Some(html) => Ok(arboard::Clipboard::new()?.set_html(html, Some(text))?),
    };
    process::with_timeout(move || set().map_err(|cause| format!("failed: {cause}")))
}

#[cfg(all(unix, not(any(target_os = "macos", target_os = "android"))))]
fn native(clipboard: Clipboard, text: String, html: Option<String>) -> Result<(), String> {
    let html = html.map(|html| with_charset(&html));
    holder::start(&holder::Offer { on_wayland: clipboard == Clipboard::Wayland, text, html })
}

#[cfg(target_os = "android")]
fn native(_: Clipboard, _text: String, _html: Option<String>) -> Result<(), String> {
    Err("does not work on Android".into())
}
