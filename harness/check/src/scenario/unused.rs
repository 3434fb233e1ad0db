//! Takes out the variables and locals that nothing refers to.

use std::collections::{BTreeMap, BTreeSet};

use super::{Expr, ProviderBlock, Reference, Scenario, Step};

/// Each step has all that its file declares. `shared` are the provider blocks from elsewhere.
pub fn drop_unused_values(scenario: &mut Scenario, shared: &[ProviderBlock]) {
    let blocks = scenario.providers.iter().chain(shared);
    let of_providers: Vec<_> =
        blocks.flat_map(|block| block.body.references()).map(|(it, _)| it).collect();
    scenario.steps.iter_mut().for_each(|step| drop_from_step(step, of_providers.clone()));
}

fn drop_from_step(step: &mut Step, mut wanted: Vec<Reference>) {
    let mut variables = std::mem::take(&mut step.config.variables);
    let mut locals = std::mem::take(&mut step.config.locals);
    step.visit_exprs_mut(&mut |expr| {
        wanted.extend(expr.traversal().map(|(root, rest)| Reference::split(root, rest).0));
    });
    let definitions: BTreeMap<Reference, &Expr> =
        locals.iter().map(|it| (Reference::Local(it.name.clone()), &it.value)).collect();
    let mut used = BTreeSet::new();
    while let Some(reference) = wanted.pop() {
        let definition = definitions.get(&reference);
        if used.insert(reference) {
            wanted.extend(definition.iter().flat_map(|it| it.references()).map(|(it, _)| it));
        }
    }
    variables.retain(|it| used.contains(&Reference::Variable(it.name.clone())));
    locals.retain(|it| used.contains(&Reference::Local(it.name.clone())));
    (step.config.variables, step.config.locals) = (variables, locals);
}
