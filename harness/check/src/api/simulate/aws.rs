//! AWS's JSON, query and XML protocols. The SDK has a type for each action's reply, which bears the action's name.

use bytes::Bytes;
use http::Response;
use serde_json::{Value as Json, json};

use super::fill::Spelt;
use super::rest::{Call, Verb};
use super::turn::Turn;
use super::words::{Fields, lower_first, plain, singular};
use super::world::Found;
use super::{actions, body, unshaped};
use crate::api::exchange::response;
use crate::api::shapes::{Form, Shape, Shapes};
use crate::api::{ApiRequest, refusal};
use crate::model::dialect::Layout;
use crate::model::pattern;
use crate::model::vendors::{VENDORS, tells_by_error_code};

/// A list has several names in case one is right. Below this depth that would multiply too much.
const MAX_DEPTH_OF_ALIASES: usize = 4;

pub(super) fn speaks(request: &ApiRequest) -> bool {
    tells_by_error_code(request.header("authorization").as_bytes())
}

/// Only the REST protocols have none in their requests.
pub(super) fn action(request: &ApiRequest) -> Option<String> {
    let in_header = request.header("x-amz-target").rsplit_once('.').map(|it| it.1.to_owned());
    let is_form = body::media_type(request).contains("x-www-form-urlencoded");
    let in_form = || {
        form_urlencoded::parse(&request.body)
            .find(|(name, _)| name == "Action")
            .map(|it| it.1.into_owned())
    };
    in_header
        .or_else(|| is_form.then(in_form)?)
        .filter(|it| speaks(request) && it.chars().all(char::is_alphanumeric))
}

/// The client's Go package.
fn package(request: &ApiRequest) -> &str {
    let named = pattern!(r"\bapi/(\w+)").captures(request.header("user-agent"));
    named.and_then(|it| it.get(1)).map_or(service(request), |it| it.as_str())
}

fn service(request: &ApiRequest) -> &str {
    let signed = pattern!(r"/([\w-]+)/aws4_request").captures(request.header("authorization"));
    signed.and_then(|it| it.get(1)).map_or("", |it| it.as_str())
}

pub(super) fn serve(turn: &mut Turn<'_>) -> Option<Response<Bytes>> {
    let (request, is_xml) = (turn.request, refusal::wants_xml(turn.request));
    let media_type = if is_xml { "text/xml" } else { "application/json" };
    let learnt = turn.manner.shape.as_deref().and_then(|it| it.strip_suffix("Output"));
    let named = action(request);
    let Some(action) = named.as_deref().or(learnt) else {
        return turn.probe(200, media_type).or_else(|| super::rest::serve(turn));
    };
    let mut call = Call::of(request)?;
    call.fields.retain(|name, _| {
        !(is_xml && named.is_some() && ["Action", "Version"].contains(&name.as_str()))
    });
    if let Some(name) = call.fields.keys().next().filter(|_| !is_xml && named.is_some()) {
        turn.world.is_camel_case = Some(name.starts_with(char::is_lowercase));
    }
    let keys = if named.is_some() { Vec::new() } else { std::mem::take(&mut call.path) };
    call.fields.extend(std::mem::take(&mut call.query));
    let input = turn.shapes.named(&format!("{}.{action}Input", package(request))).pop();
    input
        .into_iter()
        .for_each(|input| take_from_path(turn.shapes, &input, &keys, &mut call.fields));
    let (verb, noun, found) = actions::perform(turn, action, call.fields);
    let content = content(turn, action, &noun, verb, &found, is_xml);
    // An update may have to name the version that it changes.
    let headers = [("content-type", media_type), ("etag", "E1")];
    Some(match content {
        None => refusal::absence(request, &absence_code(turn, &noun, is_xml)),
        Some(content) if !is_xml => response(200, headers, content.to_string()),
        Some(content) => {
            // Only one of the two dialects of the query protocol has a wrapper.
            let is_wrapped = named.is_some() && service(request) != "ec2";
            let content =
                if is_wrapped { json!({ format!("{action}Result"): content }) } else { content };
            response(200, headers, body::to_xml(&format!("{action}Response"), &content))
        }
    })
}

/// The required fields of an input come first. Those that the body lacks are in the path.
fn take_from_path(shapes: &Shapes, input: &Shape, path: &[String], fields: &mut Fields) {
    let sent = Vec::from_iter(fields.keys().map(|it| plain(it)));
    let is_open =
        |name: &str| !sent.contains(&plain(name)) && super::words::is_naming(&plain(name));
    let mut open = Vec::from_iter(
        input
            .fields()
            .iter()
            .filter(|it| matches!(shapes.at(it.shape).form, Form::Text) && is_open(&it.name)),
    );
    for (before, value) in
        path.iter().zip(path.iter().skip(1)).filter(|(_, it)| super::words::is_value(it))
    {
        let by_name =
            open.iter().position(|it| plain(&it.name).starts_with(&singular(&plain(before))));
        if let Some(position) = by_name.or((!open.is_empty()).then_some(0)) {
            fields.insert(open.remove(position).name.clone(), json!(value));
        }
    }
}

fn content(
    turn: &Turn<'_>,
    action: &str,
    noun: &str,
    verb: Verb,
    found: &Found,
    is_xml: bool,
) -> Option<Json> {
    let mut inventor = turn.inventor(noun, verb != Verb::Read);
    let template =
        VENDORS.ids.first()?.rsplit_once(':')?.0.replace("example", service(turn.request));
    (inventor.id_prefix, inventor.counts_seconds) =
        (format!("{template}:{}/", inventor.noun), !is_xml);
    let Some(shape) = turn.shapes.named(&format!("{}.{action}Output", package(turn.request))).pop()
    else {
        return unshaped::reply(&inventor, found.objects(), Layout::Envelopes, noun);
    };
    let is_named = action == self::action(turn.request).unwrap_or_default();
    let spelt = |spelling: &dyn Fn(&mut Fields, Spelt<'_>)| {
        turn.fill(&shape, found.objects(), &inventor, spelling)
    };
    let in_case = |is_camel: bool| {
        spelt(&|fields, it| {
            _ = fields
                .insert(if is_camel { lower_first(it.name) } else { it.name.to_owned() }, it.value)
        })
    };
    let mut content = match turn.world.is_camel_case {
        _ if is_xml => {
            spelt(&|fields, it| in_xml(turn.shapes, service(turn.request) == "ec2", fields, it))?
        }
        Some(is_camel) => in_case(is_camel)?,
        None => [true, false]
            .into_iter()
            .map(in_case)
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .filter_map(into_fields)
            .flatten()
            .collect(),
    };
    // In REST, an output's only struct may be the whole body.
    let structs = Vec::from_iter(
        shape.fields().iter().filter(|it| !turn.shapes.at(it.shape).fields().is_empty()),
    );
    if let ([only], Some(fields), false) = (&structs[..], content.as_object_mut(), is_named) {
        let inner = [only.name.clone(), lower_first(&only.name)]
            .map(|it| fields.get(&it).cloned().and_then(into_fields));
        inner
            .into_iter()
            .flatten()
            .flatten()
            .for_each(|(name, value)| _ = fields.entry(name).or_insert(value));
    }
    Some(content)
}

fn into_fields(json: Json) -> Option<Fields> {
    if let Json::Object(fields) = json { Some(fields) } else { None }
}

/// The names on the wire aren't in the types. A client passes over the elements that it doesn't know.
fn in_xml(
    shapes: &Shapes,
    is_ec2: bool,
    fields: &mut Fields,
    Spelt { name, shape, value, depth }: Spelt<'_>,
) {
    let mut spellings = Vec::new();
    match (&shape.form, value) {
        (Form::List(element), value) => {
            let (one, of_type) = (singular(name), shapes.at(*element).short_name().to_owned());
            if is_ec2 {
                let wrappers = [
                    format!("{one}Set"),
                    name.to_owned(),
                    format!("{name}Set"),
                    format!("{of_type}Set"),
                    format!("{one}Info"),
                    format!(
                        "{}Set",
                        pattern!("^[A-Z][a-z]*").find(name).map_or("", |it| it.as_str())
                    ),
                ];
                let count = if value == json!([]) { 0 } else { wrappers.len() };
                spellings.extend(
                    wrappers.into_iter().take(count).map(|it| (it, json!({ "item": value }))),
                );
            } else {
                let items = Fields::from_iter(
                    ["member", &one, &of_type].map(|it| (it.to_owned(), value.clone())),
                );
                spellings.extend([(name.to_owned(), items.into()), (one, value)]);
            }
        }
        (Form::Map(_), Json::Object(entries)) => {
            let entries = Vec::from_iter(
                entries.iter().map(|(key, value)| json!({ "key": key, "value": value })),
            );
            spellings.push((name.to_owned(), json!({ "entry": entries })));
        }
        (Form::Any, _) => {}
        (Form::Struct(_) | Form::Text, value) if is_ec2 && shape.name != "string" => {
            spellings.extend(
                [name, shape.short_name(), if name == "State" { "Status" } else { name }]
                    .map(|it| (it.to_owned(), value.clone())),
            );
        }
        (_, value) => spellings.push((name.to_owned(), value)),
    }
    spellings.truncate(if depth > MAX_DEPTH_OF_ALIASES { 1 } else { usize::MAX });
    for (spelling, value) in spellings {
        match spelling == name {
            true => _ = fields.insert(spelling, value),
            false => _ = fields.entry(spelling).or_insert(value),
        }
    }
}

/// Of the service's errors for what isn't there, the one that is most like the noun.
fn absence_code(turn: &Turn<'_>, noun: &str, is_xml: bool) -> String {
    let (noun, all) = (singular(noun), turn.shapes.absences(package(turn.request)));
    let of_noun = all.iter().filter(|it| it.contains(&noun)).min_by_key(|it| it.len());
    let general = || {
        all.iter().find(|it| pattern!("^(Resource|Entity)?(NotFound|NoSuchEntity)").is_match(it))
    };
    let name = of_noun
        .or_else(general)
        .or(all.first())
        .map_or_else(|| format!("Invalid{noun}ID.NotFound"), |it| (*it).to_owned());
    if is_xml { pattern!("(Fault|Exception)$").replace(&name, "").into_owned() } else { name }
}
