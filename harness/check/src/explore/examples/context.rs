//! Gathers the blocks that others refer to.

use crate::scenario::{Config, Reference, Span};

/// Copies into `config` the first definition of each reference, and of what that refers to.
pub(super) fn borrow(config: &mut Config, mut wanted: Vec<(Reference, Span)>, lenders: &[&Config]) {
    while let Some((reference, _)) = wanted.pop() {
        match reference {
            Reference::Variable(name) if config.variables.iter().all(|own| own.name != name) => {
                let mut all = lenders.iter().flat_map(|lender| &lender.variables);
                config.variables.extend(all.find(|variable| variable.name == name).cloned());
            }
            Reference::Local(name) if config.locals.iter().all(|own| own.name != name) => {
                let mut all = lenders.iter().flat_map(|lender| &lender.locals);
                if let Some(local) = all.find(|local| local.name == name) {
                    wanted.extend(local.value.references());
                    config.locals.push(local.clone());
                }
            }
            Reference::Object(address)
                if config.objects.iter().all(|own| own.address != address) =>
            {
                let mut all = lenders.iter().flat_map(|lender| &lender.objects);
                if let Some(object) = all.find(|object| object.address == address) {
                    wanted.extend(object.references());
                    wanted.extend(
                        object
                            .meta
                            .depends_on
                            .iter()
                            .map(|(to, span)| (Reference::Object(to.clone()), span.clone())),
                    );
                    config.objects.push(object.clone());
                }
            }
            _ => {}
        }
    }
}
