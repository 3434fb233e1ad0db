//! Goes through a configuration's blocks and their instances, in the order of their references.

use std::collections::BTreeSet;

use cty::{Text, Type, Value};

use super::ephemeral;
use super::error::{Flow, Halt};
use super::graph::{self, Node};
use super::phase::{Moment, Phase, gather};
use super::scope::Slot;
use crate::scenario::{Declaration, Expr, InstanceKey, SourceError};

/// More instances of one block than any test needs.
const MAX_INSTANCES: usize = 10_000;

pub(super) fn nodes<'a>(phase: &Phase<'a>) -> Flow<Vec<Node<'a>>> {
    let of_provider = |Declaration { address, meta, span, .. }: &Declaration| {
        let resolved = phase.player.stage.resolve(&address.subject, meta.provider.as_ref(), span);
        let block = resolved.ok().and_then(|(it, name)| phase.player.provider_block(it, &name));
        block.map(|(block, _)| block.body.references()).unwrap_or_default()
    };
    Ok(graph::sort(phase.config, &of_provider)?)
}

/// Works on each instance of each block in turn. As in core, a rejected block holds back
/// only those that depend on it.
pub(super) fn walk(
    phase: &Phase<'_>,
    work: &(dyn Fn(&Node<'_>, &Slot<'_>) -> Flow<Value> + Sync),
) -> Flow {
    let mut rejected = BTreeSet::new();
    let mut walk_nodes = || {
        for node in nodes(phase)? {
            if !node.dependencies.is_disjoint(&rejected) {
                continue;
            }
            match walk_block(phase, &node, work) {
                Err(Halt::Rejected) => _ = rejected.insert(node.declaration.address.clone()),
                other => other?,
            }
        }
        if rejected.is_empty() { Ok(()) } else { Err(Halt::Rejected) }
    };
    let walked = walk_nodes();
    let closed = ephemeral::close_all(phase);
    walked.and(closed)
}

fn walk_block(
    phase: &Phase<'_>,
    node: &Node<'_>,
    work: &(dyn Fn(&Node<'_>, &Slot<'_>) -> Flow<Value> + Sync),
) -> Flow {
    let declaration = node.declaration;
    let ty = phase.block_of(declaration)?.ty();
    let slots = expand(phase, declaration)?;
    let values = phase.player.in_parallel(&slots, |slot| work(node, slot))?;
    let is_repeated = declaration.meta.count.is_some() || declaration.meta.for_each.is_some();
    let value = match phase.moment {
        Moment::Validate if is_repeated => Value::unknown(Type::Dynamic),
        Moment::Validate => Value::unknown(ty.clone()),
        _ => {
            let keys = slots.iter().map(|slot| slot.key.clone());
            gather(keys.zip(values).collect(), declaration.meta.for_each.is_some())
        }
    };
    phase.known().objects.insert(declaration.address.clone(), value);
    Ok(())
}

fn expand<'p>(phase: &'p Phase<'p>, declaration: &Declaration) -> Flow<Vec<Slot<'p>>> {
    let slot = |key, each_value| Slot { key, each_value, ..Slot::root(phase) };
    match (&declaration.meta.count, &declaration.meta.for_each) {
        _ if phase.moment == Moment::Validate => Ok(vec![Slot::root(phase)]),
        (Some(expr), _) => {
            Ok((0..count(phase, expr)?).map(|at| slot(InstanceKey::Index(at), None)).collect())
        }
        (_, Some(collection)) => {
            let entries = for_each(phase, collection)?.into_iter();
            Ok(entries.map(|(key, value)| slot(InstanceKey::Key(key), Some(value))).collect())
        }
        (None, None) => Ok(vec![Slot::root(phase)]),
    }
}

fn count(phase: &Phase<'_>, expr: &Expr) -> Flow<usize> {
    let value = Slot::root(phase).evaluate_as(expr, &Type::Number)?;
    let count = value.as_number().and_then(|number| usize::try_from(number.to_i64()?).ok());
    count.filter(|count| *count <= MAX_INSTANCES).ok_or_else(|| {
        let message = format!(
            "`count` must be a whole number from 0 to {MAX_INSTANCES} that is known in the plan"
        );
        SourceError::new(message, &expr.span).into()
    })
}

fn for_each(phase: &Phase<'_>, expr: &Expr) -> Flow<Vec<(Text, Value)>> {
    let entries: Option<Vec<_>> = match Slot::root(phase).evaluate(expr)? {
        Value::Map(_, entries) | Value::Object(entries) => {
            Some(entries.iter().map(|(key, value)| (key.clone(), value.clone())).collect())
        }
        Value::Set(_, items) => {
            items.iter().map(|item| Some((item.as_str()?.into(), item.clone()))).collect()
        }
        _ => None,
    };
    entries.filter(|entries| entries.len() <= MAX_INSTANCES).ok_or_else(|| {
        let message = format!(
            "`for_each` must be a map or a set of strings, with at most {MAX_INSTANCES} keys \
             that are known in the plan"
        );
        SourceError::new(message, &expr.span).into()
    })
}
