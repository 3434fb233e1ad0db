//! What all scenarios of a run share: the providers, the sandbox and the counters.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cty::Text;

use super::pool::lock;
use super::secrets::{Origin, Secrets};
use super::{Leftovers, Redactor};
use crate::api::{Authority, StandIn, Upstream};
use crate::model::schema::ProviderSchema;
use crate::model::script::{Recording, Script};
use crate::model::{CallStats, Kind, Rpc, Subject};
use crate::plugin::{Launch, LaunchError, Manner, Plugin};
use crate::sandbox::{Sandbox, Scratch};
use crate::scenario::{self, Constant, ProviderBlock, SourceError, Span};

#[derive(Clone)]
pub enum Source {
    Program(Launch),
    /// A process that already runs, described by the value of `TF_REATTACH_PROVIDERS`.
    Attached(String),
}

impl Source {
    pub fn start(
        &self,
        stage: &Stage,
        scratch: &Scratch,
        name: &str,
        stand_in: Option<&StandIn>,
        manner: Manner,
        abort: &AtomicBool,
    ) -> Result<Plugin, LaunchError> {
        match self {
            Self::Attached(description) => Plugin::attach(description, name),
            Self::Program(launch) => {
                let launch =
                    Launch { manner, api: stand_in.map(StandIn::access), ..launch.clone() };
                Plugin::start(&stage.sandbox, scratch, &launch, abort)
            }
        }
    }
}

pub struct Provider {
    pub name: Text,
    pub source: Source,
    pub schema: ProviderSchema,
}

impl Provider {
    /// A provider also goes by the prefix of its types, as `google-beta` goes by `google`.
    pub fn answers_to(&self, name: &str) -> bool {
        let prefix_of = |subject: &Subject| subject.name.split('_').next() == Some(name);
        self.name.as_str() == name || self.schema.types.keys().any(prefix_of)
    }

    /// Whether a `provider_meta` block with this label is for it. A template says `subject`.
    pub fn takes_meta_of(&self, label: &str) -> bool {
        label == "subject" || self.answers_to(label)
    }
}

/// How long a call may take before it gets Stop, and how long after that.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub budget: Duration,
    pub grace: Duration,
    /// Leaves out calls that repeat one which was answered already. A replay never does.
    pub is_hasty: bool,
}

impl Timing {
    pub const fn new(budget: Duration, grace: Duration) -> Self {
        Self { budget, grace, is_hasty: false }
    }
}

/// What the stand-in API has to go by, beside a scenario's own `api` blocks.
#[derive(Default)]
pub struct ApiSettings {
    pub shared: Option<Script>,
    pub recordings: BTreeMap<PathBuf, Arc<Recording>>,
    /// Set when the run records.
    pub upstream: Option<Upstream>,
}

pub struct Stage {
    pub sandbox: Sandbox,
    pub api: ApiSettings,
    /// Absent when the run is live and doesn't record, and so has no stand-in API.
    pub authority: Option<Arc<Authority>>,
    /// The first is the one under test.
    pub providers: Vec<Provider>,
    /// For providers that a scenario doesn't configure itself, each with whether we made it up.
    pub blocks: Vec<(ProviderBlock, bool)>,
    /// Secrets that are known before anything is played.
    pub redactor: Redactor,
    pub searched_files: super::file_secrets::SearchedFiles,
    /// The stage of the release that `--against` names.
    pub old: Option<Box<Stage>>,
    /// Whether this is such a stage.
    pub is_old: bool,
    pub no_apply: bool,
    /// With `--live` or `--allow-port`, what a provider creates outlives the run.
    pub has_real_api: bool,
    pub leftovers: Mutex<Leftovers>,
    pub timing: Timing,
    /// Set by the first Ctrl-C, which ends the work.
    pub abort: Arc<AtomicBool>,
    /// Set by the second, which also ends the clean-up on a real API.
    pub abort_clean_up: Arc<AtomicBool>,
    pub calls: Mutex<BTreeMap<Rpc, CallStats>>,
    pub provider_cpu_micros: AtomicU64,
}

impl Stage {
    pub fn is_live(&self) -> bool {
        self.sandbox.is_live()
    }

    pub fn is_aborted(&self) -> bool {
        self.abort.load(Ordering::Relaxed)
    }

    pub(super) fn count_call(&self, rpc: Rpc, time: Duration) {
        *lock(&self.calls).entry(rpc).or_default() +=
            CallStats { count: 1, seconds: time.as_secs_f64() };
    }

    pub fn call_stats(&self) -> BTreeMap<String, CallStats> {
        lock(&self.calls).iter().map(|(rpc, stats)| (rpc.name().to_owned(), *stats)).collect()
    }

    pub fn add_provider_cpu(&self, time: Duration) {
        let micros = u64::try_from(time.as_micros()).unwrap_or(u64::MAX);
        self.provider_cpu_micros.fetch_add(micros, Ordering::Relaxed);
    }

    pub fn default_block(&self, provider: &Provider) -> Option<&ProviderBlock> {
        let mut blocks = self.blocks.iter().map(|(block, _)| block);
        blocks.find(|block| block.name.alias.is_none() && provider.answers_to(&block.name.name))
    }

    /// Checks the user's provider blocks, and makes their sensitive values secrets of the run.
    pub fn learn_secrets_of_blocks(&mut self) -> Result<(), SourceError> {
        let mut secrets = Secrets::new(self.redactor.clone());
        super::written::learn_from_settings(self, &Span::default(), &mut secrets.redactor);
        for (block, _) in &self.blocks {
            let provider = self.provider_named(&block.name.name, &block.body.span)?;
            let schema = &provider.schema.provider.block;
            // A block that calls `file()` is decoded when it is used, and its secrets learnt then.
            if let Ok(value) = scenario::decode(&block.body, schema, &Constant) {
                secrets.learn(
                    &Subject::new(Kind::Provider, provider.name.clone()),
                    schema,
                    &value,
                    Origin::User,
                );
            }
        }
        self.redactor = secrets.redactor;
        Ok(())
    }

    pub fn provider_named(&self, name: &str, span: &Span) -> Result<&Provider, SourceError> {
        let exact = self.providers.iter().find(|provider| provider.name.as_str() == name);
        exact.or_else(|| self.providers.iter().find(|p| p.answers_to(name))).ok_or_else(|| {
            SourceError::new(format!("no provider of this run is named `{name}`"), span)
                .with_help("add its binary with `--with`")
                .suggesting(name, self.providers.iter().map(|provider| provider.name.as_str()))
        })
    }

    /// Whether a provider of the run offers the type, or core itself does.
    pub fn plays(&self, subject: &Subject) -> bool {
        super::terraform_data::is(subject)
            || self.providers.iter().any(|provider| provider.schema.types.contains_key(subject))
    }

    pub fn provider_of(&self, subject: &Subject, span: &Span) -> Result<&Provider, SourceError> {
        let offers = |provider: &&Provider| provider.schema.types.contains_key(subject);
        self.providers.iter().find(offers).ok_or_else(|| {
            let types = self.providers.iter().flat_map(|provider| provider.schema.types.keys());
            let names = types.filter(|other| other.kind == subject.kind);
            let message = format!("unknown {} type `{}`", subject.kind.name(), subject.name);
            SourceError::new(message, span)
                .with_help("if another provider offers it, add that one with `--with`")
                .suggesting(&subject.name, names.map(|other| other.name.as_str()))
        })
    }
}
