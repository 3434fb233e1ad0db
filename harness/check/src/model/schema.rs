//! A provider's schemas, and the types and empty values that follow from them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use cty::{Path, Text, Type, Value};

use super::{Kind, Subject};

#[derive(Clone, Debug, Default)]
pub struct ProviderSchema {
    pub provider: Schema,
    pub provider_meta: Option<Schema>,
    /// Every kind but the provider and its functions.
    pub types: BTreeMap<Subject, Schema>,
    pub functions: BTreeMap<Text, Function>,
    /// By resource type. They come from a call of their own.
    pub identities: BTreeMap<Text, IdentitySchema>,
    pub capabilities: ServerCapabilities,
    pub defects: Vec<Defect>,
}

impl ProviderSchema {
    pub fn get(&self, subject: &Subject) -> Option<&Schema> {
        match subject.kind {
            Kind::Provider => Some(&self.provider),
            _ => self.types.get(subject),
        }
    }

    /// The optional attributes that a wrapper seems to add: one name and description in most
    /// types of a kind. Each type's own code sets its `id`, and what has no description.
    pub fn shared_attributes(&self) -> BTreeSet<(Kind, Text)> {
        const LEAST_TYPES: usize = 5;
        let mut types: BTreeMap<Kind, usize> = BTreeMap::new();
        let mut uses: BTreeMap<(Kind, &Text, &str), usize> = BTreeMap::new();
        for (Subject { kind, .. }, schema) in &self.types {
            *types.entry(*kind).or_default() += 1;
            for (name, attribute) in &schema.block.attributes {
                if attribute.optional && name.as_str() != "id" && !attribute.description.is_empty()
                {
                    *uses.entry((*kind, name, &attribute.description)).or_default() += 1;
                }
            }
        }
        let is_shared = |kind, count: usize| count >= LEAST_TYPES && 2 * count > types[&kind];
        let shared = uses.into_iter().filter(|((kind, ..), count)| is_shared(*kind, *count));
        shared.map(|((kind, name, _), _)| (kind, name.clone())).collect()
    }
}

/// A part of a schema reply that this model can't hold, and so leaves out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defect {
    /// The provider's name is not known here, so its subject has an empty one.
    pub subject: Subject,
    pub path: Path,
    pub kind: DefectKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DefectKind {
    ProviderSchemaMissing,
    BlockMissing,
    TypeUnparsable(String),
    /// An attribute has both `type` and `nested_type`, or neither.
    TypeAmbiguous,
    NestingUndefined(i32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ServerCapabilities {
    pub plan_destroy: bool,
    pub get_provider_schema_optional: bool,
    pub move_resource_state: bool,
    pub generate_resource_config: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    pub version: i64,
    pub block: Arc<Block>,
}

/// A configuration block, or the object of a nested attribute (which has no blocks).
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub attributes: BTreeMap<Text, Attribute>,
    pub blocks: BTreeMap<Text, NestedBlock>,
    pub description: String,
    pub deprecated: bool,
    pub deprecation_message: String,
    /// Filled by the first call of [`Block::ty`]; leave it at its default.
    pub implied_type: OnceLock<Type>,
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        let Self {
            attributes,
            blocks,
            description,
            deprecated,
            deprecation_message,
            implied_type: _,
        } = self;
        (attributes, blocks, description, deprecated, deprecation_message)
            == (
                &other.attributes,
                &other.blocks,
                &other.description,
                &other.deprecated,
                &other.deprecation_message,
            )
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attribute {
    pub shape: Shape,
    pub description: String,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
    pub deprecation_message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Plain(Type),
    Nested(Nesting, Arc<Block>),
}

impl Default for Shape {
    fn default() -> Self {
        Self::Plain(Type::String)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    Single,
    List,
    Set,
    Map,
    Group,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NestedBlock {
    pub nesting: Nesting,
    pub block: Arc<Block>,
    pub min_items: i64,
    /// 0 is no limit.
    pub max_items: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub parameters: Vec<Parameter>,
    pub variadic: Option<Parameter>,
    pub returns: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Text,
    pub ty: Type,
    pub allow_null: bool,
    pub allow_unknown: bool,
    pub description: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct IdentitySchema {
    pub version: i64,
    pub attributes: BTreeMap<Text, IdentityAttribute>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct IdentityAttribute {
    pub ty: Type,
    pub required_for_import: bool,
    pub optional_for_import: bool,
}

impl IdentitySchema {
    pub fn ty(&self) -> Type {
        Type::object(self.attributes.iter().map(|(name, part)| (name.clone(), part.ty.clone())))
    }
}

impl Block {
    /// The type of this block's values.
    pub fn ty(&self) -> &Type {
        self.implied_type.get_or_init(|| {
            let attributes = self.attributes.iter().map(|(name, item)| (name.clone(), item.ty()));
            let blocks = self.blocks.iter().map(|(name, item)| (name.clone(), item.ty()));
            Type::object(attributes.chain(blocks))
        })
    }

    pub fn null(&self) -> Value {
        Value::Null(self.ty().clone())
    }

    /// The value of this block when nothing is written in it.
    pub fn empty_value(&self) -> Value {
        let attributes =
            self.attributes.iter().map(|(name, item)| (name.clone(), Value::Null(item.ty())));
        let blocks = self.blocks.iter().map(|(name, item)| (name.clone(), item.empty_value()));
        Value::object(attributes.chain(blocks))
    }

    /// The nested block or nested attribute of this name.
    pub fn child(&self, name: &str) -> Option<(Nesting, &Arc<Block>)> {
        match self.attributes.get(name).map(|attribute| &attribute.shape) {
            Some(Shape::Nested(nesting, block)) => Some((*nesting, block)),
            Some(Shape::Plain(_)) => None,
            None => self.blocks.get(name).map(|nested| (nested.nesting, &nested.block)),
        }
    }
}

impl Attribute {
    pub fn ty(&self) -> Type {
        match &self.shape {
            Shape::Plain(ty) => ty.clone(),
            Shape::Nested(nesting, block) => nesting.wrap(block.ty().clone()),
        }
    }

    pub fn is_secret(&self) -> bool {
        self.sensitive || self.write_only
    }

    pub fn is_settable(&self) -> bool {
        self.required || self.optional
    }
}

impl Nesting {
    fn wrap(self, object: Type) -> Type {
        match self {
            Self::Single | Self::Group => object,
            Self::List => Type::list(object),
            Self::Set => Type::set(object),
            Self::Map => Type::map(object),
        }
    }
}

impl NestedBlock {
    /// Whether the elements may differ in type, so that they form a tuple or an object.
    pub fn is_heterogeneous(&self) -> bool {
        matches!(self.nesting, Nesting::List | Nesting::Map) && self.block.ty().has_dynamic()
    }

    pub fn ty(&self) -> Type {
        if self.is_heterogeneous() {
            Type::Dynamic
        } else {
            self.nesting.wrap(self.block.ty().clone())
        }
    }

    /// The value when no block of this name is written.
    pub fn empty_value(&self) -> Value {
        let object = self.block.ty().clone();
        match self.nesting {
            Nesting::Single => Value::Null(object),
            Nesting::Group => self.block.empty_value(),
            Nesting::List if self.is_heterogeneous() => Value::tuple([]),
            Nesting::Map if self.is_heterogeneous() => Value::object::<Text>([]),
            Nesting::List => Value::list(object, []),
            Nesting::Set => Value::set(object, []),
            Nesting::Map => Value::map::<Text>(object, []),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_is_shared_if_most_types_describe_it_alike() {
        let optional = |description: &str| Attribute {
            optional: true,
            description: description.to_owned(),
            ..Attribute::default()
        };
        let type_of = |number: usize| {
            let own = format!("The name of a {number}");
            let all = [("id", "The id"), ("region", "Where"), ("tags", ""), ("name", &own)];
            let attributes = all.map(|(name, text)| (name.into(), optional(text))).into();
            let block = Arc::new(Block { attributes, ..Block::default() });
            (Subject::new(Kind::Resource, format!("a_{number}")), Schema { version: 0, block })
        };
        let shared = |count| {
            let types = (0..count).map(type_of).collect();
            Vec::from_iter(
                ProviderSchema { types, ..ProviderSchema::default() }.shared_attributes(),
            )
        };
        assert_eq!([shared(4), shared(5)], [vec![], vec![(Kind::Resource, "region".into())]]);
    }
}
