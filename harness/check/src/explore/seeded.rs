//! Plays what the examples do with a type, one object at a time, in the dialect that it has learnt.

use cty::{Step as PathStep, Value};

use super::base::Base;
use super::input::{Input, InputStep};
use super::learning::{Guess, Learner, Outcome, Pupil, fields_of_schema};
use super::played::Played;
use super::runner::Runner;
use super::target::Seed;
use crate::model::dialect::Dialect;
use crate::model::{Diagnostic, Kind, Reached};
use crate::play::{PlayError, Pool};
use crate::scenario::{
    Action, Body, Constant, Expr, ExprKind, Reference, Scope, SourceError, Step, evaluate,
};
use crate::synth::{Draft, Place, Synth, fit};

const MAX_OTHER_BASES: usize = 4;
/// So many of a type's seeds may teach the simulator more, with so many tries each.
const MAX_LESSONS: usize = 4;
const TRIES_OF_A_LESSON: usize = 8;

/// For a text that is built of other objects' attributes.
struct Lenient;

impl Scope for Lenient {
    fn lookup(&self, reference: &Reference) -> Result<Value, String> {
        Constant.lookup(reference)
    }

    fn planning(&self) -> bool {
        false
    }

    fn call_provider(
        &self,
        provider: &str,
        name: &str,
        given: Vec<Value>,
    ) -> Result<Value, String> {
        Constant.call_provider(provider, name, given)
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>, String> {
        Constant.read_file(path)
    }

    fn recover(&self, _: &SourceError) -> Option<Value> {
        Some(Value::string("example"))
    }
}

/// The object stands alone, so what it takes from others is made up as for the base.
fn fill_expr(synth: &Synth<'_>, place: &Place<'_>, expr: &mut Expr, variant: usize) {
    let is_ours = expr.span.0.is_none();
    if !(is_ours && synth.is_repaired(place)) && evaluate(expr, &Constant).is_ok() {
        return;
    }
    match &mut expr.kind {
        ExprKind::Tuple(items) if !is_ours => {
            for (index, item) in (0..).zip(items) {
                place
                    .child(&PathStep::Index(index))
                    .iter()
                    .for_each(|it| fill_expr(synth, it, item, index as usize));
            }
        }
        ExprKind::Object(entries) if !is_ours => {
            let step = if place.is_keyed() { PathStep::Key } else { PathStep::Attribute };
            for (key, item) in entries {
                let name = key.as_literal().and_then(Value::as_str).unwrap_or_default();
                place.child(&step(name.into())).iter().for_each(|it| fill_expr(synth, it, item, 0));
            }
        }
        _ => {}
    }
    let is_built = !is_ours && expr.traversal().is_none();
    *expr = match evaluate(expr, &Lenient).ok().filter(|it| is_built && it.is_wholly_known()) {
        Some(value) => value.into(),
        None => synth.typical(place, variant).to_expr(),
    };
}

fn fill(synth: &Synth<'_>, place: &Place<'_>, body: &mut Body) {
    let child = |name: &cty::Text| place.child(&PathStep::Attribute(name.clone()));
    for argument in &mut body.arguments {
        child(&argument.name).iter().for_each(|it| fill_expr(synth, it, &mut argument.value, 0));
    }
    for block in &mut body.blocks {
        block.dynamic = None;
        child(&block.name)
            .into_iter()
            .for_each(|it| fill(synth, &it.element().unwrap_or(it), &mut block.body));
    }
}

fn draft_of(runner: &Runner<'_>, base: &Base<'_>, body: &Body) -> Draft {
    let mut body = body.clone();
    fill(&base.synth, &base.synth.root, &mut body);
    let mut draft = Draft::from_body(&body, &runner.target.block);
    if runner.target.subject.kind == Kind::Provider {
        let settings = std::mem::replace(&mut draft, base.draft.clone());
        draft.overlay(settings);
    }
    fit(&base.synth, &mut draft);
    draft
}

/// The examples' first configurations.
pub(super) fn other_bases(runner: &Runner<'_>, base: &Base<'_>) -> Vec<Draft> {
    let firsts = runner.target.seeds.iter().filter_map(|seed| seed.steps.first());
    let firsts = firsts.take(MAX_OTHER_BASES).filter(|_| runner.target.start.is_none());
    let mut others = Vec::new();
    for draft in firsts.map(|it| draft_of(runner, base, it)) {
        if !others.iter().chain([&base.draft]).any(|it| draft.is_like(it)) {
            others.push(draft);
        }
    }
    others
}

/// Where the configuration that we made up is turned down, an example's may take its place.
pub(super) fn better_base<'p>(
    runner: &mut Runner<'p>,
    base: Base<'p>,
    pool: &Pool<'_>,
) -> Result<Base<'p>, PlayError> {
    let target = runner.target;
    let (mut furthest, mut best) = (base.reached, None);
    for draft in other_bases(runner, &base) {
        if furthest >= Reached::Api {
            break;
        }
        let mut input =
            runner.within_reach(Input::plain(target, "create", [(Action::Apply, draft.clone())]));
        input.steps[0].step.on_old_release = runner.plan.is_of_old_release;
        let reached = runner.try_out(pool, &input).reached(&target.subject);
        if reached > furthest {
            (furthest, best) = (reached, Some(draft));
        }
    }
    let Some(draft) = best else { return Ok(base) };
    runner.has_users_text = true;
    runner.tally.blocked.remove(&target.subject);
    Base::of(runner, pool, draft, base.synth)
}

struct Lesson<'a, 'p> {
    runner: &'a mut Runner<'p>,
    pool: &'a Pool<'a>,
    input: &'a Input,
}

impl Pupil for Lesson<'_, '_> {
    type Config = ();

    fn play(&mut self, dialect: &Dialect, (): &()) -> Played {
        self.runner.try_out(self.pool, &self.input.clone().simulating(dialect.clone()))
    }

    fn repair(&self, (): &(), _: &[Diagnostic]) -> Option<()> {
        None
    }
}

/// Gives nothing if none of its steps can be made valid.
fn history(
    runner: &mut Runner<'_>,
    base: &mut Base<'_>,
    pool: &Pool<'_>,
    seed: &Seed,
) -> Result<Option<Input>, PlayError> {
    let mut drafts = Vec::from_iter(seed.steps.iter().map(|it| draft_of(runner, base, it)));
    drafts.dedup_by(|next, last| next.is_like(last));
    let mut steps = Vec::new();
    for draft in drafts {
        steps.extend(base.make_valid(runner, pool, draft, None)?.map(|it| (Action::Apply, it)));
    }
    let Some((_, last)) = steps.last().cloned() else { return Ok(None) };
    let is_resource = runner.target.subject.kind == Kind::Resource;
    steps.extend(is_resource.then_some((Action::Plan, last)));
    let mut input = Input::plain(runner.target, &seed.name, steps);
    input.steps.extend(is_resource.then_some(InputStep { step: Step::clean_up(), content: None }));
    Ok(Some(input))
}

/// They leave no mark on the base or the search, since their text may be secret.
pub(super) fn play_seeds(
    runner: &mut Runner<'_>,
    base: &mut Base<'_>,
    pool: &Pool<'_>,
    most: usize,
) -> Result<(), PlayError> {
    let (target, synth) = (runner.target, base.synth.clone());
    let discoveries = runner.feedback.as_ref().map_or(0, |it| it.discoveries.len());
    let simulates = pool.stage.may_simulate()
        && base.reached < Reached::Applied
        && target.subject.kind != Kind::Provider
        && !runner.only_validates();
    let (mut dialect, mut lessons) = (Dialect::clone(&runner.best_dialect()), 0);
    let mut learner = Learner::new(fields_of_schema(&target.block));
    for seed in target.seeds.iter().take(most) {
        let input = history(runner, base, pool, seed)?;
        base.synth = synth.clone();
        let Some(input) = input else { continue };
        if !simulates {
            runner.play(pool, &runner.below_ceiling(input), "", runner.timing)?;
            continue;
        }
        let played =
            runner.play(pool, &input.clone().simulating(dialect.clone()), "", runner.timing)?;
        let headway = Outcome::of(&played).headway;
        if headway.is_whole || !played.trace.is_simulated() || lessons == MAX_LESSONS {
            continue;
        }
        lessons += 1;
        let (first, pupil) = (
            Guess { dialect: dialect.clone(), config: () },
            &mut Lesson { runner, pool, input: &input },
        );
        let (learnt, played) = learner.learn(pupil, first, TRIES_OF_A_LESSON);
        if Outcome::of(&played).headway > headway {
            dialect = learnt.dialect;
            runner.play(pool, &input.simulating(dialect.clone()), "learnt", runner.timing)?;
        }
    }
    runner.feedback.iter_mut().for_each(|it| it.discoveries.truncate(discoveries));
    Ok(())
}
