//! Which file holds the notes of a folder.

use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use extension_kit::disk::{self, FileError, Repository};

use super::counter::Version;
use crate::error::Error;
use crate::row::Row;

pub const DOT_ZOT: &str = ".zot";
pub const FILE_NAME: &str = "scratchpad-notes.jsonl";

pub struct Location {
    /// The file as the user knows it, which may be a link.
    pub path: PathBuf,
    /// The file itself, past any links.
    pub file: PathBuf,
    /// The main folder of the repository that holds `file`, or else the file's own project.
    pub root: PathBuf,
    /// The folder whose `.zot` holds `path`. The global notes have none.
    pub project: Option<PathBuf>,
    /// Whether that is not the current folder.
    pub is_elsewhere: bool,
}

impl Location {
    /// In a repository: the nearest notes file up to the work tree's root, or else the one that
    /// all its work trees share. Outside one: the folder's own.
    pub fn of_project(folder: &Path) -> Result<Self, Error> {
        let (start, project, root) = if let Some(repository) = Repository::around(folder) {
            let nearest = repository.folders().find(|folder| may_exist(&notes_in(folder)));
            let project = nearest.unwrap_or(&repository.main).to_owned();
            (repository.start, project, repository.main)
        } else {
            let start = dunce::canonicalize(folder)
                .map_err(|cause| FileError::new("open the project", folder, cause))?;
            (start.clone(), start.clone(), start)
        };
        let path = notes_in(&project);
        let is_elsewhere = project != start;
        Self { file: path.clone(), path, root, project: Some(project), is_elsewhere }.past_links()
    }

    /// `home` is scratchpad's folder within zot's state folder.
    pub fn global(home: &Path) -> Result<Self, Error> {
        let root = real_path(home);
        let path = root.join("global-notes.jsonl");
        Self { file: path.clone(), path, root, project: None, is_elsewhere: false }.past_links()
    }

    /// How messages name the file.
    pub fn name(&self) -> String {
        if self.project.is_some() && !self.is_elsewhere {
            format!("{DOT_ZOT}/{FILE_NAME}")
        } else {
            self.path.display().to_string()
        }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.root)
    }

    /// It lies beside the real file, so projects that link to one file share one lock.
    pub fn work_folder(&self) -> PathBuf {
        self.file.with_added_extension("state")
    }

    pub fn version(&self) -> Result<Version, Error> {
        match Version::at(&self.file) {
            // A state folder that cannot exist holds no global notes.
            Err(_) if self.project.is_none() && !may_exist(&self.file) => Ok(Version::default()),
            version => version.map_err(|cause| self.cannot("read", cause)),
        }
    }

    pub fn cannot(&self, action: &'static str, cause: io::Error) -> Error {
        FileError::new(action, &self.file, cause).into()
    }

    /// A clone can bring a link to any file, so one is followed only to a notes file.
    fn past_links(mut self) -> Result<Self, Error> {
        if !self.path.is_symlink() && !self.folder().is_symlink() {
            return Ok(self);
        }
        self.file = real_path(&self.path);
        if self.file.is_symlink() || !self.is_notes_file().unwrap_or(false) {
            return Err(Error::ForeignLink { link: self.path, target: self.file });
        }
        // Every link to this file must arrive at the same safety copy.
        let folder = self.file.parent().unwrap_or(&self.file);
        let owner = folder.parent().filter(|_| folder.ends_with(DOT_ZOT));
        let repository = owner.and_then(Repository::around);
        self.root = repository.map_or_else(|| owner.unwrap_or(folder).into(), |found| found.main);
        Ok(self)
    }

    /// It has our name, or starts mostly with notes, or is empty and plainly meant for them.
    fn is_notes_file(&self) -> io::Result<bool> {
        const SAMPLE_LINES: usize = 8;
        const MAX_SAMPLE_BYTES: u64 = 4 << 20;
        if self.file.ends_with(FILE_NAME) {
            return Ok(true);
        }
        let lines = BufReader::new(disk::open_regular(&self.file)?.take(MAX_SAMPLE_BYTES));
        let is_blank = |line: &Vec<u8>| disk::without_bom(line).trim_ascii().is_empty();
        let lines = lines.split(b'\n').filter(|line| !line.as_ref().is_ok_and(is_blank));
        let sample = lines.take(SAMPLE_LINES).collect::<io::Result<Vec<_>>>()?;
        if sample.is_empty() {
            let is_jsonl = self.file.extension().is_some_and(|extension| extension == "jsonl");
            return Ok(is_jsonl || self.work_folder().is_dir());
        }
        let notes = sample.iter().filter_map(|line| Row::parse(disk::without_bom(line)));
        Ok(notes.count() * 2 >= sample.len())
    }
}

pub fn notes_in(project: &Path) -> PathBuf {
    project.join(DOT_ZOT).join(FILE_NAME)
}

/// True also for a path that cannot be examined: to pass over it would hide its notes.
pub fn may_exist(path: &Path) -> bool {
    let absent = [ErrorKind::NotFound, ErrorKind::NotADirectory];
    !fs::symlink_metadata(path).is_err_and(|cause| absent.contains(&cause.kind()))
}

/// `path` with all links resolved, even if its end does not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let path = disk::follow_links(path);
    let real = path.ancestors().find_map(|above| {
        let below = path.strip_prefix(above).ok()?;
        Some(dunce::canonicalize(above).ok()?.components().chain(below.components()).collect())
    });
    real.unwrap_or(path)
}
