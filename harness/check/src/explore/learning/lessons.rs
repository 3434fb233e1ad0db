//! The changes to a dialect that may get a play further.

use std::collections::BTreeMap;

use cty::{Type, Value};
use serde_json::{Value as Json, json};

use super::outcome::Outcome;
use super::probes::Endpoints;
use crate::api::{Exchange, Provenance, endpoint_of, is_write, plain};
use crate::model::dialect::{Detail, Dialect, IdForm, Layout, Manner};
use crate::model::schema::Block;
use crate::model::vendors::VENDORS;
use crate::model::{Operation, pattern};

/// How many of a call's last endpoints are tried in another way.
const MAX_SUSPECTS: usize = 3;
const STATUSES: [u16; 4] = [200, 201, 204, 202];

pub(super) struct Lessons<'a> {
    pub dialect: &'a Dialect,
    pub outcome: &'a Outcome,
    pub endpoints: Endpoints,
    /// For a client that wants each attribute in the reply.
    pub of_schema: &'a BTreeMap<String, Json>,
}

/// An empty value for each attribute.
pub fn fields_of_schema(block: &Block) -> BTreeMap<String, Json> {
    let empty = |value: &Value| match value.ty() {
        Type::String => json!(""),
        Type::Number => json!(0),
        Type::Bool => json!(false),
        Type::List(_) | Type::Set(_) => json!([]),
        _ => json!({}),
    };
    let nulls = block
        .attributes
        .keys()
        .filter_map(|name| Some((name, Value::Null(block.ty().attribute(name)?.clone()))));
    nulls
        .filter(|(name, _)| name.as_str() != "timeouts")
        .map(|(name, it)| (name.to_string(), empty(&it)))
        .collect()
}

impl Lessons<'_> {
    fn with(&self, change: impl FnOnce(&mut Dialect)) -> Dialect {
        let mut dialect = self.dialect.clone();
        change(&mut dialect);
        dialect
    }

    fn at(&self, exchange: &Exchange, change: impl FnOnce(&mut Manner)) -> Dialect {
        self.with(|dialect| change(self.endpoints.manner(dialect, exchange)))
    }

    /// One request for each endpoint, the last first.
    fn suspects(&self, is_wanted: impl Fn(&Exchange) -> bool) -> Vec<&Exchange> {
        let mut found: Vec<&Exchange> = Vec::new();
        for exchange in
            self.outcome.exchanges.iter().rev().filter(|it| it.is_simulated() && is_wanted(it))
        {
            let is_new =
                found.iter().all(|it| endpoint_of(&it.request) != endpoint_of(&exchange.request));
            found.extend(Some(exchange).filter(|_| is_new && found.len() < MAX_SUSPECTS));
        }
        found
    }

    fn reads(&self) -> Vec<&Exchange> {
        self.suspects(|it| {
            !is_write(&it.request) || it.request.headers.contains_key("x-amz-target")
        })
    }

    fn awaiting(&self, word: &str) -> Option<Dialect> {
        let poll = *self.reads().first().or(self.suspects(|_| true).first())?;
        Some(self.at(poll, |it| {
            _ = it.awaited.insert(poll.operation.unwrap_or(Operation::Read), word.to_owned())
        }))
    }

    fn strict(&self) -> Vec<Dialect> {
        self.reads()
            .into_iter()
            .filter(|it| it.succeeded())
            .map(|read| self.at(read, |it| it.is_strict = true))
            .collect()
    }

    /// Under another status the client may get to decode the reply.
    fn statuses(&self, exchange: &Exchange, is_wanted: impl Fn(u16) -> bool) -> Vec<Dialect> {
        let others = STATUSES
            .into_iter()
            .filter(|it| is_wanted(*it) && exchange.outcome() != it.to_string());
        let change = |status| {
            self.at(exchange, |it| {
                (it.status, it.shape) = (Some(status), it.shape.take().filter(|it| !it.is_empty()))
            })
        };
        others.map(change).collect()
    }

    /// A client may check its own nested values only when they come back, as with an enumeration
    /// that the schema doesn't validate.
    fn without_nested(&self, write: &Exchange) -> Option<Dialect> {
        let sent = serde_json::from_slice::<Json>(&write.request.body).ok()?;
        let is_nested = |it: &Json| it.is_object() || it.get(0).is_some_and(Json::is_object);
        let nested = sent.as_object()?.iter().filter(|(_, it)| is_nested(it));
        Some(self.with(|it| it.omits.extend(nested.map(|(name, _)| plain(name)))))
    }

    fn layouts(&self, exchange: &Exchange) -> Vec<Dialect> {
        let is_list = exchange.reply_json().is_some_and(|it| it.is_array());
        let others = if is_list {
            [Layout::Object, Layout::Envelopes]
        } else {
            [Layout::Envelopes, Layout::List]
        };
        others.map(|layout| self.at(exchange, |it| it.layout = Some(layout))).into()
    }

    /// Those that the error asks for.
    pub fn told(&self) -> Vec<Dialect> {
        let (text, mut all) = (self.outcome.text.as_str(), Vec::new());
        let Some(last) = self.suspects(|_| true).first().copied() else { return all };
        let says = |pattern: &regex::Regex| pattern.is_match(text);
        let omitting = |name: &str| self.with(|it| _ = it.omits.insert(plain(name)));
        if let Some(found) =
            pattern!(r#"(?:wanted target|to become|to be in state) ['"]([^'",]*)"#).captures(text)
        {
            all.extend(self.awaiting(&found[1]));
        }
        if says(pattern!(r"(?i)already|to be imported|exists\b|duplicate")) {
            all.extend(self.strict());
        }
        if let Some(found) =
            pattern!(r"unmarshal \w+.*? into Go (?:value|struct field \S*?(\w+)) of type (\S+)")
                .captures(text)
        {
            let is_number = pattern!(r"^\*?(u?int|float)").is_match(&found[2]);
            match found.get(1).map(|it| it.as_str()) {
                Some(name) if name.eq_ignore_ascii_case("id") => {
                    all.extend([
                        self.with(|it| {
                            it.ids = if is_number { IdForm::Number } else { IdForm::Digits }
                        }),
                        omitting(name),
                    ]);
                }
                Some(name) => all.push(omitting(name)),
                None if found[2].starts_with("[]") => {
                    all.push(self.at(last, |it| it.layout = Some(Layout::List)))
                }
                None => all.extend(self.layouts(last)),
            }
        }
        if says(pattern!(
            r"(?i)parsing time|timestamp|to be a JSON number|datetime|got json.Number"
        )) {
            all.push(self.with(|it| it.other_times = !it.other_times));
        }
        if let Some(found) = pattern!(r"is not a valid (\w+)").captures(text) {
            all.extend(found.iter().skip(1).flatten().map(|name| omitting(name.as_str())));
        }
        let mistyped = Vec::from_iter(
            pattern!(r"(\w+)' expected (?:type|a )").captures_iter(text).map(|it| plain(&it[1])),
        );
        all.extend((!mistyped.is_empty()).then(|| self.with(|it| it.omits.extend(mistyped))));
        if let Some(found) =
            pattern!(r#"(\w+) (?:should|must) be (?:one of )?[\[('"`]+(\w+)"#).captures(text)
        {
            all.push(self.with(|it| _ = it.values.insert(plain(&found[1]), json!(found[2]))));
        }
        if let Some(found) =
            pattern!(r"(?s)Path: \S*?(\w+)\s.*?Valid Values: \[([^\]]+)").captures(text)
        {
            let members = Vec::from_iter(found[2].split_whitespace());
            let ready = members
                .iter()
                .find(|it| VENDORS.replies.ready.iter().any(|word| word.eq_ignore_ascii_case(it)));
            let (name, member) = (plain(&found[1]), ready.or(members.first()));
            all.extend(
                member.map(|member| self.with(|it| _ = it.values.insert(name, json!(member)))),
            );
            all.extend(member.and_then(|it| self.awaiting(it)));
        }
        if let Some(header) = pattern!(r"\bX-[A-Z][\w-]+").find(text) {
            all.push(self.with(|it| _ = it.headers.insert(header.as_str().to_lowercase())));
        }
        if says(pattern!(r"\b(oneOf|anyOf)\b")) {
            all.extend(self.without_nested(last));
        }
        if says(pattern!(r"strconv.*-4000-8000-")) {
            all.push(self.with(|it| it.ids = IdForm::Digits));
        }
        let names_status =
            |status: &str| text.split(|it: char| !it.is_alphanumeric()).any(|it| it == status);
        if last.succeeded() && names_status(&last.outcome()) && !says(pattern!("operation error")) {
            let (named, others) = (
                self.statuses(last, |it| names_status(&it.to_string())),
                self.statuses(last, |_| true),
            );
            all.extend(named.into_iter().chain(others));
        }
        all
    }

    /// Those that are worth a try when the error tells nothing, the likeliest first.
    pub fn blind(&self) -> Vec<Dialect> {
        let (outcome, mut all) = (self.outcome, Vec::new());
        let Some(last) = self.suspects(|_| true).first().copied() else { return all };
        let is_unshaped = |it: &Exchange| {
            let shape = self.dialect.manner_of(&endpoint_of(&it.request)).shape;
            it.succeeded() && shape.is_some_and(|it| it.is_empty() || it.contains("interface {}"))
        };
        let (unshaped, is_polling) = (
            self.suspects(is_unshaped),
            outcome.exchanges.iter().any(|it| it.provenance == Provenance::Refused),
        );
        let with_fields = self.with(|it| it.fields.clone_from(self.of_schema));
        if is_polling
            || pattern!("(?i)(unknown|unexpected|invalid) .*(state|status)").is_match(&outcome.text)
        {
            all.extend(VENDORS.replies.ready.iter().filter_map(|word| self.awaiting(word)));
        }
        if outcome.text.contains("interface conversion") {
            all.extend([
                with_fields.clone(),
                Dialect { detail: Detail::Full, ..with_fields.clone() },
            ]);
        }
        all.extend(unshaped.first().into_iter().flat_map(|it| self.layouts(it)));
        all.extend([Detail::Full, Detail::Lean].map(|detail| self.with(|it| it.detail = detail)));
        let numbers = if unshaped.is_empty() { IdForm::Digits } else { IdForm::Number };
        all.extend([numbers, IdForm::Name].map(|ids| self.with(|it| it.ids = ids)));
        all.extend(self.strict());
        all.push(with_fields);
        all.extend(unshaped.iter().skip(1).flat_map(|it| self.layouts(it)));
        all.extend(self.statuses(last, |_| is_write(&last.request) && !unshaped.is_empty()));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::Trace;

    #[test]
    fn a_client_that_rejects_its_own_nested_values_gets_them_no_more() {
        let mut write = Exchange::of("POST /items", 201, "{}");
        write.provenance = Provenance::Simulated;
        write.request.body = r#"{"name":"a","tags":["b"],"rule":{},"Parts":[{}]}"#.into();
        let text = "data failed to match schemas in oneOf(Part)".to_owned();
        let lessons = Lessons {
            dialect: &Dialect::default(),
            outcome: &Outcome { text, exchanges: vec![write], ..Outcome::default() },
            endpoints: Endpoints::of(&Trace::default()),
            of_schema: &BTreeMap::new(),
        };
        let omitted = Vec::from_iter(lessons.told().into_iter().flat_map(|it| it.omits));
        assert_eq!(omitted, ["parts", "rule"]);
    }
}
