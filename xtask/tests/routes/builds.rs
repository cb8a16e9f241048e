//! Each way to install, with real builds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use fake_zot::{FakeHost, Sandbox};

use crate::support::{
    PLAIN_PATH, extension, install_folder, names_in, refusal_after_build, root, run, start,
};

/// An extension, and a way to see that it runs.
struct Leaf {
    name: &'static str,
    command: &'static str,
    /// A part of the reply to `command`.
    reply: &'static str,
}

const LEAVES: [Leaf; 3] = [
    Leaf { name: "scratchpad", command: "/note hello", reply: "noted (#" },
    Leaf { name: "copy", command: "/copy help", reply: "WHAT" },
    Leaf { name: "skill-cmds", command: "/skill-cmds", reply: "0 commands" },
];

/// Shortens the builds that start from nothing in a sandbox. Builds in the real checkout use the
/// real profile, since their output is kept between runs.
const UNOPTIMISED: [(&str, &str); 1] = [("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")];

/// Shortens the builds of packages in a sandbox, which would otherwise take minutes each. This is
/// a config file for cargo, because no variable can override the settings for `"*"`.
const UNOPTIMISED_DIST: &str = r#"
[profile.dist]
lto = false
codegen-units = 16
package."*".opt-level = 0
"#;

/// Makes git blind to whether a file is executable, as it is on Windows.
const WITHOUT_FILE_MODES: [(&str, &str); 3] = [
    ("GIT_CONFIG_COUNT", "1"),
    ("GIT_CONFIG_KEY_0", "core.fileMode"),
    ("GIT_CONFIG_VALUE_0", "false"),
];

fn git(folder: &Path, args: &[&str]) -> String {
    run(Command::new("git").args(args).current_dir(folder))
}

/// `cargo xtask` in `checkout`, for the sandbox's zot.
fn xtask(sandbox: &Sandbox, checkout: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command
        .env("CARGO_MANIFEST_DIR", checkout.join("xtask"))
        .env("ZOT_HOME", sandbox.path("state"));
    command
        .env("HOME", sandbox.path("home"))
        .envs(rust_homes())
        .current_dir(sandbox.path("project"));
    if checkout != root() {
        command.envs(UNOPTIMISED).env("CARGO_TARGET_DIR", sandbox.path("target"));
    }
    command
}

fn rust_homes() -> [(&'static str, PathBuf); 2] {
    let home = |name, default| {
        (
            name,
            env::var_os(name)
                .map_or_else(|| env::home_dir().unwrap_or_default().join(default), PathBuf::from),
        )
    };
    [home("CARGO_HOME", ".cargo"), home("RUSTUP_HOME", ".rustup")]
}

/// Makes a repository of the working tree as it is now, with its uncommitted changes.
fn checkout(sandbox: &Sandbox) -> PathBuf {
    sandbox.write(".cargo/config.toml", UNOPTIMISED_DIST);
    let to = sandbox.path("checkout");
    fs::create_dir(&to).expect("a writable sandbox");
    let script = r#"git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$0""#;
    run(Command::new("sh").args(["-c", script]).arg(&to).current_dir(root()));
    for args in [&["init"][..], &["add", "--all"], &["commit", "--message", "all"]] {
        git(&to, args);
    }
    to
}

fn let_it_build_itself(sandbox: &Sandbox, folder: &Path, line: &str) {
    let mut launch = extension(sandbox, folder, env!("PATH"));
    launch.envs(rust_homes()).envs(UNOPTIMISED);
    let mut zot = FakeHost::start_with(&mut launch, &sandbox.hello_ack(&[]));
    let reply = refusal_after_build(&mut zot, line, Duration::from_mins(20));
    let log = fs::read_to_string(folder.join("built/log")).unwrap_or_default();
    assert!(reply.contains("built. Run /reload-ext"), "{reply}\n{log}");
}

fn reply_without_rust(sandbox: &Sandbox, folder: &Path, line: &str) -> String {
    start(sandbox, folder, PLAIN_PATH).command(line).text()
}

fn assert_readme_links_lead_somewhere(folder: &Path) {
    let readme = fs::read_to_string(folder.join("README.md")).expect("a README");
    let targets = readme.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
    let files: Vec<_> = targets.filter(|target| !target.starts_with("https:")).collect();
    assert!(!files.is_empty());
    for file in files {
        assert!(file.is_empty() || folder.join(file).is_file(), "the README links to {file}");
    }
}

/// `cargo xtask install` builds xtask and then the extension. If they need a crate with different
/// features, cargo builds it twice while the user waits.
#[test]
#[ignore = "runs cargo"]
fn xtask_and_each_extension_share_one_build_of_their_common_crates() {
    let crates = |package: &str| {
        let mut tree = Command::new(env!("CARGO"));
        tree.args(["tree", "--edges=no-dev", "--prefix=none", "--format={p}|{f}", "-p", package]);
        run(tree.current_dir(root())).replace(" (*)", "")
    };
    let of_xtask = crates("xtask");
    for Leaf { name, .. } in LEAVES {
        for line in crates(&format!("zot-{name}")).lines() {
            let (package, _) = line.split_once('|').expect("a crate and its features");
            let is_common = of_xtask.lines().any(|other| other.starts_with(package));
            assert!(!is_common || of_xtask.lines().any(|other| other == line), "{name}: {line}");
        }
    }
}

#[test]
#[ignore = "builds all three from source"]
fn a_subdirectory_builds_itself_after_the_clone_is_gone() {
    let sandbox = Sandbox::default();
    let clone = checkout(&sandbox);
    let folders = LEAVES.map(|leaf| install_folder(&sandbox, &clone.join(leaf.name)));
    fs::remove_dir_all(clone).expect("a removable clone");
    for (folder, Leaf { command, reply, .. }) in folders.iter().zip(LEAVES) {
        assert!(reply_without_rust(&sandbox, folder, command).contains("Install Rust"));
        let_it_build_itself(&sandbox, folder, command);
        assert_eq!(names_in(&folder.join("built")).len(), 1, "only the binary stays");
        assert!(reply_without_rust(&sandbox, folder, command).contains(reply));
    }
}

/// These three checks are one test so that they share one build of each extension.
#[test]
#[ignore = "builds all three from source; needs tar and sha256sum"]
fn packages_and_published_repositories_run_without_rust_and_are_never_stale() {
    let sandbox = Sandbox::default();
    let source = checkout(&sandbox);
    each_archive_has_its_checksum_and_installs(&sandbox, &source);
    each_published_repository_runs(&sandbox, &source);
    changed_sources_never_run_the_old_binary(&sandbox, &source);
    assert!(sandbox.path("target/dist").exists() && !sandbox.path("target/release").exists());
}

fn each_archive_has_its_checksum_and_installs(sandbox: &Sandbox, source: &Path) {
    let out = sandbox.path("packages");
    let printed = run(xtask(sandbox, source).args(["package", "--out"]).arg(&out));
    let archives = printed.lines().filter(|line| line.contains(".tar.gz"));
    for (archive, leaf) in archives.zip(LEAVES) {
        let checksum = format!("{archive}.sha256");
        run(Command::new("sha256sum").args(["--check", &checksum]).current_dir(&out));
        run(Command::new("tar").args(["-xf", archive]).current_dir(sandbox.path("home")));
        let folder = install_folder(sandbox, &sandbox.path("home").join(leaf.name));
        assert_readme_links_lead_somewhere(&folder);
        assert!(reply_without_rust(sandbox, &folder, leaf.command).contains(leaf.reply));
    }
    assert_eq!(names_in(&sandbox.path("state/extensions")).len(), LEAVES.len());
}

fn repository_url(sandbox: &Sandbox, name: &str) -> String {
    format!("file://{}", sandbox.path(&format!("zot-{name}.git")).display())
}

fn publish(sandbox: &Sandbox, source: &Path, name: &str) -> Command {
    let mut command = xtask(sandbox, source);
    command.envs(WITHOUT_FILE_MODES).args(["publish", name, "--to"]);
    command.arg(repository_url(sandbox, name));
    command
}

/// Leaves a clone of each repository in `state/NAME`.
fn each_published_repository_runs(sandbox: &Sandbox, source: &Path) {
    for Leaf { name, command, reply } in LEAVES {
        let url = repository_url(sandbox, name);
        git(&sandbox.path(""), &["init", "--bare", &format!("zot-{name}.git")]);
        run(&mut publish(sandbox, source, name));
        git(&sandbox.path("state"), &["clone", "--depth", "1", &url, name]);
        let installed = sandbox.path("state").join(name);
        assert!(reply_without_rust(sandbox, &installed, command).contains(reply));
        assert_eq!(git(&installed, &["status", "--porcelain"]), "", "a start changes nothing");
        assert_readme_links_lead_somewhere(&installed);
        let readme = sandbox.read(&format!("state/{name}/README.md"));
        assert!(readme.contains(&format!("`zot ext install {url}`")), "{readme}");
        assert_eq!(git(&installed, &["ls-files", "*tests*", "*.snap", "*fake-zot*"]), "");
    }
}

/// First the maintainer changes the sources of the published scratchpad, and then its user does.
fn changed_sources_never_run_the_old_binary(sandbox: &Sandbox, source: &Path) {
    let installed = sandbox.path("state/scratchpad");
    let out = sandbox.path("packages");
    let package = || run(xtask(sandbox, source).args(["package", "scratchpad", "--out"]).arg(&out));
    let archive = package().lines().last().expect("the archive's path").to_owned();
    let mut publish_archive = publish(sandbox, source, "scratchpad");
    publish_archive.args(["--with", &archive]);

    let main = "checkout/scratchpad/src/main.rs";
    let opening = "fn main() -> std::process::ExitCode {";
    let changed = format!(r#"{opening} eprintln!("newer sources");"#);
    sandbox.write(main, sandbox.read(main).replace(opening, &changed));
    let refused = publish_archive.output().expect("xtask starts");
    assert!(String::from_utf8_lossy(&refused.stderr).contains("package of these sources"));
    package();
    run(&mut publish_archive);
    git(&installed, &["pull", "--ff-only"]);
    assert!(reply_without_rust(sandbox, &installed, "/note again").contains("noted (#"));
    assert!(sandbox.read("state/log").contains("newer sources"));
    assert_eq!(names_in(&installed.join("bin")).len(), 1);

    let main = "state/scratchpad/src/main.rs";
    sandbox.write(main, sandbox.read(main).replace("newer sources", "the user's edit"));
    let reply = reply_without_rust(sandbox, &installed, "/note again");
    assert!(reply.contains("no binary for this system"), "{reply}");
    let_it_build_itself(sandbox, &installed, "/notes");
    assert!(reply_without_rust(sandbox, &installed, "/notes").contains("again"));
    assert!(sandbox.read("state/log").contains("the user's edit"));
}

#[test]
#[ignore = "builds all three from source"]
fn cargo_installs_the_shell_tools_from_git() {
    let sandbox = Sandbox::default();
    let url = format!("file://{}", checkout(&sandbox).display());
    for Leaf { name, .. } in LEAVES {
        let package = format!("zot-{name}");
        let mut install = Command::new(env!("CARGO"));
        install
            .args(["install", "--debug", "--locked", "--git", &url, &package, "--root"])
            .arg(sandbox.path("home"));
        run(install.arg("--target-dir").arg(sandbox.path("target")));
        assert!(
            run(sandbox.command(sandbox.path("home/bin").join(&package)).arg("--version"))
                .starts_with(&package)
        );
    }
}

#[test]
#[ignore = "makes release builds"]
fn xtask_installs_one_upgrades_it_while_it_runs_and_uninstalls_it() {
    let sandbox = Sandbox::default();
    let verb = |args: &[&str]| run(xtask(&sandbox, root()).args(args));
    let said = verb(&["install", "scratchpad"]);
    assert!(said.contains("installed scratchpad"), "{said}");
    assert_eq!(names_in(&sandbox.path("state/extensions")), ["scratchpad"]);
    let mut zot = start(&sandbox, &sandbox.path("state/extensions/scratchpad"), "");
    verb(&["install", "scratchpad"]);
    assert!(zot.command("/note kept").text().starts_with("noted (#1)"));
    verb(&["uninstall", "scratchpad"]);
    verb(&["install", "copy", "--project", "."]);
    assert!(
        names_in(&sandbox.path("state/extensions")).is_empty()
            && sandbox.path("project/.zot/extensions/copy").is_dir()
    );
    assert!(sandbox.read("project/.zot/scratchpad-notes.jsonl").contains("kept"));
}

#[test]
#[ignore = "runs cargo"]
fn the_demo_shows_all_three() {
    let shown = run(xtask(&Sandbox::default(), root()).arg("demo"));
    for part in
        ["[scratchpad] noted (#2)", "Review client.rs,", r"{{GET /u/\{id\}}}", "  make retry\n"]
    {
        assert!(shown.contains(part), "{part} is missing from {shown}");
    }
}
