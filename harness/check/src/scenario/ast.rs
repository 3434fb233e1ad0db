//! Scenarios and the configurations in them.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use cty::{Text, Type};

use super::{Expr, Span};
use crate::model::dialect::Dialect;
use crate::model::script::{RequestPattern, Script};
use crate::model::{Interrupt, Kind, Reach, Rpc, Subject};

#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub name: String,
    pub span: Span,
    /// Makes this a template, played for each type of these kinds. Only templates have `subject`.
    pub each: Vec<Kind>,
    /// A template that tests the process or the SDK, and so runs on a few types only.
    pub sampled: bool,
    /// The values were made up, so a diagnostic that rejects them is no failure.
    pub generated: bool,
    /// Overrides the reach that follows from the steps.
    pub reach: Option<Reach>,
    /// Plays with the provider's logs on, and searches them for sensitive values.
    pub logs: bool,
    /// Tells the provider that it may defer changes.
    pub deferral: bool,
    /// Gives each of core's phases a new process, as core does.
    pub restarts: bool,
    /// The file's blocks, replaced by the scenario's own where name and alias match.
    pub providers: Vec<ProviderBlock>,
    pub api: Option<Script>,
    pub steps: Vec<Step>,
}

impl Scenario {
    pub fn has_script(&self) -> bool {
        self.api.as_ref().is_some_and(|script| !script.is_only_switches())
            || self.steps.iter().any(|step| step.api.is_some())
    }

    /// Whether the stand-in gives it more than refusals and log-ins.
    pub fn has_replies(&self) -> bool {
        self.has_script() || self.api.as_ref().is_some_and(Script::is_simulated)
    }

    pub fn dialect(&self) -> Option<&Arc<Dialect>> {
        self.api.as_ref()?.dialect.as_ref()
    }

    pub fn simulating(mut self, dialect: impl Into<Arc<Dialect>>) -> Self {
        self.api = Some(self.api.unwrap_or_default().simulating(dialect.into()));
        self
    }

    pub fn recording_file(&self) -> Option<&PathBuf> {
        self.api.as_ref()?.recording.as_ref()
    }

    pub fn needs_old_release(&self) -> bool {
        self.steps.iter().any(|step| step.on_old_release)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderName {
    pub name: Text,
    pub alias: Option<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct ProviderBlock {
    pub name: ProviderName,
    pub body: Body,
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub action: Action,
    pub span: Span,
    /// The whole configuration at this moment, with the file's and the scenario's variables and
    /// locals merged in.
    pub config: Config,
    pub subject: Option<SubjectBlock>,
    pub interrupt: Option<Interrupt>,
    /// How many instances of a block are worked on at once. One, if not given.
    pub parallelism: Option<usize>,
    /// `refresh = false` plans without reading, as core's `-refresh=false` does.
    pub refresh: Option<bool>,
    /// `release = "old"`: played on the binary that `--against` names.
    pub on_old_release: bool,
    /// Answers before the scenario's does.
    pub api: Option<Script>,
    pub expect: Expect,
}

impl Step {
    /// Destroys without a read, as the end of a scenario does.
    pub fn clean_up() -> Self {
        Self { action: Action::Destroy, refresh: Some(false), ..Self::default() }
    }

    /// Whether several of its calls may run at once.
    pub fn overlaps(&self) -> bool {
        self.parallelism > Some(1)
    }
}

#[derive(Clone, Debug, Default)]
#[allow(clippy::large_enum_variant, reason = "a scenario has few steps")]
pub enum Action {
    Validate,
    Plan,
    #[default]
    Apply,
    Refresh,
    Destroy,
    Restart,
    Import(Import),
    Move(Move),
    State(Box<StoredState>),
    /// `state { file = "terraform.tfstate" }`, resolved against the scenario file's folder.
    StateFile(PathBuf),
    Rpc(RawRpc),
    /// `call "name" { arguments = [..] }`: a provider function. `expect` sees `result`.
    Call(FunctionCall),
}

impl Action {
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Validate => "validate",
            Self::Plan => "plan",
            Self::Apply => "apply",
            Self::Refresh => "refresh",
            Self::Destroy => "destroy",
            Self::Restart => "restart",
            Self::Import(_) => "import",
            Self::Move(_) => "move",
            Self::State(_) | Self::StateFile(_) => "state",
            Self::Rpc(_) => "rpc",
            Self::Call(_) => "call",
        }
    }
}

/// With neither `id` nor `identity`, imports the object that is in the state at `to`.
#[derive(Clone, Debug, Default)]
pub struct Import {
    /// May be left out when the step has a subject or just one resource.
    pub to: Option<Instance>,
    pub id: Option<Expr>,
    pub identity: Option<Expr>,
    /// `by = "identity"`: takes the stored object's identity, not its id.
    pub by_identity: bool,
    /// Plans the configuration that core would generate from the imported object.
    pub generate_config: bool,
}

/// Both are left out in a template, which moves its subject to other types.
#[derive(Clone, Debug, Default)]
pub struct Move {
    pub from: Option<Instance>,
    pub to: Option<Instance>,
}

/// `state "type" "name" { .. }`. What isn't given stays as it is stored.
#[derive(Clone, Debug, Default)]
pub struct StoredState {
    /// Left out when the step has a subject.
    pub address: Option<Address>,
    pub index: Option<Expr>,
    pub version: Option<Expr>,
    /// At most one of `attributes`, `json` and `flatmap`.
    pub attributes: Option<Expr>,
    pub json: Option<Expr>,
    pub flatmap: Option<Expr>,
    /// Top-level attributes to overwrite.
    pub set: Option<Expr>,
    /// Names of top-level attributes to delete.
    pub remove: Option<Expr>,
    pub private: Option<Expr>,
    pub identity: Option<Expr>,
    pub identity_version: Option<Expr>,
    pub tainted: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct RawRpc {
    pub rpc: Rpc,
    /// `provider = p.alias`.
    pub provider: Option<ProviderName>,
    pub fields: Vec<Argument>,
    /// `raw "field" { msgpack = "c0" }`, `{ json = "{" }` or `{ bytes = "00ff" }`.
    pub raw: Vec<(Text, RawBytes)>,
}

/// `msgpack` and `bytes` are written in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RawBytes {
    Msgpack(Vec<u8>),
    Json(String),
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug, Default)]
pub struct FunctionCall {
    /// Left out when the step has a subject.
    pub name: Option<Text>,
    pub provider: Option<ProviderName>,
    /// The elements of `arguments = [..]`.
    pub arguments: Vec<Expr>,
}

/// `subject { vary = "unknown", count = 10 }`: the type at hand, validly configured.
#[derive(Clone, Debug, Default)]
pub struct SubjectBlock {
    pub span: Span,
    /// The name of a variation. The template is played once for each place that it fits.
    pub vary: Option<(String, Span)>,
    pub count: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Expect {
    pub actions: Vec<(Instance, Change, Span)>,
    pub that: Vec<Expr>,
    /// `error`, `warning` and `finding` each take a string or a list of them.
    pub errors: Vec<Pattern>,
    pub warnings: Vec<Pattern>,
    /// Rule ids. A finding that is expected is not reported.
    pub findings: Vec<(String, Span)>,
    /// In this order, with any others between them.
    pub requests: Vec<(RequestPattern, Span)>,
}

impl Expect {
    pub fn names_finding(&self, rule: &str) -> bool {
        self.findings.iter().any(|(id, _)| id == rule)
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub regex: regex::Regex,
    pub span: Span,
}

/// What a plan does to one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    NoOp,
    Create,
    Update,
    Replace,
    Delete,
    Read,
    Defer,
}

impl Change {
    pub const ALL: [Self; 7] = [
        Self::NoOp,
        Self::Create,
        Self::Update,
        Self::Replace,
        Self::Delete,
        Self::Read,
        Self::Defer,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::NoOp => "no-op",
            Self::Create => "create",
            Self::Update => "update",
            Self::Replace => "replace",
            Self::Delete => "delete",
            Self::Read => "read",
            Self::Defer => "defer",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub variables: Vec<Variable>,
    pub locals: Vec<Argument>,
    pub outputs: Vec<Argument>,
    /// `resource`, `data`, `ephemeral`, `list`, `action` and `state_store` blocks.
    pub objects: Vec<Declaration>,
    /// `provider_meta "name" { .. }`.
    pub provider_meta: Vec<(Text, Body)>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Text,
    pub ty: Option<Type>,
    pub default: Option<Expr>,
    pub sensitive: bool,
}

/// A `resource` block or one like it. For `list` and `action`, `body` is their `config` block.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub address: Address,
    /// The block's header.
    pub span: Span,
    pub body: Body,
    pub meta: Meta,
}

#[derive(Clone, Debug, Default)]
pub struct Meta {
    pub provider: Option<ProviderName>,
    pub count: Option<Expr>,
    pub for_each: Option<Expr>,
    pub depends_on: Vec<(Address, Span)>,
    pub create_before_destroy: bool,
    pub prevent_destroy: bool,
    pub ignore_changes: IgnoreChanges,
    pub replace_triggered_by: Vec<Expr>,
    /// `precondition` and `postcondition` blocks: the condition and the message.
    pub preconditions: Vec<(Expr, Expr)>,
    pub postconditions: Vec<(Expr, Expr)>,
    /// Of a `list` block.
    pub limit: Option<Expr>,
    pub include_resource: Option<Expr>,
}

#[derive(Clone, Debug, Default)]
pub enum IgnoreChanges {
    #[default]
    None,
    All,
    Paths(Vec<cty::Path>),
}

/// `type.name`, `data.type.name` and so on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub subject: Subject,
    pub name: Text,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instance {
    pub address: Address,
    pub key: InstanceKey,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InstanceKey {
    None,
    Index(usize),
    Key(Text),
}

impl fmt::Display for ProviderName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.alias {
            Some(alias) => write!(f, "{}.{alias}", self.name),
            None => write!(f, "{}", self.name),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.subject.kind != Kind::Resource {
            write!(f, "{}.", self.subject.kind.name().replace('-', "_"))?;
        }
        write!(f, "{}.{}", self.subject.name, self.name)
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.key {
            InstanceKey::None => write!(f, "{}", self.address),
            InstanceKey::Index(index) => write!(f, "{}[{index}]", self.address),
            InstanceKey::Key(key) => write!(f, "{}[{key:?}]", self.address),
        }
    }
}

/// The inside of a block whose meaning a provider's schema gives.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub span: Span,
    pub arguments: Vec<Argument>,
    pub blocks: Vec<BodyBlock>,
}

/// `name = value`. The span is the name's.
#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Text,
    pub span: Span,
    pub value: Expr,
}

#[derive(Clone, Debug, Default)]
pub struct BodyBlock {
    pub name: Text,
    pub span: Span,
    /// The key of a map block. Only a dynamic block's labels are other than literals.
    pub labels: Vec<Expr>,
    /// Makes this `dynamic "name"`, with `body` as its `content`.
    pub dynamic: Option<Dynamic>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Dynamic {
    pub for_each: Expr,
    pub iterator: Text,
}

/// The kinds that are declared in a block, each with the block's name.
pub(super) const DECLARED_KINDS: [(&str, Kind); 6] = [
    ("resource", Kind::Resource),
    ("data", Kind::Data),
    ("ephemeral", Kind::Ephemeral),
    ("list", Kind::List),
    ("action", Kind::Action),
    ("state_store", Kind::StateStore),
];

pub(super) fn declared_kind(keyword: &str) -> Option<Kind> {
    DECLARED_KINDS.iter().find(|(name, _)| *name == keyword).map(|(_, kind)| *kind)
}
