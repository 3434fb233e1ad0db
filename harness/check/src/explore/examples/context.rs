//! Gathers the blocks that others refer to.

use crate::scenario::{Config, Reference, Span};

/// Copies into `config` a definition of each reference, and of what that refers to: that of `own`,
/// or else that of its lender.
pub(super) fn borrow<'c>(
    config: &mut Config,
    mut wanted: Vec<(Reference, Span)>,
    own: &'c Config,
    lender_of: &dyn Fn(&Reference) -> Option<&'c Config>,
) {
    while let Some((reference, _)) = wanted.pop() {
        let lenders = [own].into_iter().chain(lender_of(&reference));
        match reference {
            Reference::Variable(name) if config.variables.iter().all(|own| own.name != name) => {
                let mut all = lenders.flat_map(|lender| &lender.variables);
                config.variables.extend(all.find(|variable| variable.name == name).cloned());
            }
            Reference::Local(name) if config.locals.iter().all(|own| own.name != name) => {
                let mut all = lenders.flat_map(|lender| &lender.locals);
                if let Some(local) = all.find(|local| local.name == name) {
                    wanted.extend(local.value.references());
                    config.locals.push(local.clone());
                }
            }
            Reference::Object(address)
                if config.objects.iter().all(|own| own.address != address) =>
            {
                let mut all = lenders.flat_map(|lender| &lender.objects);
                if let Some(object) = all.find(|object| object.address == address) {
                    wanted.extend(object.references());
                    config.objects.push(object.clone());
                }
            }
            _ => {}
        }
    }
}
