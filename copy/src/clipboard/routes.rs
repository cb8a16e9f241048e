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

/// Which clipboard a route leads to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clipboard {
    /// The clipboard of macOS or Windows, when this program is built for that system.
    System,
    /// The clipboard of Windows, which a Linux program in WSL can reach too.
    Windows,
    Android,
    Wayland,
    X11,
    Tmux,
    Terminal,
}

/// How a route reaches its clipboard.
#[derive(PartialEq)]
pub(super) enum Method {
    /// Through a library, with no other program.
    Native,
    PowerShell,
    /// The program that the route is named after, which reads standard input.
    Program {
        text_args: &'static [&'static str],
        /// The arguments for HTML, if the program can carry it. A program offers only one type at a
        /// time, so the HTML then has no plain text beside it.
        html_args: Option<&'static [&'static str]>,
    },
    Osc52,
}

/// Whose clipboard a route leads to, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Locality {
    /// That of the machine at which the user sits.
    Local,
    /// The user's too, but only if their terminal allows programs to set it.
    Terminal,
    /// That of the far end of an SSH connection, from which the user can hardly paste.
    Remote,
}

/// What is being copied.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flavour {
    Plain,
    /// HTML, with plain text beside it for programs that take no HTML.
    Rich,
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
        // Without `--type`, wl-copy would guess a type from the content.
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
    /// Whether the route would offer rich text as HTML alone, which a plain text field cannot paste.
    pub fn drops_plain_text(&self, flavour: Flavour) -> bool {
        flavour == Flavour::Rich
            && matches!(self.method, Method::Program { html_args: Some(_), .. })
    }
}

/// The routes to try, best first.
///
/// If `setting` names a route, only that one is tried. For rich text it stands for every route to
/// the same clipboard, since the named one may not carry HTML, or only without the plain text.
pub(super) fn in_order(
    environment: &Environment,
    setting: Option<&str>,
    flavour: Flavour,
) -> Result<Vec<(&'static Route, Locality)>, String> {
    let chosen = match setting.unwrap_or("").trim().to_ascii_lowercase().as_str() {
        "" | "auto" => None,
        "osascript" => Some(named("native")?),
        name => Some(named(name)?),
    };
    let locality = |route: &Route| match chosen {
        None => environment.locality(route),
        Some(chosen) => {
            let stands_in = flavour == Flavour::Rich && route.clipboard == chosen.clipboard;
            (route.name == chosen.name || stands_in).then_some(Locality::Local)
        }
    };
    let mut routes: Vec<_> =
        ROUTES.iter().filter_map(|route| Some((route, locality(route)?))).collect();
    routes.sort_by_key(|&(route, locality)| (locality, route.drops_plain_text(flavour)));
    Ok(routes)
}

fn named(name: &str) -> Result<&'static Route, String> {
    ROUTES.iter().find(|route| route.name == name).ok_or_else(|| {
        let names: Vec<_> = ROUTES.iter().map(|route| route.name).collect();
        format!("copy.json sets \"clipboard\" to \"{name}\", which is none of {}", names.join(", "))
    })
}

/// What decides which routes can work. The tests make up their own.
pub(super) struct Environment<'a> {
    os: &'a str,
    is_ssh: bool,
    /// Reads an environment variable. An empty one counts as not set.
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

    /// Whose clipboard the route would reach from here, or `None` if it cannot work here.
    fn locality(&self, route: &Route) -> Option<Locality> {
        let is_set = |name| (self.variable)(name).is_some();
        let has_system_clipboard = matches!(self.os, "macos" | "windows");
        let this_machine = if self.is_ssh { Locality::Remote } else { Locality::Local };
        match route.clipboard {
            Clipboard::System => has_system_clipboard.then_some(this_machine),
            // The builds for macOS and Windows have no library for X11 or Wayland.
            _ if route.method == Method::Native && has_system_clipboard => None,
            Clipboard::Windows => {
                let in_wsl = is_set("WSL_DISTRO_NAME") || is_set("WSL_INTEROP");
                (self.os == "windows" || in_wsl).then_some(this_machine)
            }
            Clipboard::Android => {
                (self.os == "android" || is_set("TERMUX_VERSION")).then_some(this_machine)
            }
            Clipboard::Wayland => is_set("WAYLAND_DISPLAY").then_some(this_machine),
            Clipboard::X11 => {
                // A display with a host, such as `localhost:10.0`, is one that SSH forwards to the user.
                let has_host = !(self.variable)("DISPLAY")?.starts_with([':', '/']);
                Some(if has_host { Locality::Local } else { this_machine })
            }
            Clipboard::Tmux => is_set("TMUX").then_some(Locality::Terminal),
            Clipboard::Terminal => {
                ((self.variable)("TERM")? != "dumb").then_some(Locality::Terminal)
            }
        }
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

/// The environment of the tmux client, as `NAME=value` entries with a NUL or a space between them.
/// Returns `None` if no client is attached, or if its environment cannot be read.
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

    /// The names of the routes in order. `variables` holds `NAME=value` pairs between spaces.
    fn order(os: &str, variables: &str, setting: &str, flavour: Flavour) -> String {
        let variable = &|name: &str| {
            variables
                .split(' ')
                .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.into()))
        };
        let routes = in_order(
            &Environment { os, is_ssh: variable("SSH_TTY").is_some(), variable },
            Some(setting),
            flavour,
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
            assert_eq!(order(os, variables, "auto", Flavour::Plain), expected);
        }
    }

    #[test]
    fn html_alone_is_the_last_resort() {
        let both = "WAYLAND_DISPLAY=w DISPLAY=:0";
        assert_eq!(order("linux", both, "", Flavour::Rich), "wayland xsel x11 wl-copy xclip");
        assert_eq!(order("linux", both, "wl-copy", Flavour::Rich), "wayland wl-copy");
    }

    #[test]
    fn every_name_that_the_setting_takes_gives_its_route() {
        for route in ROUTES {
            assert_eq!(order("linux", "", &route.name.to_uppercase(), Flavour::Plain), route.name);
        }
        assert_eq!(order("macos", "", "osascript", Flavour::Rich), "native");
    }
}
