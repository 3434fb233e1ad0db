//! Teaches the simulator one type's lifecycle. All of that is outside the budget.

use super::base::Base;
use super::blanket::Blanket;
use super::blockage::Blockage;
use super::input::{Input, InputStep};
use super::learning::{Guess, Learner, Outcome, Pupil, fields_of_schema};
use super::played::Played;
use super::runner::Runner;
use super::seeded;
use crate::model::dialect::{Detail, Dialect};
use crate::model::{Diagnostic, Kind, Operation, Reached};
use crate::play::{Event, PlayError, Pool};
use crate::scenario::{Action, Change, Import, Step};
use crate::synth::{Draft, Synth};

/// For the lifecycle of the base, and for each later part.
const MAX_TRIES: usize = 28;
const MAX_LATER_TRIES: usize = 6;
/// Those that are tried where the base can't be created.
const MAX_EXAMPLES: usize = 2;

/// Creates the object of a configuration, and then does these.
#[derive(Clone)]
pub(super) enum Course {
    PlanAndDestroy,
    Update(Draft),
    Import,
}

struct Lifecycle<'a, 'p> {
    runner: &'a mut Runner<'p>,
    pool: &'a Pool<'a>,
    course: Course,
    may_repair: bool,
}

pub(super) fn input_of(runner: &Runner<'_>, draft: &Draft, course: &Course) -> Input {
    let own = |action| (action, draft.clone());
    let (name, next) = match course {
        _ if runner.target.subject.kind != Kind::Resource => ("run", None),
        Course::PlanAndDestroy => ("create and destroy", Some(own(Action::Plan))),
        Course::Update(changed) => ("create and update", Some((Action::Apply, changed.clone()))),
        Course::Import => ("create and import", Some(own(Action::Import(Import::default())))),
    };
    let destroys = matches!(next, Some((Action::Plan, _))) && !runner.plan.is_of_old_release;
    let mut input = Input::plain(runner.target, name, [own(Action::Apply)].into_iter().chain(next));
    input.steps.extend(destroys.then_some(InputStep { step: Step::clean_up(), content: None }));
    input.steps.iter_mut().for_each(|it| it.step.on_old_release = runner.plan.is_of_old_release);
    input
}

impl<'p> Pupil for Lifecycle<'_, 'p> {
    type Config = (Draft, Synth<'p>);

    fn play(&mut self, dialect: &Dialect, (draft, _): &Self::Config) -> Played {
        let input = input_of(self.runner, draft, &self.course).simulating(dialect.clone());
        self.runner.try_out(self.pool, &input)
    }

    fn repair(&self, config: &Self::Config, errors: &[Diagnostic]) -> Option<Self::Config> {
        let (mut draft, mut synth) = config.clone();
        (self.may_repair && synth.repair(&mut draft, errors, &[])).then_some((draft, synth))
    }
}

fn is_settled(played: &Played) -> bool {
    let changes =
        |event: &Event| matches!(event, Event::Change(_, Change::Update | Change::Replace));
    !played.trace.events.iter().any(changes)
}

/// Whether the object was created and then found again, or whatever else the type does was done.
fn works(runner: &Runner<'_>, played: &Played) -> bool {
    let headway = Outcome::of(played).headway;
    let has_lived = runner.target.subject.kind == Kind::Resource && headway.operations >= 2;
    played.trace.is_simulated() && (headway.is_whole || has_lived)
}

pub(super) struct Simulation {
    learner: Learner,
}

/// What was learnt of one configuration's life, with the best try.
struct Attempt<'p> {
    learner: Learner,
    guess: Guess<(Draft, Synth<'p>)>,
    played: Played,
}

impl<'p> Attempt<'p> {
    fn of(runner: &mut Runner<'p>, pool: &Pool<'_>, config: (Draft, Synth<'p>)) -> Self {
        let mut learner = Learner::new(fields_of_schema(&runner.target.block));
        let first = Guess { dialect: Dialect::default(), config };
        let tries =
            if runner.target.subject.kind == Kind::Resource { MAX_TRIES } else { MAX_LATER_TRIES };
        let pupil =
            &mut Lifecycle { runner, pool, course: Course::PlanAndDestroy, may_repair: true };
        let (mut guess, mut played) = learner.learn(pupil, first, tries);
        if !is_settled(&played) && guess.dialect.detail == Detail::Blank {
            // What we made up may be what the plan wants to change.
            let lean = Dialect { detail: Detail::Lean, ..guess.dialect.clone() };
            let other = pupil.play(&lean, &guess.config);
            if is_settled(&other) && Outcome::of(&other).headway >= Outcome::of(&played).headway {
                (guess.dialect, played) = (lean, other);
            }
        }
        Self { learner, guess, played }
    }
}

impl Simulation {
    /// Learns to create, read and destroy, and repairs the base for that, or puts an example in its
    /// place. Gives nothing if that fails.
    pub fn begin<'p>(
        runner: &mut Runner<'p>,
        base: &mut Base<'p>,
        pool: &Pool<'_>,
    ) -> Result<Option<Self>, PlayError> {
        let mut attempt = Attempt::of(runner, pool, (base.draft.clone(), base.synth.clone()));
        for draft in seeded::other_bases(runner, base).into_iter().take(MAX_EXAMPLES) {
            if works(runner, &attempt.played) {
                break;
            }
            let other = Attempt::of(runner, pool, (draft, base.synth.clone()));
            if works(runner, &other.played) {
                (attempt, runner.has_users_text) = (other, true);
            }
        }
        let Attempt { learner, guess: Guess { dialect, config: (draft, synth) }, played } = attempt;
        let works = works(runner, &played);
        if works && !draft.is_like(&base.draft) {
            *base = Base::of(runner, pool, draft, synth)?;
        }
        runner.note_simulation(dialect, &played, works);
        let blockage = if works { Blockage::simulated() } else { Blockage::of(&played.trace) };
        if played.trace.is_simulated() {
            runner.tally.blocked.insert(runner.target.subject.clone(), blockage);
        }
        if works {
            base.reached = Reached::Simulated;
        }
        Ok(works.then_some(Self { learner }))
    }

    /// Adds what the course needs to the dialect, and gives whether it then runs to its end.
    fn extend<'p>(
        &mut self,
        runner: &mut Runner<'p>,
        base: &Base<'p>,
        pool: &Pool<'_>,
        draft: &Draft,
        course: Course,
    ) -> bool {
        let Some(known) = runner.dialect().cloned() else { return false };
        let first =
            Guess { dialect: Dialect::clone(&known), config: (draft.clone(), base.synth.clone()) };
        let pupil = &mut Lifecycle { runner, pool, course, may_repair: false };
        let (Guess { mut dialect, config }, played) =
            self.learner.learn(pupil, first, MAX_LATER_TRIES);
        let is_whole = Outcome::of(&played).headway.is_whole;
        // What the base has come to rely on stays, unless the change suits it too.
        let kept = Dialect {
            endpoints: dialect
                .endpoints
                .clone()
                .into_iter()
                .chain(known.endpoints.clone())
                .collect(),
            ..Dialect::clone(&known)
        };
        pupil.course = Course::PlanAndDestroy;
        if dialect != kept
            && !(is_whole
                && Outcome::of(&pupil.play(&dialect, &(base.draft.clone(), config.1)))
                    .headway
                    .is_whole)
        {
            dialect = kept;
        }
        runner.extend_dialect(dialect);
        is_whole
    }

    /// Learns the update and the import, and plays each once.
    pub fn complete<'p>(
        &mut self,
        runner: &mut Runner<'p>,
        base: &Base<'p>,
        pool: &Pool<'_>,
    ) -> Result<(), PlayError> {
        let imports = runner.offers(Operation::Import).then_some(Course::Import);
        for course in base.update.clone().map(Course::Update).into_iter().chain(imports) {
            self.extend(runner, base, pool, &base.draft, course.clone());
            let input = runner.within_reach(input_of(runner, &base.draft, &course));
            runner.play(pool, &input, "", runner.timing)?;
        }
        Ok(())
    }

    /// The configuration with the most attributes that lives its whole life.
    pub fn richest<'p>(
        &mut self,
        runner: &mut Runner<'p>,
        base: &mut Base<'p>,
        pool: &Pool<'_>,
    ) -> Result<Draft, PlayError> {
        let mut draft = base.draft.clone();
        let rich = if Blanket::Set.apply(&base.synth, &mut draft) {
            base.make_valid(runner, pool, draft, None)?
        } else {
            None
        };
        Ok(rich
            .filter(|it| self.extend(runner, base, pool, it, Course::PlanAndDestroy))
            .unwrap_or_else(|| base.draft.clone()))
    }
}
