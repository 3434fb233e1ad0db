//! Follows a secret back to the expressions that it is written in.

use std::collections::BTreeSet;

use cty::{Text, Type, Value};

use super::{Iteration, Lead, Route, Written};
use crate::model::secrets::signs::is_secret_key;
use crate::scenario::{Access, Expr, ExprKind, ForOutput, Known, Reference, Scope};

/// These keep the form of their arguments, so a stand-in inside them has the right form too.
const WRAPPERS: [&str; 13] = [
    "sensitive",
    "nonsensitive",
    "ephemeralasnull",
    "unknown",
    "base64encode",
    "tolist",
    "toset",
    "tomap",
    "merge",
    "concat",
    "coalesce",
    "try",
    "api_url",
];

/// A local that refers to a part of itself would make a route grow for ever.
const MAX_ROUTE_LENGTH: usize = 6;

#[derive(Default)]
pub(super) struct Flow<'s> {
    pub found: Vec<Written<'s>>,
    seen: BTreeSet<(*const Expr, Route, bool)>,
}

impl<'s> Flow<'s> {
    pub fn follow(&mut self, mut leads: Vec<Lead<'s>>, known: &Known<'s, '_>) {
        while let Some(mut lead) = leads.pop() {
            lead.route.truncate(MAX_ROUTE_LENGTH);
            if self.seen.insert((lead.expr, lead.route.clone(), lead.with_keys)) {
                leads.extend(self.step(&lead, known));
            }
        }
    }

    fn step(&mut self, lead: &Lead<'s>, known: &Known<'s, '_>) -> Vec<Lead<'s>> {
        let route = &lead.route;
        let rest = route.get(1..).unwrap_or_default();
        let each = |items: &'s [Expr], route| items.iter().map(|it| lead.to(it, route)).collect();
        match (&lead.expr.kind, lead.expr.called()) {
            (ExprKind::Tuple(items), _) => each(items, rest),
            (ExprKind::Conditional(parts), _) => each(&parts[1..], route),
            (_, Some(("jsonencode" | "yamlencode", arguments))) => {
                arguments.iter().map(|it| lead.to(it, route).without_keys()).collect()
            }
            (_, Some((name, arguments))) if WRAPPERS.contains(&name) => each(arguments, route),
            (ExprKind::Object(entries), _) => {
                let is_on_route = |key: &Expr| match (route.first(), key.as_literal()) {
                    (Some(Some(name)), Some(key)) => key.as_str() == Some(name),
                    _ => true,
                };
                let is_secret = |key: &&Expr| {
                    lead.with_keys
                        && route.is_empty()
                        && known.value(key).is_some_and(|it| it.as_str().is_some_and(is_secret_key))
                };
                let keys = entries.iter().map(|(key, _)| key).filter(is_secret);
                let values = entries.iter().filter(|(key, _)| is_on_route(key)).map(|(_, it)| it);
                keys.chain(values).map(|part| lead.to(part, rest)).collect()
            }
            (ExprKind::For(repeat), _) if !matches!(repeat.output, ForOutput::Text) => {
                let (name, collection) = (repeat.value_name.clone(), &repeat.collection);
                let mut inner = lead.to(&repeat.value, rest);
                inner.iterations.push(Iteration { name, collection, is_pair: false });
                vec![inner]
            }
            _ if lead.expr.traversal().is_some() => Vec::from_iter(lead.source(known)),
            _ => self.computed(lead, known),
        }
    }

    /// A constant is one secret. Of anything else, each part may be one.
    fn computed(&mut self, lead: &Lead<'s>, known: &Known<'s, '_>) -> Vec<Lead<'s>> {
        let Lead { expr, route, span, .. } = lead;
        let mut further = Vec::new();
        let value = match (known.value(expr), expr.file_path()) {
            (Some(value), _) if !holds_text(&value, route) => return further,
            (Some(value), _) if route.is_empty() || expr.as_literal().is_some() => value,
            (_, Some(path)) => {
                if let Some(Value::String(path)) = known.value(path) {
                    _ = known.read_file(&path);
                }
                Value::unknown(Type::String)
            }
            _ => {
                expr.each_child(&mut |child| further.push(lead.to(child, &[]).without_keys()));
                return further;
            }
        };
        self.found.push(Written { expr, value, span });
        let mut pending = vec![*expr];
        while let Some(part) = pending.pop() {
            match part.traversal() {
                Some(_) => further.push(lead.to(part, &[]).without_keys()),
                None => part.each_child(&mut |child| pending.push(child)),
            }
        }
        further
    }
}

/// Whether there is a string or a number at or below the route.
fn holds_text(value: &Value, route: &[Option<Text>]) -> bool {
    match (value, route) {
        (Value::String(_) | Value::Number(_), _) => true,
        (_, [Some(name), rest @ ..]) => value.get(name).is_some_and(|it| holds_text(it, rest)),
        _ => value.children().any(|it| holds_text(it, route.get(1..).unwrap_or_default())),
    }
}

impl<'s> Lead<'s> {
    fn to(&self, expr: &'s Expr, route: &[Option<Text>]) -> Self {
        let iterations = self.iterations.clone();
        Self { expr, route: route.to_vec(), span: expr.span.or(self.span), iterations, ..*self }
    }

    fn without_keys(self) -> Self {
        Self { with_keys: false, ..self }
    }

    /// What this reference stands for.
    fn source(&self, known: &Known<'s, '_>) -> Option<Self> {
        let (root, accesses) = self.expr.traversal()?;
        let is_named = |name: &Text, wanted: &[&str]| wanted.contains(&name.as_str());
        let (source, start, accesses): (_, &[_], _) =
            match (self.iterations.iter().rfind(|it| it.name == *root), accesses) {
                (Some(over), _) if !over.is_pair => (over.collection, &[None], accesses),
                (Some(_), [Access::Attribute(part), ..]) if is_named(part, &["key"]) => {
                    return None;
                }
                (Some(over), _) => {
                    (over.collection, &[None], accesses.get(1..).unwrap_or_default())
                }
                (None, _) => match Reference::split(root, accesses) {
                    (Reference::Object(address), [Access::Attribute(name), rest @ ..])
                        if is_named(name, &["input", "output"]) =>
                    {
                        (known.input_of(&address)?, &[], rest)
                    }
                    (reference, rest) => (known.definition(&reference)?, &[], rest),
                },
            };
        let names = accesses.iter().map(|access| match access {
            Access::Attribute(name) => Some(name.clone()),
            Access::Index(key) => key.as_literal()?.as_str().map(Text::from),
            Access::Splat => None,
        });
        let route: Route = start.iter().cloned().chain(names).chain(self.route.clone()).collect();
        Some(self.to(source, &route))
    }
}
