//! Rules for plans.

use super::definition::{
    Counts, Definition, Enforcer, IfSimulated, InGenerated, RulePolicy, USUAL,
};
use super::symptom::{INCONSISTENT_PLAN, INVALID_PLAN, Symptom};
use crate::model::Level;

pub const PLAN_WRONG_TYPE: Definition = Definition {
    id: "plan-wrong-type",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The planned state does not have the schema's type",
    why: "A planned state is an object with exactly the attributes and blocks of the resource's \
        schema. Core cannot compare anything else with the configuration.",
    user_sees: "The plan fails with `Provider produced invalid plan`.",
    fix: "Build the value from the schema that GetProviderSchema returns, with every attribute \
        present and null where there is no value. Starting from the proposed new state is the \
        easiest way.",
};

pub const PLAN_DESTROY_NOT_NULL: Definition = Definition {
    id: "plan-destroy-not-null",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan for a destroy is not null",
    why: "When the configuration is null, the object is to be destroyed. The provider may warn or \
        refuse, but may not plan to keep it.",
    user_sees: "The plan fails with `Provider produced invalid plan`, and the resource cannot be \
        destroyed.",
    fix: "Return early from `ModifyPlan` when `req.Plan.Raw.IsNull()`, leaving the plan as it is.",
};

pub const PLAN_PRESENCE_CHANGED: Definition = Definition {
    id: "plan-presence-changed",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan adds or drops an object against the configuration",
    why: "The resource itself, a single block and a nested attribute are null in the plan exactly \
        when they are null in the configuration, unless the attribute is computed.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `planned for absence but \
        config wants existence`, or the reverse.",
    fix: "Keep configured objects in the plan. To supply one that the user left out, make it a \
        nested attribute that is `Optional` and `Computed`; a block cannot have a default.",
};

pub const PLAN_SETS_NON_COMPUTED: Definition = Definition {
    id: "plan-sets-non-computed",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan sets an attribute that is neither configured nor computed",
    why: "Only a computed attribute may get its value from the provider. Any other that is null \
        in the configuration stays null, and may not even become unknown.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `planned value ... for a \
        non-computed attribute`.",
    fix: "Mark the attribute `Computed` as well as `Optional`, or stop setting it in plan \
        modifiers. SDKv2 does this itself for `Default` and for empty values, which core \
        tolerates; it has to change when the resource moves to the framework.",
};

pub const PLAN_DIFFERS_FROM_CONFIG: Definition = Definition {
    id: "plan-differs-from-config",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan changes a configured value",
    why: "A configured attribute is planned either exactly as written or, to say that the change \
        means nothing, exactly as in the prior state. A value that is unknown in the \
        configuration cannot be guessed.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `planned value ... does not \
        match config value`.",
    fix: "Don't normalise configured values in the plan (`StateFunc` in SDKv2 does), and let plan \
        modifiers return early unless `req.ConfigValue.IsNull()`. For equivalent spellings, use a \
        custom type with semantic equality, or put the normal form in a separate computed \
        attribute.",
};

pub const PLAN_NESTED_UNKNOWN: Definition = Definition {
    id: "plan-nested-unknown",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan makes a configured nested attribute unknown",
    why: "What the user wrote in a nested attribute must stay visible in the plan. Only computed \
        attributes inside it may be unknown.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `planned unknown for \
        configured value`.",
    fix: "Keep the configured object or collection, and set only its computed attributes to \
        unknown.",
};

pub const PLAN_NESTED_COUNT_CHANGED: Definition = Definition {
    id: "plan-nested-count-changed",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan changes the number of elements of a nested attribute",
    why: "A configured list, map or set of nested objects keeps its length in the plan, so that \
        each element can be traced to the configuration.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `count in plan ... \
        disagrees with count in config`.",
    fix: "Plan one element for each configured one, and put those that the API adds in a separate \
        computed attribute. In a set, check that defaults and plan modifiers don't make two \
        elements equal.",
};

pub const PLAN_NESTED_KEYS_CHANGED: Definition = Definition {
    id: "plan-nested-keys-changed",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan changes the keys of a nested map attribute",
    why: "A configured map of nested objects has the same keys in the plan, since other resources \
        refer to its elements by them.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `map key ... from plan is \
        not present in config`, or the reverse.",
    fix: "Keep the keys as written. If the API restricts them, reject others with \
        `mapvalidator.KeysAre`.",
};

pub const PLAN_RESOLVES_UNKNOWN_BLOCK: Definition = Definition {
    id: "plan-resolves-unknown-block",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan fills in blocks that are unknown in the configuration",
    why: "A `dynamic` block over an unknown collection makes the whole group of blocks unknown. \
        The provider cannot tell how many there will be, and must return the value untouched.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `planned value ... for \
        unknown dynamic block`.",
    fix: "Hold blocks in `types.List` or `types.Set` rather than in a Go slice, and leave them \
        alone in `ModifyPlan` while `IsUnknown()` is true.",
};

pub const PLAN_BLOCK_UNKNOWN: Definition = Definition {
    id: "plan-block-unknown",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan makes a nested block unknown",
    why: "The configuration alone decides which blocks exist, so the provider may not plan them \
        as unknown.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `attribute representing \
        nested block must not be unknown itself`.",
    fix: "Keep the configured blocks and make only their computed attributes unknown. For a \
        structure that the provider fills in, use a computed nested attribute.",
};

pub const PLAN_BLOCK_NULL: Definition = Definition {
    id: "plan-block-null",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan has null for a collection of blocks",
    why: "A list, set or map of blocks is empty when there are none, and never null. Expressions \
        such as `length(x.rule)` rely on that.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `must be empty to indicate \
        no blocks, not null`.",
    fix: "Plan an empty collection. In the framework a nil Go slice becomes null, so start from \
        an empty slice.",
};

pub const PLAN_BLOCK_COUNT_CHANGED: Definition = Definition {
    id: "plan-block-count-changed",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan changes the number of nested blocks",
    why: "A list or map of blocks has one planned element for each block in the configuration.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `block count in plan ... \
        disagrees with count in config`.",
    fix: "Don't add default blocks or drop empty ones. An SDKv2 block that is `Optional` and \
        `Computed` does so by design, which core tolerates; in the framework it has to become a \
        nested attribute.",
};

pub const PLAN_BLOCK_KEYS_CHANGED: Definition = Definition {
    id: "plan-block-keys-changed",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan changes the labels of nested blocks",
    why: "A map of blocks is keyed by the labels in the configuration, and the plan must keep \
        them all and add none.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `block key ... from plan is \
        not present in config`, or the reverse.",
    fix: "Keep the labels as written, and reject unacceptable ones during validation.",
};

pub const PLAN_BLOCK_ELEMENT_UNKNOWN: Definition = Definition {
    id: "plan-block-element-unknown",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "The plan makes one of several nested blocks unknown",
    why: "Each block in a list, set or map is a known object, though the attributes in it may be \
        unknown.",
    user_sees: "The plan fails with `Provider produced invalid plan`: `element representing \
        nested block must not be unknown itself`.",
    fix: "Replace the unknown element with an object that keeps the configured attributes and has \
        unknown computed ones.",
};

pub const PLAN_REPLACE_PATH_MISSING: Definition = Definition {
    id: "plan-replace-path-missing",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INVALID_PLAN,
    policy: USUAL,
    title: "A path that forces replacement leads nowhere",
    why: "Core compares the prior and the planned value at each `requires_replace` path, so the \
        path must exist in at least one of them.",
    user_sees: "The plan fails with `Provider produced invalid plan`, naming a `non-existent \
        attribute path`.",
    fix: "Check the names and indexes given to `resp.RequiresReplace`. For a change inside a set, \
        name the set itself.",
};

pub const FINAL_PLAN_ACTION_CHANGED: Definition = Definition {
    id: "final-plan-action-changed",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INCONSISTENT_PLAN,
    policy: USUAL,
    title: "The action changes between plan and apply",
    why: "Core plans again during apply, once unknown values are known. That plan must keep the \
        action which the user approved, except that an update may turn out to be unnecessary.",
    user_sees: "The apply fails with `Provider produced inconsistent final plan`, after other \
        resources may already have changed.",
    fix: "Ask for replacement in the first plan whenever the deciding value is still unknown: see \
        to that in `RequiresReplaceIf` (framework) or `customdiff.ForceNewIf` (SDKv2).",
};

pub const FINAL_PLAN_INCONSISTENT: Definition = Definition {
    id: "final-plan-inconsistent",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: INCONSISTENT_PLAN,
    policy: USUAL,
    title: "A planned value changes between plan and apply",
    why: "Core plans again during apply, and every value that was known in the first plan must \
        come out the same. Not even SDKv2 providers are excused.",
    user_sees: "The apply fails with `Provider produced inconsistent final plan`, after other \
        resources may already have changed.",
    fix: "Plan a computed value as unknown while any of its inputs is unknown (`d.NewValueKnown` \
        and `d.SetNewComputed` in SDKv2), and never derive it from the clock or from chance \
        during the plan.",
};

pub const PERPETUAL_DIFF: Definition = Definition {
    id: "perpetual-diff",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::ChangesAfterApply,
    policy: RulePolicy {
        if_simulated: IfSimulated::WhenEchoed,
        counts: Counts::UnderReordering,
        in_generated: InGenerated::WarningWithoutApi,
        ..USUAL
    },
    title: "The plan after an apply is not empty",
    why: "Applying a configuration should bring the object in line with it. If the next plan \
        still shows a change, real drift gets lost in the noise, and a forced replacement repeats \
        on every run.",
    user_sees: "No error. Every plan proposes the same change again.",
    fix: "Make Read keep the configured spelling when the API returns an equivalent one, with \
        semantic equality (framework) or `DiffSuppressFunc` (SDKv2), and keep null apart from \
        empty. Mark attributes that the API fills in as `Computed`.",
};
