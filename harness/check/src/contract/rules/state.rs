//! Rules for the calls that return a resource's state.

use super::definition::{
    Counts, Definition, Enforcer, Harm, IfSimulated, InGenerated, RulePolicy, USUAL,
};
use super::symptom::{INVALID_OBJECT, INVALID_RESULT, Symptom};
use crate::model::Level;

pub const READ_WRONG_TYPE: Definition = Definition {
    id: "read-wrong-type",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_OBJECT,
    policy: RulePolicy { counts: Counts::UnlessReplyIsEmpty, ..USUAL },
    title: "The refreshed state does not have the schema's type",
    why: "A read may report any drift, or null for an object that is gone, but whatever it \
        returns must fit the resource's schema.",
    user_sees: "The refresh fails with `Provider produced invalid object`.",
    fix: "Build the value from the schema that GetProviderSchema returns, with every attribute \
        present and null where there is no value.",
};

pub const READ_UNKNOWN: Definition = Definition {
    id: "read-unknown",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: INVALID_OBJECT,
    policy: RulePolicy { counts: Counts::UnlessReplyIsEmpty, ..USUAL },
    title: "The refreshed state holds an unknown value",
    why: "A read describes an object that exists, so nothing about it is still to be decided.",
    user_sees: "Terraform fails with `Provider produced invalid object`. OpenTofu goes on, and \
        may fail later as it shows the plan.",
    fix: "In Read, set what the API does not return to null, or keep the value from the prior \
        state.",
};

pub const UPGRADE_FROM_NEWER: Definition = Definition {
    id: "upgrade-from-newer",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&["Resource instance managed by newer provider version"]),
    policy: USUAL,
    title: "The stored state is newer than the schema",
    why: "Core cannot downgrade state. A schema version lower than that of an earlier release \
        locks out everyone who has used that release. Terraform holds the version of an identity \
        to the same rule.",
    user_sees: "The plan fails with `Resource instance managed by newer provider version`.",
    fix: "Never lower `Version` (framework) or `SchemaVersion` (SDKv2), and carry the number over \
        when a resource moves from one to the other.",
};

pub const UPGRADE_WRONG_TYPE: Definition = Definition {
    id: "upgrade-wrong-type",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&[
        "Invalid resource state upgrade",
        "Invalid resource state transformation",
    ]),
    policy: USUAL,
    title: "The upgraded state does not have the schema's type",
    why: "One upgrade call must take state of any older version all the way to the current \
        schema.",
    user_sees: "The plan fails with `Invalid resource state upgrade` (Terraform) or `Invalid \
        resource state transformation` (OpenTofu).",
    fix: "Have each upgrader return an object of the current schema, with new attributes null. In \
        the framework, revisit all of them whenever the schema changes.",
};

pub const UPGRADE_UNKNOWN: Definition = Definition {
    id: "upgrade-unknown",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&["Invalid resource state upgrade"]),
    policy: USUAL,
    title: "The upgraded state holds an unknown value",
    why: "Stored state is wholly known, and an upgrade only changes its form. OpenTofu turns \
        unknown values into null.",
    user_sees: "Terraform fails with `Invalid resource state upgrade`.",
    fix: "Set new attributes to null or to their default, and let the next read fill them in.",
};

pub const MOVE_UNSUPPORTED: Definition = Definition {
    id: "move-unsupported",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&["Unsupported `moved` across resource types"]),
    policy: RulePolicy { in_generated: InGenerated::Nothing, ..USUAL },
    title: "The provider does not announce moves between resource types",
    why: "Terraform calls MoveResourceState only if the provider has the `move_resource_state` \
        capability. OpenTofu calls it regardless.",
    user_sees: "Terraform fails with \"Unsupported `moved` across resource types\".",
    fix: "Implement `ResourceWithMoveState` in the framework, which sets the capability. With \
        terraform-plugin-go, set `ServerCapabilities.MoveResourceState`.",
};

pub const MOVE_WRONG_TYPE: Definition = Definition {
    id: "move-wrong-type",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&[
        "Invalid resource state transformation",
        "Failed to encode source value",
    ]),
    policy: USUAL,
    title: "The moved state does not have the target schema's type",
    why: "The result of a move is stored as an object of the target type, so it must fit that \
        type's current schema.",
    user_sees: "The plan fails with `Invalid resource state transformation` (OpenTofu) or `Failed \
        to encode source value` (Terraform).",
    fix: "Build `resp.TargetState` from the target's model instead of passing on the source's \
        state.",
};

pub const MOVE_UNKNOWN: Definition = Definition {
    id: "move-unknown",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&["Provider returned invalid value"]),
    policy: USUAL,
    title: "The moved state holds an unknown value",
    why: "A move produces state to be stored, and stored state is wholly known.",
    user_sees: "Terraform fails with `Provider returned invalid value`.",
    fix: "Set attributes that the source lacks to null, and let the next read fill them in.",
};

pub const APPLY_WRONG_TYPE: Definition = Definition {
    id: "apply-wrong-type",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_OBJECT,
    policy: RulePolicy { counts: Counts::UnlessReplyIsEmpty, harm: Harm::Loss, ..USUAL },
    title: "The state after apply does not have the schema's type",
    why: "Core cannot save a result that does not fit the schema, so it loses track of a change \
        that has really been made.",
    user_sees: "The apply fails with `Provider produced invalid object`, and the result is not \
        saved.",
    fix: "Build the value from the schema that GetProviderSchema returns, with every attribute \
        present and null where there is no value. Do the same on error paths.",
};

pub const APPLY_UNKNOWN: Definition = Definition {
    id: "apply-unknown",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_RESULT,
    policy: RulePolicy {
        if_simulated: IfSimulated::Never,
        counts: Counts::UnlessReplyIsEmpty,
        ..USUAL
    },
    title: "The state after apply holds an unknown value",
    why: "Apply must resolve every value that the plan left unknown, even when it fails halfway. \
        Core saves null in place of each one that remains.",
    user_sees: "The apply fails with `Provider returned invalid result object after apply`.",
    fix: "Set every computed attribute in both Create and Update, to null if the API gives \
        nothing. Before saving partial state on an error path, null those that are still unknown.",
};

pub const APPLY_INCONSISTENT: Definition = Definition {
    id: "apply-inconsistent",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&["Provider produced inconsistent result after apply"]),
    policy: RulePolicy {
        if_simulated: IfSimulated::WhenEchoed,
        counts: Counts::UnderReordering,
        ..USUAL
    },
    title: "The state after apply contradicts the plan",
    why: "Every value that was known in the plan must come out the same, because the user \
        approved it and other resources were planned with it.",
    user_sees: "The apply fails with `Provider produced inconsistent result after apply`, and a \
        new object is marked as tainted.",
    fix: "Keep the planned value when the API returns an equivalent one, and keep null apart from \
        empty. If the API decides the value, mark it `Computed` and plan it as unknown; use \
        `UseStateForUnknown` only for values that never change.",
};

pub const APPLY_NULL: Definition = Definition {
    id: "apply-null",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_RESULT,
    policy: RulePolicy { harm: Harm::Loss, ..USUAL },
    title: "A create or an update returns no state and no error",
    why: "After a successful create or update the object exists, so its state cannot be null. \
        Core would otherwise forget an object that may be real.",
    user_sees: "The apply fails with `Provider returned invalid result object after apply`.",
    fix: "Save the state at the end of Create (`d.SetId` in SDKv2). If the read that follows \
        finds nothing yet, retry or return an error instead of clearing the id.",
};

pub const APPLY_DESTROY_NOT_NULL: Definition = Definition {
    id: "apply-destroy-not-null",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_RESULT,
    policy: USUAL,
    title: "A destroy returns a state and no error",
    why: "A successful destroy returns null. Any other result says that the object still exists.",
    user_sees: "The apply fails with `Provider returned invalid result object after apply`, and \
        the object stays in the state.",
    fix: "Return a null state once the object is gone, and an error diagnostic if it is not.",
};

pub const WRITE_ONLY_RETURNED: Definition = Definition {
    id: "write-only-returned",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&[
        "Invalid provider response",
        "returned a value for the write-only attribute",
    ]),
    policy: USUAL,
    title: "A write-only attribute comes back with a value",
    why: "Write-only attributes carry secrets that must never reach a plan file or the state. \
        They are null in everything that a provider returns.",
    user_sees: "The operation fails with `Invalid provider response` (OpenTofu), or with an error \
        that names the write-only attribute (Terraform).",
    fix: "Read the value from the configuration only, and return null for it from plan, apply, \
        read, import, upgrade and move. Current versions of the framework and of SDKv2 do that \
        for you.",
};
