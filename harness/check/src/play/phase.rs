//! One walk over a configuration: core validates, plans and applies in separate ones.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use cty::{Text, Type, Value};

use super::graph::{self, Node};
use super::other_kinds::OpenEphemeral;
use super::player::Player;
use super::pool::lock;
use super::scope::Slot;
use super::state::State;
use super::{Flow, Halt, terraform_data};
use crate::model::schema::Block;
use crate::scenario::{Address, Config, Declaration, Expr, InstanceKey, ProviderName, SourceError};

/// More instances of one block than any test needs.
const MAX_INSTANCES: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    Validate,
    Plan,
    Apply,
}

pub(super) struct Phase<'a> {
    pub player: &'a Player<'a>,
    pub config: &'a Config,
    pub moment: Moment,
    /// The value of each block that has been walked.
    pub objects: Mutex<BTreeMap<Address, Value>>,
    pub locals: Mutex<BTreeMap<Text, Value>>,
    pub provider_configs: Mutex<BTreeMap<ProviderName, Value>>,
    pub open_ephemerals: Mutex<Vec<OpenEphemeral>>,
    /// Why a provider function failed; evaluation itself can only pass on a message.
    pub function_halt: Mutex<Option<Halt>>,
}

impl<'a> Phase<'a> {
    pub fn new(player: &'a Player<'a>, config: &'a Config, moment: Moment) -> Self {
        Self {
            player,
            config,
            moment,
            objects: Mutex::default(),
            locals: Mutex::default(),
            provider_configs: Mutex::default(),
            open_ephemerals: Mutex::default(),
            function_halt: Mutex::default(),
        }
    }

    /// A phase in which references give what the state holds.
    pub fn over_state(player: &'a Player<'a>, config: &'a Config, state: &State) -> Self {
        let mut blocks: BTreeMap<Address, Vec<(InstanceKey, Value)>> = BTreeMap::new();
        for (instance, stored) in state {
            let untyped = || cty::json::decode_untyped(&stored.raw.json).ok();
            if let Some(value) = stored.value.clone().or_else(untyped) {
                let instances = blocks.entry(instance.address.clone()).or_default();
                instances.push((instance.key.clone(), value));
            }
        }
        let objects = blocks.into_iter().map(|(address, instances)| {
            let is_keyed = matches!(instances.first(), Some((InstanceKey::Key(_), _)));
            (address, gather(instances, is_keyed))
        });
        Self { objects: Mutex::new(objects.collect()), ..Self::new(player, config, Moment::Apply) }
    }

    pub fn root(&self) -> Slot<'_> {
        Slot::root(self)
    }

    pub fn nodes(&self) -> Flow<Vec<Node<'a>>> {
        let of_provider = |declaration: &Declaration| {
            let block = self.player.provider_block_of(declaration);
            block.map(|block| block.body.references()).unwrap_or_default()
        };
        Ok(graph::sort(self.config, &of_provider)?)
    }

    pub fn block_of(&self, declaration: &Declaration) -> Flow<&'a Block> {
        let subject = &declaration.address.subject;
        if terraform_data::is(subject) {
            return Ok(&terraform_data::BLOCK);
        }
        let named = declaration.meta.provider.as_ref();
        let (provider, _) = self.player.resolve(subject, named, &declaration.span)?;
        Ok(&provider.schema.types[subject].block)
    }

    /// Works on each instance of each block in turn. As in core, a rejected block holds back
    /// only those that depend on it.
    pub fn walk(&self, work: &(dyn Fn(&Node<'_>, &Slot<'_>) -> Flow<Value> + Sync)) -> Flow {
        let mut rejected = BTreeSet::new();
        let mut walk_nodes = || {
            for node in self.nodes()? {
                if !node.dependencies.is_disjoint(&rejected) {
                    continue;
                }
                match self.walk_block(&node, work) {
                    Err(Halt::Rejected) => _ = rejected.insert(node.declaration.address.clone()),
                    other => other?,
                }
            }
            if rejected.is_empty() { Ok(()) } else { Err(Halt::Rejected) }
        };
        let walked = walk_nodes();
        let closed = self.close_ephemerals();
        walked.and(closed)
    }

    fn walk_block(
        &self,
        node: &Node<'_>,
        work: &(dyn Fn(&Node<'_>, &Slot<'_>) -> Flow<Value> + Sync),
    ) -> Flow {
        let declaration = node.declaration;
        let ty = self.block_of(declaration)?.ty();
        let slots = self.expand(declaration)?;
        let values = self.player.in_parallel(&slots, |slot| work(node, slot))?;
        let is_repeated = declaration.meta.count.is_some() || declaration.meta.for_each.is_some();
        let value = match self.moment {
            Moment::Validate if is_repeated => Value::unknown(Type::Dynamic),
            Moment::Validate => Value::unknown(ty.clone()),
            _ => {
                let keys = slots.iter().map(|slot| slot.key.clone());
                gather(keys.zip(values).collect(), declaration.meta.for_each.is_some())
            }
        };
        lock(&self.objects).insert(declaration.address.clone(), value);
        Ok(())
    }

    fn expand(&self, declaration: &Declaration) -> Flow<Vec<Slot<'_>>> {
        let slot = |key, each_value| Slot { key, each_value, ..self.root() };
        match (&declaration.meta.count, &declaration.meta.for_each) {
            _ if self.moment == Moment::Validate => Ok(vec![self.root()]),
            (Some(count), _) => {
                Ok((0..self.count(count)?).map(|at| slot(InstanceKey::Index(at), None)).collect())
            }
            (_, Some(collection)) => {
                let entries = self.for_each(collection)?.into_iter();
                Ok(entries.map(|(key, value)| slot(InstanceKey::Key(key), Some(value))).collect())
            }
            (None, None) => Ok(vec![self.root()]),
        }
    }

    fn count(&self, expr: &Expr) -> Flow<usize> {
        let value = self.root().evaluate_as(expr, &Type::Number)?;
        let count = value.as_number().and_then(|number| usize::try_from(number.to_i64()?).ok());
        count.filter(|count| *count <= MAX_INSTANCES).ok_or_else(|| {
            let message = format!(
                "`count` must be a whole number from 0 to {MAX_INSTANCES} that is known in the plan"
            );
            SourceError::new(message, &expr.span).into()
        })
    }

    fn for_each(&self, expr: &Expr) -> Flow<Vec<(Text, Value)>> {
        let entries: Option<Vec<_>> = match self.root().evaluate(expr)? {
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
}

/// The value that a reference to a whole block gives.
fn gather(mut instances: Vec<(InstanceKey, Value)>, is_keyed: bool) -> Value {
    if let [(InstanceKey::None, _)] = instances.as_slice() {
        return instances.remove(0).1;
    }
    if !is_keyed {
        return Value::tuple(instances.into_iter().map(|(_, value)| value));
    }
    Value::object(instances.into_iter().filter_map(|(key, value)| match key {
        InstanceKey::Key(key) => Some((key, value)),
        _ => None,
    }))
}
