//! A case as a series of configurations. It holds nothing that a run learns, so it can be stored.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::guess::Start;
use super::input::{Content, Input, InputStep};
use super::outages;
use super::target::Target;
use crate::model::Kind;
use crate::model::dialect::{Detail, Dialect};
use crate::model::script::Script;
use crate::scenario::{Action, Import, Step};
use crate::synth::{Draft, Synth, fit};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct History {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) state: Option<Start>,
    pub(super) steps: Vec<Move>,
    /// What the simulator's replies have, if not what was learnt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) replies: Option<Detail>,
    /// The name of one of its `outages`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) outage: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Move {
    Apply(Draft),
    Plan(Draft),
    /// Of the object that the last apply made, with that configuration.
    Import,
    Destroy,
}

impl Move {
    fn of(InputStep { step, content }: &InputStep) -> Option<Self> {
        let is_plain =
            step.interrupt.is_none() && !step.api.as_ref().is_some_and(Script::has_answers);
        Some(match (&step.action, content.clone()) {
            _ if !is_plain => return None,
            (Action::Apply, Some(Content::Config(draft))) => Self::Apply(draft),
            (Action::Plan | Action::Validate, Some(Content::Config(draft))) => Self::Plan(draft),
            (Action::Import(_), Some(Content::Config(_))) => Self::Import,
            (Action::Destroy, _) => Self::Destroy,
            _ => return None,
        })
    }

    fn to_step(&self, earlier: &[Self]) -> InputStep {
        let (action, draft) = match self.clone() {
            Self::Apply(draft) => (Action::Apply, draft),
            Self::Plan(draft) => (Action::Plan, draft),
            Self::Import => {
                let applied =
                    earlier.iter().rfind(|it| matches!(it, Self::Apply(_))).and_then(Self::draft);
                (
                    Action::Import(Import::default()),
                    applied.map_or(Draft::empty_object(), Draft::known),
                )
            }
            Self::Destroy => return InputStep { step: Step::clean_up(), content: None },
        };
        InputStep {
            step: Step { action, ..Step::default() },
            content: Some(Content::Config(draft)),
        }
    }

    pub fn draft(&self) -> Option<&Draft> {
        match self {
            Self::Apply(draft) | Self::Plan(draft) => Some(draft),
            Self::Import | Self::Destroy => None,
        }
    }

    pub fn draft_mut(&mut self) -> Option<&mut Draft> {
        match self {
            Self::Apply(draft) | Self::Plan(draft) => Some(draft),
            Self::Import | Self::Destroy => None,
        }
    }
}

impl History {
    pub(super) fn applying(draft: Draft) -> Self {
        Self { steps: vec![Move::Apply(draft)], ..Self::default() }
    }

    /// Gives nothing for an input that needs more, such as a script for its API.
    pub(super) fn of(input: &Input, learnt: Option<&Dialect>) -> Option<Self> {
        let state = input.old_state.clone().or(input.guess.as_ref().map(|_| Start::Guessed));
        let steps = input.steps.iter().skip(state.is_some().into()).map(Move::of);
        let detail = input.frame.dialect().map(|it| it.detail);
        Some(Self {
            state,
            steps: steps.collect::<Option<_>>()?,
            replies: detail.filter(|_| detail != learnt.map(|it| it.detail)),
            outage: outages::name_in(input),
        })
    }

    /// Adapts it to today's schema, and gives whether that changed it.
    pub fn fit(&mut self, synth: &Synth<'_>) -> bool {
        self.steps
            .iter_mut()
            .filter_map(Move::draft_mut)
            .fold(false, |any, it| fit(synth, it) | any)
    }

    /// `version` is that of the type's schema.
    pub fn suits(&self, kind: Kind, version: i64) -> bool {
        let is_for_resource = |it: &Move| matches!(it, Move::Import | Move::Destroy);
        let needs_resource = self.state.is_some() || self.steps.iter().any(is_for_resource);
        let is_too_new = matches!(self.state, Some(Start::Old { version: own, .. }) if !(0..version).contains(&own));
        let has_object = |at: usize| matches!(self.steps[..at].last(), Some(Move::Apply(_)));
        let imports_nothing = self
            .steps
            .iter()
            .enumerate()
            .any(|(at, it)| matches!(it, Move::Import) && !has_object(at));
        !self.steps.is_empty()
            && !is_too_new
            && !imports_nothing
            && (kind == Kind::Resource || !needs_resource)
    }

    pub fn has_text(&self, is_it: &dyn Fn(&str) -> bool) -> bool {
        self.steps.iter().filter_map(Move::draft).any(|draft| draft.has_text(is_it))
    }

    /// Only its steps.
    pub(super) fn bare_input(&self, target: &Arc<Target>, name: &str) -> Input {
        let steps =
            self.steps.iter().enumerate().map(|(at, it)| it.to_step(&self.steps[..at])).collect();
        Input { steps, ..Input::plain(target, name, []) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::testing::stage_with;

    fn history(steps: &str) -> History {
        serde_json::from_str(&format!(r#"{{ "steps": [{steps}] }}"#)).unwrap()
    }

    #[test]
    fn an_import_has_what_the_apply_before_it_came_to() {
        let target = Target::all(&"specimen".into(), &stage_with("").providers[0].schema).remove(0);
        let steps =
            r#"{ "apply": { "a": 1 } }, { "apply": { "a": [{ "unknown()": 2 }] } }, "import""#;
        let input = history(steps).bare_input(&target.into(), "");
        assert_eq!(serde_json::to_string(&input.drafts().last()).unwrap(), r#"{"a":[2]}"#);
        assert!(history(steps).suits(Kind::Resource, 0) && !history(steps).suits(Kind::Data, 0));
        assert!(!history(r#"{ "plan": {} }, "import""#).suits(Kind::Resource, 0));
    }
}
