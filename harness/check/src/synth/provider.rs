//! Dummy credentials for a provider block.

use cty::{Type, Value};

use super::hints::pattern;
use super::{Draft, Synth};
use crate::model::vendors::VENDORS;

/// The minimal block, with the arguments that usually stand for an account, and with the
/// switches that usually turn off checks against its API.
pub fn with_credentials(synth: &Synth<'_>) -> Draft {
    let account = pattern!(&VENDORS.provider_block.account);
    let skips_check = pattern!(&VENDORS.provider_block.skips_check);
    let retries = pattern!(&VENDORS.provider_block.retries);
    let mut draft = synth.minimal();
    for place in synth.root.children().iter().filter(|place| !place.is_deprecated()) {
        let name = place.name.as_str();
        let value = if skips_check.is_match(name) && !place.is_collection() {
            Draft::Leaf(Value::Bool(true))
        } else if retries.is_match(name) && place.has_type(&Type::Number) {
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
