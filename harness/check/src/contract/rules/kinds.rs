//! Rules for what is not a managed resource.

use super::definition::{Definition, Enforcer, Harm, RulePolicy, USUAL};
use super::symptom::{INVALID_OBJECT, Symptom};
use crate::model::Level;

pub const DATA_WRONG_TYPE: Definition = Definition {
    id: "data-wrong-type",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_OBJECT,
    policy: USUAL,
    title: "A data source's result does not have the schema's type",
    why: "The result is an object with exactly the attributes and blocks of the data source's \
        schema.",
    user_sees: "The read fails with `Provider produced invalid object`.",
    fix: "Build the value from the schema that GetProviderSchema returns, with every attribute \
        present and null where there is no value.",
};

pub const DATA_NULL: Definition = Definition {
    id: "data-null",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&["Provider produced null object"]),
    policy: USUAL,
    title: "A data source returns null and no error",
    why: "Expressions refer to a data source's attributes, so a successful read must give an \
        object.",
    user_sees: "The read fails with `Provider produced null object`.",
    fix: "Return an error when nothing is found, or an object with empty results. In SDKv2, \
        always call `d.SetId` with an id that is not empty.",
};

pub const DATA_UNKNOWN: Definition = Definition {
    id: "data-unknown",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_OBJECT,
    policy: USUAL,
    title: "A data source returns an unknown value",
    why: "Core reads a data source only when its configuration is wholly known, and no later call \
        could resolve an unknown result.",
    user_sees: "The read fails with `Provider produced invalid object`.",
    fix: "Set every computed attribute in Read, to null if there is no value.",
};

pub const EPHEMERAL_INVALID: Definition = Definition {
    id: "ephemeral-invalid",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&[
        "Provider produced invalid object",
        "Provider produced null object",
        "Provider produced invalid ephemeral resource instance",
    ]),
    policy: USUAL,
    title: "An ephemeral resource opens with an unusable result",
    why: "The result of opening an ephemeral resource is used at once. It must fit the schema, be \
        wholly known and not be null.",
    user_sees: "OpenTofu fails with `Provider produced invalid object` or `Provider produced null \
        object`. Terraform rejects null, with `Provider produced invalid ephemeral resource \
        instance`.",
    fix: "In Open, read the configuration into the model, fill in every computed attribute and \
        save it with `resp.Result.Set`.",
};

pub const EPHEMERAL_DIFFERS_FROM_CONFIG: Definition = Definition {
    id: "ephemeral-differs-from-config",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&["Provider produced invalid ephemeral resource instance"]),
    policy: USUAL,
    title: "An ephemeral resource's result contradicts its configuration",
    why: "Terraform holds the result to the rules for a plan: configured values stay as written, \
        and only computed attributes may be filled in.",
    user_sees: "Terraform fails with `Provider produced invalid ephemeral resource instance`.",
    fix: "Return configured values unchanged, and mark attributes that get a default in Open as \
        `Computed`.",
};

pub const EPHEMERAL_CLOSE_SLOW: Definition = Definition {
    id: "ephemeral-close-slow",
    level: Level::Error,
    enforcer: Enforcer::OpenTofu,
    symptom: Symptom::Fails(&["Closing ephemeral resource timed out"]),
    policy: RulePolicy { harm: Harm::Hang, ..USUAL },
    title: "Closing an ephemeral resource takes too long",
    why: "OpenTofu waits ten seconds for a close. After that it gives up, and the lease or \
        credential may stay valid.",
    user_sees: "OpenTofu reports `Closing ephemeral resource timed out`.",
    fix: "Give the requests in Close a short deadline, and don't wait for the remote side to \
        finish cleaning up.",
};

pub const FUNCTION_WRONG_TYPE: Definition = Definition {
    id: "function-wrong-type",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&["Error in function call"]),
    policy: USUAL,
    title: "A function's result does not have its declared type",
    why: "Core decodes the result with the return type from the function's definition.",
    user_sees: "The expression fails with `Error in function call` and the decoder's error.",
    fix: "Make the value given to `resp.Result.Set` match the definition's `Return`, or declare a \
        `function.DynamicReturn`.",
};

pub const FUNCTION_IMPURE: Definition = Definition {
    id: "function-impure",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&["returned an inconsistent result"]),
    policy: USUAL,
    title: "A function gives different results for the same arguments",
    why: "A function is evaluated in the plan and again in the apply, and the plan holds only if \
        both results agree.",
    user_sees: "Terraform fails with an error saying that the `function returned an inconsistent \
        result`.",
    fix: "Keep the clock, chance, the environment and Go's map order out of the result. What \
        depends on those belongs in a data source or a resource.",
};

pub const LIST_IDENTITY_MISSING: Definition = Definition {
    id: "list-identity-missing",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&["Identity schema not found", "missing identity data"]),
    policy: USUAL,
    title: "A listed object has no identity",
    why: "A query finds objects so that they can be imported by identity. The resource type needs \
        an identity schema, and every result an identity.",
    user_sees: "`terraform query` fails with `Identity schema not found` or `missing identity \
        data`.",
    fix: "Declare an identity for the managed resource of the same name, and set `Identity` on \
        each result that is not just a diagnostic.",
};

pub const ACTION_DEFERRAL_INVALID: Definition = Definition {
    id: "action-deferral-invalid",
    level: Level::Warning,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Hidden,
    policy: USUAL,
    title: "An action is deferred when it may not be",
    why: "An action may be deferred only if the client allows deferrals, and only because the \
        provider's configuration is unknown.",
    user_sees: "Terraform fails with `Invalid deferral` or `Invalid deferred reason`.",
    fix: "Check `ClientCapabilities.DeferralAllowed` first, and give no reason but an unknown \
        provider configuration.",
};

pub const ACTION_EVENT_UNKNOWN: Definition = Definition {
    id: "action-event-unknown",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&["unexpected event type"]),
    policy: USUAL,
    title: "An action sends an event of no known kind",
    why: "Each event in an action's stream either reports progress or says that the action has \
        completed.",
    user_sees: "Terraform crashes while it invokes the action.",
    fix: "Set each event's `Type` to a progress or a completed event.",
};

pub const STORE_CHUNK_SIZE_INVALID: Definition = Definition {
    id: "store-chunk-size-invalid",
    level: Level::Warning,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Hidden,
    policy: USUAL,
    title: "A state store chooses an unusable chunk size",
    why: "State travels in chunks whose size the store picks when it is configured. The size must \
        be above 0 and at most 128 MiB.",
    user_sees: "Terraform fails with `Failed to negotiate acceptable chunk size`.",
    fix: "Answer with the chunk size that the request offers, unless the storage needs another.",
};

pub const STORE_CHUNKS_INCONSISTENT: Definition = Definition {
    id: "store-chunks-inconsistent",
    level: Level::Warning,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Hidden,
    policy: RulePolicy { harm: Harm::Loss, ..USUAL },
    title: "A state store's chunks don't add up",
    why: "Every chunk but the last has the agreed size, the last is no larger, and together they \
        have the announced length. Anything else suggests that the state is truncated.",
    user_sees: "Terraform warns of an `Unexpected size of chunk received`, and fails if the total \
        is wrong.",
    fix: "Cut the state at the size agreed in ConfigureStateStore, and set `TotalLength` to the \
        length of the whole state in every chunk.",
};
