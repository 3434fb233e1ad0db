//! All that there is to say of one rule: its text, and when and how much it counts.

use super::symptom::Symptom;
use crate::model::Level;

pub(super) struct Definition {
    pub id: &'static str,
    pub level: Level,
    pub enforcer: Enforcer,
    pub symptom: Symptom,
    pub title: &'static str,
    pub why: &'static str,
    pub user_sees: &'static str,
    pub fix: &'static str,
    pub policy: RulePolicy,
}

/// Which core rejects a fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Enforcer {
    Both,
    OpenTofu,
    Terraform,
    Neither,
}

#[derive(Clone, Copy)]
pub struct RulePolicy {
    pub counts: Counts,
    pub harm: Harm,
    pub in_generated: InGenerated,
    pub if_simulated: IfSimulated,
    /// Whether a doubtful violation is a warning, or no finding at all.
    pub warns_in_doubt: bool,
    /// Whether it takes `--against` to break the rule.
    pub needs_old_release: bool,
}

/// That of a rule which core enforces on each reply.
pub(super) const USUAL: RulePolicy = RulePolicy {
    counts: Counts::WithHealthyApi,
    harm: Harm::Failure,
    in_generated: InGenerated::Same,
    if_simulated: IfSimulated::BeforeReplies,
    warns_in_doubt: true,
    needs_old_release: false,
};

/// The circumstances in which a violation is a fault. Where we damage the state or make the API
/// fail, a provider's replies may depart from its plans, and that is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counts {
    /// Also on state and requests that we damaged.
    Always,
    /// The same, and whatever other replies we made up, since it is about one failure.
    OnFailureAlone,
    /// Whatever we do to the API, but for answering with an empty success.
    UnlessReplyIsEmpty,
    /// Also when we make the API fail.
    UnderFailures,
    /// Also when we reverse a list in a reply.
    UnderReordering,
    /// As long as we leave the API alone.
    WithHealthyApi,
    /// The same, and only for requests that core could send.
    OnCoresRequests,
    /// Only at the reach `config`.
    OnConfiguration,
}

/// What a violation is where we made the values up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InGenerated {
    Same,
    /// With no API that could have changed anything, our values may ask for just this, as a date
    /// that has passed asks for a replacement.
    WarningWithoutApi,
    Warning,
    Nothing,
}

/// When a violation is a fault once the simulator has answered. What rests on its values is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfSimulated {
    /// Before any reply in its call, or after a failure or a change that we injected.
    BeforeReplies,
    /// As a warning, for a value that the provider sent and got back.
    WhenEchoed,
    /// The rule looks only at what the provider sent.
    Always,
    /// The same, but a value of ours in the state may be the cause, so it has to show with others too.
    IfItRepeats,
    Never,
}

impl IfSimulated {
    pub fn is_about_values(self) -> bool {
        matches!(self, Self::WhenEchoed | Self::Never)
    }
}

/// What a fault does to a user, from the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    /// An object, the state or a secret is lost.
    Loss,
    Crash,
    /// A plan or an apply fails, or never settles.
    Failure,
    Hang,
    Advice,
}
