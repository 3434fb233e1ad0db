//! The systematic stage: each template, at each place that its variation fits.

use cty::Path;

use super::blanket::Blanket;
use super::budget::Purse;
use super::case::{Case, Filling};
use super::damage::{Damage, Original};
use super::explorer::Explorer;
use super::variation::Variation;
use crate::model::{Kind, Reached, Subject};
use crate::play::{PlayError, Pool};
use crate::scenario::{
    Action, Address, Declaration, Meta, Scenario, SourceError, Span, Step, StoredState,
};
use crate::synth::{Place, Synth};

const IMPORT_IDS: &[&str] = &["example", "a/b", "a:b,c", "/", "a/b/c/d/e/f", "1,2,3"];

/// Bounds the variants of damage that one type is tried with.
const MAX_DAMAGES: usize = 64;

/// How many other types' objects are moved to a type.
const MAX_MOVE_SOURCES: usize = 2;

pub struct Template {
    pub scenario: Scenario,
    pub built_in: bool,
}

#[derive(Clone, Copy)]
enum Vary {
    At(Variation, u32),
    Blanket(Blanket),
    Damage(Damage, u32),
    ImportId,
    MoveSource,
}

/// One case of the sweep, not yet built.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    pub template: usize,
    pub place: Option<usize>,
    pub variant: usize,
    /// Lower ones are played first. Those of 0 are played whatever the budget.
    pub turn: u64,
    pub purse: Purse,
}

fn varies(step: &Step) -> Result<Option<Vary>, SourceError> {
    let Some(subject) = &step.subject else { return Ok(None) };
    let known: Vec<(&str, Vary)> = match step.action {
        Action::Move(_) => return Ok(Some(Vary::MoveSource)),
        Action::State(_) => {
            Damage::ALL.map(|(damage, name, weight)| (name, Vary::Damage(damage, weight))).into()
        }
        _ => {
            let at =
                Variation::ALL.map(|(variation, name, weight)| (name, Vary::At(variation, weight)));
            let blankets = Blanket::ALL.map(|(blanket, name)| (name, Vary::Blanket(blanket)));
            let id = matches!(step.action, Action::Import(_)).then_some(("id", Vary::ImportId));
            at.into_iter().chain(blankets).chain(id).collect()
        }
    };
    let Some((name, span)) = &subject.vary else { return Ok(None) };
    let names = || known.iter().map(|(name, _)| *name);
    known.iter().find(|(known, _)| known == name).map(|(_, vary)| Some(*vary)).ok_or_else(|| {
        SourceError::new(format!("this step has no variation `{name}`"), span)
            .with_help(format!("it has: {}", names().collect::<Vec<_>>().join(", ")))
            .suggesting(name, names())
    })
}

fn vary_name(step: &Step) -> Option<&str> {
    Some(&step.subject.as_ref()?.vary.as_ref()?.0)
}

pub fn check_template(template: &Scenario) -> Result<(), SourceError> {
    template.steps.iter().try_for_each(|step| varies(step).map(drop))
}

fn all_varies(template: &Scenario) -> Vec<Vary> {
    template.steps.iter().filter_map(|step| varies(step).ok().flatten()).collect()
}

/// Whether later steps build on an object that an apply made.
fn needs_object(template: &Scenario) -> bool {
    let earlier = template.steps.iter().rev().skip(1);
    // The state of an old release can be guessed, as long as only a plan follows.
    let can_be_guessed = template.needs_old_release() && template.steps.len() == 2;
    let creates = |step: &Step| matches!(step.action, Action::Apply) && step.interrupt.is_none();
    !can_be_guessed && earlier.into_iter().any(creates)
}

impl Explorer<'_> {
    fn original(&self, subject: &Subject) -> Option<Original<'_>> {
        let schema = &self.plan.schema;
        let planned = self.planned.as_ref().filter(|_| *subject == self.target.subject);
        Some(Original::new(
            schema.types.get(subject)?,
            schema.identities.get(&subject.name),
            planned,
        ))
    }

    /// The other resource types with the most similar names: moves are mostly renames.
    fn move_sources(&self) -> Vec<&Subject> {
        let (schema, own) = (&self.plan.schema, &self.target.subject);
        let shared = |other: &Subject| {
            other.name.bytes().zip(own.name.bytes()).take_while(|(a, b)| a == b).count()
        };
        let mut others: Vec<_> = schema
            .types
            .keys()
            .filter(|other| other.kind == Kind::Resource && *other != own)
            .collect();
        others.sort_by_cached_key(|other| std::cmp::Reverse(shared(other)));
        others.truncate(if schema.capabilities.move_resource_state { MAX_MOVE_SOURCES } else { 0 });
        others
    }

    /// The step that gives a move its object: a real one where applies get through.
    fn origin(&self, address: Address) -> Option<Step> {
        let mut step = Step::default();
        if self.reached == Reached::Applied {
            let block = &self.plan.schema.types.get(&address.subject)?.block;
            let body = Synth::new(block).minimal().to_body(block);
            step.config.objects.push(Declaration {
                address,
                body,
                span: Span::default(),
                meta: Meta::default(),
            });
        } else {
            let stored = self.original(&address.subject)?.intact();
            step.action = Action::State(Box::new(StoredState { address: Some(address), ..stored }));
        }
        Some(step)
    }

    /// All cases, in the order in which a budget is best spent on them.
    pub(super) fn tickets(&mut self) -> Vec<Ticket> {
        let mut tickets = Vec::new();
        for (index, template) in self.plan.templates.iter().enumerate() {
            let scenario = &template.scenario;
            let is_interrupted = scenario.steps.iter().any(|step| step.interrupt.is_some());
            let fails_api = scenario.steps.iter().any(|step| step.api.is_some());
            let is_pointless = (needs_object(scenario) && self.reached < Reached::Applied)
                || (self.is_slow && !is_interrupted);
            let is_left_out = (scenario.sampled && !self.plays_sampled)
                || scenario.needs_old_release() != self.plan.is_of_old_release;
            if !scenario.each.contains(&self.target.subject.kind)
                || is_left_out
                || (fails_api && !self.calls_api)
                || (is_pointless && template.built_in)
            {
                continue;
            }
            let varies = all_varies(scenario);
            let purse = match varies[..] {
                _ if fails_api => Purse::Api,
                [Vary::At(only, _)] if only.is_structural() => Purse::Structural,
                _ => Purse::General,
            };
            let (slots, weight) = self.slots(&varies);
            tickets.extend((1..).zip(slots).map(|(rank, (place, variant))| {
                let is_due = (weight == 0 && !fails_api) || !template.built_in;
                Ticket {
                    template: index,
                    place,
                    variant,
                    purse,
                    turn: if is_due { 0 } else { rank * 1_000 / u64::from(weight.max(1)) },
                }
            }));
        }
        tickets.sort_by_key(|ticket| ticket.turn);
        tickets
    }

    /// The places and variants that a template is played with, and its weight.
    fn slots(&mut self, varies: &[Vary]) -> (Vec<(Option<usize>, usize)>, u32) {
        let variants = |count: usize| (0..count).map(|variant| (None, variant)).collect();
        match varies.last() {
            None => (variants(1), 0),
            Some(Vary::Blanket(_)) => (variants(1), 12),
            Some(Vary::ImportId) => (variants(IMPORT_IDS.len()), 1),
            Some(Vary::MoveSource) => (variants(MAX_MOVE_SOURCES), 1),
            Some(Vary::Damage(_, weight)) => (variants(MAX_DAMAGES), *weight),
            Some(Vary::At(_, weight)) => {
                let counts = |place: &Place<'_>| -> Vec<usize> {
                    let at = varies.iter().filter_map(|vary| {
                        if let Vary::At(variation, _) = vary { Some(variation) } else { None }
                    });
                    at.map(|variation| variation.count(place)).collect()
                };
                let mut slots = Vec::new();
                for (index, place) in self.places.iter().enumerate() {
                    let counts = counts(place);
                    let count =
                        counts.last().filter(|_| !counts.contains(&0)).copied().unwrap_or(0);
                    slots.extend((0..count).map(|variant| (Some(index), variant)));
                }
                // Every place gets its first variant before any gets its second; shallow ones lead.
                self.random.shuffle(&mut slots);
                let depth = |place: Option<usize>| {
                    place.map_or(0, |place| self.places[place].path.without_indexes().0.len())
                };
                slots.sort_by_cached_key(|(place, variant)| (*variant, depth(*place).div_ceil(2)));
                (slots, *weight)
            }
        }
    }

    /// Builds the ticket's case, unless its variant doesn't exist or its place can't be made valid.
    pub(super) fn build(
        &mut self,
        pool: &Pool<'_>,
        ticket: Ticket,
    ) -> Result<Option<Case>, PlayError> {
        let template = &self.plan.templates[ticket.template].scenario;
        let varies_of_template = all_varies(template);
        let place = ticket.place.map(|index| self.places[index].clone());
        let start = match (&place, varies_of_template.last()) {
            (Some(place), _) => self.settle(pool, place)?,
            (None, Some(Vary::Blanket(blanket))) => {
                let mut draft = self.base.clone();
                if !blanket.apply(&self.synth, &mut draft)
                    && self.plan.templates[ticket.template].built_in
                {
                    return Ok(None);
                }
                Some(self.make_valid(pool, draft, None)?.unwrap_or_else(|| self.base.clone()))
            }
            (None, _) => Some(self.base.clone()),
        };
        let Some(start) = start else { return Ok(None) };
        let last_varied = template.steps.iter().rfind(|step| matches!(varies(step), Ok(Some(_))));
        let mut words: Vec<String> = place.iter().map(|place| place.path.to_string()).collect();
        let mut path: Option<Path> = place.as_ref().map(|place| place.path.clone());
        let scenario = self.target.instantiate(template, "", |index, step| {
            let is_like_last = last_varied.is_some_and(|last| vary_name(last) == vary_name(step));
            let variant = if is_like_last { ticket.variant } else { 0 };
            let subject = &self.target.subject;
            Some(match varies(step).ok()? {
                None if matches!(step.action, Action::State(_)) => {
                    let Action::State(written) = &step.action else { return None };
                    let has_contents = written.attributes.is_some()
                        || written.json.is_some()
                        || written.flatmap.is_some();
                    let follows_apply = template.steps[..index]
                        .iter()
                        .any(|step| matches!(step.action, Action::Apply));
                    let intact = self
                        .original(subject)?
                        .intact()
                        .attributes
                        .filter(|_| !has_contents && !follows_apply);
                    Filling::State(Box::new(StoredState {
                        attributes: written.attributes.clone().or(intact),
                        ..*written.clone()
                    }))
                }
                None => Filling::Config(self.base.clone()),
                Some(Vary::Blanket(_)) => Filling::Config(start.clone()),
                Some(Vary::At(variation, _)) => {
                    let mut draft = start.clone();
                    words.push(variation.apply(
                        &self.synth,
                        place.as_ref()?,
                        variant,
                        &mut draft,
                    )?);
                    Filling::Config(draft)
                }
                Some(Vary::Damage(damage, _)) => {
                    let damaged = damage.apply(&self.original(subject)?, variant)?;
                    words.push(damaged.label);
                    path = damaged.path;
                    Filling::State(damaged.stored.into())
                }
                Some(Vary::ImportId) => {
                    let id = IMPORT_IDS.get(variant)?;
                    words.push((*id).to_owned());
                    Filling::ImportId(self.base.clone(), id)
                }
                Some(Vary::MoveSource) => {
                    let source = *self.move_sources().get(variant)?;
                    words.push(source.name.to_string());
                    let from = Address { subject: source.clone(), name: "source".into() };
                    Filling::MovedFrom(self.base.clone(), from.clone(), self.origin(from)?.into())
                }
            })
        });
        words.retain(|word| !word.is_empty());
        words.dedup();
        Ok(scenario.map(|mut scenario| {
            if !words.is_empty() {
                scenario.name = format!("{}: {}", scenario.name, words.join(" "));
            }
            Case { scenario, path }
        }))
    }
}
