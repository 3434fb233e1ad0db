//! What core keeps from one step of a scenario to the next.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

use cty::Value;
use parking_lot::Mutex;

use super::answers::Answers;
use super::fresh_names::FreshNames;
use super::state::SharedState;
use crate::scenario::ProviderName;

#[derive(Default)]
pub(super) struct Memory {
    pub state: SharedState,
    /// Real objects as they were before we damaged their state.
    pub intact: SharedState,
    pub fresh_names: Option<FreshNames>,
    pub answers: Answers,
    /// The last wholly known one of each provider, by whether it is the old release.
    pub provider_configs: Mutex<BTreeMap<(bool, ProviderName), Value>>,
    /// How many ids `terraform_data` has given out.
    pub ids: AtomicU64,
}
