//! Plants a secret in each kind of input, has it encoded in each way, and searches every output.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use crate::support::{Project, Run, SPECIMEN, findings};

const SEEDS: u64 = 2;

/// What makes a secret look different once it is escaped.
const SPICES: [&str; 10] = ["&", "<", ">", "\"", "\\", " ", "é", "%41", "+", "'"];

/// How a value is passed on before it shows.
const ENCODINGS: [&str; 7] = [
    "@",
    "upper(@)",
    "urlencode(@)",
    "jsonencode({ a = jsonencode(@) })",
    "base64encode(\"user:${@}\")",
    "\"${base64encode(@)}, and more\"",
    "substr(@, 0, 14)",
];

struct Planter {
    random: fastrand::Rng,
    /// Letters and digits, which no escape changes, with where they were planted.
    marks: BTreeMap<String, &'static str>,
}

impl Planter {
    fn plain(&mut self, place: &'static str) -> String {
        let letters: String = (0..11).map(|_| self.random.lowercase()).collect();
        self.marks.insert(format!("{letters}7"), place);
        format!("{letters}7")
    }

    fn spiced(&mut self, place: &'static str) -> String {
        let spices: String = (0..3).map(|_| SPICES[self.random.usize(..SPICES.len())]).collect();
        format!("{}{spices}x", self.plain(place))
    }

    fn quoted(&mut self, place: &'static str) -> String {
        json!(self.spiced(place)).to_string()
    }

    /// A scenario whose failed expectation shows the value.
    fn scenario(&mut self, name: &str, shared: &str, inside: &str, value: &str) -> String {
        let shown = ENCODINGS[self.random.usize(..ENCODINGS.len())].replace('@', value);
        format!(
            r#"scenario "{name}" {{
                 {shared}
                 apply {{
                   resource "specimen_thing" "a" {{
                     name = "a"
                     {inside}
                   }}
                   data "specimen_echo" "a" {{ text = {shown} }}
                   expect {{ that = [data.specimen_echo.a.text == "other"] }}
                 }}
               }}
            "#
        )
    }

    fn api(&mut self, more: &str) -> String {
        let [marked, named, paired, header, stored, stored_marked] = [
            "sensitive() in a reply",
            "a reply's field",
            "a reply's pair",
            "a reply's header",
            "a stored object's field",
            "sensitive() in a store",
        ]
        .map(|place| self.quoted(place));
        let [query, cookie, form, hashed] =
            ["a route's query", "a cookie", "a form in a reply", "a call in a reply"]
                .map(|place| self.plain(place));
        let [in_formula, in_json_formula] =
            ["a form that uses the request", "a field that does"].map(|place| self.plain(place));
        format!(
            r#"api {{
                 {more}
                 route "POST /login?token={query}" {{
                   reply {{
                     headers = {{ Set-Cookie = "sid={cookie}; Path=/", X-Api-Key = {header} }}
                     json = {{
                       a = sensitive({marked}), password = {named}
                       b = {{ name = "DB_PASSWORD", value = {paired} }}
                       c = substr(sensitive("a{hashed}"), 1, 12)
                     }}
                   }}
                   reply {{ body = "a=b&secret={form}" }}
                   reply {{ body = "secret={in_formula}&a=${{request.path}}" }}
                   reply {{ json = {{ token = "{in_json_formula}${{request.path}}" }} }}
                 }}
                 store "/a" {{
                   objects = [{{ id = "1", token = {stored}, a = sensitive({stored_marked}) }}]
                 }}
               }}"#
        )
    }

    #[track_caller]
    fn assert_absent(&self, name: &str, text: &str) {
        for (mark, place) in &self.marks {
            let in_base64 =
                (0..3).map(|skipped| BASE64_STANDARD.encode(&mark[skipped..skipped + 9]));
            for form in
                [mark.clone(), mark.to_uppercase(), hex::encode(mark)].into_iter().chain(in_base64)
            {
                assert!(!text.contains(&form), "the secret of {place} is in {name}:\n{text}");
            }
        }
    }
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn plant_in_settings(project: &Project, planter: &mut Planter, label: &str) {
    let (token, password) = (planter.quoted("a variable"), planter.plain("a variable's URL"));
    let api = planter.api("");
    project.write(
        "provider-check.hcl",
        &format!(
            r#"env = {{
                 SPECIMEN_FAULTS = "secret-leaked,provider-crashed,panic-on-empty-label"
                 API_TOKEN       = {token}
                 DATABASE        = "db://me:{password}@db.invalid"
               }}
               {api}
               redact = ["own-[a-z0-9]+"]
               provider "specimen" {{ label = {label} }}"#
        ),
    );
}

fn plant_in_scenarios(project: &Project, planter: &mut Planter) {
    let local = |value: String| format!("locals {{ s = {value} }}");
    let p = &mut *planter;
    project.write("in/.env", &format!("A={}\n", p.spiced("a hidden file")));
    project.write("in/given.txt", &p.spiced("a file for a secret"));
    project.write("in/given.tpl", &format!("{}${{end}}", p.plain("a template file")));
    project.write("in/config.yml", &format!("user: a\npassword: {}\n", p.plain("a file's field")));
    let variable =
        format!("variable \"s\" {{\ndefault = {}\nsensitive = true\n}}", p.quoted("a variable"));
    let template = format!("secret = \"{}-${{local.s}}\"", p.plain("a template"));
    let joined = p.plain("a call");
    let joined =
        format!("token_wo = join(\"\", [{:?}, {:?}, local.s])", &joined[..6], &joined[6..]);
    let each =
        format!("for_each = {{ k = {{ p = {} }} }}\nsecret = each.value.p", p.quoted("for_each"));
    let key = p.plain("a key of a sensitive map");
    let keyed = format!("tags = local.s\nnote = local.s.{key}");
    plant_in_recording(project, p);
    let api = p.api("recording = \"edited.json\"");
    // Closes the resource, and opens another after the step's own `api` block.
    let step_api = format!("}}\n{}\nresource \"specimen_thing\" \"b\" {{\nname = \"b\"", p.api(""));
    let cases = [
        (local(p.quoted("a sensitive attribute")), "secret = local.s", "local.s"),
        (local(p.quoted("a write-only attribute")), "token_wo = local.s", "local.s"),
        (local(p.quoted("a template's part")), &template, "local.s"),
        (local(p.quoted("a call's argument")), &joined, "local.s"),
        (
            local(format!("{{ a = {} }}", p.quoted("an object"))),
            "secret = md5(local.s.a)",
            "local.s.a",
        ),
        (local(format!("sensitive({})", p.quoted("sensitive()"))), "note = local.s", "local.s"),
        (local(format!("\"own-{}\"", p.plain("a pattern"))), "note = local.s", "local.s"),
        (local(format!("\"db://me:{}@a\"", p.plain("a URL"))), "note = local.s", "local.s"),
        (local(format!("\"https://{}@a\"", p.plain("a URL's token"))), "note = local.s", "local.s"),
        (
            local(format!("\"db://me:{}/a@a\"", p.plain("a URL's slash"))),
            "note = local.s",
            "local.s",
        ),
        (local(format!("\"me:{}@tcp(a)/b\"", p.plain("a DSN"))), "note = local.s", "local.s"),
        (local(format!("sensitive({{ {key} = \"value\" }})")), &keyed, "keys(local.s)[0]"),
        (api, &step_api, "\"a\""),
        (variable, "note = var.s", "var.s"),
        (String::new(), &each, "specimen_thing.a[\"k\"].secret"),
        (String::new(), "", "file(\".env\")"),
        (String::new(), "", "file(\"config.yml\")"),
        (String::new(), "secret = file(\"given.txt\")", "specimen_thing.a.secret"),
        (
            String::new(),
            "secret = templatefile(\"given.tpl\", { end = 1 })",
            "specimen_thing.a.secret",
        ),
    ];
    let all = cases.iter().enumerate().map(|(number, (shared, inside, value))| {
        p.scenario(&format!("case {number}"), shared, inside, value)
    });
    project.write("in/values.hcl", &all.collect::<String>());

    let attributes = json!({
        "id": "a", "name": "a", "secret": p.spiced("stored state"), "note": p.spiced("marked state"),
        "tags": { "db_password": p.spiced("a name in stored state") },
    });
    let keyed = json!({
        "index_key": format!("own-{}", p.plain("an index in stored state")),
        "schema_version": 1,
        "attributes": { "id": "b", "name": "b", "tags": { p.plain("a marked map's key"): "value" } },
        "sensitive_attributes": [[{ "type": "get_attr", "value": "tags" }]],
    });
    let instance = json!({
        "schema_version": 1, "attributes": attributes,
        "sensitive_attributes": [[{ "type": "get_attr", "value": "note" }]],
        "private": BASE64_STANDARD.encode(json!({ "a": p.plain("private bytes") }).to_string()),
    });
    let state = json!({
        "version": 4, "outputs": { "a": { "value": p.plain("an output") } },
        "resources": [
            { "mode": "managed", "type": "specimen_thing", "name": "a", "instances": [instance] },
            { "mode": "managed", "type": "specimen_thing", "name": "b", "instances": [keyed] },
            { "mode": "managed", "type": "other_thing", "name": "a",
              "instances": [{ "attributes": { "a": p.plain("another provider's state") } }] },
        ],
    });
    let as_go_writes = [("&", "\\u0026"), ("<", "\\u003c"), (">", "\\u003e")];
    let text =
        as_go_writes.iter().fold(state.to_string(), |text, (from, to)| text.replace(from, to));
    project.write("in/real.tfstate", &text);
    let (label, compared) = (p.quoted("a scenario's provider block"), p.quoted("a comparison"));
    project.write(
        "in/others.hcl",
        &format!(
            r#"scenario "state" {{
                 state {{ file = "real.tfstate" }}
                 plan {{
                   refresh = false
                   resource "specimen_thing" "a" {{ name = "a" }}
                   expect {{ actions = {{ "specimen_thing.a" = "no-op" }} }}
                 }}
               }}
               scenario "provider" {{
                 provider "specimen" {{ label = {label} }}
                 apply {{
                   resource "specimen_thing" "a" {{ name = "a" }}
                   expect {{ that = [specimen_thing.a.secret == {compared}] }}
                 }}
               }}"#
        ),
    );
}

fn plant_in_recording(project: &Project, planter: &mut Planter) {
    let exchange = json!({
        "method": "POST", "status": 200,
        "url": format!("http://a.test/login?api_key={}", planter.plain("a recorded URL")),
        "request": { "json": { "password": planter.spiced("a recorded request") } },
        "headers": { "set-cookie": format!("sid={}", planter.plain("a recorded header")) },
        "reply": { "json": { "primaryKey": planter.spiced("a recorded reply") } },
    });
    let recording = json!({ "format_version": 1, "exchanges": [exchange] });
    project.write("in/edited.json", &recording.to_string());
}

/// These are secrets only by their use outside the steps that show a finding.
fn plant_in_shared_values(project: &Project, planter: &mut Planter) {
    let [unused, of_provider, of_other, later] = [
        "a local that nothing uses",
        "a variable of another scenario's provider",
        "a local of another scenario",
        "a local of a later step",
    ]
    .map(|place| planter.quoted(place));
    let shown = planter.scenario("shares", "", "note = local.other", "local.other");
    project.write(
        "in/shared.hcl",
        &format!(
            r#"variable "label" {{ default = {of_provider} }}
               locals {{
                 unused = {unused}
                 other  = {of_other}
                 later  = {later}
               }}
               scenario "passes" {{
                 provider "specimen" {{ label = var.label }}
                 validate {{
                   resource "specimen_thing" "a" {{
                     name   = "a"
                     secret = local.other
                   }}
                 }}
               }}
               {shown}
               scenario "ends early" {{
                 plan {{
                   resource "specimen_thing" "a" {{ name = local.later }}
                   expect {{ that = [specimen_thing.a.name == "other"] }}
                 }}
                 validate {{
                   resource "specimen_thing" "a" {{
                     name   = "a"
                     secret = local.later
                   }}
                 }}
               }}"#
        ),
    );
}

fn plant_in_examples(project: &Project, planter: &mut Planter) {
    project.write("in/example/.env", &planter.spiced("an example's hidden file"));
    let [secret, marked, label] =
        ["an example's local", "an example's sensitive()", "an example's provider"]
            .map(|it| planter.quoted(it));
    let [unused, foreign, lent] =
        ["a left-out block's local", "a left-out block's password", "a neighbour's provider"]
            .map(|it| planter.quoted(it));
    let key = planter.plain("a key in an example");
    project.write("in/example/provider.tf", "provider \"other\" { token = local.lent }");
    project.write(
        "in/example/main.tf",
        &format!(
            r#"provider "specimen" {{ label = {label} }}
               locals {{
                 s       = {secret}
                 unused  = {unused}
                 foreign = {foreign}
                 lent    = {lent}
               }}
               resource "other_database" "a" {{
                 login    = local.unused
                 password = local.foreign
               }}
               resource "specimen_thing" "a" {{
                 aliases = [sensitive({marked}), local.foreign, local.lent]
                 secret  = local.s
                 note    = file(".env")
                 tags    = merge({{ a = local.s }}, sensitive({{ {key} = "value" }}))
                 name    = "a"
                 size    = 1
               }}"#
        ),
    );
}

/// Gives the JSON report.
fn check_and_search(project: &Project, planter: &Planter, args: &[&str]) -> serde_json::Value {
    let _ = fs::remove_dir_all(project.path("out"));
    let reports =
        ["json", "html", "sarif", "junit", "markdown"].map(|it| format!("--report={it}=out/{it}"));
    let mut all = vec![SPECIMEN, "--out=out/found", "--snapshots=out/kept", "--update-snapshots"];
    all.extend(reports.iter().map(String::as_str).chain(args.iter().copied()));
    let Run { code, stdout, stderr } = project.run(&all);
    assert_eq!(code, Some(1), "{stdout}{stderr}");
    planter.assert_absent("the terminal", &(stdout + &stderr));
    for file in files_below(&project.path("out")) {
        planter.assert_absent(&file.to_string_lossy(), &fs::read_to_string(&file).unwrap());
    }
    serde_json::from_str(&project.read("out/json")).unwrap()
}

fn planter(seed: u64) -> Planter {
    Planter { random: fastrand::Rng::with_seed(seed), marks: BTreeMap::new() }
}

#[test]
fn no_secret_of_a_scenario_shows_and_each_reproducer_replays() {
    for seed in 0..SEEDS {
        let (project, planter) = (Project::new("", 6), &mut planter(seed));
        let label = planter.quoted("the settings' provider block");
        plant_in_settings(&project, planter, &label);
        plant_in_scenarios(&project, planter);
        plant_in_shared_values(&project, planter);
        let report = check_and_search(&project, planter, &["--scenario", "in"]);
        let is_failure = |found: &&serde_json::Value| found["rule"] == "expectation-failed";
        assert_eq!(findings(&report).iter().filter(is_failure).count(), 23, "{report:#}");

        fs::remove_dir_all(project.path("in")).unwrap();
        let (run, replayed) = project.check(&["--scenario", "out/found"]);
        for found in findings(&report).iter().filter(is_failure) {
            assert!(found["replay"].as_str().unwrap().contains("out/found/"), "{found:#}");
            let is_same = |again: &serde_json::Value| again["scenario"] == found["scenario"];
            assert!(findings(&replayed).iter().filter(is_failure).any(is_same), "{found:#}{run:?}");
        }
    }
}

#[test]
fn no_secret_of_an_example_or_the_settings_shows_in_generated_cases() {
    let (project, planter) = (Project::new("", 6), &mut planter(SEEDS));
    let label = planter.quoted("the settings' provider block");
    plant_in_settings(&project, planter, &label);
    plant_in_examples(&project, planter);
    project.write(
        "in/template.hcl",
        &format!(
            r#"scenario "template" {{
                 each = "resource"
                 apply {{
                   subject {{}}
                   resource "specimen_thing" "beside" {{
                     name   = "a"
                     secret = {}
                   }}
                 }}
               }}"#,
            planter.quoted("a template scenario")
        ),
    );
    let args = ["--examples=in/example", "--scenario=in/template.hcl", "--type=specimen_thing"];
    let report = check_and_search(&project, planter, &args);
    for rule in ["provider-crashed", "secret-leaked"] {
        assert!(findings(&report).iter().any(|found| found["rule"] == rule), "{report:#}");
    }
}
