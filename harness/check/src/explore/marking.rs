//! Cases that follow one attribute's value through create, a change in the API, an update and an import.

use cty::{Type, Value};

use super::input::Input;
use super::operations::neighbour_of;
use super::runner::Runner;
use crate::model::pattern;
use crate::model::script::Script;
use crate::scenario::{Action, Import};
use crate::synth::{Draft, Place, Synth};

/// Of one length, since a binary format may count it.
const WORDS: [&str; 2] = ["markerone", "markertwo"];
const NUMBERS: [&str; 2] = ["7341", "7342"];

pub(super) fn fits(place: &Place<'_>) -> bool {
    place.has_type(&Type::String)
        && !place.sensitive
        && !place.is_deprecated()
        && !place.path.to_string().starts_with("timeouts")
        && place.name.as_str() != "id"
}

/// Two values that are likely to be accepted, and that no other attribute has.
fn markers(synth: &Synth<'_>, place: &Place<'_>) -> Option<[String; 2]> {
    let choices = synth.choices(place);
    let texts = Vec::from_iter(choices.iter().filter_map(Value::as_str));
    let model = texts.iter().find(|it| it.contains("example") && !it.contains(['\n', '{']));
    Some(match (model, &texts[..]) {
        (Some(model), _) => {
            let (before, after) = model.rsplit_once("example")?;
            WORDS.map(|word| format!("{before}{word}{after}"))
        }
        (None, [digits, ..])
            if pattern!(r"^\d$").is_match(digits) && !synth.is_enumerated(place) =>
        {
            NUMBERS.map(str::to_owned)
        }
        (None, [first, second, ..]) => [first, second].map(|it| (*it).to_owned()),
        (None, [only]) if !synth.is_enumerated(place) => [(*only).to_owned(), neighbour_of(only)],
        _ => return None,
    })
}

/// `start` is a valid configuration that has something at the place.
pub(super) fn case(
    runner: &Runner<'_>,
    synth: &Synth<'_>,
    place: &Place<'_>,
    start: &Draft,
) -> Option<Input> {
    let [from, to] = markers(synth, place)?;
    let [old, new] = [&from, &to].map(|marker| {
        let mut draft = start.clone();
        synth.set(&mut draft, &place.path, Draft::text(marker));
        draft
    });
    let steps = [
        (Action::Apply, old.clone()),
        (Action::Plan, old),
        (Action::Apply, new.clone()),
        (Action::Import(Import::default()), new),
    ];
    let mut input = Input::plain(runner.target, &format!("follow a value: {}", place.path), steps);
    input.steps[1].step.api = Some(Script { drift: Some((from, to)), ..Script::default() });
    (input.varied, input.follows_value) = (Some(place.path.clone()), true);
    Some(runner.within_reach(input))
}
