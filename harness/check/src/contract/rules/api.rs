//! Rules for keeping the state in step with the API.

use super::definition::{Counts, Definition, Enforcer, Harm, RulePolicy, USUAL};
use super::symptom::Symptom;
use crate::model::Level;

pub const OBJECT_ORPHANED: Definition = Definition {
    id: "object-orphaned",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { counts: Counts::UnderFailures, harm: Harm::Loss, ..USUAL },
    title: "A created object is missing from the state",
    why: "The API told the provider a new object's id, and the provider went on to further \
        requests. The create then failed or was stopped, and returned no state, so nothing will \
        ever manage or destroy that object.",
    user_sees: "An error. The next apply creates a second object, or fails because the first exists.",
    fix: "Save the id as soon as the API gives it, before any wait or further request: `d.SetId` in \
        SDKv2, `resp.State.SetAttribute` in the framework. Core then keeps the object as tainted.",
};

pub const VANISHED_NOT_NOTICED: Definition = Definition {
    id: "vanished-not-noticed",
    level: Level::Warning,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { counts: Counts::Always, ..USUAL },
    title: "An object that is gone stays in the state",
    why: "The API answered 404 for the object, and Read failed or returned it all the same. An object \
        that was deleted elsewhere should leave the state, so that the plan creates it again.",
    user_sees: "Each plan fails, or shows no change, until the user runs `state rm`.",
    fix: "On 404 in Read, call `resp.State.RemoveResource` in the framework or `d.SetId(\"\")` in \
        SDKv2, and return no error.",
};
