//! `issensitive`. Values carry no marks here, so it follows what is written.

use super::Evaluator;
use crate::scenario::{Access, Expr, ExprKind, Reference, SourceError};

/// Where a value comes from.
pub enum Origin<'a> {
    Plain,
    Sensitive,
    Written(&'a Expr),
}

/// Whether core would mark the value as a whole.
pub(super) fn is_sensitive(
    evaluator: &mut Evaluator<'_>,
    expr: &Expr,
) -> Result<bool, SourceError> {
    let scope = evaluator.scope;
    // Each with the accesses that are still to be made, and whether a mark on a part counts.
    let mut pending: Vec<(&Expr, Vec<&Access>, bool)> = vec![(expr, Vec::new(), false)];
    while let Some((expr, later, is_deep)) = pending.pop() {
        evaluator.spend_on_values(1 + later.len(), &expr.span)?;
        if let Some((root, accesses)) = expr.traversal() {
            let (reference, rest) = Reference::split(root, accesses);
            let mut rest = Vec::from_iter(rest.iter().chain(later));
            let named = rest.iter().position(|it| matches!(it, Access::Attribute(_)));
            let attribute = named.filter(|_| matches!(reference, Reference::Object(_)));
            let attribute = attribute.and_then(|at| key_of(rest.drain(..=at).next_back()?));
            match scope.origin(&reference, attribute.as_deref()) {
                Origin::Sensitive => return Ok(true),
                Origin::Written(source) => pending.push((source, rest, is_deep)),
                Origin::Plain => {}
            }
            continue;
        }
        let (key, rest) = (later.first().and_then(|it| key_of(it)), later.get(1..));
        let counts = |own: Option<String>| match &key {
            _ if later.is_empty() => is_deep,
            Some(key) => own.is_none_or(|own| own == *key),
            None => true,
        };
        let part = |it| (it, rest.unwrap_or_default().to_vec(), is_deep);
        match (&expr.kind, expr.called()) {
            (_, Some(("sensitive", _))) => return Ok(true),
            (_, Some(("nonsensitive" | "issensitive", _))) => {}
            (ExprKind::Traversal(base, accesses), _) => {
                pending.push((base, accesses.iter().chain(later.clone()).collect(), is_deep));
            }
            (ExprKind::Tuple(items), _) => {
                let chosen =
                    items.iter().enumerate().filter(|(at, _)| counts(Some(at.to_string())));
                pending.extend(chosen.map(|(_, it)| part(it)));
            }
            (ExprKind::Object(entries), _) => {
                let chosen = entries.iter().filter(|(name, _)| counts(literal_key(name)));
                pending.extend(chosen.map(|(_, it)| part(it)));
            }
            _ => expr.each_child(&mut |child| pending.push((child, Vec::new(), true))),
        }
    }
    Ok(false)
}

fn key_of(access: &Access) -> Option<String> {
    match access {
        Access::Attribute(name) => Some(name.to_string()),
        Access::Index(key) => literal_key(key),
        Access::Splat => None,
    }
}

fn literal_key(key: &Expr) -> Option<String> {
    Some(cty::convert(key.as_literal()?, &cty::Type::String).ok()?.as_str()?.to_owned())
}
