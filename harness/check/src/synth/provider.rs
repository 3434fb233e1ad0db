//! Dummy credentials for a provider block.

use cty::{Type, Value};

use super::hints::pattern;
use super::{Draft, Synth};

/// The minimal block, with the arguments that usually stand for an account, and with the
/// switches that usually turn off checks against its API.
pub fn with_credentials(synth: &Synth<'_>) -> Draft {
    let account = pattern!(
        r"^(region|project(_id)?|organization|(access|secret|api|app)_?(key|token)|token|user(name)?|password|(client|tenant|subscription)_(id|secret)|(base_|api_|server_)?url|address|endpoint|host)$"
    );
    let mut draft = synth.minimal();
    for place in synth.root.children().iter().filter(|place| !place.is_deprecated()) {
        let name = place.name.as_str();
        let value = if name.starts_with("skip_") && !place.is_collection() {
            Draft::Leaf(Value::Bool(true))
        } else if pattern!(r"^(max_)?retries$").is_match(name) && place.has_type(&Type::Number) {
            Draft::Leaf(Value::int(1))
        } else if account.is_match(name) && place.has_type(&Type::String) {
            synth.typical(place, 0)
        } else {
            continue;
        };
        synth.set(&mut draft, &place.path, value);
    }
    draft
}
