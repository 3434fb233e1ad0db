//! All the files of one reproducer, without the user's secrets.

use std::path::PathBuf;

use super::layout::{SCENARIO_FILE, STATE_FILE, STEPS_FOLDER};
use super::luggage::{Files, Luggage};
use super::{masking, provider_values};
use crate::api::{Masker, masked_again};
use crate::explore::Witness;
use crate::model::secrets::{Disguise, Likeness, signs, splice};
use crate::play::{Pool, Stage, copy_of_state_file, starting_state};
use crate::run::steps;
use crate::run::without_simulator::RECORDING_FILE;
use crate::scenario::{Action, ProviderBlock, Scenario, drop_unused_values, print_scenario};
use crate::synth::{SAMPLE_FILE, SAMPLE_FOLDER, stock_private_key};

/// How much a kit gives away, so that its scenario still shows the finding.
#[derive(Clone, Copy)]
pub(super) struct Candour {
    likeness: Likeness,
    /// Also the values of the scenario's own `provider` blocks that show no sign of a secret.
    masks_whole_providers: bool,
    /// The files that a provider may read for itself.
    has_named_files: bool,
}

impl Candour {
    /// From the least.
    pub fn all() -> impl Iterator<Item = Self> {
        let masks = [(Likeness::Plain, true), (Likeness::Plain, false), (Likeness::Shaped, false)];
        masks.into_iter().flat_map(|(likeness, masks_whole_providers)| {
            [false, true].map(|has_named_files| Self {
                likeness,
                masks_whole_providers,
                has_named_files,
            })
        })
    }
}

pub(super) struct Kit {
    /// Of `scenario.hcl`.
    pub text: String,
    /// What the scenario reads.
    pub files: Files,
    /// What the real CLI needs besides.
    pub for_cli: Files,
}

/// A value that these steps don't use may be a secret of whatever does.
pub(super) fn needed_part(stage: &Stage, witness: &Witness) -> Scenario {
    let mut scenario = witness.up_to_finding();
    drop_unused_values(&mut scenario, &shared_blocks(stage, witness));
    scenario
}

pub(super) fn shared_blocks(stage: &Stage, witness: &Witness) -> Vec<ProviderBlock> {
    stage.blocks_for(&witness.scenario).map(|(block, _)| block.clone()).collect()
}

impl Kit {
    pub fn new(pool: &Pool<'_>, stage: &Stage, witness: &Witness, candour: Candour) -> Self {
        let mut scenario = needed_part(stage, witness);
        let disguise = &mut Disguise::new(&witness.redactor, candour.likeness, stock_private_key());
        let state = starting_state(pool, &scenario, Some(disguise));
        provider_values::refer_to_settings(&mut scenario, stage);
        masking::mask(&mut scenario, stage, candour.masks_whole_providers, disguise);
        let Luggage { mut files, mut named, .. } =
            Luggage::pack(stage, &mut scenario, &mut [], &witness.files);
        if candour.has_named_files {
            files.append(&mut named);
        }
        for (path, contents) in &mut files {
            *contents = match signs::is_secret_file(path) {
                true => disguise.secret(&String::from_utf8_lossy(contents)).into_bytes(),
                false => disguise.bytes(contents),
            };
        }
        for (number, step) in (1..).zip(&mut scenario.steps) {
            let Action::StateFile(file) = &mut step.action else { continue };
            let copy = copy_of_state_file(stage, file, disguise).unwrap_or_default();
            *file = PathBuf::from(format!("step-{number}.tfstate"));
            files.insert(file.clone(), without_matches(&copy, witness, disguise).into_bytes());
        }
        if let Some(script) = &mut scenario.api
            && let Some(recording) = stage.api.recording_of(script)
        {
            let masked = masked_again(&recording, Masker { redactor: witness.redactor.clone() });
            let file = script.recording.insert(RECORDING_FILE.into());
            files.insert(file.clone(), serde_json::to_vec_pretty(&masked).unwrap_or_default());
        }
        let text = without_matches(&print_scenario(&scenario), witness, disguise);
        let for_cli = cli_files(scenario, stage, witness, state).into_iter();
        let for_cli =
            for_cli.map(|(path, it)| (path, without_matches(&it, witness, disguise).into()));
        Self { text, files, for_cli: for_cli.collect() }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (&self.text, &self.files) == (&other.text, &other.files)
    }

    pub fn all_files(&self) -> Files {
        let scenario = (SCENARIO_FILE.into(), self.text.clone().into_bytes());
        self.for_cli.clone().into_iter().chain(self.files.clone()).chain([scenario]).collect()
    }
}

/// A pattern may also match what is no value, such as a block's name.
fn without_matches(text: &str, witness: &Witness, disguise: &mut Disguise<'_>) -> String {
    let mut parts = witness.redactor.matches_in(text);
    parts.retain(|part| !witness.is_ours && text[part.clone()].contains(char::is_alphabetic));
    splice(text, parts, |found| disguise.secret(found))
}

fn cli_files(
    mut scenario: Scenario,
    stage: &Stage,
    witness: &Witness,
    state: Option<String>,
) -> Vec<(PathBuf, String)> {
    let mut shared = shared_blocks(stage, witness);
    provider_values::withhold(scenario.providers.iter_mut().chain(&mut shared));
    drop_unused_values(&mut scenario, &shared);
    // Without its API, the CLI would show something else.
    let steps = steps::of(&scenario, witness.observation.reach, stage, &shared);
    let Some(steps) = steps.filter(|_| !scenario.has_replies()) else {
        return Vec::new();
    };
    let mut files = Vec::from_iter(state.map(|state| (STATE_FILE.into(), state)));
    let names_sample = |text: &str| [SAMPLE_FILE, SAMPLE_FOLDER].iter().any(|it| text.contains(it));
    if steps.iter().any(|step| names_sample(&step.text)) {
        files.extend(crate::play::samples().map(|(path, text)| (path, text.to_owned())));
    }
    let numbered = (1..).zip(steps);
    files.extend(
        numbered.map(|(number, it)| (format!("{STEPS_FOLDER}/{number}.tf").into(), it.text)),
    );
    files
}
