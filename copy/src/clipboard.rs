//! Tries each route to the clipboard in turn.

#[cfg(all(unix, not(any(target_os = "macos", target_os = "android"))))]
pub mod holder;
mod osc52;
mod powershell;
mod process;
mod routes;

use std::process::Command;

use self::routes::{Clipboard, Environment, Locality, Method, Route};
use crate::receipt::Receipt;

/// Where there is `html`, a route has to carry it. `setting` names the only route to try, unless it
/// is `auto`. An error says why each failed.
pub fn copy(text: &str, html: Option<&str>, setting: Option<&str>) -> Result<Receipt, String> {
    let is_rich = html.is_some();
    let mut failures = Vec::new();
    for (route, locality) in routes::in_order(&Environment::detect(), setting, is_rich)? {
        if let Err(cause) = attempt(route, text, html) {
            failures.push(format!("{} {cause}", route.name));
            continue;
        }
        let hint = match route.clipboard {
            _ if locality == Locality::Remote => {
                Some("that is the clipboard of the machine that you are connected to")
            }
            _ if is_rich && route.offers_html_alone() => {
                Some("this is HTML alone; for a plain text field, ask for `text`")
            }
            Clipboard::Terminal => {
                Some("terminals do not confirm it; if it does not paste, add `file`")
            }
            _ => None,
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

/// An error reads on from the route's name.
fn attempt(route: &Route, text: &str, html: Option<&str>) -> Result<(), String> {
    let text = if route.clipboard == Clipboard::Windows
        || cfg!(windows) && route.method == Method::Native
    {
        text.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        text.into()
    };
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

/// On X11 and Wayland, browsers take HTML without a charset for Latin-1.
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
    holder::start(clipboard == Clipboard::Wayland, text, html)
}

#[cfg(target_os = "android")]
fn native(_: Clipboard, _text: String, _html: Option<String>) -> Result<(), String> {
    Err("does not work on Android".into())
}
