//! A generated case as data. It can be changed and shrunk, and then made into a scenario.

use std::sync::Arc;

use cty::{Path, Text, Type, Value};

use super::guess::{Guess, Start};
use super::target::Target;
use crate::model::Kind;
use crate::model::dialect::Dialect;
use crate::model::script::Script;
use crate::plugin::field_kind;
use crate::scenario::{
    Action, Address, Argument, Declaration, Expr, FunctionCall, Instance, InstanceKey, Meta, Move,
    ProviderBlock, ProviderName, RawRpc, Scenario, Span, Step, StoredState,
};
use crate::synth::Draft;

#[derive(Clone)]
pub struct Input {
    pub target: Arc<Target>,
    /// The template's name and settings, without its steps.
    pub frame: Scenario,
    pub steps: Vec<InputStep>,
    /// The place that was varied.
    pub varied: Option<Path>,
    /// What the first step stores, if that is meant to be a sound object.
    pub(super) guess: Option<Guess>,
    /// How the first step's state was made, if a history has made it older.
    pub(super) old_state: Option<Start>,
    /// Whether the provider's client may remember how its API failed.
    pub may_leave_mark: bool,
    /// Whether it is one of those that follow each attribute's value in turn.
    pub(super) follows_value: bool,
}

#[derive(Clone)]
pub struct InputStep {
    /// As the template has it.
    pub step: Step,
    /// What its `subject` block stands for.
    pub content: Option<Content>,
}

#[derive(Clone)]
pub enum Content {
    Config(Draft),
    State(Box<StoredState>),
    ImportId(Draft, String),
    /// The object comes from this address.
    MovedFrom(Draft, Address),
}

impl Input {
    /// One with no steps yet.
    pub fn new(target: &Arc<Target>, template: &Scenario) -> Self {
        let frame = Scenario {
            each: Vec::new(),
            sampled: false,
            generated: true,
            steps: Vec::new(),
            api: match (&template.api, &target.api) {
                (Some(own), Some(all)) => {
                    Some(Script { log_in: own.log_in.or(all.log_in), ..own.clone() })
                }
                (own, all) => own.clone().or(all.clone()),
            },
            ..template.clone()
        };
        Self {
            target: target.clone(),
            frame,
            steps: Vec::new(),
            varied: None,
            guess: None,
            old_state: None,
            may_leave_mark: false,
            follows_value: false,
        }
    }

    /// One that needs no template: each step is an action on a configuration.
    pub fn plain(
        target: &Arc<Target>,
        name: &str,
        steps: impl IntoIterator<Item = (Action, Draft)>,
    ) -> Self {
        let step = |(action, draft)| InputStep {
            step: Step { action, ..Step::default() },
            content: Some(Content::Config(draft)),
        };
        let template = Scenario { name: name.to_owned(), ..Scenario::default() };
        Self { steps: steps.into_iter().map(step).collect(), ..Self::new(target, &template) }
    }

    /// One that stores the guess, and then applies the draft without reading, if there is one.
    pub(super) fn from_guess(
        target: &Arc<Target>,
        name: &str,
        guess: &Guess,
        draft: Option<Draft>,
    ) -> Self {
        let mut input = Self::plain(target, name, draft.map(|draft| (Action::Apply, draft)));
        input.steps.iter_mut().for_each(|it| it.step.refresh = Some(false));
        input.steps.insert(0, InputStep { step: Step::default(), content: None });
        input.with_guess(guess.clone())
    }

    pub(super) fn deleting(target: &Arc<Target>, guess: &Guess) -> Self {
        let mut input = Self::from_guess(target, "destroy stored state", guess, None);
        input.steps.push(InputStep { step: Step::clean_up(), content: None });
        input
    }

    /// Puts `action` in the place of each plan and each apply that would create the object.
    pub(super) fn held_at(mut self, action: &Action) -> Self {
        let creates = |it: &InputStep| {
            matches!(it.step.action, Action::Plan | Action::Apply | Action::Validate)
                && it.step.interrupt.is_none()
        };
        for InputStep { step, .. } in self.steps.iter_mut().take_while(|it| creates(it)) {
            if !matches!(step.action, Action::Validate) {
                step.action = action.clone();
            }
        }
        self
    }

    pub(super) fn simulating(self, dialect: impl Into<Arc<Dialect>>) -> Self {
        Self { frame: self.frame.simulating(dialect), ..self }
    }

    /// Whether it begins by making its object, and leaves the API to us.
    pub(super) fn suits_simulator(&self) -> bool {
        let creates = |it: &InputStep| matches!(it.step.action, Action::Plan | Action::Apply);
        let has_replies = |it: &InputStep| it.step.api.as_ref().is_some_and(Script::has_answers);
        self.steps.first().is_some_and(creates) && !self.steps.iter().any(has_replies)
    }

    pub(super) fn with_guess(mut self, guess: Guess) -> Self {
        if let Some(first) = self.steps.first_mut() {
            first.content = Some(Content::State(guess.stored().into()));
        }
        Self { guess: Some(guess), ..self }
    }

    pub fn drafts(&self) -> impl Iterator<Item = &Draft> {
        self.steps.iter().filter_map(|step| match step.content.as_ref()? {
            Content::Config(draft) | Content::ImportId(draft, _) | Content::MovedFrom(draft, _) => {
                Some(draft)
            }
            Content::State(_) => None,
        })
    }

    pub fn drafts_mut(&mut self) -> impl Iterator<Item = &mut Draft> {
        self.steps.iter_mut().filter_map(|step| match step.content.as_mut()? {
            Content::Config(draft) | Content::ImportId(draft, _) | Content::MovedFrom(draft, _) => {
                Some(draft)
            }
            Content::State(_) => None,
        })
    }

    pub fn to_scenario(&self) -> Scenario {
        let mut scenario = self.frame.clone();
        for InputStep { step, content } in &self.steps {
            let mut filled = Step { subject: None, ..step.clone() };
            if let Some(content) = content {
                let count = step.subject.as_ref().and_then(|subject| subject.count);
                fill(&self.target, &mut scenario, &mut filled, content, count);
            }
            scenario.steps.push(filled);
        }
        scenario
    }
}

fn fill(
    target: &Target,
    scenario: &mut Scenario,
    step: &mut Step,
    content: &Content,
    count: Option<usize>,
) {
    let at = |address| Some(Instance { address, key: InstanceKey::None });
    let draft = match (content, &mut step.action) {
        (Content::State(stored), action) => {
            *action = Action::State(Box::new(StoredState {
                address: Some(target.address()),
                ..StoredState::clone(stored)
            }));
            return;
        }
        (Content::MovedFrom(draft, from), action) => {
            *action = Action::Move(Move { from: at(from.clone()), to: at(target.address()) });
            draft
        }
        (Content::ImportId(draft, id), Action::Import(import)) => {
            import.id = Some(Value::string(id.as_str()).into());
            draft
        }
        (Content::Config(draft) | Content::ImportId(draft, _), _) => draft,
    };
    let body = draft.to_body(&target.block);
    match (&mut step.action, target.subject.kind) {
        (Action::Rpc(raw), _) => fill_request(target, raw, draft),
        (action, Kind::Function) => {
            let arguments = body.arguments.into_iter().map(|argument| argument.value).collect();
            let name = Some(target.subject.name.clone());
            *action = Action::Call(FunctionCall { name, provider: None, arguments });
        }
        (_, Kind::Provider) => {
            let name = ProviderName { name: target.subject.name.clone(), alias: None };
            scenario.providers = vec![ProviderBlock { name, body }];
        }
        (action, _) => {
            if let Action::Import(import) = action {
                import.to = at(target.address());
            }
            let count = count.map(|count| Value::Number((count as u64).into()).into());
            let meta = Meta { count, ..Meta::default() };
            step.config.objects.push(Declaration {
                address: target.address(),
                span: Span::default(),
                body,
                meta,
            });
        }
    }
}

/// Gives the request's fields that the template left out the values of a create.
fn fill_request(target: &Target, raw: &mut RawRpc, draft: &Draft) {
    let name: Expr = Value::String(target.subject.name.clone()).into();
    let names =
        ["type_name", "target_type_name", "action_type", "name"].map(|field| (field, name.clone()));
    let objects = ["config", "proposed_new_state", "planned_state", "current_state", "state"]
        .map(|field| (field, draft.to_expr()));
    let absent = [("prior_state", Value::Null(Type::Dynamic).into())];
    for (field, value) in names.into_iter().chain(objects).chain(absent) {
        let name = Text::from(field);
        let is_given = raw.fields.iter().any(|given| given.name == name)
            || raw.raw.iter().any(|(given, _)| *given == name);
        if !is_given && field_kind(raw.rpc, &[field]).is_some() {
            raw.fields.push(Argument { name, span: Span::default(), value });
        }
    }
}
