//! Inputs are cut down, and each line that panics keeps a witness.

use cty::{Path, Step, Value};

use super::*;
use crate::contract::{Rule, Violation};
use crate::judge::{Observation, Verdict};
use crate::model::{Kind, Reach, Subject};
use crate::play::testing::{scenario, stage_with, step_on_thing};
use crate::plugin::Crash;
use crate::scenario::{Action, Scenario, print_scenario};
use crate::synth::Draft;

/// The arguments of the last step, once the applies of these have been shrunk.
fn shrunk(applies: &[&str], shows: impl Fn(&Draft) -> bool) -> (usize, String) {
    let target = thing(&stage_with(""));
    let draft = |arguments: &&str| {
        let written = scenario(&step_on_thing("apply", arguments, ""));
        (Action::Apply, Draft::from_body(&written.steps[0].config.objects[0].body, &target.block))
    };
    let mut input = Input::plain(&target, "s", applies.iter().map(draft));
    input
        .drafts_mut()
        .filter_map(|it| it.at_mut(&at("tier").0))
        .for_each(|it| *it = it.clone().unknown());
    let small = shrink(&input, applies.len() - 1, None, |it| it.drafts().any(&shows));
    let text = print_scenario(&small.to_scenario());
    let inside = text.rsplit("\"subject\"").next().unwrap().split_whitespace();
    let words: Vec<_> = inside.filter(|word| !["{", "}"].contains(word)).collect();
    (small.steps.len(), words.join(" ").replace("name = \"a\"", "").trim().to_owned())
}

fn at(name: &str) -> Path {
    Path(vec![Step::Attribute(name.into())])
}

fn size(draft: &Draft) -> Option<i64> {
    draft.at(&at("size"))?.as_value()?.as_number()?.to_i64()
}

#[test]
fn only_the_steps_attributes_and_elements_that_matter_are_left() {
    let has_null = |draft: &Draft| matches!(draft.at(&at("aliases")), Some(Draft::Items(all)) if all.iter().any(|it| matches!(it, Draft::Null)));
    let (steps, text) =
        shrunk(&["note = \"x\"", "size = 3\naliases = [\"b\", null, \"c\"]"], has_null);
    assert!(steps == 1 && text.starts_with("aliases = [null]") && !text.contains("size"), "{text}");
}

#[test]
fn what_holds_a_place_that_is_needed_is_not_tried_without_it() {
    let target = thing(&stage_with(""));
    let written = scenario(&step_on_thing("apply", "tags = { a = \"b\" }", ""));
    let draft = Draft::from_body(&written.steps[0].config.objects[0].body, &target.block);
    let input = Input::plain(&target, "s", [(Action::Apply, draft)]);
    let blamed = Path(vec![Step::Attribute("tags".into()), Step::Key("a".into())]);
    let holds = |input: &Input, path: &Path| input.drafts().any(|it| it.at(path).is_some());
    let mut failed_tries = 0;
    let small = shrink(&input, 0, Some(&blamed), |it| {
        failed_tries += usize::from(!holds(it, &blamed));
        holds(it, &blamed)
    });
    assert!(holds(&small, &blamed));
    assert_eq!(failed_tries, 1);
    assert!(!holds(&shrink(&input, 0, Some(&blamed), |_| true), &at("tags")));
}

#[test]
fn the_blamed_element_goes_if_another_shows_the_fault() {
    let target = thing(&stage_with(""));
    let written = scenario(&step_on_thing("apply", "rule { port = 1 }\nrule { port = 2 }", ""));
    let draft = Draft::from_body(&written.steps[0].config.objects[0].body, &target.block);
    let input = Input::plain(&target, "s", [(Action::Apply, draft)]);
    let port = |index| Path([at("rule").0, vec![Step::Index(index)], at("port").0].concat());
    let has_port = |it: &Input| it.drafts().any(|it| it.at(&port(0)).or(it.at(&port(1))).is_some());
    let small = shrink(&input, 0, Some(&port(0)), has_port);
    assert_eq!(print_scenario(&small.to_scenario()).matches("rule").count(), 1);
}

#[test]
fn a_value_that_need_not_be_unknown_is_made_known() {
    let (_, text) = shrunk(&["tier = \"gold\""], |draft| draft.at(&at("tier")).is_some());
    assert!(text.ends_with("tier = \"gold\""), "{text}");
}

#[test]
fn a_number_is_narrowed_down_to_where_the_fault_begins() {
    let (_, text) = shrunk(&["size = 9223372036854775807"], |it| size(it) > Some(64));
    assert!(text.ends_with("size = 65"), "{text}");
    let (_, text) =
        shrunk(&["size = -9223372036854775808"], |it| size(it).is_some_and(|it| it < 0));
    assert!(text.ends_with("size = -1"), "{text}");
}

#[test]
fn a_text_is_cut_to_the_start_that_matters_or_made_typical() {
    let note = |draft: &Draft| draft.at(&at("note")).and_then(Draft::as_value).cloned();
    let odd = [r#"note = " Mixed Case\n""#];
    let has_capital = |it: Value| it.as_str().unwrap().contains('M');
    assert!(shrunk(&odd, |it| note(it).is_some_and(has_capital)).1.ends_with("note = \" M\""));
    assert!(!shrunk(&odd, |it| note(it).is_some()).1.contains('M'));
}

/// The lines that keep a witness in each finding, after one panic at these.
fn witnessed(panics: &[(usize, Reach)]) -> Vec<Vec<String>> {
    let mut tally = Tally::default();
    for (line, reach) in panics {
        let crash = Crash {
            function: Some("provider.expand".into()),
            location: Some(line.to_string()),
            ..Crash::untraced("panic: nil map")
        };
        let violation = Violation::new(Rule::ProviderCrashed, "");
        let seen = Observation::new(Subject::new(Kind::Resource, "a_b"), violation, Some(crash));
        let observations = vec![Observation { reach: *reach, ..seen }];
        let verdict = Verdict { observations, ..Verdict::default() };
        tally.add(&Scenario::default(), &Played { verdict, ..Played::default() }, Maker::User);
    }
    let lines = |Candidate { witness, other_lines, .. }| {
        let all = [witness].into_iter().chain(other_lines);
        all.filter_map(|it| it.observation.location().cloned()).collect()
    };
    tally.into_candidates().into_iter().map(lines).collect()
}

#[test]
fn each_line_that_panics_keeps_a_witness_at_its_likeliest_reach() {
    use Reach::{Config, State};
    assert_eq!(witnessed(&[(10, Config), (20, Config), (10, Config)]), [["10", "20"]]);
    assert_eq!(witnessed(&[(10, State), (10, Config)]), [["10"]]);
    assert_eq!(witnessed(&[(10, State), (20, State), (10, Config)]), [["10"], ["20"]]);
}
