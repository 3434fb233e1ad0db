//! Learns which Go type each endpoint's reply is decoded into, from the error for one that fits none.

use std::collections::BTreeSet;

use cty::Value;

use crate::api::{Exchange, PROBE_HEADER, endpoint_of, is_value};
use crate::model::dialect::{Dialect, Manner};
use crate::model::pattern;
use crate::play::{Event, Trace, heard};

/// Tells which of a dialect's endpoints a request is for.
pub(super) struct Endpoints {
    /// The texts of the configurations. Another case has others in their place.
    values: BTreeSet<String>,
}

impl Endpoints {
    pub fn of(trace: &Trace) -> Self {
        let mut values = BTreeSet::new();
        for event in &trace.events {
            let Event::Config(subject, config) = event else { continue };
            config.walk(&mut |_, value: &Value| {
                let text = value.as_str().filter(|_| subject.kind != crate::model::Kind::Provider);
                values.extend(text.and_then(|it| it.rsplit('/').next()).map(str::to_owned));
            });
        }
        Self { values }
    }

    pub fn manner<'d>(&self, dialect: &'d mut Dialect, exchange: &Exchange) -> &'d mut Manner {
        let endpoint = endpoint_of(&exchange.request);
        let is_variable = |at: usize, part: &str| {
            !part.starts_with(['#', '?', ':'])
                && ((at > 0 && is_value(part)) || (at > 2 && self.values.contains(part)))
        };
        let parts = endpoint
            .split('/')
            .enumerate()
            .map(|(at, it)| if is_variable(at, it) { "*" } else { it });
        let pattern = dialect
            .pattern_for(&endpoint)
            .cloned()
            .unwrap_or_else(|| Vec::from_iter(parts).join("/"));
        dialect.endpoints.entry(pattern).or_default()
    }
}

fn shape_in(error: &str) -> Option<String> {
    let of_action = pattern!(r"operation error [^:]+: (\w+),")
        .captures_iter(error)
        .last()
        .map(|it| format!("{}Output", &it[1]));
    let named = pattern!(
        r"unmarshal bool into Go value of type ((?:\[\]|\*|map\[\w+\])*(?:struct \{.*\}|interface \{\}|\w+(?:\.\w+)?(?:\[\S+\])?))"
    );
    named.captures(error).map(|it| it[1].to_owned()).or(of_action)
}

/// Gives whether the play had any probe.
pub(super) fn read(trace: &Trace, dialect: &mut Dialect) -> bool {
    let is_probe = |it: &&Exchange| {
        it.reply.as_ref().is_some_and(|it| it.headers().contains_key(PROBE_HEADER))
    };
    let probes = Vec::from_iter(trace.exchanges.iter().filter(is_probe));
    let crashes = crate::play::breaches(&trace.events).map(|it| it.violation.message.clone());
    let mut texts = heard(&trace.events).map(|it| it.diagnostic.to_string()).chain(crashes);
    let shape = texts.find_map(|text| shape_in(&text));
    // What comes after the error is a clean-up, and is probed again if it is ever needed.
    let end = trace.refusal().map_or(trace.exchanges.len(), |it| it.requests.end);
    let count = trace.exchanges.iter().take(end).filter(is_probe).count().max(1);
    let endpoints = Endpoints::of(trace);
    let Some((last, earlier)) = probes[..count.min(probes.len())].split_last() else {
        return false;
    };
    for probe in earlier {
        endpoints.manner(dialect, probe).shape = Some(String::new());
    }
    endpoints.manner(dialect, last).shape = Some(shape.unwrap_or_default());
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_is_read_from_the_decoders_error() {
        for shape in
            ["[]*api.Item", "map[string]interface {}", r#"struct { A *api.B "json:\"a\"" }"#]
        {
            let error = format!(
                "reading: json: cannot unmarshal bool into Go value of type {shape}. Try again"
            );
            assert_eq!(shape_in(&error).as_deref(), Some(shape));
        }
        assert_eq!(
            shape_in("operation error Mail Box: GetItem, deserialization failed").as_deref(),
            Some("GetItemOutput")
        );
        assert_eq!(shape_in("the reply is no JSON"), None);
    }
}
