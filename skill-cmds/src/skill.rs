//! A file that can become a command. As in Claude Code, a command file is a kind of skill.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::frontmatter::{Marker, Obstacle};

pub const SKILL_FILE: &str = "SKILL.md";
/// Where a plugin or a marketplace of Claude Code keeps its manifest.
pub const PLUGIN_FOLDER: &str = ".claude-plugin";

pub struct Skill {
    /// What zot's `skill` tool calls it. A command file's is `folder:stem`, and both kinds start
    /// with `package:` in an extension or a plugin.
    pub name: String,
    pub file: PathBuf,
    /// `file` with its links resolved.
    pub real_file: PathBuf,
    pub root: Arc<Root>,
    pub head: Result<Head, Unloadable>,
    pub tier: Tier,
    /// An earlier file of the same kind and name.
    pub shadowed_by: Option<PathBuf>,
    /// The setting of Claude Code that switches it off, and the file that has it.
    pub switched_off_by: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A folder with a SKILL.md.
    SkillFolder,
    /// Any Markdown file below a folder of commands.
    CommandFile,
}

/// A file never takes a name or a command from one of an earlier tier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Usual,
    /// A command that was not written for zot or Claude Code.
    OtherAgent,
    /// A SKILL.md below another skill's folder, which is often one of its examples.
    InSkill,
    InNodeModules,
}

/// Whose folder a file lies in. That decides which placeholders it has.
#[derive(Clone, Copy, PartialEq)]
pub enum Agent {
    Zot,
    Claude,
    /// `.agents/commands`, which belongs to no single agent.
    Any,
    Opencode,
    Pi,
    Cursor,
    Copilot,
}

/// A folder that is searched, or a single file.
pub struct Root {
    pub path: PathBuf,
    pub kind: Kind,
    pub agent: Agent,
    pub source: Source,
    /// Whether zot searches it too, so that its `skill` tool has a say.
    pub is_searched_by_zot: bool,
    /// For a single file, a name to use in place of the one that its path would give.
    pub name: Option<String>,
}

#[derive(Clone)]
pub enum Source {
    Project,
    ParentFolder,
    MainCheckout,
    Global,
    Extension(Arc<Package>),
    Plugin(Arc<Package>),
}

/// An extension of zot or a plugin of Claude Code.
pub struct Package {
    /// Its name in kebab case.
    pub prefix: String,
    pub folder: PathBuf,
    /// Where Claude Code lets a plugin keep its data.
    pub data: Option<PathBuf>,
}

/// What the frontmatter says.
pub struct Head {
    /// A skill's name as zot reads it, or empty.
    pub name_in_zot: String,
    /// The name as its author meant it, or empty. zot's differs where it misreads the frontmatter.
    pub given_name: String,
    pub description: String,
    pub argument_hint: String,
    pub marker: Marker,
    pub obstacle: Option<Obstacle>,
}

/// Why a file can never be a prompt, whatever the user chooses.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unloadable {
    #[error("file not spelt SKILL.md")]
    Misspelt,
    #[error("links to {}, which is not a Markdown file", .0.display())]
    NotMarkdown(PathBuf),
    #[error("a link that git tracks leads out of its repository, to {}", .0.display())]
    ClonedLink(PathBuf),
    #[error("a link leads out of its repository, and git cannot say whether it is tracked")]
    UncheckedLink,
    #[error("unreadable: {0}")]
    Unreadable(String),
}

impl Skill {
    pub fn kind(&self) -> Kind {
        self.root.kind
    }

    pub fn package(&self) -> Option<&Package> {
        self.root.source.package()
    }

    pub fn given_name(&self) -> &str {
        self.head.as_ref().map_or("", |head| &head.given_name)
    }

    pub fn description(&self) -> &str {
        self.head.as_ref().map_or("", |head| &head.description)
    }

    /// Whether it is an earlier command again, kept for another agent.
    pub fn is_duplicate(&self) -> bool {
        self.tier == Tier::OtherAgent && self.shadowed_by.is_some()
    }

    /// The skill's folder, or the command file without its extension.
    pub fn own_name(&self) -> Cow<'_, str> {
        if let Some(name) = &self.root.name {
            return name.into();
        }
        let name = match (self.kind(), self.root.agent) {
            (Kind::SkillFolder, _) => self.file.parent().and_then(Path::file_name),
            // Copilot's files end in `.prompt.md`.
            (_, Agent::Copilot) => self.file.file_stem().map(Path::new).and_then(Path::file_stem),
            _ => self.file.file_stem(),
        };
        name.unwrap_or_default().to_string_lossy()
    }

    /// The folders between the root and [`Self::own_name`].
    pub fn subfolders(&self) -> impl DoubleEndedIterator<Item = Cow<'_, str>> {
        let levels = if self.kind() == Kind::SkillFolder { 2 } else { 1 };
        // Most files lie directly in the root, and comparing is much cheaper than stripping.
        let above = self.file.ancestors().nth(levels).filter(|above| *above != self.root.path);
        let between = above.and_then(|above| above.strip_prefix(&self.root.path).ok());
        between.into_iter().flatten().map(|name| name.to_string_lossy())
    }

    /// The name that the path gives, with `separator` after each subfolder.
    pub fn path_name(&self, separator: &str) -> String {
        self.subfolders().chain([self.own_name()]).collect::<Vec<_>>().join(separator)
    }

    /// The name, in a form that tells a command file from a skill of the same name.
    pub fn label(&self) -> Cow<'_, str> {
        match self.kind() {
            Kind::SkillFolder => Cow::from(&self.name),
            Kind::CommandFile => Cow::from(format!("{}.md", self.name)),
        }
    }
}

impl Kind {
    pub fn noun(self) -> &'static str {
        if self == Self::SkillFolder { "skill" } else { "command" }
    }
}

impl Root {
    pub fn new(path: PathBuf, kind: Kind, agent: Agent, source: Source) -> Self {
        Self { path, kind, agent, source, is_searched_by_zot: false, name: None }
    }

    pub fn of_zot(path: PathBuf, source: Source) -> Self {
        Self { is_searched_by_zot: true, ..Self::new(path, Kind::SkillFolder, Agent::Zot, source) }
    }
}

impl Source {
    pub fn package(&self) -> Option<&Package> {
        match self {
            Self::Extension(package) | Self::Plugin(package) => Some(package),
            _ => None,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Project => f.write_str("project"),
            Self::ParentFolder => f.write_str("parent folder"),
            Self::MainCheckout => f.write_str("main checkout"),
            Self::Global => f.write_str("global"),
            Self::Extension(package) => write!(f, "extension {}", package.prefix),
            Self::Plugin(package) => write!(f, "plugin {}", package.prefix),
        }
    }
}
