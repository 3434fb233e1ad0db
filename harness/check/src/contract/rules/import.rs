//! Rules for imports and identities.

use super::definition::{
    Counts, Definition, Enforcer, Harm, IfSimulated, InGenerated, RulePolicy, USUAL,
};
use super::symptom::Symptom;
use crate::model::Level;

pub const IMPORT_EMPTY: Definition = Definition {
    id: "import-empty",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&["Import returned no resources"]),
    policy: RulePolicy { in_generated: InGenerated::Warning, ..USUAL },
    title: "An import returns nothing and no error",
    why: "An import either yields an object or says why it cannot.",
    user_sees: "The import fails with `Import returned no resources`.",
    fix: "Return one object that holds enough for Read to find it, or an error that shows the \
        expected form of the id.",
};

pub const IMPORT_MULTIPLE: Definition = Definition {
    id: "import-multiple",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&["Multiple import states not supported"]),
    policy: USUAL,
    title: "An import returns several objects",
    why: "An `import` block has one address, so it can take one object only. Just the older \
        `import` command accepts more.",
    user_sees: "The plan fails with `Multiple import states not supported`.",
    fix: "Return only the object that was asked for, and make related objects importable as \
        resources of their own.",
};

pub const IMPORT_TYPE_MISSING: Definition = Definition {
    id: "import-type-missing",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&["didn't set type", "unknown resource type \"\""]),
    policy: USUAL,
    title: "An imported object has no type name",
    why: "Core finds the schema for an imported object by the type name that comes with it.",
    user_sees: "The import fails with an error saying that the provider `didn't set type` \
        (OpenTofu), or with `unknown resource type` (Terraform).",
    fix: "Set `TypeName` on each `ImportedResource`, normally to the one in the request.",
};

pub const IMPORT_NULL: Definition = Definition {
    id: "import-null",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&["Import returned null resource"]),
    policy: RulePolicy { in_generated: InGenerated::Warning, ..USUAL },
    title: "An import returns a null state",
    why: "The imported state is passed to Read, which needs at least the attributes that identify \
        the object.",
    user_sees: "The import fails with `Import returned null resource`.",
    fix: "Set the identifying attributes, for example with `resource.ImportStatePassthroughID` \
        (framework) or `schema.ImportStatePassthroughContext` (SDKv2).",
};

pub const IMPORT_NOT_FOUND: Definition = Definition {
    id: "import-not-found",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&["Cannot import non-existent remote object"]),
    policy: RulePolicy { in_generated: InGenerated::Warning, ..USUAL },
    title: "The read after an import does not find an object that exists",
    why: "Core reads an object right after importing it, with nothing but the state that the \
        import returned. Null means that there is no such object.",
    user_sees: "The import fails with `Cannot import non-existent remote object`.",
    fix: "Have the importer set every attribute by which Read looks the object up, splitting a \
        compound id if need be.",
};

pub const IMPORT_IDENTITY_MISSING: Definition = Definition {
    id: "import-identity-missing",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&["didn't return an identity"]),
    policy: USUAL,
    title: "An import by identity returns no identity",
    why: "An object that was imported by its identity must come back with one, which Terraform \
        stores beside the state.",
    user_sees: "Terraform fails with an error saying that the provider `didn't return an \
        identity`.",
    fix: "Set `resp.Identity` in ImportState, or use \
        `resource.ImportStatePassthroughWithIdentity`.",
};

pub const IMPORT_DIFF: Definition = Definition {
    id: "import-diff",
    level: Level::Warning,
    enforcer: Enforcer::Neither,
    symptom: Symptom::ChangesOnImport,
    policy: RulePolicy { if_simulated: IfSimulated::WhenEchoed, harm: Harm::Advice, ..USUAL },
    title: "The plan after importing an object is not empty",
    why: "Importing an object under the configuration that created it should change nothing. \
        Otherwise adopting real infrastructure modifies or even replaces it.",
    user_sees: "No error. The plan that imports the object also updates or replaces it.",
    fix: "Have Read set every attribute from the API instead of relying on the prior state, and \
        set defaults in the importer. An attribute that the API never returns should not force \
        replacement when its prior value is null.",
};

pub const IDENTITY_UNDECLARED: Definition = Definition {
    id: "identity-undeclared",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&[
        "unknown identity type",
        "identity type not found",
        "unknown resource type",
    ]),
    policy: USUAL,
    title: "A reply has an identity, but the type has no identity schema",
    why: "An identity can be decoded only with the schema that GetResourceIdentitySchemas \
        declares for the type.",
    user_sees: "Terraform fails with `unknown identity type`.",
    fix: "Declare the schema, with `ResourceWithIdentity` (framework) or the resource's \
        `Identity` (SDKv2), or return no identity.",
};

pub const IDENTITY_WRONG_TYPE: Definition = Definition {
    id: "identity-wrong-type",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&[
        "Provider produced an identity that doesn't match the schema",
        "failed to decode identity",
        "attributes is required (",
        "unsupported attribute",
    ]),
    policy: USUAL,
    title: "An identity does not have its schema's type",
    why: "An identity is an object with exactly the attributes of the identity schema. A \
        stored one must still fit that schema, unless the schema's version has gone up since.",
    user_sees: "Terraform fails with `Provider produced an identity that doesn't match the \
        schema`, or with `failed to decode identity` for a stored one.",
    fix: "Encode the identity with the identity schema's type rather than the resource's, with \
        every attribute present. When the attributes change, raise the identity's version and \
        write an upgrader.",
};

pub const IDENTITY_UNKNOWN: Definition = Definition {
    id: "identity-unknown",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&["Provider produced invalid identity"]),
    policy: USUAL,
    title: "An identity holds an unknown value",
    why: "An identity names an object that exists, so a read, an apply, a move and the plan of \
        an update or a destroy must give all of it.",
    user_sees: "Terraform fails with `Provider produced invalid identity`.",
    fix: "Set every identity attribute in Create and Read, and keep the prior identity when \
        planning an update.",
};

pub const IDENTITY_UNKNOWN_IN_PLAN: Definition = Definition {
    id: "identity-unknown-in-plan",
    level: Level::Warning,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Prints("Failed to marshal plan to json"),
    policy: USUAL,
    title: "The plan for a new object has an unknown identity",
    why: "Terraform accepts an unknown identity in a plan that creates or replaces an object, but \
        cannot render such a plan.",
    user_sees: "Terraform prints `Failed to marshal plan to json: value is not known` in place of \
        the plan, so the user approves changes without seeing them.",
    fix: "Leave the identity out of the plan until it is wholly known, and set it in Create.",
};

pub const IDENTITY_UPGRADE_INVALID: Definition = Definition {
    id: "identity-upgrade-invalid",
    level: Level::Warning,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&[
        "Invalid resource identity upgrade",
        "Provider returned no identity after upgrade",
    ]),
    policy: RulePolicy { counts: Counts::Always, ..USUAL },
    title: "An identity upgrade gives no usable identity",
    why: "When the stored identity has an older version, the upgrade must return one that is \
        wholly known and fits the current identity schema.",
    user_sees: "The plan fails with `Invalid resource identity upgrade` (Terraform) or `Provider \
        returned no identity after upgrade` (OpenTofu).",
    fix: "Provide an upgrader for each older version, with `ResourceWithUpgradeIdentity` \
        (framework) or `IdentityUpgraders` (SDKv2), that sets every attribute.",
};
