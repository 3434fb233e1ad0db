//! Rules for keeping the state in step with the API.

use super::definition::{Counts, Definition, Enforcer, Harm, IfSimulated, RulePolicy, USUAL};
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

pub const ERROR_SWALLOWED: Definition = Definition {
    id: "error-swallowed",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { counts: Counts::OnFailureAlone, harm: Harm::Loss, ..USUAL },
    title: "A write failed, and the provider reports success",
    why: "Each write of a create, update or delete failed with 401 or a 5xx status, no later reply \
        showed the wanted result, and the call returned no error. With 400 or 403, which some APIs \
        send for what is already done, or with a warning from the provider, this is a warning.",
    user_sees: "The apply succeeds, and the state says what is not so. After a delete, the object \
        lives on and nothing manages it.",
    fix: "Return the client's error as a diagnostic. In Delete, pass over only the error that says \
        the object is gone.",
};

pub const OBJECT_DROPPED: Definition = Definition {
    id: "object-dropped",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { counts: Counts::OnFailureAlone, harm: Harm::Loss, ..USUAL },
    title: "A failed read removes the object from the state",
    why: "A read failed with 401, 429, a 5xx status or a reset, and the provider took that for a \
        sign that the object is gone. With 400 or 403, which some APIs send for a missing object, \
        or with a warning from the provider, this is a warning.",
    user_sees: "After an outage or with an expired token, the plan creates the object again, and \
        the first one is no longer managed.",
    fix: "Remove the object only when the API says that it doesn't exist, mostly with 404. Return \
        every other error as a diagnostic.",
};

pub const UPDATE_NOT_SENT: Definition = Definition {
    id: "update-not-sent",
    level: Level::Warning,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { if_simulated: IfSimulated::Always, ..USUAL },
    title: "An update succeeds without sending the new value",
    why: "Create sent the attribute's value to the API. A change of it is planned as an update in \
        place, which succeeds, and none of its writes carries the new value.",
    user_sees: "The apply succeeds and the object stays as it was. Either each later plan shows the \
        change again, or the state says what is not so.",
    fix: "Send the attribute in Update. If the API can't change it, have it force a replacement: \
        `RequiresReplace()` in the framework, `ForceNew` in SDKv2.",
};

pub const UPDATE_IMPOSSIBLE: Definition = Definition {
    id: "update-impossible",
    level: Level::Warning,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { if_simulated: IfSimulated::IfItRepeats, ..USUAL },
    title: "No update reaches the object",
    why: "Create works, and the provider plans updates in place. Each one that was tried failed \
        before a write named the object, though a create with the same values works.",
    user_sees: "Each change of the resource fails, until the user replaces it by hand.",
    fix: "Take the id from the state, and not from the plan, where it is unknown without \
        `UseStateForUnknown()`. If the API has no update, have each attribute force a replacement.",
};

pub const DRIFT_NOT_NOTICED: Definition = Definition {
    id: "drift-not-noticed",
    level: Level::Warning,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { if_simulated: IfSimulated::Always, ..USUAL },
    title: "A change in the API goes unnoticed",
    why: "Create sent the attribute's value, and Read fetches it. The API then gave another value in \
        its place, and the plan was empty all the same.",
    user_sees: "A change that was made outside of Terraform is never shown or undone, and an import \
        leaves the attribute empty.",
    fix: "In Read, set the attribute from the reply. If the real API never returns it, ignore this.",
};
