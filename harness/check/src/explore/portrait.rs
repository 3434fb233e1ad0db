//! The cases of a type's snapshot. They follow from its own schema and answers alone: no budget,
//! seed, simulator or other type has a part in them. What they show is no finding.

use cty::Type;

use super::attributes::Attributes;
use super::base::Base;
use super::budget::Budget;
use super::guess::Guess;
use super::input::{Content, Input};
use super::played::Played;
use super::runner::Runner;
use super::take::{Take, View};
use super::values::{NUMBERS, TEXTS};
use super::variation::Variation;
use crate::model::{Kind, Reached};
use crate::play::{PlayError, Pool, first_planned};
use crate::scenario::{Action, Import};
use crate::synth::{Draft, Place, Synth};

/// The shallow ones. A heavy schema gets fewer.
const MAX_PLACES: usize = 400;
const LONG: usize = 1_100;
const GREATEST_NUMBER: &str = "9223372036854775807";

struct Painter<'a, 'p> {
    runner: Runner<'p>,
    pool: &'a Pool<'a>,
    /// Whether it is after what only an apply or a read shows.
    has_effects: bool,
    takes: Vec<Take>,
}

pub(super) fn takes(
    main: &Runner<'_>,
    pool: &Pool<'_>,
    places: &[Place<'_>],
) -> Result<Vec<Take>, PlayError> {
    let (Runner { plan, target, .. }, mut takes) = (main, Vec::new());
    let has_operations = !matches!(target.subject.kind, Kind::Function | Kind::Provider);
    let places =
        &places[..places.len().min(MAX_PLACES / Budget::new(1, None).weight_of(&target.block))];
    for has_effects in [false, true] {
        let mut runner = Runner::new(plan, target, Attributes::default());
        match target.subject.kind {
            _ if has_effects && (plan.no_apply || !plan.is_configured || !has_operations) => {
                continue;
            }
            _ if has_effects || runner.only_validates() => {}
            Kind::Function => {}
            Kind::Resource => runner.hold_at(Action::Plan),
            _ => runner.hold_at(Action::Validate),
        }
        let mut painter = Painter { runner, pool, has_effects, takes };
        painter.paint(places)?;
        takes = painter.takes;
    }
    Ok(takes)
}

impl Painter<'_, '_> {
    fn paint(&mut self, places: &[Place<'_>]) -> Result<(), PlayError> {
        let (target, pool) = (self.runner.target, self.pool);
        let mut base = Base::repaired(&mut self.runner, pool, Synth::new(&target.block))?;
        let played = self.apply("", None, base.draft.clone());
        let is_provider = target.subject.kind == Kind::Provider;
        if is_provider {
            self.configure("run", base.draft.clone());
        } else if self.has_effects && target.subject.kind == Kind::Resource && base.may_guess {
            let mut input = Input::plain(
                target,
                "import",
                [(Action::Import(Import::default()), base.draft.clone())],
            );
            input.steps[0].content = Some(Content::ImportId(base.draft.clone(), "example".into()));
            self.play(&input, View::Effects);
        }
        match played.trace.refusal() {
            // A server of the user's gets no more objects than its budget of cases makes.
            _ if self.has_effects && pool.stage.has_real_api => return Ok(()),
            // Each variation would only repeat what stops the base.
            _ if self.has_effects && base.reached < Reached::Applied => return Ok(()),
            Some(refusal) if refusal.rpc.name().starts_with("Validate") => return Ok(()),
            Some(_) if target.subject.kind != Kind::Function => {
                self.runner.hold_at(Action::Validate)
            }
            _ => {}
        }
        for place in places.iter().take_while(|_| !pool.stage.is_aborted()) {
            let Some(draft) = base.settle(&mut self.runner, pool, place)? else { continue };
            let varied = |variation: Variation, variant| {
                let mut draft = draft.clone();
                (variant < variation.count(place)).then_some(())?;
                variation.apply(&base.synth, place, variant, &mut draft).map(|_| draft)
            };
            let played = self.apply("set", Some(place), draft.clone());
            let planned = first_planned(&played.trace.events).filter(|_| !self.has_effects);
            if let Some((planned, changed)) =
                planned.zip(varied(Variation::Other, 0).filter(|it| !it.is_like(&draft)))
            {
                let guess = Guess::new(&target.block, Some(planned));
                let mut input = Input::from_guess(
                    target,
                    &format!("change: {}", place.path.without_indexes()),
                    &guess,
                    Some(changed),
                );
                input.steps[1].step.action = Action::Plan;
                self.play(&input, View::Change(place.path.without_indexes()));
            }
            if place.has_type(&Type::String) {
                let mut long = draft.clone();
                base.synth.set(&mut long, &place.path, Draft::text(&"x".repeat(LONG)));
                self.apply("long", Some(place), long);
            }
            let is_given = is_provider && base.draft.at(&place.path).is_some();
            if let Some(empty) = varied(Variation::Empty, 0).filter(|_| is_given) {
                self.configure(&format!("empty: {}", place.path.without_indexes()), empty);
            }
            for (kind, variation, variant) in self.variations(place) {
                varied(variation, variant)
                    .into_iter()
                    .for_each(|it| _ = self.apply(kind, Some(place), it));
            }
        }
        Ok(())
    }

    fn variations(&self, place: &Place<'_>) -> Vec<(&'static str, Variation, usize)> {
        let at = |all: &[&str], wanted: &str| all.iter().position(|it| *it == wanted).unwrap_or(0);
        let mut all = vec![
            ("null", Variation::Null, 0),
            ("null", Variation::NullElement, 0),
            ("empty", Variation::Empty, 0),
            ("empty", Variation::EmptyElement, 0),
            ("text", Variation::Text, at(TEXTS, " Mixed Case\n")),
            ("negative", Variation::Number, at(NUMBERS, "-1")),
        ];
        // Whatever runs may take it for a size.
        let only_checks = !self.has_effects && self.runner.target.subject.kind != Kind::Function;
        all.extend(
            (only_checks && place.has_type(&Type::Number))
                .then(|| ("huge", Variation::Number, at(NUMBERS, GREATEST_NUMBER))),
        );
        all
    }

    fn apply(&mut self, kind: &str, place: Option<&Place<'_>>, draft: Draft) -> Played {
        let name =
            place.map_or("run".into(), |it| format!("{kind}: {}", it.path.without_indexes()));
        let input = Input::plain(self.runner.target, &name, [(Action::Apply, draft)]);
        let view = if self.has_effects {
            View::Effects
        } else {
            View::Checks { is_base: place.is_none() }
        };
        self.play(&self.runner.below_ceiling(input), view)
    }

    /// It takes a process, so only the provider's own block gets it, and each of its texts when empty.
    fn configure(&mut self, name: &str, draft: Draft) {
        let input = Input::plain(self.runner.target, name, [(Action::Apply, draft)]);
        self.play(&input, View::Checks { is_base: false });
    }

    fn play(&mut self, input: &Input, view: View) -> Played {
        let played = self.runner.try_out(self.pool, input);
        self.takes.push(Take::new(input.to_scenario(), view, &played, false));
        played
    }
}
