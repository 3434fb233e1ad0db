//! The list of faults.

use crate::provider::names::{DELAY, ECHO, FILES, JOIN, LEASE, PING, RECORD, SHOUT, THING};

/// The type, or function, that exists only to carry a faulty schema.
pub const FLAWED: &str = "specimen_flawed";

/// A fault that `SPECIMEN_FAULTS` can turn on. Each is meant to give exactly one finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub name: &'static str,
    /// The id of the rule that it breaks. Empty if the provider stays correct.
    pub rule: &'static str,
    /// The reach of its finding: `config`, `state`, `api`, `old-state` or `wire`.
    pub reach: &'static str,
    /// The type, function or provider block that shows it. Empty if it belongs to the whole provider.
    pub type_name: &'static str,
    pub needs_protocol_6: bool,
    /// Whether it shows only when a `specimen_thing` is moved to a `specimen_record`.
    pub needs_move: bool,
    /// Whether it takes a process, a socket or real time to show, which [`crate::InMemory`] lacks.
    pub needs_process: bool,
    pub summary: &'static str,
}

const fn fault(name: &'static str, type_name: &'static str, summary: &'static str) -> Fault {
    let (needs_protocol_6, needs_move, needs_process) = (false, false, false);
    Fault {
        name,
        rule: name,
        reach: "config",
        type_name,
        needs_protocol_6,
        needs_move,
        needs_process,
        summary,
    }
}

impl Fault {
    /// Whether it shows only against the healthy specimen as the old release.
    pub fn needs_old_release(&self) -> bool {
        self.name.starts_with("release-")
    }

    const fn breaks(self, rule: &'static str) -> Self {
        Self { rule, ..self }
    }

    const fn crashes(self) -> Self {
        self.breaks("provider-crashed")
    }

    const fn reach(self, reach: &'static str) -> Self {
        Self { reach, ..self }
    }

    const fn in_6(self) -> Self {
        Self { needs_protocol_6: true, ..self }
    }

    const fn in_process(self) -> Self {
        Self { needs_process: true, ..self }
    }

    const fn on_move(self) -> Self {
        Self { needs_move: true, ..self }
    }
}

pub const FAULTS: &[Fault] = &[
    // The process and its connection.
    fault("bad-handshake", "", "prints a greeting before the handshake").in_process(),
    fault("tls-ignored", "", "serves plaintext though it is given a certificate")
        .breaks("bad-handshake")
        .in_process(),
    fault("tls-misnamed", "", "has a certificate that isn't for localhost")
        .breaks("bad-handshake")
        .in_process(),
    fault("provider-crashed", THING, "panics when it creates with a size"),
    fault("panic-on-null-element", THING, "panics when it applies a null alias").crashes(),
    fault("panic-on-unknown", THING, "panics when it plans an unknown tier").crashes(),
    fault("panic-on-empty-block", THING, "panics when it applies an empty limits block").crashes(),
    fault("panic-on-empty-label", "specimen", "panics when it is configured with an empty label")
        .crashes(),
    fault("panic-on-damaged-state", RECORD, "panics when a stored string is something else")
        .crashes()
        .reach("state"),
    fault("panic-on-old-state", THING, "panics when it upgrades from version 0")
        .crashes()
        .reach("old-state"),
    fault("panic-on-malformed-msgpack", "", "panics when a resource's value doesn't decode")
        .crashes()
        .reach("wire"),
    fault("panic-on-stop", "", "panics when it gets Stop").crashes().in_process(),
    fault("rpc-failed", THING, "answers with a gRPC error when it plans with enabled set"),
    fault("connection-lost", RECORD, "exits without a word when it creates with a note")
        .in_process(),
    fault("connection-lost-by-drop", RECORD, "hangs up when it creates with a note")
        .breaks("connection-lost")
        .in_process(),
    fault("stop-ignored", DELAY, "sleeps for ever once a create gets Stop").in_process(),
    fault("memory-exceeded", THING, "fills up to 6 GiB when it creates with an empty note")
        .in_process(),
    fault("data-race", DELAY, "reports a race, as Go would, when applies overlap").in_process(),
    fault("process-leaked", RECORD, "leaves a child behind when it creates").in_process(),
    fault("chatty-stdio", "", "prints 1 MB to the stdio stream when it is configured")
        .breaks("")
        .in_process(),
    // Schemas.
    fault("schema-missing", "", "has no schema for the provider block"),
    fault("schema-unparsable", FLAWED, "declares a type that doesn't exist"),
    fault("schema-negative-version", FLAWED, "declares version -1"),
    fault("schema-attribute-mode", FLAWED, "declares an attribute required and computed"),
    // In protocol 5 core parses the type even when it is empty, and crashes.
    fault("schema-attribute-type", FLAWED, "declares an attribute with no type").in_6(),
    fault("schema-block-name", FLAWED, "has a capital in a block's name"),
    fault("schema-nesting-mode", FLAWED, "declares a block with no nesting mode"),
    fault("schema-block-bounds", FLAWED, "wants at least two blocks and at most one"),
    fault("schema-dynamic-in-set", FLAWED, "has a dynamic attribute in a set block"),
    fault("schema-write-only-in-set", FLAWED, "has a write-only attribute in a set block"),
    fault("schema-deprecation-flag", FLAWED, "has a deprecation message without the flag"),
    fault("schema-identity", FLAWED, "sets both import flags of an identity attribute"),
    fault("schema-function-name", FLAWED, "gives two parameters one name"),
    // Planning.
    fault("value-undecodable", THING, "plans a bool for a configured size"),
    fault("value-crashes-core", THING, "plans NaN for a configured size"),
    fault("state-unsaveable", THING, "plans an infinite checksum when it creates with a note"),
    fault("deferral-not-allowed", THING, "defers, unasked, a plan with enabled set"),
    fault("internal-error", THING, "blames itself, as the framework does, for a null tag"),
    fault("plan-wrong-type", THING, "plans a limits block without its attribute"),
    fault("plan-destroy-not-null", THING, "plans to keep what has a note"),
    fault("plan-presence-changed", THING, "plans null for a limits block"),
    fault("plan-sets-non-computed", THING, "plans a note when enabled is set"),
    fault("plan-differs-from-config", THING, "plans a changed note"),
    fault("legacy-plan-differs-from-config", THING, "plans a changed note, as a legacy SDK")
        .breaks("plan-differs-from-config"),
    fault("plan-nested-unknown", THING, "plans unknown for a configured owner").in_6(),
    fault("plan-nested-count-changed", THING, "plans no disks when some are configured").in_6(),
    fault("plan-nested-keys-changed", THING, "renames the keys of links").in_6(),
    fault("plan-resolves-unknown-block", THING, "plans no rules when they are unknown"),
    fault("plan-block-unknown", THING, "plans unknown for the configured rules"),
    fault("plan-block-null", THING, "plans null for the configured rules"),
    fault("plan-block-count-changed", THING, "plans no rules when some are configured"),
    fault("plan-block-keys-changed", THING, "renames the labels of route blocks"),
    fault("plan-block-element-unknown", THING, "plans unknown for each configured rule"),
    fault("plan-replace-path-missing", THING, "blames a new note on an attribute that it lacks"),
    fault("final-plan-action-changed", THING, "replaces for a new note only once it is known"),
    fault("final-plan-inconsistent", THING, "plans a checksum only while the note is unknown"),
    fault("identity-unknown-in-plan", THING, "plans an unknown identity to create with a note"),
    fault("write-only-returned", THING, "plans the value of token_wo"),
    // Applying.
    fault("apply-wrong-type", THING, "returns malformed limits when it creates with a note"),
    fault("apply-unknown", THING, "leaves the checksum unknown when it creates with a note"),
    fault("apply-inconsistent", THING, "breaks its plan's checksum when it creates with a note"),
    fault("legacy-apply-inconsistent", THING, "breaks its plan's checksum, as a legacy SDK")
        .breaks("apply-inconsistent"),
    fault("apply-null", THING, "returns null, as a legacy SDK, when it creates with a note"),
    fault("apply-destroy-not-null", THING, "returns what has a note after destroying it"),
    fault("secret-leaked", THING, "quotes the secret in a warning"),
    fault("identity-undeclared", RECORD, "returns an identity when it creates with a note"),
    fault("identity-wrong-type", THING, "returns an empty identity when it creates with a note"),
    fault("identity-unknown", THING, "returns an unknown identity when it creates with a note"),
    // Reading, upgrading, moving and importing.
    fault("read-wrong-type", THING, "reads malformed limits for what has a note"),
    fault("read-unknown", THING, "reads an unknown checksum for what has a note"),
    fault("perpetual-diff", THING, "reads another tier than it applied"),
    fault("upgrade-wrong-type", THING, "upgrades what has a note to malformed limits"),
    fault("upgrade-unknown", THING, "upgrades what has a note to an unknown checksum"),
    fault("identity-upgrade-invalid", THING, "upgrades an identity to nothing").reach("old-state"),
    fault("move-unsupported", RECORD, "doesn't declare that it can move").on_move(),
    fault("move-wrong-type", RECORD, "moves to malformed limits").on_move(),
    fault("move-unknown", RECORD, "moves to an unknown checksum").on_move(),
    fault("import-empty", THING, "imports nothing"),
    fault("import-multiple", THING, "imports two objects"),
    fault("import-type-missing", THING, "imports an object with no type name"),
    fault("import-null", THING, "imports null"),
    fault("import-not-found", THING, "reads null for what it has just imported"),
    fault("import-identity-missing", THING, "imports by identity and returns none"),
    fault("import-diff", THING, "imports another tier than it applied"),
    // The other kinds.
    fault("data-wrong-type", ECHO, "returns stats without their attribute"),
    fault("data-null", ECHO, "returns null"),
    fault("data-unknown", ECHO, "leaves upper unknown"),
    fault("invalid-utf8", ECHO, "returns Latin-1 in upper"),
    fault("ephemeral-invalid", LEASE, "opens to null"),
    fault("ephemeral-differs-from-config", LEASE, "changes a configured scope"),
    fault("ephemeral-close-slow", LEASE, "takes 12 seconds to close a lease with a scope")
        .in_process(),
    fault("function-wrong-type", SHOUT, "returns a bool"),
    fault("function-impure", JOIN, "returns something new each time"),
    fault("list-identity-missing", THING, "lists things without their identity"),
    fault("action-deferral-invalid", PING, "defers with a reason that actions can't give"),
    fault("action-event-unknown", PING, "sends an event of no kind"),
    fault("store-chunk-size-invalid", FILES, "chooses a chunk size of 0").in_6(),
    fault("store-chunks-inconsistent", FILES, "announces a byte more than it sends").in_6(),
    // With an API.
    fault("object-orphaned", RECORD, "forgets a record that it created and can't fetch")
        .reach("api")
        .in_process(),
    fault("vanished-not-noticed", RECORD, "keeps a record whatever its API says")
        .reach("api")
        .in_process(),
    fault("error-swallowed", RECORD, "reports a record as created whatever its API says")
        .reach("api")
        .in_process(),
    fault("object-dropped", RECORD, "takes any error of its API for a record that is gone")
        .reach("api")
        .in_process(),
    fault("update-not-sent", RECORD, "sends its API a record's note only in create").in_process(),
    fault("update-impossible", RECORD, "fails each update of a record that its API has")
        .in_process(),
    fault("drift-not-noticed", RECORD, "fetches a record's note, and keeps the old one")
        .in_process(),
    fault("wants-uuids", RECORD, "rejects a new record whose id is no UUID")
        .breaks("")
        .in_process(),
    fault("retries-not-found", RECORD, "asks for a missing record until it gets Stop")
        .breaks("")
        .in_process(),
    // Beside the healthy specimen as the old release.
    fault("release-type-removed", PING, "lacks the action"),
    fault("release-attribute-removed", THING, "lacks the note"),
    fault("release-type-changed", THING, "makes the set of zones a list"),
    fault("release-now-required", THING, "requires a size"),
    fault("release-not-settable", THING, "only computes the tier"),
    fault("release-block-limits", THING, "allows one rule"),
    fault("release-sensitivity-dropped", THING, "shows the secret"),
    fault("release-version-lowered", THING, "has schema version 0"),
    fault("release-identity-changed", THING, "makes the identity's id a number")
        .breaks("release-type-changed"),
    fault("release-identity-version-lowered", THING, "has identity version 0")
        .breaks("release-version-lowered"),
    fault("release-forces-replace", THING, "loses the name when it upgrades a thing with a note"),
    fault("release-diff", THING, "loses the size when it upgrades"),
    fault("release-state-rejected", THING, "can't upgrade a thing with enabled set"),
    fault("release-config-rejected", THING, "rejects every note"),
    fault("release-default-changed", THING, "takes premium as the default tier"),
];

/// The rules of core that have no fault, each with the reason.
pub const UNREACHABLE: &[(&str, &str)] = &[
    (
        "schema-computed-block",
        "the messages in proto/ have no field that would mark a block as computed",
    ),
    (
        "upgrade-from-newer",
        "core refuses before it calls the provider, and one release can't write state newer than \
         its own schema",
    ),
];
