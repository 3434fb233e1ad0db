//! Names of objects, providers and attributes. Each may be written bare or in quotes.

use cty::{Path, Step, Text, Value};

use super::Parsed;
use super::fields::whole_number;
use crate::scenario::{
    Access, Address, Expr, ExprKind, Instance, InstanceKey, ProviderName, Reference, Source,
    SourceError, parse_expr,
};

fn read<T>(expr: &Expr, wanted: &str, pick: impl Fn(&Text, &[Access]) -> Option<T>) -> Parsed<T> {
    let quoted = expr.as_literal().and_then(Value::as_str);
    let unquoted = quoted.and_then(|text| parse_expr(&Source::new("", text)).ok());
    let picked = match &unquoted.as_ref().unwrap_or(expr).kind {
        ExprKind::Variable(root) => pick(root, &[]),
        ExprKind::Traversal(base, accesses) => match &base.kind {
            ExprKind::Variable(root) => pick(root, accesses),
            _ => None,
        },
        _ => None,
    };
    picked.ok_or_else(|| SourceError::new(format!("expected {wanted}"), &expr.span))
}

fn step(access: &Access) -> Option<Step> {
    match access {
        Access::Attribute(name) => Some(Step::Attribute(name.clone())),
        Access::Index(key) => match key.as_literal()? {
            Value::String(key) => Some(Step::Key(key.clone())),
            _ => Some(Step::Index(whole_number(key).ok()?.try_into().ok()?)),
        },
        Access::Splat => None,
    }
}

pub(super) fn instance(expr: &Expr) -> Parsed<Instance> {
    read(expr, "an address such as `type.name` or `type.name[0]`", |root, accesses| {
        let (Reference::Object(address), rest) = Reference::split(root, accesses) else {
            return None;
        };
        let key = match rest.iter().map(step).collect::<Option<Vec<_>>>()?.as_slice() {
            [] => InstanceKey::None,
            [Step::Index(index)] => InstanceKey::Index((*index).try_into().ok()?),
            [Step::Key(key)] => InstanceKey::Key(key.clone()),
            _ => return None,
        };
        Some(Instance { address, key })
    })
}

/// The object that an entry of `depends_on` is about. What follows its name makes no difference.
pub(super) fn dependency(expr: &Expr) -> Parsed<Address> {
    read(expr, "an address such as `type.name`", |root, accesses| {
        match Reference::split(root, accesses).0 {
            Reference::Object(address) => Some(address),
            _ => None,
        }
    })
}

pub(super) fn provider_name(expr: &Expr) -> Parsed<ProviderName> {
    read(expr, "a provider such as `name` or `name.alias`", |root, accesses| match accesses {
        [] => Some(ProviderName { name: root.clone(), alias: None }),
        [Access::Attribute(alias)] => {
            Some(ProviderName { name: root.clone(), alias: Some(alias.clone()) })
        }
        _ => None,
    })
}

pub(super) fn attribute_path(expr: &Expr) -> Parsed<Path> {
    read(expr, "an attribute such as `name` or `tags[\"key\"]`", |root, accesses| {
        let first = Some(Step::Attribute(root.clone()));
        [first].into_iter().chain(accesses.iter().map(step)).collect::<Option<_>>().map(Path)
    })
}
