//! What all scenarios of a run share: the providers, the sandbox and the counters.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use cty::Text;
use parking_lot::Mutex;

use super::leftovers::Leftovers;
use super::secret_places::SearchedFiles;
use super::terms::{Author, Timing};
use super::terraform_data;
use crate::api::{Authority, LogIns, Responder, Setup, Shapes, Upstream};
use crate::model::schema::ProviderSchema;
use crate::model::script::{Recording, Script};
use crate::model::{CallStats, Kind, Redactor, Rpc, Subject};
use crate::plugin::{Launcher, LineMeter, Words};
use crate::sandbox::Sandbox;
use crate::scenario::{ProviderBlock, ProviderName, Scenario, SourceError, Span};

pub struct Provider {
    pub name: Text,
    /// As in `required_providers`.
    pub address: String,
    pub launcher: Arc<dyn Launcher>,
    pub schema: ProviderSchema,
    pub shared_attributes: BTreeSet<(Kind, Text)>,
    pub shapes: Arc<Shapes>,
}

impl Provider {
    pub fn subject(&self) -> Subject {
        Subject::new(Kind::Provider, self.name.clone())
    }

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

/// What the stand-in API has to go by, beside a scenario's own `api` blocks.
#[derive(Default)]
pub struct ApiSettings {
    pub shared: Option<Script>,
    pub recordings: BTreeMap<PathBuf, Arc<Recording>>,
    /// Set when the run records.
    pub upstream: Option<Upstream>,
    pub log_ins: Arc<LogIns>,
    /// Whether the scenarios that we make have their log-ins answered.
    pub generated_log_in: bool,
    /// Whether a provider block that we made up is among the stage's, and may need them.
    pub made_up_block_logs_in: bool,
}

impl ApiSettings {
    /// For a scenario that we make.
    pub fn generated_script(&self) -> Option<Script> {
        self.generated_log_in.then(Script::for_log_ins)
    }

    /// Whether the scenario or the settings ask for log-ins to be answered.
    pub fn logs_in(&self, scenario: &Scenario) -> Option<bool> {
        let asked = scenario.api.iter().chain(&self.shared).find_map(|script| script.log_in);
        asked.or((!scenario.generated && self.simulates(scenario) == Some(true)).then_some(true))
    }

    /// With the replies of a scenario's script and of the settings.
    pub fn setup_for(&self, script: Option<&Script>) -> Setup {
        Setup {
            own: script.map(|it| Responder::new(it, self.recording_of(it))).unwrap_or_default(),
            shared: self.shared.as_ref().map(|it| Responder::new(it, None)).unwrap_or_default(),
            replays_simulation: script.is_some_and(|it| it.is_made_up),
            disturbance: script.and_then(|it| it.disturbance.clone()),
            ..Setup::default()
        }
    }

    pub fn recording_of(&self, script: &Script) -> Option<Arc<Recording>> {
        script.unsaved.as_ref().or_else(|| self.recordings.get(script.recording.as_ref()?)).cloned()
    }

    pub fn simulates(&self, scenario: &Scenario) -> Option<bool> {
        let is_replayed = scenario.recording_file().is_some();
        scenario
            .api
            .iter()
            .chain(self.shared.iter().filter(|_| !is_replayed))
            .find_map(|script| script.simulates)
    }
}

pub struct Unconfigured {
    /// The provider's own error.
    pub reason: String,
    pub tries: usize,
    /// The settings that it is about.
    pub made_up: String,
}

pub struct Stage {
    pub sandbox: Sandbox,
    pub api: ApiSettings,
    /// Absent when the run is live and doesn't record, and so has no stand-in API.
    pub authority: Option<Arc<Authority>>,
    /// The first is the one under test.
    pub providers: Vec<Provider>,
    /// Both are of the provider under test.
    pub meter: Option<LineMeter>,
    pub words: Words,
    /// For providers that a scenario doesn't configure itself.
    pub blocks: Vec<(ProviderBlock, Author)>,
    /// These come before those that we made up, in a scenario that `is_plain`.
    pub plain_blocks: Vec<ProviderBlock>,
    /// Secrets that are known before anything is played.
    pub redactor: Redactor,
    pub searched_files: SearchedFiles,
    /// The stage of the release that `--against` names.
    pub old: Option<Box<Stage>>,
    /// Whether this is such a stage.
    pub is_old: bool,
    pub no_apply: bool,
    /// Set if no way was found to configure the provider under test.
    pub unconfigured: Option<Unconfigured>,
    /// One that is known to make the provider log in, and to leave it running.
    pub warm_up: Option<Scenario>,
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
    /// One with no provider yet, and no API.
    pub fn new(sandbox: Sandbox, timing: Timing) -> Self {
        Self {
            sandbox,
            api: ApiSettings::default(),
            authority: None,
            providers: Vec::new(),
            meter: None,
            words: Words::default(),
            blocks: Vec::new(),
            plain_blocks: Vec::new(),
            redactor: Redactor::default(),
            searched_files: Mutex::default(),
            old: None,
            is_old: false,
            no_apply: false,
            unconfigured: None,
            warm_up: None,
            has_real_api: false,
            leftovers: Mutex::default(),
            timing,
            abort: Arc::default(),
            abort_clean_up: Arc::default(),
            calls: Mutex::default(),
            provider_cpu_micros: AtomicU64::default(),
        }
    }

    pub fn is_live(&self) -> bool {
        self.sandbox.is_live()
    }

    /// Whether the scenarios that we make get the simulator.
    pub fn may_simulate(&self) -> bool {
        !self.has_real_api
            && !self.no_apply
            && self.api.simulates(&Scenario::default()) != Some(false)
    }

    pub fn is_aborted(&self) -> bool {
        self.abort.load(Ordering::Relaxed)
    }

    pub(super) fn count_call(&self, rpc: Rpc, time: Duration) {
        *self.calls.lock().entry(rpc).or_default() +=
            CallStats { count: 1, seconds: time.as_secs_f64() };
    }

    pub fn call_stats(&self) -> BTreeMap<String, CallStats> {
        self.calls.lock().iter().map(|(rpc, stats)| (rpc.name().to_owned(), *stats)).collect()
    }

    pub fn add_provider_cpu(&self, time: Duration) {
        let micros = u64::try_from(time.as_micros()).unwrap_or(u64::MAX);
        self.provider_cpu_micros.fetch_add(micros, Ordering::Relaxed);
    }

    /// Whether the scenario counts on the provider's own endpoint, retries and delays.
    pub fn is_plain(&self, scenario: &Scenario) -> bool {
        !scenario.generated && self.api.logs_in(scenario) != Some(true)
    }

    /// For the providers that the scenario doesn't configure itself.
    pub fn blocks_for(
        &self,
        scenario: &Scenario,
    ) -> impl Iterator<Item = (&ProviderBlock, Author)> + use<'_> {
        let plain = if self.is_plain(scenario) { &self.plain_blocks[..] } else { &[] };
        let others =
            self.blocks.iter().filter(|(block, _)| plain.iter().all(|it| it.name != block.name));
        plain
            .iter()
            .map(|block| (block, Author::Tool))
            .chain(others.map(|(block, by)| (block, *by)))
    }

    pub fn default_block(&self, provider: &Provider) -> Option<&ProviderBlock> {
        let mut blocks = self.blocks.iter().map(|(block, _)| block);
        blocks.find(|block| block.name.alias.is_none() && provider.answers_to(&block.name.name))
    }

    /// The provider that offers the subject, and the name of its configuration.
    pub(super) fn resolve(
        &self,
        subject: &Subject,
        named: Option<&ProviderName>,
        span: &Span,
    ) -> Result<(&Provider, ProviderName), SourceError> {
        let chosen = named.map(|named| self.provider_named(&named.name, span)).transpose()?;
        let provider = match chosen {
            Some(provider) if provider.schema.get(subject).is_some() => provider,
            None if subject.kind == Kind::Provider => &self.providers[0],
            _ => self.provider_of(subject, span)?,
        };
        let alias = named.and_then(|named| named.alias.clone());
        Ok((provider, ProviderName { name: provider.name.clone(), alias }))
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
        terraform_data::is(subject)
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
