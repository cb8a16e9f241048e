//! The routes to a clipboard, as data, and the order in which to try them.

use std::process::Command;
use std::{env, fs};

use super::process;

pub(super) struct Route {
    /// What replies and the `clipboard` setting call it.
    pub name: &'static str,
    pub clipboard: Clipboard,
    pub method: Method,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clipboard {
    /// That of macOS or Windows, from a program of that system.
    System,
    /// That of Windows, also from WSL.
    Windows,
    Android,
    Wayland,
    X11,
    Tmux,
    Terminal,
}

#[derive(PartialEq)]
pub(super) enum Method {
    /// Through a library, with no other program.
    Native,
    PowerShell,
    /// The program that the route is named after, which reads standard input.
    Program {
        text_args: &'static [&'static str],
        /// Such a program offers one type, so HTML has no plain text beside it.
        html_args: Option<&'static [&'static str]>,
    },
    Osc52,
}

/// Whose clipboard a route leads to, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Locality {
    Local,
    /// The user's, if their terminal agrees.
    Terminal,
    /// The far end of an SSH connection.
    Remote,
}

const fn program(
    text_args: &'static [&'static str],
    html_args: Option<&'static [&'static str]>,
) -> Method {
    Method::Program { text_args, html_args }
}

/// Among routes of the same locality, the earlier is tried first.
const ROUTES: &[Route] = &[
    Route { name: "native", clipboard: Clipboard::System, method: Method::Native },
    Route { name: "powershell", clipboard: Clipboard::Windows, method: Method::PowerShell },
    Route {
        name: "termux-clipboard-set",
        clipboard: Clipboard::Android,
        method: program(&[], None),
    },
    Route {
        name: "wl-copy",
        clipboard: Clipboard::Wayland,
        // Without a type it guesses one from the content.
        method: program(&["--type", "text/plain;charset=utf-8"], Some(&["--type", "text/html"])),
    },
    Route { name: "wayland", clipboard: Clipboard::Wayland, method: Method::Native },
    Route {
        name: "xclip",
        clipboard: Clipboard::X11,
        method: program(
            &["-selection", "clipboard"],
            Some(&["-selection", "clipboard", "-t", "text/html"]),
        ),
    },
    Route {
        name: "xsel",
        clipboard: Clipboard::X11,
        method: program(&["--clipboard", "--input"], None),
    },
    Route { name: "x11", clipboard: Clipboard::X11, method: Method::Native },
    Route {
        name: "tmux",
        clipboard: Clipboard::Tmux,
        method: program(&["load-buffer", "-w", "-"], None),
    },
    Route { name: "osc52", clipboard: Clipboard::Terminal, method: Method::Osc52 },
];

impl Route {
    pub fn offers_html_alone(&self) -> bool {
        matches!(self.method, Method::Program { html_args: Some(_), .. })
    }
}

/// The routes to try. For rich text, a route that the `setting` names stands for all routes to
/// its clipboard, and those that offer plain text beside the HTML come first.
pub(super) fn in_order(
    environment: &Environment,
    setting: Option<&str>,
    is_rich: bool,
) -> Result<Vec<(&'static Route, Locality)>, String> {
    let chosen = match setting.unwrap_or("").trim().to_ascii_lowercase().as_str() {
        "" | "auto" => None,
        "osascript" => Some(named("native")?),
        name => Some(named(name)?),
    };
    let locality = |route: &Route| match chosen {
        None => environment.locality(route),
        Some(chosen) => (route.name == chosen.name
            || is_rich && route.clipboard == chosen.clipboard)
            .then_some(Locality::Local),
    };
    let mut routes: Vec<_> =
        ROUTES.iter().filter_map(|route| Some((route, locality(route)?))).collect();
    routes.sort_by_key(|&(route, locality)| (locality, is_rich && route.offers_html_alone()));
    Ok(routes)
}

fn named(name: &str) -> Result<&'static Route, String> {
    ROUTES.iter().find(|route| route.name == name).ok_or_else(|| {
        let names: Vec<_> = ROUTES.iter().map(|route| route.name).collect();
        format!("copy.json sets \"clipboard\" to \"{name}\", which is none of {}", names.join(", "))
    })
}

pub(super) struct Environment<'a> {
    os: &'a str,
    is_ssh: bool,
    variable: &'a dyn Fn(&str) -> Option<String>,
}

impl Environment<'_> {
    pub fn detect() -> Self {
        Self {
            os: env::consts::OS,
            is_ssh: is_over_ssh(),
            variable: &|name| env::var(name).ok().filter(|value| !value.is_empty()),
        }
    }

    /// `None` where the route cannot work.
    fn locality(&self, route: &Route) -> Option<Locality> {
        let any = |names: &[&str]| names.iter().any(|name| (self.variable)(name).is_some());
        let has_system_clipboard = matches!(self.os, "macos" | "windows");
        let this_machine = if self.is_ssh { Locality::Remote } else { Locality::Local };
        let (applies, locality) = match route.clipboard {
            Clipboard::System => (has_system_clipboard, this_machine),
            _ if route.method == Method::Native && has_system_clipboard => return None,
            Clipboard::Windows => {
                (self.os == "windows" || any(&["WSL_DISTRO_NAME", "WSL_INTEROP"]), this_machine)
            }
            Clipboard::Android => (self.os == "android" || any(&["TERMUX_VERSION"]), this_machine),
            Clipboard::Wayland => (any(&["WAYLAND_DISPLAY"]), this_machine),
            Clipboard::X11 if (self.variable)("DISPLAY")?.starts_with([':', '/']) => {
                (true, this_machine)
            }
            // A display with a host is one that SSH forwards to the user.
            Clipboard::X11 => (true, Locality::Local),
            Clipboard::Tmux => (any(&["TMUX"]), Locality::Terminal),
            Clipboard::Terminal => ((self.variable)("TERM")? != "dumb", Locality::Terminal),
        };
        applies.then_some(locality)
    }
}

const SSH_VARIABLES: [&str; 3] = ["SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"];

/// Whether the user sits at another machine.
///
/// In tmux our own environment only says where zot was started. The user may have attached from
/// somewhere else since, so there the client that was last typed in decides.
fn is_over_ssh() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if is_set("TMUX")
        && let Ok(Some(environment)) = process::with_timeout(|| Ok(tmux_client_environment()))
    {
        let mut entries = environment.split(['\0', ' ']).filter_map(|entry| entry.split_once('='));
        return entries.any(|(name, value)| SSH_VARIABLES.contains(&name) && !value.is_empty());
    }
    SSH_VARIABLES.into_iter().any(is_set)
}

/// `None` where no client is attached.
fn tmux_client_environment() -> Option<String> {
    let output = |program, args: &[&str]| {
        let output = Command::new(program).args(args).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let id: u32 =
        output("tmux", &["display-message", "-p", "#{client_pid}"])?.trim().parse().ok()?;
    if cfg!(target_os = "macos") {
        return output("ps", &["-Eww", "-o", "command=", "-p", &id.to_string()]);
    }
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{id}/environ")).ok()?).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `variables` is `NAME=value` pairs between spaces.
    fn order(os: &str, variables: &str, setting: &str, is_rich: bool) -> String {
        let variable = &|name: &str| {
            variables
                .split(' ')
                .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.into()))
        };
        let routes = in_order(
            &Environment { os, is_ssh: variable("SSH_TTY").is_some(), variable },
            Some(setting),
            is_rich,
        )
        .expect(setting);
        routes.iter().map(|(route, _)| route.name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_users_own_machine_comes_first() {
        for (os, variables, expected) in [
            ("macos", "TERM=xterm DISPLAY=/tmp/x", "native xclip xsel osc52"),
            ("windows", "", "native powershell"),
            ("macos", "SSH_TTY=x TERM=xterm TMUX=x", "tmux osc52 native"),
            ("linux", "WSL_DISTRO_NAME=x WAYLAND_DISPLAY=w", "powershell wl-copy wayland"),
            ("linux", "DISPLAY=:0 TMUX=x", "xclip xsel x11 tmux"),
            ("linux", "SSH_TTY=x TERM=xterm DISPLAY=:0", "osc52 xclip xsel x11"),
            ("linux", "SSH_TTY=x TERM=xterm DISPLAY=localhost:10.0", "xclip xsel x11 osc52"),
            ("linux", "TERM=dumb", ""),
        ] {
            assert_eq!(order(os, variables, "auto", false), expected);
        }
    }

    #[test]
    fn html_alone_is_the_last_resort() {
        let both = "WAYLAND_DISPLAY=w DISPLAY=:0";
        assert_eq!(order("linux", both, "", true), "wayland xsel x11 wl-copy xclip");
        assert_eq!(order("linux", both, "wl-copy", true), "wayland wl-copy");
    }

    #[test]
    fn every_name_that_the_setting_takes_gives_its_route() {
        for route in ROUTES {
            assert_eq!(order("linux", "", &route.name.to_uppercase(), false), route.name);
        }
        assert_eq!(order("macos", "", "osascript", true), "native");
    }
}
