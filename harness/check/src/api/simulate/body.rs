//! Bodies and queries as fields, and fields as XML.

use http::header::CONTENT_TYPE;
use quick_xml::events::Event;
use quick_xml::{Reader, escape};
use serde_json::{Value as Json, json};

use super::words::Fields;
use crate::api::ApiRequest;

const MAX_DEPTH: usize = 64;

/// A body that is too deep, or not what its type says.
pub(super) struct Unreadable;

pub(super) fn media_type(request: &ApiRequest) -> &str {
    request.header(CONTENT_TYPE.as_str())
}

pub(super) fn query(request: &ApiRequest) -> impl Iterator<Item = (String, String)> {
    let query = request.url.split_once('?').unwrap_or_default().1;
    form_urlencoded::parse(query.as_bytes()).into_owned()
}

/// What isn't an object is held under the names that replies have for a whole body.
pub(super) fn fields(request: &ApiRequest) -> Result<Fields, Unreadable> {
    let (kind, body) = (media_type(request), request.body.trim_ascii());
    let whole = |value: Json| {
        Fields::from_iter(["value", "items"].map(|name| (name.to_owned(), value.clone())))
    };
    match serde_json::from_slice(body) {
        _ if body.is_empty() => Ok(Fields::new()),
        Ok(Json::Object(fields)) => Ok(fields),
        Ok(Json::Null) => Ok(Fields::new()),
        Ok(Json::Array(items)) => {
            let first = items.first().and_then(Json::as_object).cloned().unwrap_or_default();
            Ok(whole(items.into()).into_iter().chain(first).collect())
        }
        _ if kind.contains("x-www-form-urlencoded") => {
            form(form_urlencoded::parse(body).into_owned())
        }
        _ if kind.contains("xml") => from_xml(body).ok_or(Unreadable),
        // Some clients call every body JSON, also a bare text.
        Err(_) if kind.contains("json") && (body.starts_with(b"{") || body.starts_with(b"[")) => {
            Err(Unreadable)
        }
        _ => Ok(Fields::from_iter([("value".to_owned(), json!(String::from_utf8_lossy(body)))])),
    }
}

/// Reads `a[b][0]=c`, `a[]=c` and `A.member.1.B=c`.
pub(super) fn form(pairs: impl Iterator<Item = (String, String)>) -> Result<Fields, Unreadable> {
    let mut root = json!({});
    for (name, value) in pairs {
        let steps = name.split(['.', '[']).map(|it| it.trim_end_matches(']'));
        let steps = Vec::from_iter(steps.filter(|it| !["member", "entry"].contains(it)));
        if steps.len() > MAX_DEPTH {
            return Err(Unreadable);
        }
        let place = steps.iter().try_fold(&mut root, |place, step| {
            let fields = (if place.is_null() {
                *place = json!({});
                place
            } else {
                place
            })
            .as_object_mut()?;
            let key = match step.parse::<u32>() {
                Ok(index) => format!("#{index:010}"),
                Err(_) if step.is_empty() => format!("#{:010}", fields.len()),
                Err(_) => (*step).to_owned(),
            };
            Some(fields.entry(key).or_insert(Json::Null))
        });
        place.into_iter().for_each(|place| *place = json!(value));
    }
    Ok(match with_lists(root) {
        Json::Object(fields) => fields,
        _ => Fields::new(),
    })
}

fn with_lists(json: Json) -> Json {
    match json {
        Json::Object(fields) if fields.keys().next().is_some_and(|it| it.starts_with('#')) => {
            fields.into_iter().map(|(_, it)| with_lists(it)).collect()
        }
        Json::Object(fields) => {
            fields.into_iter().map(|(name, it)| (name, with_lists(it))).collect()
        }
        other => other,
    }
}

/// The children of the root, and the root under its own name. Elements of one name become a list.
fn from_xml(body: &[u8]) -> Option<Fields> {
    let mut reader = Reader::from_reader(body);
    reader.config_mut().expand_empty_elements = true;
    let mut open = vec![(Fields::new(), String::new())];
    loop {
        match reader.read_event().ok().filter(|_| open.len() <= MAX_DEPTH)? {
            Event::Start(_) => open.push(Default::default()),
            Event::Text(text) => open.last_mut()?.1 += &text.decode().ok()?,
            Event::GeneralRef(name) => {
                open.last_mut()?.1 +=
                    &escape::unescape(&format!("&{};", name.decode().ok()?)).ok()?
            }
            Event::End(tag) => {
                let (children, text) = open.pop()?;
                let value = if children.is_empty() { json!(text) } else { children.into() };
                match open
                    .last_mut()?
                    .0
                    .entry(str::from_utf8(tag.local_name().as_ref()).ok()?)
                    .or_insert(Json::Null)
                {
                    first @ Json::Null => *first = value,
                    Json::Array(items) => items.push(value),
                    second => *second = json!([second.take(), value]),
                }
            }
            Event::Eof => break,
            _ => {}
        }
    }
    let (mut root, _) = open.pop().filter(|_| open.is_empty())?;
    root.extend(root.values().next()?.as_object().cloned().unwrap_or_default());
    Some(root)
}

/// A list repeats its element.
pub(super) fn to_xml(name: &str, value: &Json) -> String {
    let content = match value {
        Json::Null => return String::new(),
        Json::Array(items) => return items.iter().map(|item| to_xml(name, item)).collect(),
        Json::Object(fields) => fields.iter().map(|(name, field)| to_xml(name, field)).collect(),
        Json::String(text) => escape::escape(text).into_owned(),
        other => other.to_string(),
    };
    format!("<{name}>{content}</{name}>")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(kind: &str, body: &str) -> Option<Json> {
        let mut request = ApiRequest::of("POST /", body);
        request.headers.insert(CONTENT_TYPE, kind.parse().unwrap());
        fields(&request).ok().map(Json::Object)
    }

    #[test]
    fn forms_and_xml_are_read_as_trees() {
        let form = read(
            "application/x-www-form-urlencoded",
            "T.member.1.K=a&T.member.2.K=b&u[v]=c+d&w[]=1&w[]=2",
        );
        assert_eq!(
            form.unwrap(),
            json!({"T": [{"K": "a"}, {"K": "b"}], "u": {"v": "c d"}, "w": ["1", "2"]})
        );
        let xml = read("application/xml", "<R><A>x &amp; y</A><B/><B>2</B></R>").unwrap();
        assert_eq!((&xml["A"], &xml["R"]["B"]), (&json!("x & y"), &json!(["", "2"])));
    }

    #[test]
    fn a_body_that_is_too_deep_or_of_another_type_is_unreadable() {
        for (kind, body) in [
            ("application/json", "[".repeat(10_000)),
            ("application/json", "{\"a\":".to_owned()),
            ("application/xml", "<a>".repeat(10_000)),
            ("application/xml", "{a".to_owned()),
            ("application/x-www-form-urlencoded", "a.".repeat(10_000) + "a=1"),
        ] {
            assert_eq!(read(kind, &body), None, "{kind}");
        }
    }
}
