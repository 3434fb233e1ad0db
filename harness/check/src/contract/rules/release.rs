//! Rules for what a release must keep from the one before it.

use super::definition::{Counts, Definition, Enforcer, Harm, RulePolicy, USUAL};
use super::symptom::Symptom;
use crate::model::Level;

const OF_RELEASES: RulePolicy =
    RulePolicy { counts: Counts::Always, needs_old_release: true, ..USUAL };

const RELEASE: Definition = Definition {
    id: "",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: OF_RELEASES,
    title: "",
    why: "",
    user_sees: "A configuration that worked stops validating after the upgrade.",
    fix: "",
};

pub const TYPE_REMOVED: Definition = Definition {
    id: "release-type-removed",
    title: "A type or function of the old release is gone",
    why: "Configurations name it, and states may hold objects of it that can then not even be \
        destroyed.",
    fix: "Keep it and mark it as deprecated. Remove it in a major release, with a move to its \
        successor.",
    ..RELEASE
};

pub const ATTRIBUTE_REMOVED: Definition = Definition {
    id: "release-attribute-removed",
    title: "An attribute or block of the old release is gone",
    why: "Configurations set it or refer to it.",
    fix: "Keep it and mark it as deprecated. Remove it in a major release.",
    ..RELEASE
};

pub const TYPE_CHANGED: Definition = Definition {
    id: "release-type-changed",
    title: "An attribute, block or function changed its type or nesting",
    why: "A block and an attribute are written differently, a set can't be indexed, and a value \
        of one type may not convert to another. Terraform reads a stored identity with the new \
        identity schema, unless that has a higher version.",
    fix: "Add the new form under a new name, and deprecate the old one. For an identity, raise its \
        version and write an upgrader.",
    ..RELEASE
};

pub const NOW_REQUIRED: Definition = Definition {
    id: "release-now-required",
    title: "Something is required that the old release did without",
    why: "Configurations that were written for the old release don't have it.",
    fix: "Make it optional, with a default that behaves as the old release did.",
    ..RELEASE
};

pub const NOT_SETTABLE: Definition = Definition {
    id: "release-not-settable",
    title: "An attribute can no longer be set",
    why: "Configurations that were written for the old release set it.",
    fix: "Keep it optional and computed, and deprecate setting it.",
    ..RELEASE
};

pub const BLOCK_LIMITS: Definition = Definition {
    id: "release-block-limits",
    title: "The limits on a block's count are tighter",
    why: "Configurations may have a number of these blocks that only the old limits allow.",
    fix: "Keep the old limits, and warn from a validator about the counts that should go.",
    ..RELEASE
};

pub const SENSITIVITY_DROPPED: Definition = Definition {
    id: "release-sensitivity-dropped",
    policy: RulePolicy { harm: Harm::Loss, ..OF_RELEASES },
    title: "An attribute is no longer sensitive",
    why: "Users rely on the flag to keep the value out of their logs.",
    user_sees: "The value shows in plans and in CI logs after the upgrade.",
    fix: "Mark the attribute as sensitive again.",
    ..RELEASE
};

pub const VERSION_LOWERED: Definition = Definition {
    id: "release-version-lowered",
    policy: RulePolicy { harm: Harm::Loss, ..OF_RELEASES },
    title: "A schema version went down",
    why: "Core refuses state whose schema version is higher than the provider's, and \
        Terraform also an identity whose version is.",
    user_sees: "`Resource instance managed by newer provider version`, for every such object.",
    fix: "Restore the version. It is easily lost when a type moves to another SDK.",
    ..RELEASE
};

pub const FORCES_REPLACE: Definition = Definition {
    id: "release-forces-replace",
    policy: RulePolicy { harm: Harm::Loss, ..OF_RELEASES },
    title: "The upgrade replaces an object whose configuration did not change",
    why: "The old release's plan for the same state and configuration is empty.",
    user_sees: "A plan that destroys and recreates the object, right after the upgrade.",
    fix: "Raise the schema version and write a state upgrader that fills the attribute in, or \
        don't require replacement when its stored value is null. If there is an upgrader, check \
        what it does with this attribute.",
    ..RELEASE
};

pub const DIFF: Definition = Definition {
    id: "release-diff",
    policy: RulePolicy { harm: Harm::Advice, ..OF_RELEASES },
    title: "The upgrade changes an object whose configuration did not change",
    why: "The old release's plan for the same state and configuration is empty.",
    user_sees: "A plan with changes that nobody asked for, right after the upgrade.",
    fix: "Bring the stored value up to date in a state upgrader or in Read.",
    ..RELEASE
};

pub const STATE_REJECTED: Definition = Definition {
    id: "release-state-rejected",
    policy: RulePolicy { harm: Harm::Loss, ..OF_RELEASES },
    title: "State that the old release wrote is rejected",
    why: "Users can neither plan nor destroy until they edit their state or go back.",
    user_sees: "The provider's error, in every plan after the upgrade.",
    fix: "Raise the schema version, and write a state upgrader that takes what the old release \
        stored.",
    ..RELEASE
};

pub const CONFIG_REJECTED: Definition = Definition {
    id: "release-config-rejected",
    title: "A configuration that the old release accepted is rejected",
    why: "A new or stricter validator also hits objects that exist and work.",
    fix: "Make the new check a warning until the next major release.",
    ..RELEASE
};

pub const DEFAULT_CHANGED: Definition = Definition {
    id: "release-default-changed",
    policy: RulePolicy { harm: Harm::Advice, ..OF_RELEASES },
    title: "An attribute's default changed",
    why: "The same configuration now describes another object.",
    user_sees: "New objects differ from the old ones, and existing ones may be changed to match.",
    fix: "Keep the old default until the next major release.",
    ..RELEASE
};
