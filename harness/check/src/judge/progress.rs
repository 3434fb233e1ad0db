//! How far a type got, as a whole and in each operation.

use std::collections::{BTreeMap, BTreeSet};

use cty::Text;

use crate::api::{Exchange, Provenance};
use crate::contract;
use crate::model::schema::Block;
use crate::model::{Kind, Operation, Reach, Reached, Rpc, Subject};
use crate::play::Event;

#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// With a wholly known configuration, and no state but the provider's own.
    pub reached: Reached,
    operations: BTreeMap<Operation, Reached>,
    lacks_importer: bool,
    /// The attributes and blocks whose change was seen to force a replacement.
    forcing: BTreeSet<Text>,
}

/// They say how to do an operation, and are no part of the object.
const NOT_OF_THE_OBJECT: [&str; 2] = ["id", "timeouts"];

impl Progress {
    pub fn absorb(&mut self, other: &Self) {
        self.reached = self.reached.max(other.reached);
        other.operations.iter().for_each(|(operation, reached)| self.raise(*operation, *reached));
        self.lacks_importer |= other.lacks_importer;
        self.forcing.extend(other.forcing.iter().cloned());
    }

    fn raise(&mut self, operation: Operation, reached: Reached) {
        let best = self.operations.entry(operation).or_default();
        *best = reached.max(*best);
    }

    /// Each operation of the kind. Nothing stands for one that this type is shown not to have.
    pub fn operations(
        &self,
        kind: Kind,
        block: Option<&Block>,
    ) -> BTreeMap<Operation, Option<Reached>> {
        let state_of = |operation| match (operation, self.operations.get(&operation)) {
            (_, Some(reached)) => Some(*reached),
            (Operation::Import, _) if self.lacks_importer => None,
            (Operation::Update, _) if block.is_some_and(|it| self.always_replaces(it)) => None,
            _ => Some(Reached::None),
        };
        Operation::of(kind).iter().map(|operation| (*operation, state_of(*operation))).collect()
    }

    fn always_replaces(&self, block: &Block) -> bool {
        let settable = block.attributes.iter().filter(|(_, it)| it.required || it.optional);
        let mut names = settable.map(|(name, _)| name).chain(block.blocks.keys());
        names.all(|name| self.forcing.contains(name) || NOT_OF_THE_OBJECT.contains(&name.as_str()))
    }
}

/// Adds what one event shows. `input` is the reach of the state and requests so far.
pub(super) fn follow(
    all: &mut BTreeMap<Subject, Progress>,
    event: &Event,
    input: Reach,
    exchanges: &[Exchange],
) {
    let mut note = |subject: &Subject, change: &dyn Fn(&mut Progress)| {
        change(all.entry(subject.clone()).or_default());
    };
    let reach = |it: &mut Progress, reached: Reached| {
        if input == Reach::Config {
            it.reached = it.reached.max(reached);
        }
    };
    match event {
        _ if input > Reach::State => {}
        Event::Reached(subject, reached) if input == Reach::Config => {
            note(subject, &|it| reach(it, *reached));
        }
        Event::Call(call) if call.called_api => note(&call.subject, &|it| {
            call.operation.iter().for_each(|operation| it.raise(*operation, Reached::Api));
            // One that had to be stopped may give no diagnostic.
            if call.stop.is_some() && call.rpc.has_effects() {
                reach(it, Reached::Api);
            }
        }),
        // To find damaged state gone, with no request, is not to have read or deleted anything.
        Event::Completed(.., requests) if input != Reach::Config && requests.is_empty() => {}
        Event::Completed(subject, operation, requests) => note(subject, &|it| {
            // A provider may take a failure that we made up, such as a 404, for a result.
            let so_far = exchanges.get(..requests.end).unwrap_or_default();
            let is_disturbed = so_far.iter().any(Exchange::is_injected);
            let own = so_far.get(requests.start..).unwrap_or_default();
            let was_refused =
                !own.is_empty() && own.iter().all(|it| it.provenance == Provenance::Refused);
            let best = if so_far.iter().any(Exchange::is_simulated) {
                Reached::Simulated
            } else {
                Reached::Applied
            };
            let unless = |is_doubtful| if is_doubtful { Reached::Api } else { best };
            it.raise(*operation, unless(is_disturbed || was_refused));
            let is_written = matches!(operation, Operation::Create | Operation::Update);
            if is_written || subject.kind != Kind::Resource {
                reach(it, unless(is_disturbed));
            }
        }),
        Event::Refused(refusal) if !refusal.errors().is_empty() => {
            if refusal.called_api && refusal.rpc.has_effects() {
                note(&refusal.subject, &|it| reach(it, Reached::Api));
            }
            let is_import = refusal.rpc == Rpc::ImportResourceState;
            if is_import && refusal.errors().iter().any(contract::lacks_importer) {
                note(&refusal.subject, &|it| it.lacks_importer = true);
            }
        }
        // A deeper path shows nothing of its siblings.
        Event::ForcedReplacement(subject, paths) => note(subject, &|it| {
            for path in paths {
                if let [cty::Step::Attribute(name)] = &path.without_indexes().0[..] {
                    it.forcing.insert(name.clone());
                }
            }
        }),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Diagnostic;
    use crate::model::schema::Attribute;
    use crate::play::{Refusal, Why};

    fn after(events: &[Event], operation: Operation) -> Option<Reached> {
        let optional = || Attribute { optional: true, ..Attribute::default() };
        let attributes = ["id", "name", "zone"].map(|name| (name.into(), optional())).into();
        let mut all = BTreeMap::new();
        events.iter().for_each(|event| follow(&mut all, event, Reach::Config, &[]));
        let block = Block { attributes, ..Block::default() };
        all.remove(&bucket()).unwrap_or_default().operations(Kind::Resource, Some(&block))
            [&operation]
    }

    fn bucket() -> Subject {
        Subject::new(Kind::Resource, "example_bucket")
    }

    #[test]
    fn there_is_no_update_only_if_every_attribute_forces_a_replacement() {
        let forces = ["name", "zone"].map(|name| {
            Event::ForcedReplacement(
                bucket(),
                vec![cty::Path(vec![cty::Step::Attribute(name.into())])],
            )
        });
        assert_eq!(after(&forces[..1], Operation::Update), Some(Reached::None));
        assert_eq!(after(&forces, Operation::Update), None);
    }

    #[test]
    fn there_is_no_import_only_if_the_sdk_says_so() {
        let import = |summary| {
            let why = Why::Errors(vec![Diagnostic::error(summary, "")]);
            let refusal = Refusal::new(bucket(), Rpc::ImportResourceState, why, String::new());
            after(&[Event::Refused(refusal)], Operation::Import)
        };
        assert_eq!(import("resource example_bucket doesn't support import"), None);
        assert_eq!(import("Unexpected format of id"), Some(Reached::None));
    }
}
