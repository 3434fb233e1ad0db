//! The places of a step that take a secret.

use cty::Value;

use super::{Iteration, Lead, Route, SecretSearch};
use crate::model::schema::{Attribute, Block, Nesting};
use crate::model::secrets::signs;
use crate::model::{Kind, Subject};
use crate::scenario::{
    Access, Action, Body, Config, Declaration, Expr, ExprKind, ProviderBlock, Reference, Step,
};

const PUBLIC_HEADERS: [&str; 4] = ["content-type", "accept", "user-agent", "version"];

pub(super) fn leads<'s>(
    search: &SecretSearch<'_>,
    providers: &'s [ProviderBlock],
    step: &'s Step,
) -> Vec<Lead<'s>> {
    let mut places = Places { search, found: Vec::new() };
    providers.iter().for_each(|block| places.provider(block));
    places.config(&step.config);
    places.step(step);
    places.found
}

fn reads_a_file(expr: &Expr) -> bool {
    let mut reads = false;
    expr.visit(&mut |inner| reads |= inner.file_path().is_some());
    reads
}

struct Places<'a, 'b, 's> {
    search: &'a SecretSearch<'b>,
    found: Vec<Lead<'s>>,
}

/// The routes to the sensitive attributes of a block, in a value that is written as an object.
fn secret_routes(block: &Block) -> Vec<Route> {
    let names = block.attributes.keys().chain(block.blocks.keys());
    names.flat_map(|name| secret_routes_of(block, name, vec![Some(name.clone())])).collect()
}

fn secret_routes_of(block: &Block, name: &str, start: Route) -> Vec<Route> {
    if block.attributes.get(name).is_some_and(Attribute::is_secret) {
        return vec![start];
    }
    let Some((nesting, inner)) = block.child(name) else { return Vec::new() };
    let element: &[_] =
        if matches!(nesting, Nesting::Single | Nesting::Group) { &[] } else { &[None] };
    secret_routes(inner).iter().map(|rest| [&start, element, rest].concat()).collect()
}

impl<'s> Places<'_, '_, 's> {
    fn add(&mut self, expr: &'s Expr, route: Route, iterations: &[Iteration<'s>]) {
        if expr.span.0.is_some() {
            self.found.push(Lead {
                expr,
                route,
                span: &expr.span,
                with_keys: true,
                iterations: iterations.to_vec(),
            });
        }
    }

    /// For what no schema or function marks as a whole.
    fn add_values(&mut self, expr: &'s Expr, iterations: &[Iteration<'s>]) {
        let first = self.found.len();
        self.add(expr, Vec::new(), iterations);
        self.found[first..].iter_mut().for_each(|lead| lead.with_keys = false);
    }

    /// What `sensitive(..)` is given, anywhere in the expression.
    fn marks(&mut self, expr: &'s Expr, iterations: &[Iteration<'s>]) {
        match expr.called() {
            Some(("sensitive", [marked])) => self.add(marked, Vec::new(), iterations),
            _ => expr.each_child(&mut |child| self.marks(child, iterations)),
        }
    }

    fn provider(&mut self, provider: &'s ProviderBlock) {
        let subject = Subject::new(Kind::Provider, provider.name.name.clone());
        self.body(&provider.body, (self.search.schemas)(&subject), true, &[]);
    }

    /// A provider's schema seldom marks all the places that take a credential.
    fn credentials(&mut self, name: &str, expr: &'s Expr, iterations: &[Iteration<'s>]) {
        let is_header = name.to_lowercase().contains("header");
        match &expr.kind {
            _ if self.search.whole_providers => self.add_values(expr, iterations),
            ExprKind::Object(entries) if !signs::is_secret_name(name) => {
                for (key, value) in entries {
                    let key = key.as_literal().and_then(Value::as_str).unwrap_or_default();
                    match is_header
                        && !PUBLIC_HEADERS.iter().any(|it| key.to_lowercase().ends_with(it))
                    {
                        true => self.add(value, Vec::new(), iterations),
                        false => self.credentials(key, value, iterations),
                    }
                }
            }
            ExprKind::Tuple(items) => {
                items.iter().for_each(|it| self.credentials(name, it, iterations))
            }
            ExprKind::Literal(Value::Number(_)) if signs::is_measure(name) => {}
            _ if is_header || signs::is_secret_name(name) || reads_a_file(expr) => {
                self.add_values(expr, iterations)
            }
            _ => {}
        }
    }

    fn body(
        &mut self,
        body: &'s Body,
        block: Option<&Block>,
        is_provider: bool,
        iterations: &[Iteration<'s>],
    ) {
        for argument in body.arguments.iter().filter(|it| it.value.span.0.is_some()) {
            let (name, expr) = (&argument.name, &argument.value);
            self.marks(expr, iterations);
            for route in block.map(|it| secret_routes_of(it, name, Vec::new())).unwrap_or_default()
            {
                self.add(expr, route, iterations);
            }
            if is_provider {
                self.credentials(name, expr, iterations);
            } else if block.is_none() && signs::is_secret_field(name) && !signs::is_measure(name) {
                // Such as a block of another provider in an example.
                self.add_values(expr, iterations);
            }
        }
        for nested in &body.blocks {
            let mut iterations = iterations.to_vec();
            if let Some(dynamic) = &nested.dynamic {
                self.marks(&dynamic.for_each, &iterations);
                let (name, collection) = (dynamic.iterator.clone(), &dynamic.for_each);
                iterations.push(Iteration { name, collection, is_pair: true });
            }
            let attribute = block.and_then(|block| block.attributes.get(&nested.name));
            let is_header = is_provider && nested.name.contains("header");
            if is_header || attribute.is_some_and(Attribute::is_secret) {
                let values = nested.body.arguments.iter().filter(|it| it.name.as_str() != "name");
                values.for_each(|argument| self.add(&argument.value, Vec::new(), &iterations));
            }
            let inner = block.and_then(|block| block.child(&nested.name));
            self.body(&nested.body, inner.map(|(_, inner)| &**inner), is_provider, &iterations);
        }
    }

    fn config(&mut self, config: &'s Config) {
        for variable in &config.variables {
            let default = variable.default.iter().filter(|_| variable.sensitive);
            default.for_each(|default| self.add(default, Vec::new(), &[]));
        }
        config.locals.iter().chain(&config.outputs).for_each(|it| self.marks(&it.value, &[]));
        config.provider_meta.iter().for_each(|(_, body)| self.body(body, None, false, &[]));
        for Declaration { address, body, meta, .. } in &config.objects {
            let each = Vec::from_iter(meta.for_each.iter().map(|collection| Iteration {
                name: "each".into(),
                collection,
                is_pair: true,
            }));
            meta.for_each.iter().for_each(|all| self.marks(all, &[]));
            self.body(body, (self.search.schemas)(&address.subject), false, &each);
            let conditions = meta.preconditions.iter().chain(&meta.postconditions);
            conditions.for_each(|(condition, _)| self.condition(condition, Some(&address.subject)));
        }
    }

    fn step(&mut self, step: &'s Step) {
        let (subject, objects, others): (_, Vec<&Expr>, Vec<&Expr>) = match &step.action {
            Action::State(state) => (
                state.address.as_ref().map(|address| address.subject.clone()),
                [&state.attributes, &state.set, &state.flatmap].into_iter().flatten().collect(),
                [&state.json, &state.private, &state.identity].into_iter().flatten().collect(),
            ),
            Action::Import(it) => (None, Vec::new(), it.id.iter().chain(&it.identity).collect()),
            Action::Call(call) => (None, Vec::new(), call.arguments.iter().collect()),
            Action::Rpc(raw) => (None, Vec::new(), raw.fields.iter().map(|it| &it.value).collect()),
            _ => Default::default(),
        };
        objects.iter().chain(&others).for_each(|expr| self.marks(expr, &[]));
        let is_written = objects.iter().any(|object| object.span.0.is_some());
        let block = subject.filter(|_| is_written).and_then(|it| (self.search.schemas)(&it));
        for route in block.map(secret_routes).unwrap_or_default() {
            objects.iter().for_each(|object| self.add(object, route.clone(), &[]));
        }
        step.expect.that.iter().for_each(|condition| self.condition(condition, None));
    }

    /// What a secret is compared with is one too. `own` is the type that `self` has.
    fn condition(&mut self, expr: &'s Expr, own: Option<&Subject>) {
        match expr.operands()[..] {
            [secret, other] | [other, secret] if self.names_a_secret(secret, own) => {
                self.add(other, Vec::new(), &[]);
            }
            _ if matches!(expr.called(), Some(("sensitive", _))) => self.marks(expr, &[]),
            _ => expr.each_child(&mut |child| self.condition(child, own)),
        }
    }

    fn names_a_secret(&self, expr: &Expr, own: Option<&Subject>) -> bool {
        let Some((root, accesses)) = expr.traversal() else { return false };
        let (reference, accesses) = Reference::split(root, accesses);
        let subject = match &reference {
            Reference::Object(address) => Some(&address.subject),
            Reference::Name(name) if name.as_str() == "self" => own,
            _ => None,
        };
        let mut block = subject.and_then(|subject| (self.search.schemas)(subject));
        accesses.iter().any(|access| {
            let Some((Access::Attribute(name), outer)) = Some(access).zip(block) else {
                return false;
            };
            block = outer.child(name).map(|(_, inner)| &**inner).or(block);
            outer.attributes.get(name).is_some_and(Attribute::is_secret)
        })
    }
}
