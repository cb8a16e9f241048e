//! Keeps notes out of git, or shares them through it. The project's own `.gitignore` is untouched.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use extension_kit::disk::{self, Access, FileError, Repository};

use super::location::{DOT_ZOT, FILE_NAME, Location};
use crate::error::Error;

const HINT: &str = "# To share the notes through git, put a ! before the next line.";
/// A `.gitignore` that we create hides itself, so that `git status` stays clean.
const OWN_RULE: &str = "/.gitignore";

/// What `share` leaves for the user to commit.
pub struct Shared {
    pub project: PathBuf,
    /// Relative to `project`.
    pub files: [String; 3],
    /// False if git could not be run.
    pub is_staged: bool,
}

/// Hides all of a folder that is ours.
pub fn hide_folder(folder: &Path) -> Result<(), FileError> {
    let path = folder.join(".gitignore");
    if fs::metadata(&path).is_ok_and(|metadata| metadata.len() > 0) {
        return Ok(());
    }
    append(&path, "*\n")
}

/// Any line that names the file, a negation or a comment too, is the user's choice and stays.
/// Gives the link that is in the way, if one is: what it leads to is not ours to change.
pub fn hide_notes(dot_zot: &Path) -> Result<Option<PathBuf>, FileError> {
    let path = dot_zot.join(".gitignore");
    if dot_zot.is_symlink() && !dot_zot.canonicalize().is_ok_and(|real| real.ends_with(DOT_ZOT)) {
        return Ok(Some(dot_zot.into()));
    } else if path.is_symlink() {
        return Ok(Some(path));
    }
    let rules = read_text(&path)?;
    if !rules.lines().any(names_the_notes) {
        let lead = match rules.chars().last() {
            None => &format!("{OWN_RULE}\n"),
            Some('\n') => "",
            Some(_) => "\n",
        };
        append(&path, &format!("{lead}{HINT}\n/{FILE_NAME}\n"))?;
    }
    Ok(None)
}

/// The project whose notes `location` holds, if git can track them there.
pub fn shareable(location: &Location) -> Result<&Path, Error> {
    let refuse = |reason: String| Err(Error::CannotShare(reason));
    let Some(project) = &location.project else {
        return refuse("global notes belong to no repository".into());
    };
    let paths =
        [FILE_NAME, ".gitignore", ".gitattributes"].map(|name| location.folder().join(name));
    let mut paths = paths.iter().map(PathBuf::as_path).chain([location.folder()]);
    if let Some(link) = paths.find(|path| path.is_symlink()) {
        return refuse(format!("{} is a link, which git does not follow", link.display()));
    }
    match Repository::around(project) {
        Some(_) => Ok(project),
        None if location.is_elsewhere => refuse(format!(
            "{} is in no work tree; copy it into {DOT_ZOT}/ of this one, then share again",
            location.path.display()
        )),
        None => refuse(format!("{} is not in a project's git repository", project.display())),
    }
}

/// Stops ignoring the notes, has git merge them by keeping the lines of both sides, and stages them.
pub fn share(project: &Path) -> Result<Shared, FileError> {
    let dot_zot = project.join(DOT_ZOT);
    // The rules are committed too, so that they hold in every clone.
    let is_ours = |line: &str| names_the_notes(line) || line == HINT || line == OWN_RULE;
    set_rule(&dot_zot.join(".gitignore"), is_ours, &format!("!/{FILE_NAME}"))?;
    let union = format!("/{FILE_NAME} merge=union");
    set_rule(&dot_zot.join(".gitattributes"), |line| line == union, &union)?;
    let files = [FILE_NAME, ".gitignore", ".gitattributes"].map(|name| format!("{DOT_ZOT}/{name}"));
    // `--force`, since the project's own rules may ignore all of `.zot`.
    let mut git = Command::new("git");
    git.current_dir(project).args(["add", "--force", "--"]).args(&files);
    let status = git.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    Ok(Shared { project: project.into(), files, is_staged: status.is_ok_and(|end| end.success()) })
}

fn names_the_notes(rule: &str) -> bool {
    rule.trim_start_matches(['#', ' ', '!', '/']).trim_end() == FILE_NAME
}

/// Ends the file with `rule`, in place of the lines that it `supersedes`.
fn set_rule(path: &Path, supersedes: impl Fn(&str) -> bool, rule: &str) -> Result<(), FileError> {
    let old = disk::read_small_or_empty(path)?;
    let lines = disk::without_bom(&old).split_inclusive(|&byte| byte == b'\n');
    let kept = lines.filter(|line| !supersedes(String::from_utf8_lossy(line).trim_end()));
    let mut rules: Vec<u8> = kept.flatten().copied().collect();
    if rules.last().is_some_and(|&byte| byte != b'\n') {
        rules.push(b'\n');
    }
    rules.extend(rule.bytes().chain([b'\n']));
    let replaced = disk::replace(path, &rules, Access::Usual);
    // Whether it is synced does not matter: sharing again writes it again.
    replaced.map(drop).map_err(|cause| FileError::new("write", path, cause))
}

fn read_text(path: &Path) -> Result<String, FileError> {
    Ok(String::from_utf8_lossy(disk::without_bom(&disk::read_small_or_empty(path)?)).into())
}

fn append(path: &Path, text: &str) -> Result<(), FileError> {
    let file = File::options().append(true).create(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|cause| FileError::new("write", path, cause))
}
