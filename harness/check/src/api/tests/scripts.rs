use super::*;
use crate::model::script::Recording;
use crate::scenario::{Source, parse_scenarios, print_scenario};

fn serving(setup: Setup) -> (StandIn, Arc<Session>) {
    let (api, session) = (stand_in(), Arc::new(Session::new(setup)));
    api.attend(&session);
    (api, session)
}

/// The script goes through the printer first, as a reproducer's does.
fn scripted(text: &str) -> (StandIn, Arc<Session>) {
    let parse = |text: String| parse_scenarios(&Source::new("a.hcl", text)).unwrap().remove(0);
    let printed = print_scenario(&parse(format!("scenario \"s\" {{\napi {{\n{text}\n}}\n}}")));
    let script = parse(printed).api.unwrap();
    let own = Responder::new(&script, None);
    serving(Setup { own, disturbance: script.disturbance, ..Setup::default() })
}

/// Gives the status and the body.
fn ask(api: &StandIn, request: &str, body: &str) -> String {
    let (line, headers) = request.split_once('\n').unwrap_or((request, "Host: a.test"));
    let (head, body) =
        exchange(&mut connect(api), &format!("{line} HTTP/1.1\r\n{headers}"), body.as_bytes());
    format!("{} {body}", &head[9..12]).trim_end().to_owned()
}

#[test]
fn a_route_gives_its_replies_in_turn_and_repeats_the_last() {
    let (api, _) = scripted(
        "route \"POST /a\" {\nbody_matches = \"yes\"\nreply { body = \"one\" }\nreply { json = [2] }\n}",
    );
    assert!(ask(&api, "POST /a", "no").starts_with("400 "));
    assert_eq!([(); 3].map(|()| ask(&api, "POST /a?b", "yes")), ["200 one", "200 [2]", "200 [2]"]);
}

#[test]
fn a_store_keeps_objects() {
    let (api, _) =
        scripted("store \"/v1/things\" {\nnumeric_ids = true\nobjects = [{ id = 1 }]\n}");
    for (request, body, reply) in [
        ("POST /v1/things", r#"{"a":1}"#, r#"201 {"a":1,"id":2}"#),
        ("POST /v1/things", r#"{"id":2}"#, r#"409 {"message":"an object has this id already"}"#),
        ("PATCH /v1/things/2", r#"{"a":null,"b":2}"#, r#"200 {"b":2,"id":2}"#),
        ("PUT /v1/things/2", r#"{"c":3}"#, r#"200 {"c":3,"id":2}"#),
        ("PUT /v1/things/a%20b", "{}", r#"201 {"id":"a b"}"#),
        ("PUT /v1/things/2", "[", r#"400 {"message":"the body must be a JSON object"}"#),
        ("DELETE /v1/things/1", "", "204"),
        ("GET /v1/things/1", "", r#"404 {"message":"not found"}"#),
        ("GET /v1/things/", "", r#"200 [{"c":3,"id":2},{"id":"a b"}]"#),
    ] {
        assert_eq!(ask(&api, request, body), reply, "{request}");
    }
}

#[test]
fn a_store_can_issue_uuids() {
    let (api, _) = scripted("store \"/a\" { uuid_ids = true }");
    assert_eq!(ask(&api, "POST /a", "{}"), r#"201 {"id":"00000000-0000-4000-8000-000000000001"}"#);
}

#[test]
fn a_reply_can_use_locals_and_the_request() {
    // The helper leaves a block open for these lines to close and to open.
    let route = "route \"*\" {\nreply { json = [local.all.a, request.json.name, request.path] }\n}";
    let (api, _) = scripted(&format!("{route}\n}}\nlocals {{\nall = {{ a = local.one }}\none = 1"));
    assert_eq!(ask(&api, "POST /a", r#"{"name":"n"}"#), r#"200 [1,"n","/a"]"#);
    assert!(ask(&api, "POST /a", "{}").starts_with("400 provider-check could not make this reply"));
}

#[test]
fn a_disturbance_that_lasts_fails_the_later_requests_too() {
    let (api, _) = scripted(
        "store \"/a\" {}\ndisturb {\nrequest = 2\nlasts = true\nreply { status = 401 }\n}",
    );
    assert_eq!([(); 3].map(|()| ask(&api, "GET /a", "")[..3].to_owned()), ["200", "401", "401"]);
}

#[test]
fn only_the_numbered_request_is_disturbed() {
    let (api, session) = scripted(
        "store \"/a\" { objects = [{ id = 1, b = 2 }] }\ndisturb {\nrequest = 2\ndrop = \"/b\"\n}",
    );
    let (whole, changed) = (r#"200 {"b":2,"id":1}"#, r#"200 {"id":1}"#);
    assert_eq!([(); 3].map(|()| ask(&api, "GET /a/1", "")), [whole, changed, whole]);
    let injected: Vec<_> = session.since(0).iter().map(Exchange::is_injected).collect();
    assert_eq!(injected, [false, true, false]);
}

#[test]
fn faults_break_the_connection() {
    let received = |reply: &str| {
        let (api, _) = scripted(&format!("route \"*\" {{\nreply {{\n{reply}\n}}\n}}"));
        let (mut stream, mut text) = (connect(&api), String::new());
        stream.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
        stream.read_to_string(&mut text).map(|_| text).map_err(|error| error.kind())
    };
    assert_eq!(received("fault = \"reset\""), Err(io::ErrorKind::ConnectionReset));
    let cut = received("fault = \"truncate\"\nbody = \"abcd\"").unwrap();
    assert!(cut.contains("content-length: 4") && cut.ends_with("\r\n\r\nab"), "{cut}");
}

#[test]
fn a_body_over_the_limit_is_refused() {
    let reply = ask(&stand_in(), "PUT /", &"a".repeat(exchange::MAX_BODY_BYTES + 1));
    assert_eq!(reply, "413 provider-check takes bodies of up to 32 MiB");
}

fn recorded(requests: &[(&str, &str)]) -> Recording {
    let (server, _) = scripted(
        "store \"/a\" {}\nroute \"/login\" {\nreply { json = { access_token = \"from-the-api\" } }\n}",
    );
    let upstream = Some(Upstream::Loopback(vec![server.address.port()]));
    let (api, session) = serving(Setup { upstream, ..Setup::default() });
    let mut known = crate::model::Redactor::default();
    known.add("by the schema");
    session.set_secrets(&known);
    for (request, body) in requests {
        let headers = format!("Host: {}\r\nAuthorization: Bearer in-a-header", server.address);
        assert!(ask(&api, &format!("{request}\n{headers}"), body).starts_with('2'));
    }
    let mut recording = session.recording().unwrap();
    let host = server.address.to_string();
    recording.exchanges.iter_mut().for_each(|it| it.url = it.url.replace(&host, "a.test"));
    recording
}

#[test]
fn a_recording_holds_no_secret() {
    let recording = recorded(&[
        (
            "POST /a?x=by%20the%20schema",
            r#"{"note":"from-the-api","echo":"in-a-header","kept":"plain"}"#,
        ),
        ("POST /login?api_key=in-a-query", "user=a&password=in+a+form"),
        ("POST /login", "<a><SecretKey>in-xml</SecretKey></a>"),
        ("POST /a", r#"{"db":{"password":"in-json"},"coded":"YnkgdGhlIHNjaGVtYQ=="}"#),
    ]);
    let text = serde_json::to_string(&recording).unwrap();
    for secret in ["schema", "from-the", "in-a", "a+form", "in-xml", "in-json", "Ynkg"] {
        assert!(!text.contains(secret), "{secret} in {text}");
    }
    assert!(text.contains("plain"), "{text}");
}

#[test]
fn a_recording_holds_no_secret_that_only_its_name_or_shape_tells() {
    let body = serde_json::json!({
        "secret_url": "https://a.test/hunter1", "primaryKey": "hunter2",
        "database": "postgres://u:hunter3@host", "pin": 918_273, "token_ttl": 3_600,
        "env": [{ "name": "DB_PASSWORD", "value": "hunter4" }, { "name": "MODE", "value": "plain" }],
        "nested": r#"{"password": "hunter5"}"#, "token_url": "https://a.test/login",
    });
    let recording = recorded(&[("POST /a", &body.to_string()), ("GET /login?again=918273", "")]);
    let text = serde_json::to_string(&recording).unwrap();
    assert!(!text.contains("hunter") && !text.contains("918273"), "{text}");
    assert!(
        ["3600", "plain", "a.test/login", "u:(sensitive)@host"].iter().all(|it| text.contains(it)),
        "{text}"
    );
}

#[test]
fn a_recording_replays_though_more_is_masked_than_when_it_was_made() {
    let stored = r#"{"format_version": 1, "exchanges": [{"method": "POST", "url": "http://a.test/a",
        "request": {"json": {"primaryKey": "as it was"}}, "status": 201, "reply": {"text": "made"}}]}"#;
    let recording: Recording = serde_json::from_str(stored).unwrap();
    let own = Responder::new(&Default::default(), Some(recording.into()));
    let (api, _) = serving(Setup { own, ..Setup::default() });
    assert_eq!(ask(&api, "POST /a", r#"{"primaryKey": "as it was"}"#), "201 made");
}

#[test]
fn a_replay_follows_writes_and_names_the_nearest_request() {
    let recording = recorded(&[
        ("POST /a", r#"{"password":"recorded"}"#),
        ("GET /a/1", ""),
        ("PUT /a/1", r#"{"b":2}"#),
        ("GET /a/1", ""),
    ]);
    let own = Responder::new(&Default::default(), Some(recording.into()));
    let (api, session) = serving(Setup { own, ..Setup::default() });
    let first = r#"{"id":"1","password":"of this run"}"#;
    assert_eq!(ask(&api, "POST /a", r#"{ "password": "of this run" }"#), format!("201 {first}"));
    assert_eq!(
        [(); 3].map(|()| ask(&api, "GET /a/1", "")),
        [(); 3].map(|()| format!("200 {first}"))
    );
    assert!(ask(&api, "PUT /a/1", r#"{"b":3}"#).starts_with("400 "));
    let nearest = session.since(4)[0].nearest.clone().unwrap();
    assert!(nearest.ends_with(r#"nearest: PUT http://a.test/a/1 {"b":2}"#), "{nearest}");
    ask(&api, "PUT /a/1", r#"{"b":2}"#);
    assert_eq!(ask(&api, "GET /a/1", ""), r#"200 {"b":2,"id":"1"}"#);
}

#[test]
fn a_recorder_forwards_to_no_other_port() {
    let (other, seen) = scripted("");
    let (api, _) =
        serving(Setup { upstream: Some(Upstream::Loopback(Vec::new())), ..Setup::default() });
    assert!(ask(&api, &format!("GET /\nHost: {}", other.address), "").contains(REFUSAL));
    assert_eq!(seen.mark(), 0);
}

#[test]
fn of_what_a_generated_step_scripts_only_a_real_result_is_the_users() {
    let provenance = |step: &crate::scenario::Step| {
        let (api, session) = serving(Setup { steps_inject: true, ..Setup::default() });
        session.begin_step(0, Responder::new(step.api.as_ref()?, None));
        // A reply may never come, so only the request is awaited.
        let mut stream = connect(&api);
        stream.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
        while session.mark() == 0 {
            std::thread::yield_now();
        }
        Some(session.since(0)[0].provenance)
    };
    let of = |text: &str| {
        let all = crate::scenario::parse_scenarios(&crate::scenario::Source::new("api.hcl", text));
        Vec::from_iter(all.unwrap().iter().flat_map(|it| &it.steps).filter_map(provenance))
    };
    let with = |reply| {
        of(&format!(
            "scenario \"s\" {{\nplan {{\napi {{\nroute \"*\" {{\nreply {{\n{reply}\n}}\n}}\n}}\n}}\n}}"
        ))
    };
    for ours in ["status = 500", "body = \"{}\"", "json = { id = 1 }\nmade_up = true"] {
        assert_eq!(with(ours), [Provenance::Injected(None)], "{ours}");
    }
    assert_eq!(with("json = { id = 1 }"), [Provenance::Scripted]);
}
