//! The registry: every rule, with the text that findings, `explain` and the docs show.

mod api;
mod calls;
mod definition;
mod import;
mod kinds;
mod plan;
mod release;
mod scenario;
mod schema;
mod state;
mod symptom;

use std::fmt;

pub use self::definition::{Counts, IfSimulated, InGenerated, RulePolicy};
use self::definition::{Definition, Enforcer};
pub use self::symptom::Symptom;
use crate::model::{Core, Level};

macro_rules! registry {
    ($($name:ident = $definition:path,)*) => {
        /// A kind of fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $($name,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            fn definition(self) -> &'static Definition {
                match self {
                    $(Self::$name => &$definition,)*
                }
            }
        }
    };
}

registry! {
    BadHandshake = calls::BAD_HANDSHAKE,
    ProviderCrashed = calls::PROVIDER_CRASHED,
    ConnectionLost = calls::CONNECTION_LOST,
    RpcFailed = calls::RPC_FAILED,
    ValueUndecodable = calls::VALUE_UNDECODABLE,
    ValueCrashesCore = calls::VALUE_CRASHES_CORE,
    StateUnsaveable = calls::STATE_UNSAVEABLE,
    DeferralNotAllowed = calls::DEFERRAL_NOT_ALLOWED,
    InvalidUtf8 = calls::INVALID_UTF8,
    InternalError = calls::INTERNAL_ERROR,
    SecretLeaked = calls::SECRET_LEAKED,
    StopIgnored = calls::STOP_IGNORED,
    MemoryExceeded = calls::MEMORY_EXCEEDED,
    DataRace = calls::DATA_RACE,
    ProcessLeaked = calls::PROCESS_LEAKED,

    SchemaMissing = schema::SCHEMA_MISSING,
    SchemaUnparsable = schema::SCHEMA_UNPARSABLE,
    SchemaNegativeVersion = schema::SCHEMA_NEGATIVE_VERSION,
    SchemaAttributeMode = schema::SCHEMA_ATTRIBUTE_MODE,
    SchemaAttributeType = schema::SCHEMA_ATTRIBUTE_TYPE,
    SchemaBlockName = schema::SCHEMA_BLOCK_NAME,
    SchemaNestingMode = schema::SCHEMA_NESTING_MODE,
    SchemaBlockBounds = schema::SCHEMA_BLOCK_BOUNDS,
    SchemaDynamicInSet = schema::SCHEMA_DYNAMIC_IN_SET,
    SchemaWriteOnlyInSet = schema::SCHEMA_WRITE_ONLY_IN_SET,
    SchemaComputedBlock = schema::SCHEMA_COMPUTED_BLOCK,
    SchemaDeprecationFlag = schema::SCHEMA_DEPRECATION_FLAG,
    SchemaIdentity = schema::SCHEMA_IDENTITY,
    SchemaFunctionName = schema::SCHEMA_FUNCTION_NAME,

    PlanWrongType = plan::PLAN_WRONG_TYPE,
    PlanDestroyNotNull = plan::PLAN_DESTROY_NOT_NULL,
    PlanPresenceChanged = plan::PLAN_PRESENCE_CHANGED,
    PlanSetsNonComputed = plan::PLAN_SETS_NON_COMPUTED,
    PlanDiffersFromConfig = plan::PLAN_DIFFERS_FROM_CONFIG,
    PlanNestedUnknown = plan::PLAN_NESTED_UNKNOWN,
    PlanNestedCountChanged = plan::PLAN_NESTED_COUNT_CHANGED,
    PlanNestedKeysChanged = plan::PLAN_NESTED_KEYS_CHANGED,
    PlanResolvesUnknownBlock = plan::PLAN_RESOLVES_UNKNOWN_BLOCK,
    PlanBlockUnknown = plan::PLAN_BLOCK_UNKNOWN,
    PlanBlockNull = plan::PLAN_BLOCK_NULL,
    PlanBlockCountChanged = plan::PLAN_BLOCK_COUNT_CHANGED,
    PlanBlockKeysChanged = plan::PLAN_BLOCK_KEYS_CHANGED,
    PlanBlockElementUnknown = plan::PLAN_BLOCK_ELEMENT_UNKNOWN,
    PlanReplacePathMissing = plan::PLAN_REPLACE_PATH_MISSING,
    FinalPlanActionChanged = plan::FINAL_PLAN_ACTION_CHANGED,
    FinalPlanInconsistent = plan::FINAL_PLAN_INCONSISTENT,
    PerpetualDiff = plan::PERPETUAL_DIFF,

    ReadWrongType = state::READ_WRONG_TYPE,
    ReadUnknown = state::READ_UNKNOWN,
    UpgradeFromNewer = state::UPGRADE_FROM_NEWER,
    UpgradeWrongType = state::UPGRADE_WRONG_TYPE,
    UpgradeUnknown = state::UPGRADE_UNKNOWN,
    MoveUnsupported = state::MOVE_UNSUPPORTED,
    MoveWrongType = state::MOVE_WRONG_TYPE,
    MoveUnknown = state::MOVE_UNKNOWN,
    ApplyWrongType = state::APPLY_WRONG_TYPE,
    ApplyUnknown = state::APPLY_UNKNOWN,
    ApplyInconsistent = state::APPLY_INCONSISTENT,
    ApplyNull = state::APPLY_NULL,
    ApplyDestroyNotNull = state::APPLY_DESTROY_NOT_NULL,
    WriteOnlyReturned = state::WRITE_ONLY_RETURNED,

    ImportEmpty = import::IMPORT_EMPTY,
    ImportMultiple = import::IMPORT_MULTIPLE,
    ImportTypeMissing = import::IMPORT_TYPE_MISSING,
    ImportNull = import::IMPORT_NULL,
    ImportNotFound = import::IMPORT_NOT_FOUND,
    ImportIdentityMissing = import::IMPORT_IDENTITY_MISSING,
    ImportDiff = import::IMPORT_DIFF,
    IdentityUndeclared = import::IDENTITY_UNDECLARED,
    IdentityWrongType = import::IDENTITY_WRONG_TYPE,
    IdentityUnknown = import::IDENTITY_UNKNOWN,
    IdentityUnknownInPlan = import::IDENTITY_UNKNOWN_IN_PLAN,
    IdentityUpgradeInvalid = import::IDENTITY_UPGRADE_INVALID,

    DataWrongType = kinds::DATA_WRONG_TYPE,
    DataNull = kinds::DATA_NULL,
    DataUnknown = kinds::DATA_UNKNOWN,
    EphemeralInvalid = kinds::EPHEMERAL_INVALID,
    EphemeralDiffersFromConfig = kinds::EPHEMERAL_DIFFERS_FROM_CONFIG,
    EphemeralCloseSlow = kinds::EPHEMERAL_CLOSE_SLOW,
    FunctionWrongType = kinds::FUNCTION_WRONG_TYPE,
    FunctionImpure = kinds::FUNCTION_IMPURE,
    ListIdentityMissing = kinds::LIST_IDENTITY_MISSING,
    ActionDeferralInvalid = kinds::ACTION_DEFERRAL_INVALID,
    ActionEventUnknown = kinds::ACTION_EVENT_UNKNOWN,
    StoreChunkSizeInvalid = kinds::STORE_CHUNK_SIZE_INVALID,
    StoreChunksInconsistent = kinds::STORE_CHUNKS_INCONSISTENT,

    ObjectOrphaned = api::OBJECT_ORPHANED,
    VanishedNotNoticed = api::VANISHED_NOT_NOTICED,
    ErrorSwallowed = api::ERROR_SWALLOWED,
    ObjectDropped = api::OBJECT_DROPPED,
    UpdateNotSent = api::UPDATE_NOT_SENT,
    UpdateImpossible = api::UPDATE_IMPOSSIBLE,
    DriftNotNoticed = api::DRIFT_NOT_NOTICED,

    ReleaseTypeRemoved = release::TYPE_REMOVED,
    ReleaseAttributeRemoved = release::ATTRIBUTE_REMOVED,
    ReleaseTypeChanged = release::TYPE_CHANGED,
    ReleaseNowRequired = release::NOW_REQUIRED,
    ReleaseNotSettable = release::NOT_SETTABLE,
    ReleaseBlockLimits = release::BLOCK_LIMITS,
    ReleaseSensitivityDropped = release::SENSITIVITY_DROPPED,
    ReleaseVersionLowered = release::VERSION_LOWERED,
    ReleaseForcesReplace = release::FORCES_REPLACE,
    ReleaseDiff = release::DIFF,
    ReleaseStateRejected = release::STATE_REJECTED,
    ReleaseConfigRejected = release::CONFIG_REJECTED,
    ReleaseDefaultChanged = release::DEFAULT_CHANGED,

    ExpectationFailed = scenario::EXPECTATION_FAILED,
    ExampleRejected = scenario::EXAMPLE_REJECTED,
    CoverageDropped = scenario::COVERAGE_DROPPED,
}

impl Rule {
    pub fn id(self) -> &'static str {
        self.definition().id
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.id() == id)
    }

    /// The level of a finding, unless its circumstances lower it.
    pub fn level(self) -> Level {
        self.definition().level
    }

    /// The core that rejects this fault, if the other does not.
    pub fn only_in(self) -> Option<Core> {
        match self.definition().enforcer {
            Enforcer::OpenTofu => Some(Core::OpenTofu),
            Enforcer::Terraform => Some(Core::Terraform),
            Enforcer::Both | Enforcer::Neither => None,
        }
    }

    /// Whether the rule goes beyond what either core checks.
    pub fn is_advisory(self) -> bool {
        self.definition().enforcer == Enforcer::Neither
    }

    /// What `--confirm-with` looks for.
    pub fn symptom(self) -> Symptom {
        self.definition().symptom
    }

    pub fn policy(self) -> RulePolicy {
        self.definition().policy
    }

    /// The fault, in one line.
    pub fn title(self) -> &'static str {
        self.definition().title
    }

    /// The requirement, and why it matters.
    pub fn why(self) -> &'static str {
        self.definition().why
    }

    /// What a user of Terraform or OpenTofu would see.
    pub fn user_sees(self) -> &'static str {
        self.definition().user_sees
    }

    /// What the provider's author can do about it.
    pub fn fix(self) -> &'static str {
        self.definition().fix
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}
