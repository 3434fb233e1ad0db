//! Fills a template's `subject` blocks in.

use cty::{Path, Text, Type, Value};

use super::Target;
use crate::model::Kind;
use crate::plugin::field_kind;
use crate::scenario::{
    Action, Address, Argument, Declaration, Expr, FunctionCall, Instance, InstanceKey, Meta, Move,
    ProviderBlock, ProviderName, RawRpc, Scenario, Span, Step, StoredState, SubjectBlock,
};
use crate::synth::Draft;

/// What one step's subject is.
#[derive(Clone)]
pub(super) enum Filling {
    Config(Draft),
    State(Box<StoredState>),
    ImportId(Draft, &'static str),
    /// The object comes from this address, where the step puts it.
    MovedFrom(Draft, Address, Box<Step>),
}

pub(super) struct Case {
    pub scenario: Scenario,
    /// The place that was varied.
    pub path: Option<Path>,
}

/// A template of these steps, each with a plain subject.
pub(super) fn template(name: &str, actions: impl IntoIterator<Item = Action>) -> Scenario {
    let step = |action| Step { action, subject: Some(SubjectBlock::default()), ..Step::default() };
    Scenario {
        name: name.to_owned(),
        steps: actions.into_iter().map(step).collect(),
        ..Scenario::default()
    }
}

impl Target {
    /// `fill` is asked for each step that has a subject, by its index. If it has nothing, there is no scenario.
    pub(super) fn instantiate(
        &self,
        template: &Scenario,
        label: &str,
        mut fill: impl FnMut(usize, &Step) -> Option<Filling>,
    ) -> Option<Scenario> {
        let seed = self.seed.as_ref().filter(|seed| !seed.name.is_empty());
        let parts = [template.name.as_str(), label, seed.map_or("", |seed| &seed.name)];
        let mut scenario = Scenario {
            name: parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": "),
            each: Vec::new(),
            sampled: false,
            generated: true,
            steps: Vec::new(),
            ..template.clone()
        };
        for (index, step) in template.steps.iter().enumerate() {
            let mut filled = Step { subject: None, ..step.clone() };
            let count = step.subject.as_ref().map(|subject| subject.count);
            match (count, count.map(|_| fill(index, step))) {
                (_, Some(None)) => return None,
                (Some(count), Some(Some(filling))) => {
                    self.fill(&mut scenario, &mut filled, filling, count)
                }
                _ => {}
            }
            scenario.steps.push(filled);
        }
        Some(scenario)
    }

    fn fill(
        &self,
        scenario: &mut Scenario,
        step: &mut Step,
        filling: Filling,
        count: Option<usize>,
    ) {
        let at = |address| Some(Instance { address, key: InstanceKey::None });
        let draft = match (filling, &mut step.action) {
            (Filling::State(stored), action) => {
                *action = Action::State(Box::new(StoredState {
                    address: Some(self.address()),
                    ..*stored
                }));
                return;
            }
            (Filling::MovedFrom(draft, from, origin), action) => {
                scenario.steps.push(*origin);
                *action = Action::Move(Move { from: at(from), to: at(self.address()) });
                draft
            }
            (Filling::ImportId(draft, id), Action::Import(import)) => {
                import.id = Some(Value::string(id).into());
                draft
            }
            (Filling::Config(draft) | Filling::ImportId(draft, _), _) => draft,
        };
        let body = draft.to_body(&self.block);
        match (&mut step.action, self.subject.kind) {
            (Action::Rpc(raw), _) => self.fill_request(raw, &draft),
            (action, Kind::Function) => {
                let arguments = body.arguments.into_iter().map(|argument| argument.value).collect();
                let name = Some(self.subject.name.clone());
                *action = Action::Call(FunctionCall { name, provider: None, arguments });
            }
            (_, Kind::Provider) => {
                let name = ProviderName { name: self.subject.name.clone(), alias: None };
                scenario.providers = vec![ProviderBlock { name, body }];
            }
            (action, _) => {
                if let Action::Import(import) = action {
                    import.to = at(self.address());
                }
                if let Some(context) = self.seed.as_ref().map(|seed| seed.context.clone()) {
                    step.config.variables.extend(context.variables);
                    step.config.locals.extend(context.locals);
                    step.config.objects.extend(context.objects);
                }
                let count = count.map(|count| Value::Number((count as u64).into()).into());
                let meta = Meta { count, ..Meta::default() };
                step.config.objects.push(Declaration {
                    address: self.address(),
                    span: Span::default(),
                    body,
                    meta,
                });
            }
        }
    }

    /// Gives the request's fields that the template left out the values of a create.
    fn fill_request(&self, raw: &mut RawRpc, draft: &Draft) {
        let name: Expr = Value::String(self.subject.name.clone()).into();
        let names = ["type_name", "target_type_name", "action_type", "name"]
            .map(|field| (field, name.clone()));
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
}
