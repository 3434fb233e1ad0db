//! Rules for schemas.

use super::definition::{Definition, Enforcer, USUAL};
use super::symptom::{SCHEMA_REFUSED, Symptom};
use crate::model::Level;

pub const SCHEMA_MISSING: Definition = Definition {
    id: "schema-missing",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "The provider gives no schema",
    why: "GetProviderSchema must succeed and include a schema for the provider block, even an \
        empty one. Core can decode no configuration without it.",
    user_sees: "Every command that needs the provider fails with `Failed to load plugin schemas`.",
    fix: "Fix what the reply's diagnostics name, and always set the `Provider` schema. Behind \
        terraform-plugin-mux, all servers must declare the same provider schema.",
};

pub const SCHEMA_UNPARSABLE: Definition = Definition {
    id: "schema-unparsable",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "A schema cannot be read",
    why: "Every schema needs a block, and every type must be valid type JSON, such as \
        `\"string\"` or `[\"list\",\"number\"]`.",
    user_sees: "Terraform or OpenTofu crashes or fails while loading the provider's schemas.",
    fix: "Set `Block` on each schema, and let `tftypes` write the types. Check that each \
        collection has its element type.",
};

pub const SCHEMA_NEGATIVE_VERSION: Definition = Definition {
    id: "schema-negative-version",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "A schema has a negative version",
    why: "The version is stored with each object and decides when state is upgraded. It starts at \
        0 and only grows.",
    user_sees: "Every command that needs the provider fails with `Failed to load plugin schemas`.",
    fix: "Set `Version` (framework) or `SchemaVersion` (SDKv2) to 0 or more.",
};

pub const SCHEMA_ATTRIBUTE_MODE: Definition = Definition {
    id: "schema-attribute-mode",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "An attribute has no valid mix of required, optional and computed",
    why: "An attribute is required, optional, computed, or both optional and computed. Any other \
        mix leaves open who sets it.",
    user_sees: "Every command that needs the provider fails with `Failed to load plugin schemas`.",
    fix: "Set at least one of `Required`, `Optional` and `Computed`, and never combine `Required` \
        with another.",
};

pub const SCHEMA_ATTRIBUTE_TYPE: Definition = Definition {
    id: "schema-attribute-type",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "An attribute has both a type and a nested type, or neither",
    why: "Core derives the type of the whole object from its attributes, so each needs exactly \
        one of the two.",
    user_sees: "Every command that needs the provider fails with `Failed to load plugin schemas`.",
    fix: "Set either `Type` or `NestedType` on the attribute.",
};

pub const SCHEMA_BLOCK_NAME: Definition = Definition {
    id: "schema-block-name",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "A nested block has an invalid name",
    why: "A block's name consists of lowercase letters, digits and underscores. Blocks and \
        attributes share one namespace, so it must differ from every attribute beside it.",
    user_sees: "Every command that needs the provider fails with `Failed to load plugin schemas`.",
    fix: "Rename the block in snake case, or remove the attribute of the same name.",
};

pub const SCHEMA_NESTING_MODE: Definition = Definition {
    id: "schema-nesting-mode",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "A nested block or attribute has an invalid nesting mode",
    why: "Blocks nest as single, list, set, map or group. Nested attributes have the same modes \
        except group.",
    user_sees: "Every command that needs the provider fails with `Failed to load plugin schemas`.",
    fix: "Set `Nesting` explicitly: its zero value is not a mode.",
};

pub const SCHEMA_BLOCK_BOUNDS: Definition = Definition {
    id: "schema-block-bounds",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "A nested block has impossible item limits",
    why: "Limits are never negative. A list or set needs a minimum no greater than its maximum (0 \
        is no maximum), a single block has both at 0 or both at 1, and maps and groups take no \
        limits.",
    user_sees: "Every command that needs the provider fails with `Failed to load plugin schemas`.",
    fix: "Correct `MinItems` and `MaxItems`, or drop them and check the count in a validator such \
        as `listvalidator.SizeBetween`.",
};

pub const SCHEMA_DYNAMIC_IN_SET: Definition = Definition {
    id: "schema-dynamic-in-set",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "A set holds an attribute of dynamic type",
    why: "All elements of a set have one exact type, by which core compares them. A dynamic \
        attribute at any depth would break that.",
    user_sees: "Every command that needs the provider fails with `Failed to load plugin schemas`.",
    fix: "Give the attribute a concrete type, such as a string that holds JSON, or move it out of \
        the set.",
};

pub const SCHEMA_WRITE_ONLY_IN_SET: Definition = Definition {
    id: "schema-write-only-in-set",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "A set holds a write-only attribute",
    why: "A set element is identified by its whole value. Write-only values are nulled in plan \
        and state, which could merge elements that were configured as distinct.",
    user_sees: "Terraform fails with `Failed to load plugin schemas`.",
    fix: "Nest the objects as a list or a map, or move the write-only attribute out of the set.",
};

pub const SCHEMA_COMPUTED_BLOCK: Definition = Definition {
    id: "schema-computed-block",
    level: Level::Warning,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Hidden,
    policy: USUAL,
    title: "A computed block cannot be filled in by the provider alone",
    why: "A block that is flagged as computed may hold only computed contents. It cannot be a \
        group or have a minimum count.",
    user_sees: "Terraform fails with `Failed to load plugin schemas`.",
    fix: "Mark everything inside the block as computed and drop `MinItems`, or use a computed \
        nested attribute.",
};

pub const SCHEMA_DEPRECATION_FLAG: Definition = Definition {
    id: "schema-deprecation-flag",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "A deprecation message comes without the deprecated flag",
    why: "The message is shown only for items that are flagged as deprecated, so Terraform takes \
        one without the flag for a mistake.",
    user_sees: "Terraform fails with `Failed to load plugin schemas`.",
    fix: "Set `Deprecated` wherever `DeprecationMessage` is set, or remove the message.",
};

pub const SCHEMA_IDENTITY: Definition = Definition {
    id: "schema-identity",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "An identity schema is invalid",
    why: "An identity has a version of 0 or more and is flat: no attribute is a map, a set or an \
        object. Each attribute is either required or optional for import.",
    user_sees: "Terraform fails with `Failed to load plugin schemas`.",
    fix: "Use primitives or lists of them, and set exactly one of `RequiredForImport` and \
        `OptionalForImport` on each attribute.",
};

pub const SCHEMA_FUNCTION_NAME: Definition = Definition {
    id: "schema-function-name",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: SCHEMA_REFUSED,
    policy: USUAL,
    title: "A function or a parameter has an invalid name",
    why: "Functions are called by name from HCL, so their names and those of their parameters \
        must be identifiers. No two parameters of a function may share a name.",
    user_sees: "Terraform fails with `Failed to load plugin schemas`.",
    fix: "Give the function and each parameter, the variadic one included, its own `Name` that \
        starts with a letter and holds only letters, digits and underscores.",
};
