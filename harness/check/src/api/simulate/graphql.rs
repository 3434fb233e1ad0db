//! GraphQL, whose query gives the shape of its reply.

use bytes::Bytes;
use graphql_parser::query::{
    Definition, Field, OperationDefinition, Selection, SelectionSet, Value, parse_query,
};
use http::Response;
use serde_json::{Value as Json, json};

use super::actions;
use super::invent::Inventor;
use super::turn::Turn;
use super::words::{Fields, plain};
use super::world::Object;
use crate::api::ApiRequest;
use crate::api::exchange::json_response;
use crate::api::shapes::{Form, Shape};
use crate::model::dialect::{Detail, Dialect};
use crate::model::pattern;

/// Fragments can spread each other without end.
const MAX_DEPTH: usize = 24;
const MAX_FIELDS: usize = 20_000;
const MAX_ROOTS: usize = 32;
/// Of the values that are copied for one request.
const MAX_COPIED_BYTES: usize = 8 << 20;

type Selections<'q> = SelectionSet<'q, &'q str>;

fn document(request: &ApiRequest) -> Option<(String, Fields)> {
    let body: Json = serde_json::from_slice(&request.body).ok()?;
    let query = body["query"]
        .as_str()
        .filter(|it| pattern!(r"^\s*(\{|(query|mutation|fragment)\b[^{]*\{)").is_match(it))?;
    Some((query.to_owned(), body["variables"].as_object().cloned().unwrap_or_default()))
}

pub(super) fn speaks(request: &ApiRequest) -> bool {
    request.path().to_lowercase().contains("graphql")
        || pattern!(r#"(?i)^\{\s*"query"\s*:\s*"(query|mutation)\b"#)
            .is_match(&String::from_utf8_lossy(&request.body))
}

/// The name of the first field that is asked for.
pub(super) fn action(request: &ApiRequest) -> Option<String> {
    let (query, _) = document(request).filter(|_| speaks(request))?;
    Some(pattern!(r"\{\s*(?:\w+\s*:\s*)?(\w+)").captures(&query)?[1].to_owned())
}

pub(super) fn serve(turn: &mut Turn<'_>) -> Option<Response<Bytes>> {
    let (query, variables) = document(turn.request)?;
    let definitions = parse_query::<&str>(&query).ok()?.definitions;
    let (is_mutation, roots) = definitions.iter().find_map(|definition| match definition {
        Definition::Operation(OperationDefinition::Mutation(it)) => Some((true, &it.selection_set)),
        Definition::Operation(OperationDefinition::Query(it)) => Some((false, &it.selection_set)),
        Definition::Operation(OperationDefinition::SelectionSet(it)) => Some((false, it)),
        _ => None,
    })?;
    let mut query =
        Query { definitions: &definitions, fields_left: MAX_FIELDS, room: MAX_COPIED_BYTES };
    let mut data = Fields::new();
    for root in Some(query.fields(roots, 0)).filter(|it| it.len() <= MAX_ROOTS)? {
        let given = root
            .arguments
            .iter()
            .map(|(name, it)| ((*name).to_owned(), argument(it, &variables, &mut query.room)));
        let mut fields = Fields::from_iter(given);
        fields.extend(Vec::from_iter(
            fields
                .values()
                .filter_map(Json::as_object)
                .flatten()
                .map(|(name, it)| (name.clone(), it.clone())),
        ));
        let found = match is_mutation {
            true => actions::perform(turn, &verb_first(root.name), fields).2,
            false => actions::read(turn, &plain(root.name), fields),
        };
        // A query doesn't tell a field's type, and null fits any.
        let dialect = &Dialect { detail: Detail::Lean, ..turn.dialect.clone() };
        let inventor = Inventor { dialect, ..turn.inventor(root.name, is_mutation) };
        let value =
            found.objects().last().map(|object| query.value(root, None, object, &inventor, 0));
        data.insert(root.alias.unwrap_or(root.name).to_owned(), value.unwrap_or_default());
    }
    (query.room > 0).then(|| json_response(200, &json!({ "data": data })))
}

/// Gives nothing once there is no room left.
fn copy(value: Option<&Json>, room: &mut usize) -> Option<Json> {
    let value = value.filter(|_| *room > 0)?;
    *room = room.saturating_sub(value.to_string().len());
    Some(value.clone())
}

/// `itemCreate` is `CreateItem`.
fn verb_first(name: &str) -> String {
    pattern!("^(.+)(Create|Update|Delete|Remove)$").replace(name, "${2}X$1").into_owned()
}

fn argument<'q>(value: &Value<'q, &'q str>, variables: &Fields, room: &mut usize) -> Json {
    match value {
        Value::Variable(name) => copy(variables.get(*name), room).unwrap_or_default(),
        Value::Int(number) => json!(number.as_i64()),
        Value::Float(number) => json!(number),
        Value::String(text) => json!(text),
        Value::Boolean(flag) => json!(flag),
        Value::Enum(word) => json!(word),
        Value::Null => Json::Null,
        Value::List(items) => items.iter().map(|it| argument(it, variables, room)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, it)| (*name, argument(it, variables, room))).collect()
        }
    }
}

struct Query<'d, 'q> {
    definitions: &'d [Definition<'q, &'q str>],
    fields_left: usize,
    room: usize,
}

impl<'d, 'q> Query<'d, 'q> {
    /// With those of its fragments.
    fn fields(
        &mut self,
        selections: &'d Selections<'q>,
        depth: usize,
    ) -> Vec<&'d Field<'q, &'q str>> {
        let mut fields = Vec::new();
        for selection in selections.items.iter().filter(|_| depth < MAX_DEPTH) {
            let Some(left) = self.fields_left.checked_sub(1) else { break };
            self.fields_left = left;
            let inner = match selection {
                Selection::Field(field) => {
                    let names = field.name.len() + field.alias.map_or(0, str::len);
                    self.room = self.room.saturating_sub(names);
                    fields.extend(Some(field).filter(|_| self.room > 0));
                    continue;
                }
                Selection::InlineFragment(fragment) => Some(&fragment.selection_set),
                Selection::FragmentSpread(spread) => {
                    self.definitions.iter().find_map(|it| match it {
                        Definition::Fragment(it) if it.name == spread.fragment_name => {
                            Some(&it.selection_set)
                        }
                        _ => None,
                    })
                }
            };
            fields.extend(inner.into_iter().flat_map(|it| self.fields(it, depth + 1)));
        }
        fields
    }

    fn value(
        &mut self,
        field: &'d Field<'q, &'q str>,
        sent: Option<&Json>,
        object: &Object,
        inventor: &Inventor<'_>,
        depth: usize,
    ) -> Json {
        let name = plain(field.name);
        if field.selection_set.items.is_empty() {
            let text = Shape { name: "string".to_owned(), form: Form::Text, decodes_itself: false };
            let invented = || {
                inventor
                    .scalar(&name, &text, "", object)
                    .filter(|_| name != "databaseid" && !super::words::is_unwanted(&name))
            };
            let invented = (self.room > 0 && sent.is_none()).then(invented).flatten();
            let value = copy(
                sent.or(inventor.dialect.fields.get(field.name)).or(invented.as_ref()),
                &mut self.room,
            );
            return value.filter(|_| !inventor.dialect.omits.contains(&name)).unwrap_or_default();
        }
        let mut one = |own: Option<&Json>| {
            let known = own.and_then(Json::as_object).unwrap_or(&object.fields);
            let children = self.fields(&field.selection_set, depth).into_iter().map(|child| {
                (
                    child.alias.unwrap_or(child.name),
                    self.value(child, known.get(child.name), object, inventor, depth + 1),
                )
            });
            Json::from_iter(Vec::from_iter(children))
        };
        match sent {
            Some(Json::Array(items)) => {
                items.iter().take(MAX_ROOTS).map(|it| one(Some(it))).collect()
            }
            // Only the outermost lists hold the object.
            _ if ["nodes", "edges"].contains(&field.name) => (depth <= 2 && object.serial != 0
                || depth <= 1)
                .then(|| one(None))
                .into_iter()
                .collect(),
            _ => one(sent),
        }
    }
}
