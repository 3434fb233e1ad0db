//! The pieces that many messages share.

use std::time::{Duration, SystemTime};

use bytes::Bytes;
use cty::{Path, Step};
use proto::v6;
use proto::v6::attribute_path::step::Selector;

use crate::model::call::{ClientCapabilities, Deferred, Encoded, Lease, Object, RawState, Reply};
use crate::model::{Diagnostic, Severity};

pub fn send_value(value: &Encoded) -> Option<v6::DynamicValue> {
    Some(v6::DynamicValue { msgpack: value.msgpack.clone(), json: value.json.clone() })
}

pub fn send_optional(value: &Option<Encoded>) -> Option<v6::DynamicValue> {
    value.as_ref().and_then(send_value)
}

pub fn send_identity(identity: &Option<Encoded>) -> Option<v6::ResourceIdentityData> {
    identity.as_ref().map(|data| v6::ResourceIdentityData { identity_data: send_value(data) })
}

pub fn send_raw_state(state: &RawState) -> Option<v6::RawState> {
    Some(v6::RawState { json: state.json.clone(), flatmap: state.flatmap.clone() })
}

pub fn send_capabilities(capabilities: ClientCapabilities) -> Option<v6::ClientCapabilities> {
    Some(v6::ClientCapabilities {
        deferral_allowed: capabilities.deferral_allowed,
        write_only_attributes_allowed: capabilities.write_only_attributes_allowed,
    })
}

pub fn value(value: Option<v6::DynamicValue>) -> Encoded {
    let v6::DynamicValue { msgpack, json } = value.unwrap_or_default();
    Encoded { msgpack, json }
}

pub fn identity(identity: Option<v6::ResourceIdentityData>) -> Option<Encoded> {
    identity?.identity_data.map(|data| value(Some(data)))
}

pub fn object(
    state: Option<v6::DynamicValue>,
    private: Bytes,
    identity_data: Option<v6::ResourceIdentityData>,
) -> Object {
    Object { state: value(state), private, identity: identity(identity_data) }
}

pub fn deferred(deferred: Option<v6::Deferred>) -> Option<Deferred> {
    deferred.map(|deferred| Deferred(deferred.reason))
}

pub fn lease(renew_at: Option<proto::Timestamp>, private: Option<Bytes>) -> Lease {
    // Go's zero time, which lies before 1970, means that there is nothing to renew.
    let since_epoch = renew_at.and_then(|time| {
        let nanos = Duration::from_nanos(time.nanos.try_into().unwrap_or(0));
        Duration::from_secs(time.seconds.try_into().ok()?).checked_add(nanos)
    });
    Lease { renew_at: since_epoch.and_then(|it| SystemTime::UNIX_EPOCH.checked_add(it)), private }
}

/// Core passes over a step that selects nothing.
pub fn path(path: v6::AttributePath) -> Path {
    let selectors = path.steps.into_iter().filter_map(|step| step.selector);
    let steps = selectors.map(|selector| match selector {
        Selector::AttributeName(name) => Step::Attribute(name.into()),
        Selector::ElementKeyString(key) => Step::Key(key.into()),
        Selector::ElementKeyInt(index) => Step::Index(index),
    });
    Path(steps.collect())
}

pub fn diagnostic(diagnostic: v6::Diagnostic) -> Diagnostic {
    Diagnostic {
        severity: match diagnostic.severity() {
            v6::diagnostic::Severity::Error => Severity::Error,
            v6::diagnostic::Severity::Warning => Severity::Warning,
            v6::diagnostic::Severity::Invalid => Severity::Invalid,
        },
        summary: diagnostic.summary,
        detail: diagnostic.detail,
        path: diagnostic.attribute.map(path).unwrap_or_default(),
    }
}

pub fn function_error(error: v6::FunctionError) -> Diagnostic {
    let path = Path(error.function_argument.map(Step::Index).into_iter().collect());
    Diagnostic { path, ..Diagnostic::error(error.text, "") }
}

pub fn reply<Body>(diagnostics: Vec<v6::Diagnostic>, body: Body) -> Reply<Body> {
    Reply { diagnostics: diagnostics.into_iter().map(diagnostic).collect(), body }
}
