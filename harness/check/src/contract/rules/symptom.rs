//! How a fault shows in a run of the real CLI.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// A command fails with one of these phrases, which cover the wording of both cores.
    Fails(&'static [&'static str]),
    /// A command fails with the provider's own error, which the finding's message starts with.
    FailsAsQuoted,
    /// A command prints this, and may succeed all the same.
    Prints(&'static str),
    ChangesAfterApply,
    ChangesOnImport,
    CorruptState,
    /// A plain run looks the same with and without the fault.
    Hidden,
}

/// Part of the banner that either CLI prints when it panics.
pub(super) const CORE_CRASH: &str = "CRASH !!!";

pub(super) const PLUGIN_GONE: Symptom = Symptom::Fails(&[
    "Plugin did not respond",
    "plugin crashed",
    "Request cancelled",
    "Plugin error",
]);

/// The wording depends on which part of core first asks for the schema.
pub(super) const SCHEMA_REFUSED: Symptom = Symptom::Fails(&[
    "Failed to load plugin schemas",
    "failed to retrieve schema",
    "failed to read schema",
    "which is a bug in the provider",
    CORE_CRASH,
]);

/// Core passes on the decoder's words, with none of its own.
pub(super) const UNDECODABLE: Symptom = Symptom::Fails(&[
    "attributes is required (",
    "bool is required",
    "number is required",
    "string is required",
    "list is required",
    "set is required",
    "map is required",
    "tuple is required",
    "object is required",
    "unsupported attribute",
    "msgpack",
    "failed to decode",
    "EOF",
]);

pub(super) const INVALID_PLAN: Symptom = Symptom::Fails(&["Provider produced invalid plan"]);
pub(super) const INVALID_OBJECT: Symptom = Symptom::Fails(&["Provider produced invalid object"]);
pub(super) const INVALID_RESULT: Symptom =
    Symptom::Fails(&["Provider returned invalid result object after apply"]);
pub(super) const INCONSISTENT_PLAN: Symptom =
    Symptom::Fails(&["Provider produced inconsistent final plan"]);
