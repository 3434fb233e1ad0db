//! Each protocol, as a client would use it.

use serde_json::{Value as Json, json};

use super::*;
use crate::api::shapes::{Field, Form, Shape};
use crate::model::Operation::{Create, Delete, Read, Update};
use crate::model::dialect::{Detail, IdForm, Manner};

const ID: &str = "00041001-0000-4000-8000-000000041001";
const SIGNED: (&str, &str) =
    ("authorization", "AWS4-HMAC-SHA256 Credential=a/b/c/mail/aws4_request");

struct Client {
    simulator: Simulator,
    shapes: Arc<Shapes>,
    headers: Vec<(&'static str, &'static str)>,
}

impl Client {
    fn new(dialect: Dialect, shapes: Shapes) -> Self {
        Self {
            simulator: Simulator::new(dialect.into()),
            shapes: shapes.into(),
            headers: Vec::new(),
        }
    }

    fn plain() -> Self {
        Self::new(Dialect::default(), Shapes::default())
    }

    fn during(&mut self, operation: Operation) -> &mut Self {
        self.simulator.begin_call(Some(operation), &self.shapes);
        self
    }

    fn try_send(&mut self, line: &str, body: &str) -> Option<Response<Bytes>> {
        let mut request = ApiRequest::of(line, body);
        request.headers = response(200, self.headers.clone(), "").into_parts().0.headers;
        self.simulator.answer(&request).map(|(reply, _)| reply)
    }

    fn send(&mut self, line: &str, body: &str) -> (u16, Json) {
        let reply = self.try_send(line, body).unwrap();
        let text = || json!(String::from_utf8_lossy(reply.body()));
        (reply.status().as_u16(), serde_json::from_slice(reply.body()).unwrap_or_else(|_| text()))
    }
}

/// Text, a number, a list of items, an item, and then the given structs.
fn shapes(structs: &[(&str, &[(&str, u64)])]) -> Shapes {
    let shape = |name: &str, form| Shape { name: name.to_owned(), form, decodes_itself: false };
    let field = |(name, shape): &(&str, u64)| Field {
        name: (*name).to_owned(),
        plain: plain(name),
        shape: *shape,
        is_quoted: false,
    };
    let item =
        ("api.Item", &[("Id", 1), ("Name", 0), ("Size", 1), ("Status", 0), ("Parts", 2)][..]);
    let structs = [&item]
        .into_iter()
        .chain(structs)
        .map(|(name, it)| shape(name, Form::Struct(it.iter().map(field).collect())));
    let basic = [shape("string", Form::Text), shape("int", Form::Number), shape("", Form::List(3))];
    Shapes::listing(basic.into_iter().chain(structs).collect())
}

fn with(endpoint: &str, manner: Manner) -> Dialect {
    Dialect { endpoints: [(endpoint.to_owned(), manner)].into(), ..Dialect::default() }
}

#[test]
fn an_object_is_stored_listed_merged_and_forgotten() {
    let (api, at) = (&mut Client::plain(), format!("/items/{ID}"));
    let created = json!({ "id": ID, "name": "a", "size": 1 });
    assert_eq!(
        api.during(Create).send("POST /items", r#"{"name":"a","size":1}"#),
        (201, created.clone())
    );
    assert_eq!(api.during(Read).send("GET /items", "").1, json!([created]));
    assert_eq!(api.send("GET /items?page=2", "").1, json!([]));
    api.during(Update).send(&format!("PATCH {at}"), r#"{"size":2}"#);
    assert_eq!(
        api.during(Read).send("GET /items/a", "").1,
        json!({ "id": ID, "name": "a", "size": 2 })
    );
    api.during(Delete).send(&format!("DELETE {at}"), "");
    assert_eq!(
        (api.send(&format!("GET {at}"), "").0, api.send("GET /items", "").1),
        (404, json!([]))
    );
}

#[test]
fn a_parent_is_made_up_and_outlives_its_child() {
    let api = &mut Client::plain();
    let parent = api.during(Create).send("GET /teams/7", "");
    api.send("PUT /teams/7/members/8", "{}");
    api.during(Delete).send("DELETE /teams/7/members/8", "");
    assert_eq!(
        (parent.0, &parent.1["id"], api.send("GET /teams/7", "").0),
        (200, &json!("7"), 200)
    );
    let strict = with("GET /teams/*", Manner { is_strict: true, ..Manner::default() });
    assert_eq!(
        Client::new(strict, Shapes::default()).during(Create).send("GET /teams/7", "").0,
        404
    );
}

#[test]
fn an_update_that_names_no_object_misses() {
    let api =
        &mut Client::new(Dialect { ids: IdForm::Number, ..Dialect::default() }, Shapes::default());
    api.during(Create).send("POST /items", "{}");
    let statuses = ["PUT /items/", "PUT /items/0", "PUT /items/41001"]
        .map(|it| api.during(Update).send(it, "{}").0);
    assert_eq!(statuses, [404, 404, 200]);
}

#[test]
fn an_update_may_go_where_the_create_put_its_object() {
    for line in ["PUT /?versioning=", "PUT /settings/"] {
        let mut client = Client::plain();
        client.during(Create).send(line, r#"{"size":1}"#);
        let (status, object) = client.during(Update).send(line, r#"{"size":2}"#);
        assert_eq!((status, &object["size"]), (200, &json!(2)), "{line}");
    }
}

#[test]
fn a_list_that_was_sent_empty_is_filled_only_in_full_detail() {
    let parts = |(detail, other_values)| {
        let manner = Manner { shape: Some("api.Item".to_owned()), ..Manner::default() };
        let mut client = Client::new(
            Dialect { detail, other_values, ..with("POST /items", manner) },
            shapes(&[]),
        );
        let (_, item) = client.during(Create).send("POST /items", r#"{"name":"a","parts":[]}"#);
        item["Parts"].as_array().map(Vec::len)
    };
    let dialects = [(Detail::Blank, false), (Detail::Full, false), (Detail::Full, true)];
    assert_eq!(dialects.map(parts), [Some(0), Some(1), Some(0)]);
}

#[test]
fn a_reply_has_the_fields_and_types_of_its_shape() {
    let reply = |detail| {
        let manner = Manner { shape: Some("api.Page".to_owned()), ..Manner::default() };
        let api = &mut Client::new(
            Dialect { detail, ..with("GET /items", manner) },
            shapes(&[("api.Page", &[("items", 2), ("total", 1), ("next", 0)])]),
        );
        api.during(Create).send("POST /items", r#"{"item":{"name":"a","size":"3","other":1}}"#);
        api.during(Read).send("GET /items", "").1
    };
    let item = json!({ "Id": 41001, "Name": "a", "Size": 3, "Status": "ACTIVE", "Parts": [] });
    assert_eq!(reply(Detail::Blank), json!({ "items": [item], "total": 1 }));
    assert_eq!(reply(Detail::Full)["items"][0]["Parts"][0]["Size"], 3);
}

#[test]
fn polling_and_huge_bodies_are_refused() {
    let api = &mut Client::plain();
    api.during(Read);
    assert_eq!(std::iter::from_fn(|| api.try_send("GET /items/1", "")).count(), MAX_REPEATS);
    assert!(api.try_send("POST /items", &"a".repeat(MAX_BODY_BYTES + 1)).is_none());
    let pages = (0..).map_while(|page| api.try_send(&format!("GET /pages/{page}"), ""));
    assert!(pages.count() < MAX_REQUESTS);
}

#[test]
fn an_action_gets_the_reply_that_bears_its_name_in_json_and_in_xml() {
    let types = || {
        shapes(&[
            ("mail.CreateItemOutput", &[("Item", 3)]),
            ("mail.ListItemsOutput", &[("Items", 2)]),
        ])
    };
    let api = &mut Client::new(Dialect::default(), types());
    api.headers = vec![SIGNED, ("x-amz-target", "Mail.CreateItem")];
    assert_eq!(api.during(Create).send("POST /", r#"{"name":"a"}"#).1["item"]["name"], "a");

    let api = &mut Client::new(Dialect::default(), types());
    api.headers = vec![SIGNED, ("content-type", "application/x-www-form-urlencoded")];
    api.during(Create).send("POST /", "Action=CreateItem&Name=a%26b");
    let listed = api.during(Read).send("POST /", "Action=ListItems").1.to_string();
    assert!(
        listed.contains("<ListItemsResult>")
            && listed.contains("<member><Id>41001</Id><Name>a&amp;b</Name>"),
        "{listed}"
    );
    api.during(Delete).send("POST /", "Action=DeleteItem&Name=a%26b");
    assert!(!api.send("POST /", "Action=ListItems").1.to_string().contains("<member>"));
}

#[test]
fn operations_are_done_at_once() {
    let api = &mut Client::plain();
    let reply =
        api.during(Create).try_send("PUT /subscriptions/1/things/a?api-version=1", "{}").unwrap();
    let poll = reply.headers()["azure-asyncoperation"]
        .to_str()
        .unwrap()
        .replace("https://example.test", "GET ");
    assert_eq!(api.send(&poll, "").1["status"], "Succeeded");
    assert_eq!(
        api.send("GET /subscriptions/1/things/a?api-version=1", "").1["id"],
        "/subscriptions/1/things/a"
    );

    let api = &mut Client { headers: vec![("x-goog-api-client", "1")], ..Client::plain() };
    let operation = api.during(Create).send("POST /v1/projects/p/things?thingId=a", "{}").1;
    assert_eq!(
        (&operation["done"], &operation["response"]["name"]),
        (&json!(true), &json!("projects/p/things/a"))
    );
    api.send("POST /v1/projects/p/things/a:setIamPolicy", r#"{"policy":{"etag":"e"}}"#);
    assert_eq!(api.send("POST /v1/projects/p/things/a:getIamPolicy", "{}").1["etag"], "e");
}

#[test]
fn a_cluster_tells_its_kinds_and_serves_protobuf_back() {
    let api = &mut Client::plain();
    assert_eq!(api.send("GET /apis/apps/v1", "").1["resources"][0]["name"], "deployments");
    let secret = "k8s\0\x12\x05\x0a\x03\x0a\x01a";
    api.during(Create).send("POST /api/v1/namespaces/n/secrets", secret);
    assert_eq!(api.send("GET /api/v1/namespaces/n/secrets/a", "").1, secret);
    assert_eq!(api.send("POST /api/v1/namespaces/n/secrets", "{}").0, 422);
}

#[test]
fn a_graphql_reply_has_the_shape_of_its_query() {
    let api = &mut Client::plain();
    let mutation = json!({ "query": "mutation($i:I!){createItem(input:$i){item{id}}}", "variables": { "i": { "size": 2 } } });
    let created = api.during(Create).send("POST /graphql", &mutation.to_string()).1;
    assert_eq!(created, json!({ "data": { "createItem": { "item": { "id": ID } } } }));
    let query = json!({ "query": format!("{{ it: node(id:\"{ID}\") {{ ...A }} }} fragment A on Item {{ size color ...A }}") });
    let found = api.during(Read).send("POST /graphql", &query.to_string()).1;
    assert_eq!(found, json!({ "data": { "it": { "size": 2, "color": null } } }));
}

#[test]
fn only_a_reply_that_no_type_shaped_is_marked_as_an_echo() {
    let typed = Manner { shape: Some("api.Item".to_owned()), ..Manner::default() };
    let clients = [Client::plain(), Client::new(with("POST /items", typed), shapes(&[]))];
    let marks = clients.map(|mut client| {
        let reply = client.during(Create).try_send("POST /items", r#"{"name":"pear"}"#).unwrap();
        reply.headers().contains_key(ECHO_HEADER)
    });
    assert_eq!(marks, [true, false]);
}

#[test]
fn a_graphql_query_whose_names_multiply_is_refused() {
    let name = "z".repeat(40_000);
    for field in [format!("{name}: x"), format!("x: {name} {{ y }}")] {
        let query = format!(
            "query {{ a {{ ...F }} }} fragment F on T {{ {field} a {{ ...F }} b {{ ...F }} }}"
        );
        let body = json!({ "query": query }).to_string();
        assert!(Client::plain().during(Create).try_send("POST /graphql", &body).is_none());
    }
}
