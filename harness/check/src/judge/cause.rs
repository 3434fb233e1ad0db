//! The one thing to fix behind a finding. Findings with the same cause are one group.

use cty::Text;

use crate::contract::{Rule, Violation};
use crate::model::stable_hash;
use crate::plugin::Crash;

const SAVES_ID_AFTER_READ: &str =
    "creates that save the id only after they have read the object, or waited for it";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A function that panics, races or ignores Stop.
    Frame {
        rule: Rule,
        function: String,
    },
    /// A way of writing handlers that gives each of them the same fault.
    Habit(&'static str),
    /// An attribute that a wrapper adds to most types.
    SharedAttribute(Rule, Text),
    /// A misuse of the SDK, by the SDK's own words for it.
    Misuse(&'static str),
    LegacySdk(Rule),
    /// Nothing ties it to another finding.
    Alone,
}

impl Cause {
    pub(super) fn of(
        violation: &Violation,
        crash: Option<&Crash>,
        is_shared: impl Fn(&Text) -> bool,
    ) -> Self {
        let rule = violation.rule;
        if let Some(habit) = crash.and_then(|crash| crash.habit) {
            return Self::Habit(habit);
        }
        // With no frame of the provider's, a stuck call is in an SDK's function that all types use.
        let stack = crash.filter(|crash| rule != Rule::StopIgnored || crash.location.is_some());
        match (stack.and_then(|it| it.function.clone()), violation.path.0.first()) {
            (Some(function), _) => Self::Frame { rule, function },
            _ if violation.failed_in_read => Self::Habit(SAVES_ID_AFTER_READ),
            _ if violation.legacy => Self::LegacySdk(rule),
            (_, Some(cty::Step::Attribute(name))) if is_shared(name) => {
                Self::SharedAttribute(rule, name.clone())
            }
            _ => violation.misuse.map_or(Self::Alone, Self::Misuse),
        }
    }

    /// What the group's findings have in common, for a reader.
    pub fn describe(&self) -> Option<String> {
        Some(match self {
            Self::Frame { function, .. } => format!("the function {function}"),
            Self::SharedAttribute(_, name) => {
                format!("the attribute `{name}`, which most types share")
            }
            Self::Habit(habit) => (*habit).to_owned(),
            Self::Misuse(words) => {
                let words = words.trim_matches(|it: char| !it.is_alphabetic());
                format!("a misuse of the SDK, which it reports with \"{words}\"")
            }
            Self::LegacySdk(_) => "the legacy SDK's handling of values".to_owned(),
            Self::Alone => return None,
        })
    }

    /// A finding that is alone is the group of its own id.
    pub fn group(&self, id: &str) -> String {
        let parts = match self {
            Self::Frame { rule, function } => ["frame", rule.id(), function],
            Self::Habit(habit) => ["habit", "", habit],
            Self::SharedAttribute(rule, name) => ["attribute", rule.id(), name],
            Self::Misuse(words) => ["misuse", "", words],
            Self::LegacySdk(rule) => ["legacy", rule.id(), ""],
            Self::Alone => return id.to_owned(),
        };
        format!("{:08x}", stable_hash(&parts) >> 32)
    }
}
