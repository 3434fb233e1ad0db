//! Reaches every expression of a configuration or a scenario.

use super::{Action, Config, Expr, Scenario, Step};

impl Config {
    /// Calls the visitor with each expression, and with each one inside those.
    pub fn visit_exprs_mut(&mut self, visitor: &mut impl FnMut(&mut Expr)) {
        let mut roots: Vec<&mut Expr> = Vec::new();
        roots.extend(self.variables.iter_mut().filter_map(|variable| variable.default.as_mut()));
        roots.extend(self.locals.iter_mut().chain(&mut self.outputs).map(|named| &mut named.value));
        for object in &mut self.objects {
            object.body.visit_exprs_mut(visitor);
            let meta = &mut object.meta;
            roots.extend(
                [&mut meta.count, &mut meta.for_each, &mut meta.limit, &mut meta.include_resource]
                    .into_iter()
                    .flatten(),
            );
            roots.extend(&mut meta.replace_triggered_by);
            let conditions = meta.preconditions.iter_mut().chain(&mut meta.postconditions);
            roots.extend(conditions.flat_map(|(condition, message)| [condition, message]));
        }
        self.provider_meta.iter_mut().for_each(|(_, body)| body.visit_exprs_mut(visitor));
        roots.into_iter().for_each(|root| root.visit_mut(visitor));
    }
}

impl Scenario {
    pub fn visit_exprs_mut(&mut self, visitor: &mut impl FnMut(&mut Expr)) {
        self.providers.iter_mut().for_each(|block| block.body.visit_exprs_mut(visitor));
        self.steps.iter_mut().for_each(|step| step.visit_exprs_mut(visitor));
    }
}

impl Step {
    pub fn visit_exprs_mut(&mut self, visitor: &mut impl FnMut(&mut Expr)) {
        self.config.visit_exprs_mut(visitor);
        let own: Vec<&mut Expr> = match &mut self.action {
            Action::Import(import) => import.id.iter_mut().chain(&mut import.identity).collect(),
            Action::State(state) => {
                let state = &mut **state;
                let contents =
                    [&mut state.attributes, &mut state.json, &mut state.flatmap, &mut state.set];
                contents
                    .into_iter()
                    .chain([&mut state.private, &mut state.identity])
                    .flatten()
                    .collect()
            }
            Action::Rpc(raw) => raw.fields.iter_mut().map(|field| &mut field.value).collect(),
            Action::Call(call) => call.arguments.iter_mut().collect(),
            _ => Vec::new(),
        };
        own.into_iter().chain(&mut self.expect.that).for_each(|root| root.visit_mut(visitor));
    }
}
