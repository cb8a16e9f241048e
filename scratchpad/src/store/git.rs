//! Keeps the notes file out of git, and asks git whether it is.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use extension_kit::disk::{self, FileError, Repository};

use super::folders;
use super::location::{DOT_ZOT, FILE_NAME};

/// How much of what lies at a notes file's path came with the repository.
#[derive(Clone, Copy, PartialEq)]
pub enum Tracked {
    Nothing,
    File,
    /// Its `.state` folder, or its whole folder as a link or a submodule.
    Surroundings,
}

/// `None` if git is missing or does not answer.
pub fn tracked(repository: &Repository, file: &Path) -> Option<Tracked> {
    // A clone can spell them in other letters, which many file systems take for the same.
    let [file, folder] = [file, file.parent()?]
        .map(|path| folders::relative(path, &repository.work_tree).to_ascii_lowercase());
    let pathspec = format!(":(icase,literal){}", if folder.is_empty() { &file } else { &folder });
    let output = repository.git(&["ls-files", "-z", "--", &pathspec])?;
    let paths = String::from_utf8_lossy(&output.stdout).to_ascii_lowercase();
    let is_below = |rest: &str| rest.starts_with('/') || rest.starts_with(".state");
    let mut tracked = Tracked::Nothing;
    for path in paths.split_terminator('\0') {
        if path == folder || path.strip_prefix(&file).is_some_and(is_below) {
            return Some(Tracked::Surroundings);
        } else if path == file {
            tracked = Tracked::File;
        }
    }
    output.status.success().then_some(tracked)
}

/// Whether an ignore rule matches `file`, tracked or not. `None` if git does not answer.
pub fn is_ignored(repository: &Repository, file: &Path) -> Option<bool> {
    let path = format!("./{}", folders::relative(file, &repository.work_tree));
    match repository.git(&["check-ignore", "-q", "--no-index", "--", &path])?.status.code()? {
        0 => Some(true),
        1 => Some(false),
        _ => None,
    }
}

/// The notes files in the work tree, whether tracked or ignored. git reads every folder for this.
pub fn notes_files(repository: &Repository) -> Vec<PathBuf> {
    let pathspec = format!(":(glob)**/{DOT_ZOT}/{FILE_NAME}");
    let output = repository.git(&["ls-files", "-z", "--cached", "--others", "--", &pathspec]);
    let paths = output.map(|output| output.stdout).unwrap_or_default();
    let paths = String::from_utf8_lossy(&paths);
    paths.split_terminator('\0').map(|path| repository.work_tree.join(path)).collect()
}

/// The content of `file` in the last commit; empty if it has none.
pub fn committed(repository: &Repository, file: &Path) -> Vec<u8> {
    let object = format!("HEAD:{}", folders::relative(file, &repository.work_tree));
    repository.git(&["cat-file", "blob", &object]).map(|output| output.stdout).unwrap_or_default()
}

/// Changes with every file that decides the answers above, so git is asked only after a change.
pub fn stamp(repository: &Repository, file: &Path) -> String {
    let folders = file.ancestors().skip(1).take_while(|it| it.starts_with(&repository.work_tree));
    let mut paths: Vec<_> = folders.map(|folder| folder.join(".gitignore")).collect();
    paths.push(repository.git_dir.join("index"));
    paths.push(repository.common_dir.join("info").join("exclude"));
    let mut hasher = DefaultHasher::new();
    for path in paths {
        path.metadata().ok().map(|file| (file.len(), file.modified().ok())).hash(&mut hasher);
    }
    format!("{:016x}", hasher.finish())
}

/// Adds the rule for `file` and its `.state` folder where no commit can replace it.
pub fn exclude(repository: &Repository, file: &Path) -> Result<(), FileError> {
    let info = repository.common_dir.join("info");
    folders::create(&info)?;
    add_rule(&info.join("exclude"), &format!("{}*", name_of(file)), "")
}

/// Puts a rule beside the file too, which holds in a repository that is made later.
/// A `.gitignore` that exists may be tracked, so it is changed only if `may_change` says so.
pub fn ignore_beside(file: &Path, may_change: bool) -> Result<(), FileError> {
    let rules = file.with_file_name(".gitignore");
    if rules.is_symlink() || rules.exists() && !may_change {
        return Ok(());
    }
    folders::create(file.parent().unwrap_or(file))?;
    // One that we create hides itself, so that `git status` stays clean.
    add_rule(&rules, &format!("/{}", name_of(file)), "/.gitignore\n")
}

/// Whether [`ignore_beside`] has left its rule, and nobody has taken that back.
pub fn has_rule_beside(file: &Path) -> bool {
    let rules = disk::read_small(&file.with_file_name(".gitignore")).unwrap_or_default();
    has_rule(&rules, &format!("/{}", name_of(file)))
}

fn has_rule(rules: &[u8], rule: &str) -> bool {
    String::from_utf8_lossy(disk::without_bom(rules)).lines().any(|line| line == rule)
}

fn name_of(file: &Path) -> std::borrow::Cow<'_, str> {
    file.file_name().unwrap_or_default().to_string_lossy()
}

/// A file that is empty or missing gets `first_lines` before the rule.
fn add_rule(path: &Path, rule: &str, first_lines: &str) -> Result<(), FileError> {
    let rules = disk::read_small_or_empty(path)?;
    if has_rule(&rules, rule) {
        return Ok(());
    }
    let lead = match disk::without_bom(&rules).last() {
        None => first_lines,
        Some(b'\n') => "",
        Some(_) => "\n",
    };
    folders::append(path, format!("{lead}{rule}\n").as_bytes())
}
