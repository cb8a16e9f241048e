//! Writing what was copied to a file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf, is_separator};

use extension_kit::NoProject;
use extension_kit::disk::{self, Access, Draft, FileError, Replaced};

use crate::error::Error;
use crate::format::{self, Format};
use crate::receipt::Receipt;

const NOT_TEXT: &str = "it is not UTF-8 text";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum IfExists {
    #[default]
    Refuse,
    Replace,
    Append,
}

/// The absolute form of a typed path. Only a relative one needs the project.
fn resolve(path: &Path, project: Option<&Path>) -> Result<PathBuf, Error> {
    if path.is_absolute() || path.starts_with("~") {
        return Ok(disk::expand(path, Path::new("")));
    }
    match project.ok_or(NoProject)? {
        project if project.is_dir() => Ok(project.join(path)),
        project => Err(FileError::new("write in", project, "the folder no longer exists").into()),
    }
}

/// Writes all of `text` or nothing. If `path` is a folder, a file with the default name is made in it.
pub fn write(
    text: &str,
    format: Format,
    project: Option<&Path>,
    path: &Path,
    if_exists: IfExists,
    alias: Option<&str>,
) -> Result<Receipt, Error> {
    let names_folder = path.to_string_lossy().ends_with(is_separator);
    let path: PathBuf = resolve(path, project)?.components().collect();
    if names_folder || path.is_dir() {
        let stem = default_stem(alias);
        let extension = match format {
            Format::Markdown => "md",
            Format::Jira => "jira",
            Format::Html => "html",
            Format::Text => "txt",
        };
        // Another process may take a name at any moment, so only writing shows that it is free.
        for number in 1_u64.. {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let file = path.join(format!("{stem}{suffix}.{extension}"));
            match write(text, format, project, &file, IfExists::Refuse, alias) {
                Err(Error::Exists(_)) => {}
                outcome => return outcome,
            }
        }
    }
    Draft::remove_abandoned(&path);
    let exists = path.symlink_metadata().is_ok();
    // Only a replacement puts old content at risk, so only that waits until the disk confirms it.
    let outcome = match if_exists {
        _ if !exists => create(&path, text.as_bytes()).map(|()| None),
        _ if !is_plain_file(&path) => Err(io::Error::other("it is not a plain file")),
        IfExists::Refuse => return Err(Error::Exists(path)),
        IfExists::Replace => replace(&path, text.as_bytes()).map(Some),
        IfExists::Append if format == Format::Html => append_to_page(&path, text).map(Some),
        IfExists::Append => append(&path, text).map(|()| None),
    };
    let warning = match outcome {
        Ok(None | Some(Replaced::Synced)) => None,
        Ok(Some(Replaced::NotSynced(cause))) => {
            Some(format!("the disk did not confirm it: {cause}"))
        }
        // Another process has made the file meanwhile. We check that it exists, because a broken
        // link in place of its folder gives the same error.
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists && path.exists() => {
            return Err(Error::Exists(path));
        }
        Err(cause) => return Err(FileError::new("write", &path, cause).into()),
    };
    let verb = if exists && if_exists == IfExists::Append { "appended" } else { "wrote" };
    let in_project = project.and_then(|project| path.strip_prefix(project).ok());
    let place = in_project.unwrap_or(&path).display().to_string();
    Ok(Receipt { warnings: Vec::from_iter(warning), ..Receipt::new(verb, "to", place) })
}

/// Whether `path` is a plain file or a link to one. `/dev/stdout` is such a link if standard output
/// goes to a file, but that file is not ours to replace.
fn is_plain_file(path: &Path) -> bool {
    let is_stream = |path: PathBuf| {
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        folder.is_some_and(|folder| folder.starts_with("/proc") || folder.starts_with("/dev/fd"))
    };
    !disk::link_chain(path).any(is_stream)
        && !path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
        fs::create_dir_all(folder)?;
    }
    Draft::of(path, Access::Usual)?.fill(bytes)?.commit_new()
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<Replaced> {
    let opened = File::options().write(true).open(path);
    let Some(mut file) = opened.ok().filter(|file| link_count(file).is_ok_and(|names| names > 1))
    else {
        return disk::replace(path, bytes, Access::Usual);
    };
    // The file has several hard links. A rename would leave the others with the old content, so we
    // write in place. The part that makes the file longer goes first: if the disk is full, we then
    // find out before any old content is lost.
    let old_len = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    let (start, growth) = bytes.split_at(old_len.min(bytes.len()));
    grow(&mut file, growth)?;
    file.rewind()?;
    file.write_all(start)?;
    file.set_len(bytes.len() as u64)?;
    Ok(disk::sync_file(&file).map_or_else(Replaced::NotSynced, |()| Replaced::Synced))
}

fn link_count(file: &File) -> io::Result<u64> {
    #[cfg(unix)]
    return Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?));
    #[cfg(windows)]
    return Ok(winapi_util::file::information(file)?.number_of_links());
}

fn append_to_page(path: &Path, page: &str) -> io::Result<Replaced> {
    match String::from_utf8(fs::read(path)?) {
        Ok(old) if disk::without_bom(old.as_bytes()).trim_ascii().is_empty() => {
            replace(path, page.as_bytes())
        }
        Ok(old) if !old.contains('\0') => {
            replace(path, format::append_to_page(&old, page).as_bytes())
        }
        _ => Err(io::Error::other(NOT_TEXT)),
    }
}

/// Leaves one blank line between the old text and the new, and keeps the file's line ends.
fn append(path: &Path, text: &str) -> io::Result<()> {
    const SAMPLE_BYTES: u64 = 4096;
    // `grow` cuts the file back if the write fails, which Windows refuses in append mode.
    let mut file = disk::retry_while_held(|| {
        File::options().read(true).write(true).append(cfg!(unix)).open(path)
    })?;
    let len = file.metadata()?.len();
    let mut end = Vec::new();
    file.seek(SeekFrom::Start(len.saturating_sub(SAMPLE_BYTES)))?;
    (&file).take(SAMPLE_BYTES).read_to_end(&mut end)?;
    if end.contains(&0) {
        return Err(io::Error::other(NOT_TEXT));
    }
    let end = String::from_utf8_lossy(disk::without_bom(&end));
    let line_ends = end[end.trim_end().len()..].matches('\n').count();
    let gap = "\n".repeat(if end.is_empty() { 0 } else { 2_usize.saturating_sub(line_ends) });
    let mut addition = gap + text;
    if end.contains("\r\n") {
        addition = addition.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    grow(&mut file, addition.as_bytes())
}

/// Adds all of `bytes` to the file's end, or nothing.
fn grow(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    let len = file.seek(SeekFrom::End(0))?;
    file.write_all(bytes).inspect_err(|_| drop(file.set_len(len)))
}

/// The default name without its ending, such as `calm-fox-07-Nov-2026-09-05-00`.
fn default_stem(alias: Option<&str>) -> String {
    let is_unsafe = |c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c);
    let parts: Vec<_> =
        alias.unwrap_or("").split(is_unsafe).filter(|part| !part.is_empty()).collect();
    let alias = if parts.is_empty() { "zot-copy".into() } else { parts.join("-") };
    let now = disk::time_zone().to_datetime(jiff::Timestamp::now());
    format!("{alias}-{}", now.strftime("%d-%b-%Y-%H-%M-%S"))
}
