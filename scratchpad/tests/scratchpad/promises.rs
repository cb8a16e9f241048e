//! A random run with real git, which holds the four promises of `docs/scratchpad-storage.md`.

use std::collections::BTreeSet;
use std::fs;

use fake_zot::{FakeHost, Sandbox};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::{PROGRAM, files_in, git, repository};

/// What one clone's notes should be. Every note's text is unique.
#[derive(Clone, Default)]
struct Checkout {
    folder: String,
    worktree: Option<String>,
    notes: BTreeSet<String>,
    /// What each undo step would bring back.
    steps: Vec<String>,
    lost: BTreeSet<String>,
    purged: BTreeSet<String>,
}

struct World {
    sandbox: Sandbox,
    random: Rng,
    /// The only texts that git may hold.
    shared: BTreeSet<String>,
    names: usize,
    log: Vec<String>,
}

#[test]
#[ignore = "needs git"]
fn a_random_run_with_git_keeps_the_promises() {
    let seeds = std::env::var("SEEDS").map_or(4, |seeds| seeds.parse().expect("a number"));
    for seed in 0..seeds {
        let mut world = World {
            sandbox: repository(),
            random: Rng::with_seed(seed),
            shared: BTreeSet::new(),
            names: 0,
            log: vec![format!("seed {seed}")],
        };
        git(
            &world.sandbox,
            "project",
            "clone --bare . ../origin.git; remote add origin ../origin.git",
        );
        let mut checkouts = ["a", "b"].map(|folder| world.clone_at(folder));
        for _ in 0..150 {
            let [first, second] = &mut checkouts;
            let (checkout, other) =
                if world.random.bool() { (first, second) } else { (second, first) };
            match world.random.u8(..20) {
                0..9 => world.use_notes(checkout),
                9..18 => world.use_git(checkout),
                _ => world.move_or_copy(checkout, other),
            }
            // Several things may happen before scratchpad next looks.
            if world.random.u8(..3) == 0 {
                world.check(checkout);
            }
        }
        for checkout in &checkouts {
            world.check(checkout);
            world.commit(&checkout.folder);
        }
    }
}

impl World {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}x", self.names)
    }

    #[track_caller]
    fn require(&self, holds: bool, what: &str) {
        assert!(holds, "{what}\nafter:\n{}", self.log.join("\n"));
    }

    fn git(&mut self, folder: &str, lines: &str) -> String {
        self.log.push(format!("{folder}: git {lines}"));
        git(&self.sandbox, folder, lines)
    }

    fn clone_at(&mut self, folder: &str) -> Checkout {
        self.git("", &format!("clone origin.git {folder}"));
        Checkout { folder: folder.into(), ..Checkout::default() }
    }

    fn work_tree(&mut self, checkout: &Checkout) -> String {
        checkout.worktree.clone().filter(|_| self.random.bool()).unwrap_or(checkout.folder.clone())
    }

    /// The program, with one of two state folders.
    fn program(&mut self, is_extension: bool) -> std::process::Command {
        let mut command = if is_extension {
            self.sandbox.extension(PROGRAM)
        } else {
            self.sandbox.command(PROGRAM)
        };
        let state = self.sandbox.path(if self.random.bool() { "state" } else { "state/container" });
        command.env("PATH", env!("PATH")).env("ZOT_HOME", state);
        command
    }

    /// Gives the notices and the output.
    fn say(&mut self, work_tree: &str, line: &str) -> (String, String) {
        let folder = format!("{work_tree}{}", if self.random.bool() { "/pkg/api" } else { "" });
        let mut command = self.program(false);
        command.current_dir(self.sandbox.path(&folder)).args(line.split(' '));
        let output = command.output().expect("the program runs");
        let [told, text] =
            [output.stderr, output.stdout].map(|it| String::from_utf8_lossy(&it).into_owned());
        self.log.push(format!("{folder}: {line} → {told}{}", text.lines().next().unwrap_or("")));
        (told, text)
    }

    /// Compares the user's own notes with the model, and gives them with their numbers.
    fn check(&mut self, checkout: &Checkout) -> Vec<(u64, String)> {
        let work_tree = self.work_tree(checkout);
        let (told, text) = self.say(&work_tree, "list --json");
        self.require(!told.contains("gone") && !told.contains("cannot"), "an alarm");
        let all: Vec<Value> = serde_json::from_str(&text).expect("a JSON array");
        let own =
            |note: &Value| Some((note["number"].as_u64()?, note["text"].as_str()?.to_owned()));
        let own: Vec<_> = all.iter().filter_map(own).collect();
        let mut texts: Vec<_> = own.iter().map(|(_, text)| text).collect();
        texts.sort();
        let expected = &checkout.notes;
        self.require(
            texts.iter().copied().eq(expected),
            &format!("{texts:?} are not {expected:?}"),
        );
        own
    }

    /// Commits all that git will take, which must be no private note.
    fn commit(&mut self, work_tree: &str) {
        let patch =
            self.git(work_tree, "add -A; commit --allow-empty -m work; show --format= HEAD");
        let words = patch.split(|c: char| !c.is_alphanumeric());
        for word in words.filter(|word| word.starts_with("private")) {
            self.require(self.shared.contains(word), &format!("{word} was committed"));
        }
    }

    fn use_notes(&mut self, checkout: &mut Checkout) {
        let (work_tree, choice) = (self.work_tree(checkout), self.random.u8(..14));
        let mut picked = None;
        if (5..10).contains(&choice) {
            let own = self.check(checkout);
            picked = self.random.choice(own);
        }
        match (choice, picked) {
            (5 | 6, Some((number, text))) => {
                self.say(&work_tree, &format!("rm {number}"));
                checkout.notes.remove(&text);
                checkout.steps.push(text);
            }
            (7, Some((number, text))) if self.shared.insert(text.clone()) => {
                self.say(&work_tree, &format!("share {number}"));
                self.git(&work_tree, "add -f .zot/notes");
                self.commit(&work_tree);
                checkout.notes.remove(&text);
                checkout.steps.push(text);
            }
            (8 | 9, Some((_, text))) => {
                let file = self.say(&work_tree, "where").1;
                let rows = fs::read_to_string(file.trim_end()).expect("the notes");
                let kept: String =
                    rows.split_inclusive('\n').filter(|row| !row.contains(&text)).collect();
                fs::write(file.trim_end(), kept).expect("the notes");
                checkout.notes.remove(&text);
                checkout.lost.insert(text);
                let (told, erased) = self.say(&work_tree, "purge");
                self.require(told.contains("gone") && erased.is_empty(), "a loss went untold");
            }
            (10, _) => {
                self.say(&work_tree, "undo");
                checkout.notes.extend(checkout.steps.pop());
                self.commit(&work_tree);
            }
            (11, _) => {
                self.say(&work_tree, "recover");
                checkout.notes.append(&mut checkout.lost);
            }
            (12, _) => self.purge(checkout, &work_tree),
            _ => {
                let text = self.name("private");
                let mut hello = self.sandbox.hello_ack(&[]);
                hello["cwd"] = json!(self.sandbox.path(&work_tree));
                let mut window = FakeHost::start_with(&mut self.program(true), &hello);
                let reply = window.command(&format!("/note {text}")).text();
                self.log.push(format!("{work_tree}: /note → {reply}"));
                self.require(reply.starts_with("noted") && !reply.contains("gone"), "not noted");
                checkout.notes.insert(text);
            }
        }
    }

    fn purge(&mut self, checkout: &mut Checkout, work_tree: &str) {
        let (_, reply) = self.say(work_tree, "purge");
        self.require(reply.starts_with("erased"), "purge stopped");
        checkout.purged.extend(checkout.steps.drain(..));
        checkout.purged.append(&mut checkout.lost);
        let folders = [&checkout.folder, "state"].into_iter().chain(checkout.worktree.as_deref());
        for file in folders.flat_map(|folder| files_in(&self.sandbox.path(folder))) {
            let content = String::from_utf8_lossy(&fs::read(&file).expect("a file")).into_owned();
            for text in checkout.purged.difference(&self.shared) {
                self.require(!content.contains(text), &format!("{text} is in {}", file.display()));
            }
        }
    }

    fn use_git(&mut self, checkout: &mut Checkout) {
        let (folder, work_tree) = (checkout.folder.clone(), self.work_tree(checkout));
        let lines = match self.random.u8(..16) {
            0..3 => return self.commit(&work_tree),
            3..6 => "clean -fdx".into(),
            6..9 => "pull --no-edit origin main; push origin HEAD:main".into(),
            9 | 10 => {
                let start = if self.random.bool() { "HEAD" } else { "origin/main" };
                format!("checkout -b {} {start}", self.name("branch"))
            }
            11 => "merge --no-edit main".into(),
            12 => return self.change_upstream(),
            _ => {
                let line = match checkout.worktree.take() {
                    Some(worktree) => format!("worktree remove ../{worktree}"),
                    None => {
                        format!("worktree add ../{}", checkout.worktree.insert(self.name("tree")))
                    }
                };
                self.git(&folder, &line);
                return;
            }
        };
        self.git(&work_tree, &lines);
    }

    /// A teammate commits a notes file or ignore rules, as earlier versions did, or removes them.
    fn change_upstream(&mut self) {
        self.git("project", "pull --no-edit origin main");
        let row = json!({"text": self.name("theirs"), "pinned": true}).to_string();
        match self.random.u8(..4) {
            0 => _ = self.git("project", "rm -q --ignore-unmatch .zot/.gitignore .zot/*.jsonl"),
            1 => _ = self.sandbox.write("project/.zot/.gitignore", "cache\n"),
            _ => {
                self.sandbox.write("project/.zot/.gitignore", "!/scratchpad-notes.jsonl\n");
                self.sandbox.write(crate::NOTES, row);
            }
        }
        self.git("project", "add -A; commit --allow-empty -m team; push origin main");
    }

    fn move_or_copy(&mut self, checkout: &mut Checkout, other: &mut Checkout) {
        let (old, new) = (checkout.folder.clone(), self.name("checkout"));
        let choice = self.random.u8(..4);
        self.log.push(format!("{old} → {new} ({choice})"));
        if choice == 0 && checkout.worktree.is_none() {
            let mut copy = self.sandbox.command("/bin/cp");
            let status = copy.arg("-R").args([&old, &new].map(|it| self.sandbox.path(it))).status();
            assert!(status.is_ok_and(|status| status.success()));
            *other = Checkout { folder: new, ..checkout.clone() };
            return;
        }
        fs::rename(self.sandbox.path(&old), self.sandbox.path(&new)).expect("a move");
        checkout.folder = new;
        if let Some(worktree) = checkout.worktree.clone() {
            let text = self.name("private");
            let (told, _) = self.say(&worktree, &format!("add {text}"));
            self.require(told.contains("git worktree repair"), "a cut-off worktree said nothing");
            checkout.notes.insert(text);
            self.git(&checkout.folder.clone(), "worktree repair");
            self.check(checkout);
        }
        if choice == 1 {
            *other = self.clone_at(&old);
            for verb in ["undo", "recover"] {
                let (told, _) = self.say(&old, verb);
                self.require(told.contains("nothing to"), "a new project had a history");
            }
        }
    }
}
