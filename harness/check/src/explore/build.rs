//! Fills a template in for one place and variant.

use super::base::Base;
use super::damage::Original;
use super::failures::{FAILURES, Failure, Struck};
use super::guess::Guess;
use super::input::{Content, Input, InputStep};
use super::lead;
use super::runner::Runner;
use super::template::{Template, Vary};
use crate::model::schema::ProviderSchema;
use crate::model::{Kind, Reached, Subject};
use crate::play::{PlayError, Pool};
use crate::scenario::{Action, Address, Declaration, Meta, Span, Step, StoredState};
use crate::synth::{Draft, Place, Synth};

pub(super) const IMPORT_IDS: &[&str] = &["example", "a/b", "a:b,c", "/", "a/b/c/d/e/f", "1,2,3"];

/// How many other types' objects are moved to a type.
pub(super) const MAX_MOVE_SOURCES: usize = 2;

/// Gives nothing if the variant doesn't exist, or the place can't be made valid.
pub(super) fn build(
    runner: &mut Runner<'_>,
    base: &mut Base<'_>,
    pool: &Pool<'_>,
    template: &Template,
    place: Option<&Place<'_>>,
    variant: usize,
) -> Result<Option<Input>, PlayError> {
    let start = match (place, template.last_vary()) {
        (Some(place), Some(Vary::At(it))) => base.start_for(runner, pool, place, it)?,
        (Some(place), _) => base.settle(runner, pool, place)?,
        (None, Some(Vary::Blanket(blanket))) => {
            let mut draft = base.draft.clone();
            if !blanket.apply(&base.synth, &mut draft) && template.built_in {
                return Ok(None);
            }
            Some(base.make_valid(runner, pool, draft, None)?.unwrap_or_else(|| base.draft.clone()))
        }
        (None, _) => Some(base.draft.clone()),
    };
    if template.rewrites()
        && place.is_some_and(|place| base.may_hold_secret(runner, pool.stage, place))
    {
        return Ok(None);
    }
    let failing_step = template.failing_step();
    let input = start.and_then(|start| {
        let input = Input::new(runner.target, &template.scenario);
        let builder = Builder {
            schema: runner.plan.schema,
            base,
            place,
            start,
            input: Input { varied: place.map(|place| place.path.clone()), ..input },
            words: Vec::from_iter(place.map(|place| place.path.to_string())),
        };
        builder.fill(template, if failing_step.is_some() { 0 } else { variant })
    });
    Ok(match failing_step {
        Some(step) => {
            input.and_then(|it| with_failure(runner, base, pool, it, step, FAILURES[variant]))
        }
        None => input,
    })
}

fn with_failure(
    runner: &mut Runner<'_>,
    base: &mut Base<'_>,
    pool: &Pool<'_>,
    mut input: Input,
    step: usize,
    failure: Failure,
) -> Option<Input> {
    let writes = matches!(input.steps[step].step.action, Action::Apply | Action::Destroy)
        && runner.target.subject.kind == Kind::Resource;
    let lead: &[_] = match failure.1 {
        Struck::All => &[],
        Struck::WritesToNothing if writes && step == 0 => &[],
        Struck::WritesToNothing => return None,
        Struck::Writes if !writes => return None,
        _ => base
            .leads
            .entry(input.frame.name.clone())
            .or_insert_with(|| lead::find(runner, pool, &input, step)),
    };
    let script = &mut input.steps[step].step.api;
    *script = Some(failure.script(script.as_ref()?, lead)?);
    input.frame.name += &format!(": {}", failure.name());
    input.may_leave_mark = failure.outlasts_its_call();
    Some(input)
}

struct Builder<'a> {
    schema: &'a ProviderSchema,
    base: &'a Base<'a>,
    place: Option<&'a Place<'a>>,
    /// A valid configuration that has what is to be varied.
    start: Draft,
    input: Input,
    /// They tell the case from the template's others.
    words: Vec<String>,
}

impl<'a> Builder<'a> {
    fn fill(mut self, template: &Template, variant: usize) -> Option<Input> {
        for (step, vary) in template.scenario.steps.iter().zip(&template.varies) {
            let content = match (&step.subject, vary, &step.action) {
                (None, ..) => None,
                (_, None, Action::State(written)) => Some(self.written_state(written)?),
                (_, None, _) => Some(Content::Config(self.base.draft.clone())),
                (_, Some(Vary::Accepted), Action::Import(_)) => {
                    Some(Content::ImportId(self.base.draft.clone(), self.base.import_id.clone()?))
                }
                (_, Some(own), _) => Some(
                    self.varied(*own, if *vary == template.last_vary() { variant } else { 0 })?,
                ),
            };
            // A made-up id is not read from a server of the user's.
            let is_unread = !self.base.may_guess && template.built_in && self.stores_guess();
            let refresh = if is_unread { Some(false) } else { step.refresh };
            self.input.steps.push(InputStep { step: Step { refresh, ..step.clone() }, content });
        }
        self.input.guess = template.operates_on_guess().then(|| self.base.guess.clone());
        self.words.retain(|word| !word.is_empty());
        self.words.dedup();
        if !self.words.is_empty() {
            self.input.frame.name += &format!(": {}", self.words.join(" "));
        }
        Some(self.input)
    }

    fn stores_guess(&self) -> bool {
        self.input.steps.first().is_some_and(|first| matches!(first.step.action, Action::State(_)))
    }

    fn written_state(&self, written: &StoredState) -> Option<Content> {
        let has_contents =
            written.attributes.is_some() || written.json.is_some() || written.flatmap.is_some();
        let follows_apply =
            self.input.steps.iter().any(|it| matches!(it.step.action, Action::Apply));
        let intact = self.original(&self.input.target.subject)?.intact().attributes;
        let attributes =
            written.attributes.clone().or(intact.filter(|_| !has_contents && !follows_apply));
        Some(Content::State(Box::new(StoredState { attributes, ..written.clone() })))
    }

    fn varied(&mut self, vary: Vary, variant: usize) -> Option<Content> {
        Some(match vary {
            Vary::Blanket(_) => Content::Config(self.start.clone()),
            Vary::Accepted => Content::Config(self.base.update.clone()?),
            Vary::At(variation) => {
                let mut draft = self.start.clone();
                self.words.push(variation.apply(
                    &self.base.synth,
                    self.place?,
                    variant,
                    &mut draft,
                )?);
                Content::Config(draft)
            }
            Vary::Damage(damage) => {
                let damaged = damage.apply(&self.original(&self.input.target.subject)?, variant)?;
                self.words.push(damaged.label);
                self.input.varied = damaged.path;
                Content::State(damaged.stored.into())
            }
            Vary::ImportId => {
                let id = IMPORT_IDS.get(variant)?;
                self.words.push((*id).to_owned());
                Content::ImportId(self.base.draft.clone(), (*id).to_owned())
            }
            Vary::MoveSource => {
                let source = *self.move_sources().get(variant)?;
                self.words.push(source.name.to_string());
                let from = Address { subject: source.clone(), name: "source".into() };
                self.input
                    .steps
                    .push(InputStep { step: self.origin(from.clone())?, content: None });
                Content::MovedFrom(self.base.draft.clone(), from)
            }
        })
    }

    fn original(&self, subject: &Subject) -> Option<Original<'a>> {
        let schema = self.schema.types.get(subject)?;
        let guess = match *subject == self.input.target.subject {
            true => self.base.guess.clone(),
            false => Guess::new(&schema.block, None),
        };
        let identity = self.schema.identities.get(&subject.name);
        Some(Original { attributes: guess.attributes, schema, identity })
    }

    /// The other resource types with the most similar names: moves are mostly renames.
    fn move_sources(&self) -> Vec<&'a Subject> {
        let (schema, own) = (self.schema, &self.input.target.subject);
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
        if self.base.reached == Reached::Applied {
            let block = &self.schema.types.get(&address.subject)?.block;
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
}
