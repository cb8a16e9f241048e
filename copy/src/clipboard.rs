//! Tries each way to the clipboard in turn.

mod osc52;
mod routes;
mod run;
mod windows_html;
#[cfg(all(unix, not(any(target_os = "macos", target_os = "android"))))]
pub mod x11_holder;

use self::routes::{Reach, Route, Surroundings, Way};
use crate::error::Error;

pub struct Content {
    pub text: String,
    /// Where there is rich text, a route has to carry it.
    pub html: Option<String>,
}

/// The route that took the content.
pub struct Delivered {
    pub name: &'static str,
    /// "sent" where nothing confirms the copy.
    pub verb: &'static str,
    pub note: Option<&'static str>,
}

/// `forced` names the only route to try.
pub fn copy(content: &Content, forced: Option<&str>) -> Result<Delivered, Error> {
    let instead = if content.html.is_some() { "html file" } else { "file" };
    let fail = |why| Error::NoClipboard { why, instead };
    let mut failures = Vec::new();
    for (route, reach) in candidates(&Surroundings::detect(), forced).map_err(fail)? {
        match attempt(route, content) {
            Ok(()) => {
                let note = match reach {
                    Reach::RemoteMachine => {
                        Some("that is the clipboard of the machine that you are connected to")
                    }
                    _ => route.note,
                };
                let verb = if matches!(route.text, Some(Way::Osc52)) { "sent" } else { "copied" };
                return Ok(Delivered { name: route.name, verb, note });
            }
            Err(cause) => failures.push(format!("{} {cause}", route.name)),
        }
    }
    if failures.is_empty() {
        failures.push("there is no display (DISPLAY, WAYLAND_DISPLAY), tmux or terminal".into());
    }
    Err(fail(failures.join("; ")))
}

fn candidates(
    surroundings: &Surroundings,
    forced: Option<&str>,
) -> Result<Vec<(&'static Route, Reach)>, String> {
    let Some(name) =
        forced.map(str::trim).filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("auto"))
    else {
        let mut open: Vec<_> = routes::ALL
            .iter()
            .filter_map(|route| Some((route, (route.reach)(surroundings)?)))
            .collect();
        open.sort_by_key(|&(_, reach)| reach);
        return Ok(open);
    };
    let route = routes::ALL.iter().find(|route| route.name.eq_ignore_ascii_case(name)).ok_or_else(
        || {
            let names: Vec<_> = routes::ALL.iter().map(|route| route.name).collect();
            format!(
                "copy.json sets \"clipboard\" to \"{name}\", which is none of {}",
                names.join(", ")
            )
        },
    )?;
    Ok(vec![(route, Reach::User)])
}

fn attempt(route: &Route, content: &Content) -> Result<(), String> {
    let (way, input) = match (&content.html, &route.text, &route.html) {
        (None, Some(way), _) => (way, content.text.clone()),
        (Some(html), _, Some((way, pack))) => (way, pack(html, &content.text)),
        (None, None, _) => return Err("carries only rich text".into()),
        (Some(_), _, None) => return Err("carries only plain text".into()),
    };
    match way {
        Way::Program { program, args, patience } => {
            run::feed(std::process::Command::new(program).args(*args), input, *patience)
        }
        Way::Osc52 => run::within_deadline(move || osc52::send(&input)),
        Way::Copypasta => copypasta(input),
    }
}

#[cfg(any(windows, target_os = "macos"))]
fn copypasta(text: String) -> Result<(), String> {
    use copypasta::{ClipboardContext, ClipboardProvider};
    let set = move || ClipboardContext::new()?.set_contents(text);
    run::within_deadline(move || set().map_err(|cause| format!("failed: {cause}")))
}

/// On X11 the text lives only as long as the process that set it.
#[cfg(all(unix, not(any(target_os = "macos", target_os = "android"))))]
fn copypasta(text: String) -> Result<(), String> {
    run::feed(&mut x11_holder::starter(), text, run::PATIENCE)
}

#[cfg(target_os = "android")]
fn copypasta(_text: String) -> Result<(), String> {
    Err("does not work on Android".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(os: &'static str, variables: &[(&str, &str)]) -> String {
        let lookup = |name: &str| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned())
        };
        let routes =
            candidates(&Surroundings::from_variables(os, lookup), None).expect("nothing is forced");
        routes.iter().map(|(route, _)| route.name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_users_own_machine_comes_first() {
        let (ssh, terminal) = (("SSH_CONNECTION", "x"), ("TERM", "xterm"));
        assert_eq!(order("macos", &[terminal]), "native osascript osc52");
        assert_eq!(order("windows", &[]), "native powershell");
        assert_eq!(order("macos", &[ssh, terminal, ("TMUX", "x")]), "tmux osc52 native osascript");
        assert_eq!(
            order("linux", &[("WSL_DISTRO_NAME", "x"), ("WAYLAND_DISPLAY", "w")]),
            "powershell wl-copy"
        );
        assert_eq!(order("linux", &[("DISPLAY", ":0"), ("TMUX", "x")]), "xclip xsel x11 tmux");
        assert_eq!(order("linux", &[ssh, terminal, ("DISPLAY", ":0")]), "osc52 xclip xsel x11");
        assert_eq!(
            order("linux", &[ssh, terminal, ("DISPLAY", "localhost:10.0")]),
            "xclip xsel x11 osc52"
        );
        assert_eq!(order("linux", &[("TERM", "dumb")]), "");
    }
}
