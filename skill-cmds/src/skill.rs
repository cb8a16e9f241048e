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
    /// The name under which the user's choices are saved. For a skill that zot loads, it is what
    /// zot's `skill` tool calls it. A command file `git/push.md` is called `git:push`. In an
    /// extension or a plugin, both kinds start with `package:`.
    pub name: String,
    /// The name that it would have had, if an earlier file had not taken that. For example, `name`
    /// is `project:review` and this is `review` where the user has a `review` of their own.
    pub contested_name: Option<String>,
    pub file: PathBuf,
    /// `file` with its links resolved. This is what was checked, and so what must be read.
    pub real_file: PathBuf,
    pub root: Arc<Root>,
    pub head: Result<Head, Unloadable>,
    pub tier: Tier,
    /// An earlier file of the same kind and name.
    pub shadowed_by: Option<PathBuf>,
    /// For a file in another agent's folder, the index of an earlier file that is the same thing
    /// under another spelling of its name, or in another kind of file.
    pub copy_of: Option<usize>,
    /// The setting of Claude Code that switches it off, and the file that has it.
    pub switched_off_by: Option<String>,
    /// The plugin that it is a part of, if that plugin lies in an ordinary folder of skills. Such a
    /// skill is named like the others in that folder, because that is what zot does.
    pub plugin_around: Option<Arc<Package>>,
    /// Whether it is an installed plugin's skill that zot does not load, so that the model needs us
    /// to find it.
    pub is_only_in_plugin: bool,
    pub custom_agent: Option<Box<CustomAgent>>,
}

/// The file of instructions that a command of Copilot or opencode names with `agent: NAME`.
pub struct CustomAgent {
    pub file: PathBuf,
    pub real_file: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A folder with a SKILL.md.
    SkillFolder,
    /// Any Markdown file below a folder of commands.
    CommandFile,
}

/// A file never takes a name or a command from one of an earlier precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence {
    /// The skills of other agents come after all other files, whatever their tier.
    is_skill_of_other_agent: bool,
    tier: Tier,
}

impl Precedence {
    pub const FIRST: Self = Self { is_skill_of_other_agent: false, tier: Tier::Usual };
}

/// A class of files by where they lie. The variants are in order of [`Precedence`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Usual,
    /// A skill or command that was not written for zot or Claude Code.
    OtherAgent,
    /// A SKILL.md below another skill's folder, which is often one of its examples.
    InSkill,
    InNodeModules,
}

/// The coding agent whose folder a file lies in.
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
    Codex,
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
    /// How the names of its command files end.
    pub ending: &'static str,
}

/// Where a root was found.
#[derive(Clone)]
pub enum Source {
    Project,
    ParentFolder,
    MainCheckout,
    Global,
    Extension(Arc<Package>),
    Plugin(Arc<Package>),
}

/// Whose a file is. This is its [`Source`] without the detail.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    Project,
    Personal,
    Package,
}

/// An extension of zot or a plugin of Claude Code.
pub struct Package {
    /// Its name as its author wrote it.
    pub name: String,
    /// Its name in kebab case.
    pub prefix: String,
    pub folder: PathBuf,
    /// Where Claude Code lets a plugin keep its data.
    pub data: Option<PathBuf>,
    /// For an installed plugin, the only folders that its links may lead into.
    pub link_bounds: Option<Vec<PathBuf>>,
}

/// What discovery learns from the start of a file.
pub struct Head {
    /// A skill's name as zot reads it, or empty.
    pub name_in_zot: String,
    /// The name as its author meant it, or empty. It differs from `name_in_zot` where zot misreads
    /// the frontmatter, as it does with `name: lint # a comment`.
    pub given_name: String,
    pub description: String,
    pub argument_hint: String,
    pub marker: Marker,
    /// Whether it says `disable-model-invocation`.
    pub is_for_user_only: bool,
    /// The custom agent that a command names with `agent: NAME`.
    pub agent_name: Option<String>,
    /// Whether it is a command file or a custom agent whose body has nothing but comments.
    pub lacks_instructions: bool,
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
    #[error("a link leads out of its plugin, to {}", .0.display())]
    PluginLink(PathBuf),
    #[error("holds no instructions")]
    NoInstructions,
    #[error("unreadable: {0}")]
    Unreadable(String),
    #[error("it only names the agent \"{0}\", which has no file")]
    NoCustomAgent(String),
    #[error("its agent's file: {0}")]
    CustomAgent(Box<Self>),
}

impl Skill {
    pub fn kind(&self) -> Kind {
        self.root.kind
    }

    /// The package whose prefix its name starts with.
    pub fn package(&self) -> Option<&Package> {
        self.root.source.package()
    }

    /// The package that it came with, whether or not its name shows that.
    pub fn owner(&self) -> Option<&Package> {
        self.package().or(self.plugin_around.as_deref())
    }

    pub fn origin(&self) -> Origin {
        match self.root.source {
            Source::Project | Source::ParentFolder | Source::MainCheckout => Origin::Project,
            Source::Global => Origin::Personal,
            Source::Extension(_) | Source::Plugin(_) => Origin::Package,
        }
    }

    pub fn precedence(&self) -> Precedence {
        let is_skill_of_other_agent =
            self.kind() == Kind::SkillFolder && self.root.is_of_other_agent();
        Precedence { is_skill_of_other_agent, tier: self.tier }
    }

    /// The name that it has wherever a file of another origin takes its own: `personal:review`.
    pub fn name_with_origin(&self) -> String {
        [self.origin().word(), ":", self.name_without_origin()].concat()
    }

    pub fn name_without_origin(&self) -> &str {
        self.origin().strip_from(&self.name).unwrap_or(&self.name)
    }

    /// Whether `name` is its name here, or [the one](Self::name_with_origin) that it has elsewhere.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.origin().strip_from(name) == Some(&self.name)
    }

    pub fn given_name(&self) -> &str {
        self.head.as_ref().map_or("", |head| &head.given_name)
    }

    pub fn description(&self) -> &str {
        self.head.as_ref().map_or("", |head| &head.description)
    }

    pub fn is_for_user_only(&self) -> bool {
        self.head.as_ref().is_ok_and(|head| head.is_for_user_only)
    }

    /// The name of the skill's folder, or of the command file without its ending.
    pub fn own_name(&self) -> Cow<'_, str> {
        if let Some(name) = &self.root.name {
            return name.into();
        }
        let name = match self.kind() {
            Kind::SkillFolder => self.file.parent().and_then(Path::file_name),
            Kind::CommandFile if self.root.ending == ".md" => self.file.file_stem(),
            // The other endings have two parts, as `.prompt.md` does.
            Kind::CommandFile => self.file.file_stem().map(Path::new).and_then(Path::file_stem),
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
        let ending = if agent == Agent::Copilot { ".prompt.md" } else { ".md" };
        Self { path, kind, agent, source, is_searched_by_zot: false, name: None, ending }
    }

    pub fn is_of_other_agent(&self) -> bool {
        !matches!(self.agent, Agent::Zot | Agent::Claude)
    }

    /// The agent whose placeholders its files have. Each agent has its own for commands. Skills are
    /// copied between agents unchanged, so they have Claude Code's wherever they lie.
    pub fn dialect(&self) -> Agent {
        if self.kind == Kind::SkillFolder { Agent::Claude } else { self.agent }
    }

    pub fn of_zot(path: PathBuf, source: Source) -> Self {
        Self { is_searched_by_zot: true, ..Self::new(path, Kind::SkillFolder, Agent::Zot, source) }
    }
}

impl Origin {
    /// The word that tells a file from its namesake of another origin.
    pub fn word(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Personal => "personal",
            Self::Package => "package",
        }
    }

    /// What follows this origin's word and a colon in `name`.
    fn strip_from(self, name: &str) -> Option<&str> {
        name.strip_prefix(self.word())?.strip_prefix(':')
    }

    /// Whether one of the two is the project and the other is the user.
    pub fn is_opposite_of(self, other: Self) -> bool {
        self != other && self != Self::Package && other != Self::Package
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
