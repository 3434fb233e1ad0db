use std::time::Duration;

use super::*;
use crate::model::Level;

#[test]
fn the_innermost_declaration_wins() {
    let text = r#"
        provider "p" { from = "file" }
        provider "q" { from = "file" }
        locals {
          a = "file"
          b = "file"
          c = "file"
        }
        scenario "s" {
          provider "p" { from = "scenario" }
          locals { b = "scenario" }
          plan {
            locals { c = "step" }
          }
        }"#;
    let scenario = &scenarios(text).unwrap()[0];
    let show = |argument: &Argument| print_expr(&argument.value).replace('"', "");
    let locals: Vec<_> = scenario.steps[0].config.locals.iter().map(show).collect();
    assert_eq!(locals, ["file", "scenario", "step"]);
    let providers: Vec<_> = scenario.providers.iter().map(|p| show(&p.body.arguments[0])).collect();
    assert_eq!(providers, ["file", "scenario"]);
}

#[test]
fn mistakes_in_a_step_are_named_at_their_place() {
    for (step, expected) in [
        ("aply {}", "2:1 there is no block `aply` here (did you mean `apply`?)"),
        ("plan {\nsubject {}\n}", "3:1 `subject` needs a scenario with `each`"),
        (
            "plan {\nexpect { eror = 1 }\n}",
            "3:10 there is no argument `eror` here (did you mean `e",
        ),
        ("plan {\nexpect { error = \"(\" }\n}", "3:18 this is not a regular expression: unclosed"),
        ("plan {\nexpect { finding = \"provider-crash\" }\n}", "3:20 there is no rule"),
        (
            "plan {\nexpect { actions = { \"a.b\" = \"noop\" } }\n}",
            "3:30 there is no action \"noop",
        ),
        ("plan {\nresource \"a\" {}\n}", "3:1 this `resource` block has the wrong labels"),
        (
            "plan {\ndata a b {}\ndata a b {}\n}",
            "4:1 `data.a.b` is declared twice (the first is at",
        ),
        (
            "rpc \"ReadResorce\" {}",
            "2:5 there is no call \"ReadResorce\" (did you mean `ReadResource",
        ),
        ("move { form = a.b }", "2:8 there is no argument `form` here (did you mean `from`?)"),
        ("plan { parallelism = 0 }", "2:22 expected a number from 1"),
        ("each = resource", "2:8 expected a string (put it in quotes: \"resource\")"),
        ("plan {", "1:14 this bracket is never closed"),
        ("each = \"a", "2:8 this string is not closed on its line"),
        ("each = 'a'", "2:8 a string can't be quoted with '"),
        ("each = [1)", "2:10 expected `]`, found `)`"),
        ("logs = true\nlogs = true", "3:1 this argument is set twice"),
        ("each =", "2:7 expected an expression"),
    ] {
        let said = complaint(&scenarios(&format!("scenario \"s\" {{\n{step}\n}}")).unwrap_err());
        assert!(said.starts_with(expected), "{said}");
    }
}

#[test]
fn a_newer_format_is_refused_before_its_new_names() {
    let error = scenarios("novelty {}\nformat_version = 2").unwrap_err();
    let expected = "2:18 this file's format is newer than version 1 (upgrade provider-check)";
    assert_eq!(complaint(&error), expected);
}

#[test]
fn settings_are_read_and_checked() {
    let parse = |text: &str| parse_settings(&Source::new("project/provider-check.hcl", text));
    let settings = parse(
        r#"format_version = 1
        provider "p" { token = "t" }
        env          = { A = 1 }
        scenarios    = ["tests"]
        rules        = { provider-crashed = "warning", "perpetual-diff" = "off" }
        redact       = ["id-\\d+"]
        call_timeout = "2m"
        memory_limit = "1.5GiB"
        ignore { types = ["p_*"] }"#,
    )
    .unwrap();
    assert_eq!(settings.providers[0].name.to_string(), "p");
    assert_eq!(settings.env, [("A".into(), "1".into())]);
    assert_eq!(settings.scenarios, [std::path::Path::new("project/tests")]);
    let levels: Vec<_> = settings.rules.iter().map(|(_, level, _)| *level).collect();
    assert_eq!(levels, [Some(Level::Warning), None]);
    assert!(settings.redactions[0].is_match("id-7"));
    assert_eq!(
        (settings.call_timeout, settings.stop_grace),
        (Some(Duration::from_secs(120)), None)
    );
    assert_eq!(settings.memory_limit, Some(3 << 29));
    assert_eq!(settings.ignores[0].types, ["p_*"]);

    for (text, expected) in [
        ("rules = { provider-crashd = \"off\" }", "did you mean `provider-crashed`?"),
        ("memory_limit = 4", "expected a size"),
        ("stop_grace = 5", "expected a duration"),
        ("ignore { reason = \"all\" }", "this would ignore everything"),
        ("ignore { types = [\"[\"] }", "this is not a glob"),
    ] {
        let said = complaint(&parse(text).unwrap_err());
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn an_odd_block_or_file_leaves_the_rest_of_a_module() {
    let good = r#"
        terraform { required_version = ">= 1" }
        variable "v" {
          type    = list(object({ a = optional(number, 7) }))
          default = [{}]
          validation {}
        }
        resource "only_type" {}
        resource "t" "n" {
          depends_on = [module.m, t.other]
          provisioner "local-exec" {}
        }"#;
    let module = parse_module(&Source::new("b.tf", good));
    let places: Vec<_> = module.skipped.iter().map(|error| error.span.place().unwrap()).collect();
    assert_eq!(places, ["b.tf:8:9"]);
    let [object] = module.config.objects.as_slice() else { panic!("{module:?}") };
    assert_eq!((object.body.blocks.len(), object.meta.depends_on.len()), (0, 1));
    assert_eq!(print_expr(module.config.variables[0].default.as_ref().unwrap()), "[{ a = 7 }]");
}

#[test]
fn line_breaks_and_comments_are_free_inside_for_expressions() {
    let text = "locals {\n a = {\n for\n k in [1] : # é\n k => k\n == 1 /* \n */ ? 2\n : 3\n }\n}";
    let module = parse_module(&Source::new("a.tf", text.replace('\n', "\r\n")));
    let value = evaluate(&module.config.locals[0].value, &Constant).unwrap();
    assert_eq!(value, eval("{ 1 = 2 }").unwrap());
}
