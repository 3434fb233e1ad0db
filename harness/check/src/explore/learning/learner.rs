//! The search: it plays a guess, and goes on from the one that got furthest.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde_json::Value as Json;

use super::lessons::Lessons;
use super::outcome::Outcome;
use super::probes::{self, Endpoints};
use crate::explore::played::Played;
use crate::model::dialect::Dialect;
use crate::model::{Diagnostic, gist};

/// Each probe costs a play, each crash a new process, and each slow call its time-out.
const MAX_PROBES: usize = 24;
const MAX_CRASHES: usize = 6;
const MAX_SLOW_PLAYS: usize = 2;

/// Plays what is to be learnt.
pub trait Pupil {
    /// What else may be changed, beside the dialect.
    type Config: Clone;

    fn play(&mut self, dialect: &Dialect, config: &Self::Config) -> Played;

    /// Gives nothing if the errors ask for no change.
    fn repair(&self, config: &Self::Config, errors: &[Diagnostic]) -> Option<Self::Config>;
}

#[derive(Clone)]
pub struct Guess<Config> {
    pub dialect: Dialect,
    pub config: Config,
}

#[derive(Default)]
pub struct Learner {
    pub of_schema: BTreeMap<String, Json>,
    /// By endpoint. They hold whatever becomes of the guess that found them.
    shapes: BTreeMap<String, String>,
    probes: usize,
    crashes: usize,
    slow_plays: usize,
}

impl Learner {
    pub fn new(of_schema: BTreeMap<String, Json>) -> Self {
        Self { of_schema, ..Self::default() }
    }

    fn is_spent(&self) -> bool {
        self.crashes >= MAX_CRASHES || self.slow_plays >= MAX_SLOW_PLAYS
    }

    /// Plays until each endpoint that is asked has been probed.
    fn play<P: Pupil>(
        &mut self,
        pupil: &mut P,
        Guess { dialect, config }: &mut Guess<P::Config>,
    ) -> Played {
        for (pattern, shape) in &self.shapes {
            dialect
                .endpoints
                .entry(pattern.clone())
                .or_default()
                .shape
                .get_or_insert_with(|| shape.clone());
        }
        loop {
            let probes = self.probes < MAX_PROBES && !self.is_spent();
            let played = pupil.play(&Dialect { probes, ..dialect.clone() }, config);
            self.crashes += usize::from(played.lost_process());
            self.slow_plays += usize::from(played.trace.was_too_slow());
            if !probes || !probes::read(&played.trace, dialect) {
                return played;
            }
            self.probes += 1;
            let shapes = dialect
                .endpoints
                .iter()
                .filter_map(|(pattern, it)| Some((pattern.clone(), it.shape.clone()?)));
            self.shapes.extend(shapes.filter(|(_, shape)| !shape.is_empty()));
        }
    }

    /// Gives the guess that got furthest in so many tries, with its play.
    pub fn learn<P: Pupil>(
        &mut self,
        pupil: &mut P,
        first: Guess<P::Config>,
        tries: usize,
    ) -> (Guess<P::Config>, Played) {
        let (mut tried, mut errors_seen) = (vec![first.dialect.clone()], BTreeSet::new());
        // Each with whether an error asked for it.
        let mut queue = VecDeque::from([(first.clone(), true)]);
        let mut best = (first, Played::default(), None);
        for _ in 0..tries {
            let Some((mut guess, was_told)) = queue.pop_front() else { break };
            let played = self.play(pupil, &mut guess);
            let outcome = Outcome::of(&played);
            let (headway, is_new) = (
                Some(outcome.headway),
                errors_seen.insert((outcome.headway, gist(&outcome.text), outcome.text.len())),
            );
            let (is_better, is_as_good) = (headway > best.2, headway == best.2 && is_new);
            if is_better {
                queue.clear();
            }
            let may_be_detour = was_told
                && is_new
                && headway.map(|it| it.operations) == best.2.map(|it| it.operations);
            if !outcome.headway.is_whole && (is_better || is_as_good || may_be_detour) {
                let lessons = Lessons {
                    dialect: &guess.dialect,
                    outcome: &outcome,
                    endpoints: Endpoints::of(&played.trace),
                    of_schema: &self.of_schema,
                };
                let mut fresh = |dialects: Vec<Dialect>, was_told: bool| {
                    let mut new = Vec::new();
                    for dialect in dialects {
                        if dialect != guess.dialect
                            && (is_better || !tried.contains(&dialect))
                            && new.iter().all(|(it, _): &(Guess<_>, _)| it.dialect != dialect)
                        {
                            tried.push(dialect.clone());
                            new.push((Guess { dialect, config: guess.config.clone() }, was_told));
                        }
                    }
                    new
                };
                let repaired = pupil
                    .repair(&guess.config, &outcome.errors)
                    .map(|config| (Guess { config, dialect: guess.dialect.clone() }, true));
                let told = fresh(lessons.told(), true);
                let blind = if is_better || (is_as_good && was_told) {
                    fresh(lessons.blind(), false)
                } else {
                    Vec::new()
                };
                // An error that follows a write is seldom about the configuration, unless it quotes that.
                let is_about_config = outcome.text.contains("\"example\"");
                let (early, late) = if outcome.headway.has_written && !is_about_config {
                    (None, repaired)
                } else {
                    (repaired, None)
                };
                queue =
                    told.into_iter().chain(early).chain(blind).chain(late).chain(queue).collect();
            }
            let is_over =
                outcome.headway.is_whole || self.is_spent() || played.trace.error.is_some();
            if is_better {
                best = (guess, played, headway);
            }
            if is_over {
                break;
            }
        }
        (best.0, best.1)
    }
}
