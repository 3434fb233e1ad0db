//! Follows a configured text through the requests and replies. That takes one which nothing else is equal to.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use cty::{Path, Value};
use percent_encoding::percent_decode;

use crate::api::{Exchange, GUESS_HEADER, is_write, plain};
use crate::model::schema::Block;
use crate::model::secrets::signs::is_secret_name;
use crate::model::{Operation, pattern};
use crate::synth::Place;

const LEAST_LENGTH: usize = 4;
/// How far before a value its field's name is looked for.
const LABEL_BYTES: usize = 120;
const MAX_PLACES: usize = 64;
/// As in `{ "data": { "item": { .. } } }`.
const MAX_ENVELOPES: usize = 2;

pub(super) struct Marker<'a> {
    pub path: Path,
    pub text: &'a str,
}

/// The texts of an object that stand in one place only. APIs don't give secrets back, so those are none.
pub(super) fn markers<'a>(block: &Block, object: &'a Value) -> Vec<Marker<'a>> {
    let mut texts = Vec::new();
    gather(object, &mut Path::default(), &mut texts);
    let is_own_id = |it: &Marker<'_>| it.path.to_string() == "id";
    let is_marker = |it: &&Marker<'_>| {
        let (place, is_settable) = Place::root(block).follow(&it.path.0);
        let mut alike =
            texts.iter().filter(|other| !is_own_id(other) && other.text.contains(it.text));
        let is_plain = pattern!(r"^[\w.:/@-]+$").is_match(it.text) && it.text.len() >= LEAST_LENGTH;
        is_plain
            && is_settable
            && !is_own_id(it)
            && !place.sensitive
            && !is_secret_name(&place.name)
            && !alike
                .any(|other| other.path != it.path && Place::root(block).follow(&other.path.0).1)
    };
    texts
        .iter()
        .filter(is_marker)
        .map(|it| Marker { path: it.path.clone(), text: it.text })
        .collect()
}

fn gather<'a>(value: &'a Value, path: &mut Path, texts: &mut Vec<Marker<'a>>) {
    texts.extend(value.as_str().map(|text| Marker { path: path.clone(), text }));
    for (step, inner) in value.steps() {
        path.0.push(step);
        gather(inner, path, texts);
        path.0.pop();
    }
}

/// Where a value stands in a request or a reply.
#[derive(Debug, PartialEq)]
pub(super) struct Label {
    name: String,
    /// How many JSON objects are around it, and at least one.
    depth: usize,
}

/// The word before each place at which the text stands as a value. JSON, XML, forms and paths all have one.
fn labels(bytes: &[u8], text: &str) -> Vec<Label> {
    let whole = percent_decode(bytes).decode_utf8_lossy();
    let is_part = |it: char| it.is_alphanumeric() || "_-".contains(it);
    let label = |(at, _): (usize, &str)| {
        let (before, after) = (&whole[..at], &whole[at + text.len()..]);
        let is_value = !before.ends_with(is_part)
            && !after.starts_with(is_part)
            && !after.starts_with("\":")
            && !after.starts_with('=');
        let start = (at.saturating_sub(LABEL_BYTES)..at).find(|it| whole.is_char_boundary(*it))?;
        let word =
            before[start..].rsplit(|it| !is_part(it)).find(|it| it.contains(char::is_alphabetic));
        let depth = before.matches('{').count().saturating_sub(before.matches('}').count()).max(1);
        is_value.then(|| Label { name: plain(word.unwrap_or_default()), depth })
    };
    whole.match_indices(text).take(MAX_PLACES).filter_map(label).collect()
}

fn in_request(exchange: &Exchange, text: &str) -> Vec<Label> {
    [labels(exchange.request.url.as_bytes(), text), labels(&exchange.request.body, text)]
        .into_iter()
        .flatten()
        .collect()
}

/// In whatever encoding a client may have used for so plain a text.
pub fn mentions(exchange: &Exchange, text: &str) -> bool {
    let request = &exchange.request;
    let parts = request
        .headers
        .values()
        .map(|it| it.as_bytes())
        .chain([request.url.as_bytes(), &request.body]);
    let spellings = [plain(text), plain(&STANDARD_NO_PAD.encode(text))];
    parts.into_iter().any(|part| {
        let part = plain(&percent_decode(part).decode_utf8_lossy());
        spellings.iter().any(|it| part.contains(it))
    })
}

/// The places in which the writes of such an operation sent the text.
pub(super) fn sent_as(exchanges: &[Exchange], operations: &[Operation], text: &str) -> Vec<Label> {
    let is_due = |it: &&Exchange| {
        it.operation.is_some_and(|it| operations.contains(&it))
            && it.succeeded()
            && is_write(&it.request)
    };
    exchanges.iter().filter(is_due).flat_map(|it| in_request(it, text)).collect()
}

/// Whether a reply to the last operation has the text in one of these places.
pub(super) fn came_back(exchanges: &[Exchange], sent: &[Label], text: &str) -> bool {
    let last = exchanges.last().map(|it| (it.step, it.operation));
    let of_last = exchanges.iter().rev().take_while(|it| Some((it.step, it.operation)) == last);
    // What a write echoes says nothing once the provider has read again.
    let has_read = exchanges.last().is_some_and(|it| !is_write(&it.request));
    let of_last = of_last.take_while(|it| !has_read || !is_write(&it.request));
    let is_sure = |it: &Exchange| {
        it.reply.as_ref().is_some_and(|it| !it.headers().contains_key(GUESS_HEADER))
    };
    of_last.filter(|it| it.succeeded() && is_sure(it)).any(|exchange| {
        let is_object =
            exchange.reply_json().is_some_and(|it| it.get("id").or(it.get("name")).is_some());
        let envelopes = if is_object { 0 } else { MAX_ENVELOPES };
        let got = exchange.reply.iter().flat_map(|reply| labels(reply.body(), text));
        got.into_iter().any(|got| {
            sent.iter().any(|it| it.name == got.name && got.depth <= it.depth + envelopes)
        })
    })
}

/// The paths of the configured texts that the provider sent, and got back under the same name.
pub(super) fn echoed(block: &Block, config: &Value, exchanges: &[Exchange]) -> Vec<Path> {
    let is_echoed = |it: &Marker<'_>| {
        came_back(
            exchanges,
            &sent_as(exchanges, &[Operation::Create, Operation::Update], it.text),
            it.text,
        )
    };
    markers(block, config).into_iter().filter(is_echoed).map(|it| it.path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_is_sent_in_base64_is_mentioned() {
        let write = Exchange::of("PATCH /items?bundle=bWFya2VydHdv", 200, "");
        assert_eq!(["markertwo", "markerone"].map(|it| mentions(&write, it)), [true, false]);
    }

    #[test]
    fn a_value_is_found_with_its_fields_name_in_each_format() {
        for body in [
            r#"{"a":1,"item_name": "pear"}"#,
            "x=1&ItemName=pear",
            "<ItemName>pear</ItemName>",
            r#"{"itemName":["pear"]}"#,
        ] {
            assert_eq!(
                labels(body.as_bytes(), "pear"),
                [Label { name: "itemname".to_owned(), depth: 1 }],
                "{body}"
            );
        }
        assert_eq!(labels(br#"{"pear":"pears","a":"a-pear"}"#, "pear"), []);
    }
}
