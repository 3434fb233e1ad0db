//! Rules for any call, and for the process that answers it.

use super::definition::{Counts, Definition, Enforcer, Harm, RulePolicy, USUAL};
use super::symptom::{CORE_CRASH, PLUGIN_GONE, SCHEMA_REFUSED, Symptom, UNDECODABLE};
use crate::model::Level;

pub const BAD_HANDSHAKE: Definition = Definition {
    id: "bad-handshake",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: SCHEMA_REFUSED,
    policy: RulePolicy { harm: Harm::Crash, ..USUAL },
    title: "The provider does not complete the plugin handshake",
    why: "Core starts the binary and reads one line from its standard output, which names the \
        protocol version and the address to dial. Without that line no call can be made. Core \
        then speaks TLS, and trusts only the certificate in that line, which must be for \
        `localhost`.",
    user_sees: "Every command fails with `Failed to load plugin schemas`, followed by what went \
        wrong at start-up.",
    fix: "Serve the provider from `main` with `providerserver.Serve` (framework) or \
        `plugin.Serve` (SDKv2). Print nothing to standard output before that, and leave debug \
        mode off by default. Without those libraries, serve TLS whenever `PLUGIN_CLIENT_CERT` is \
        set.",
};

pub const PROVIDER_CRASHED: Definition = Definition {
    id: "provider-crashed",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: PLUGIN_GONE,
    policy: RulePolicy { counts: Counts::Always, harm: Harm::Crash, ..USUAL },
    title: "The provider crashes",
    why: "A provider must answer every call, if only with an error diagnostic. A panic ends the \
        process, so all other calls in flight fail too, and objects that were being created never \
        reach the state.",
    user_sees: "`Plugin did not respond`, then a stack trace.",
    fix: "Go to the reported line and handle the input that the reproducer sends. The usual \
        causes are an unchecked type assertion on an empty block or a null element (both are \
        `nil` in SDKv2), a nil pointer, and an index into an empty list. In the framework, test \
        `IsNull` and `IsUnknown` before using a value. Reject values that make no sense in a \
        validator.",
};

pub const CONNECTION_LOST: Definition = Definition {
    id: "connection-lost",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: PLUGIN_GONE,
    policy: RulePolicy { counts: Counts::Always, harm: Harm::Crash, ..USUAL },
    title: "The provider exits or hangs up in the middle of a call",
    why: "The process has to stay up until core shuts it down. When it leaves early, the results \
        of all running calls are lost, and there is no trace to say why.",
    user_sees: "`Plugin did not respond`, with no stack trace.",
    fix: "Look for `os.Exit`, `log.Fatal` and signals sent to the provider's own process, in \
        libraries too, and return an error diagnostic instead.",
};

pub const RPC_FAILED: Definition = Definition {
    id: "rpc-failed",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&[
        "Plugin error",
        "Unsupported plugin method",
        "Request cancelled",
        "Plugin did not respond",
        "rpc error",
    ]),
    policy: RulePolicy { counts: Counts::OnCoresRequests, ..USUAL },
    title: "A call fails with a gRPC error",
    why: "Failures belong in the diagnostics of a reply. A gRPC error carries no attribute path \
        and no state, so core can neither point at the cause nor save partial work.",
    user_sees: "`Plugin error` or a similar summary, with the raw gRPC status.",
    fix: "Return a reply with an error diagnostic and a nil Go error. If the status says that a \
        message is too large or cannot be marshalled, shrink the reply or look for invalid UTF-8 \
        in its text.",
};

pub const VALUE_UNDECODABLE: Definition = Definition {
    id: "value-undecodable",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: UNDECODABLE,
    policy: RulePolicy { counts: Counts::Always, ..USUAL },
    title: "A returned value does not decode under the schema",
    why: "Values carry no type on the wire: core decodes them with the type that the schema \
        implies. A missing attribute or a wrong primitive makes the whole reply useless.",
    user_sees: "The operation fails with the decoder's own error, such as `an object with 3 \
        attributes is required (2 given)`.",
    fix: "Build the value from the schema that GetProviderSchema returns, with every attribute \
        present and null where there is no value. With terraform-plugin-go, pass \
        `Schema.ValueType()` to `NewDynamicValue`.",
};

pub const VALUE_CRASHES_CORE: Definition = Definition {
    id: "value-crashes-core",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&[CORE_CRASH]),
    policy: RulePolicy { counts: Counts::Always, harm: Harm::Crash, ..USUAL },
    title: "A returned value crashes core",
    why: "Core has no way to hold NaN, or a list, set or map whose elements differ in type, and \
        panics while decoding one. It also panics on a null where it reads an object: in \
        place of a configured element or of planned labelled blocks, or as an element of a nested \
        attribute that has sensitive parts.",
    user_sees: "Terraform or OpenTofu itself crashes and asks for a bug report.",
    fix: "Test floats with `math.IsNaN` and return null or an error instead. In a dynamic value, \
        use a tuple or an object for elements of different types.",
};

pub const STATE_UNSAVEABLE: Definition = Definition {
    id: "state-unsaveable",
    level: Level::Error,
    enforcer: Enforcer::Both,
    symptom: Symptom::Fails(&["cannot serialize infinity as JSON"]),
    policy: RulePolicy {
        counts: Counts::UnlessReplyIsEmpty,
        harm: Harm::Loss,
        warns_in_doubt: false,
        ..USUAL
    },
    title: "The state holds an infinite number",
    why: "State is stored as JSON, which cannot express infinity. Core fails only as it saves, \
        possibly after the real object has been created.",
    user_sees: "The operation fails with `cannot serialize infinity as JSON`.",
    fix: "Test computed floats with `math.IsInf`, and express \"no limit\" as null or as a \
        documented finite number.",
};

pub const DEFERRAL_NOT_ALLOWED: Definition = Definition {
    id: "deferral-not-allowed",
    level: Level::Error,
    enforcer: Enforcer::Terraform,
    symptom: Symptom::Fails(&["Provider deferred changes when Terraform did not allow deferrals"]),
    policy: USUAL,
    title: "The provider defers a change although the client did not offer that",
    why: "A reply may be deferred only when the request sets the `deferral_allowed` capability. \
        OpenTofu ignores the deferral and takes the placeholder values as real.",
    user_sees: "Terraform fails with `Provider deferred changes when Terraform did not allow \
        deferrals`.",
    fix: "Set `resp.Deferred` only when `req.ClientCapabilities.DeferralAllowed` is true \
        (`req.DeferralAllowed` in SDKv2's `ConfigureProvider`). Otherwise plan unknown values or \
        return an error.",
};

pub const INVALID_UTF8: Definition = Definition {
    id: "invalid-utf8",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::CorruptState,
    policy: USUAL,
    title: "A returned string is not valid UTF-8",
    why: "Strings are Unicode text. Core accepts other bytes without complaint, but replaces each \
        with U+FFFD when it saves the state, so the data is lost.",
    user_sees: "No error. The state holds corrupt text, and later plans may show a change that \
        never goes away.",
    fix: "Return binary data as base64 or hex. Check outside text with `utf8.Valid`, and cut \
        strings only between runes.",
};

pub const INTERNAL_ERROR: Definition = Definition {
    id: "internal-error",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::FailsAsQuoted,
    policy: RulePolicy { counts: Counts::OnConfiguration, ..USUAL },
    title: "The SDK reports a bug in the provider",
    why: "For a configuration that core passes on, a provider should succeed or say what is wrong \
        with the input. Here the SDK stopped the call because the provider's code misused it, and \
        no user can act on that.",
    user_sees: "An error such as `Value Conversion Error` that asks the user to report it to the \
        provider's developers.",
    fix: "In the framework, give model fields the types of the `types` package (`types.String`, \
        `types.List`, `types.Object`) wherever a value can be null or unknown, since plain Go \
        strings, slices and structs cannot hold those, and set every computed attribute in Create \
        and Update. In SDKv2, make each `d.Set` match the schema and run `InternalValidate` in a \
        unit test.",
};

pub const SECRET_LEAKED: Definition = Definition {
    id: "secret-leaked",
    level: Level::Warning,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { harm: Harm::Loss, ..USUAL },
    title: "A sensitive value shows in a diagnostic or a log",
    why: "Core hides sensitive attributes in plans, but prints diagnostics and logs as they come. \
        A secret quoted there ends up in terminals and CI output.",
    user_sees: "The secret in plain text, in an error message or under `TF_LOG`.",
    fix: "Name the attribute and leave its value out; mind that many stock validators quote the \
        value. Mask logs with `tflog.MaskFieldValuesWithFieldKeys` or `tflog.MaskMessageStrings`, \
        and don't log whole requests.",
};

pub const STOP_IGNORED: Definition = Definition {
    id: "stop-ignored",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { counts: Counts::Always, harm: Harm::Hang, ..USUAL },
    title: "A call goes on after Stop",
    why: "On Ctrl-C core sends Stop and then waits for the running calls. If one never returns, \
        the user has to kill core and loses whatever state was not yet saved.",
    user_sees: "After Ctrl-C, `Gracefully shutting down...` and then nothing.",
    fix: "Pass the call's `ctx` to every request, retry and wait, and replace `time.Sleep` with a \
        `select` on `ctx.Done()`. In SDKv2, use `CreateContext` and its siblings, as `Create` \
        gets no context.",
};

pub const MEMORY_EXCEEDED: Definition = Definition {
    id: "memory-exceeded",
    level: Level::Warning,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { counts: Counts::Always, harm: Harm::Crash, ..USUAL },
    title: "The provider uses more memory than the limit",
    why: "A small input made the provider allocate without bound. On a user's machine that ends \
        in swapping or in the process being killed.",
    user_sees: "The machine slows down, or the command fails with `Plugin did not respond`.",
    fix: "Put an upper bound on attributes that decide a size or a count, with \
        `int64validator.AtMost` (framework) or `validation.IntAtMost` (SDKv2). If the use is \
        legitimate, raise `memory_limit` in the settings file.",
};

pub const DATA_RACE: Definition = Definition {
    id: "data-race",
    level: Level::Error,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { counts: Counts::Always, harm: Harm::Crash, ..USUAL },
    title: "Overlapping calls race on shared data",
    why: "Core runs up to ten operations at once in one provider process. Unguarded shared data \
        gives wrong results or crashes that come and go.",
    user_sees: "Occasional wrong values, or `Plugin did not respond` with `fatal error: \
        concurrent map writes`.",
    fix: "Guard the variable named in the race report with a mutex, initialise it with \
        `sync.Once`, or give each call its own copy.",
};

pub const PROCESS_LEAKED: Definition = Definition {
    id: "process-leaked",
    level: Level::Warning,
    enforcer: Enforcer::Neither,
    symptom: Symptom::Hidden,
    policy: RulePolicy { counts: Counts::Always, harm: Harm::Advice, ..USUAL },
    title: "A child process outlives the provider",
    why: "Core ends only the provider's own process. Whatever that started keeps running, and \
        holds on to its files, ports and locks.",
    user_sees: "No error. Stray processes remain after the command, and a CI job may wait for \
        them.",
    fix: "Start programs with `exec.CommandContext` and wait for them. If they start others, give \
        them a process group and end the whole group.",
};
