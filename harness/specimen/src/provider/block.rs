//! A block's schema: its type, its message, and the checks that follow from it.

use cty::{Path, Step, Type, Value};
use proto::v6::{self, DynamicValue, schema};

use super::wire::{self, Outcome, Problem};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Required,
    Optional,
    Computed,
    OptionalComputed,
    WriteOnly,
}

#[derive(Clone, Copy)]
pub enum Nesting {
    Single = 1,
    List = 2,
    Set = 3,
    Map = 4,
}

enum Shape {
    Plain,
    NestedAttribute(Nesting, Block),
    NestedBlock(Nesting, Block),
}

/// An attribute or a nested block.
pub struct Field {
    name: &'static str,
    ty: Type,
    mode: Mode,
    sensitive: bool,
    shape: Shape,
}

impl Field {
    pub fn new(name: &'static str, ty: Type, mode: Mode) -> Self {
        Self { name, ty, mode, sensitive: false, shape: Shape::Plain }
    }

    pub fn string(name: &'static str, mode: Mode) -> Self {
        Self::new(name, Type::String, mode)
    }

    pub fn sensitive(self) -> Self {
        Self { sensitive: true, ..self }
    }

    pub fn nested(name: &'static str, nesting: Nesting, fields: Vec<Field>) -> Self {
        let inner = Block::new("", fields);
        let field = Self::new(name, nesting.wrap(inner.ty.clone()), Mode::Optional);
        Self { shape: Shape::NestedAttribute(nesting, inner), ..field }
    }

    pub fn block(name: &'static str, nesting: Nesting, fields: Vec<Field>) -> Self {
        let inner = Block::new("", fields);
        let field = Self::new(name, nesting.wrap(inner.ty.clone()), Mode::Optional);
        Self { shape: Shape::NestedBlock(nesting, inner), ..field }
    }

    /// The value when the configuration doesn't mention it.
    fn absent(&self) -> Value {
        match &self.shape {
            Shape::NestedBlock(Nesting::List, inner) => Value::list(inner.ty.clone(), []),
            Shape::NestedBlock(Nesting::Set, inner) => Value::set(inner.ty.clone(), []),
            Shape::NestedBlock(Nesting::Map, inner) => Value::map::<&str>(inner.ty.clone(), []),
            _ => Value::Null(self.ty.clone()),
        }
    }

    fn check(&self, value: &Value, path: Path) -> Outcome<()> {
        let name = self.name;
        let refuse = |summary, detail| Err(Problem::new(summary, detail).at(path.clone()));
        if self.mode == Mode::Required && value.is_null() {
            return refuse("Missing required attribute", format!("{name} must not be null."));
        }
        if self.mode == Mode::Computed && !value.is_null() {
            return refuse("Read-only attribute", format!("Only the provider sets {name}."));
        }
        if value.as_number().is_some_and(|number| number.is_infinite()) {
            return refuse("Invalid number", format!("{name} must be finite."));
        }
        let (Shape::NestedAttribute(nesting, inner) | Shape::NestedBlock(nesting, inner)) =
            &self.shape
        else {
            return Ok(());
        };
        let elements: Vec<(Step, &Value)> = match (nesting, value) {
            (Nesting::Single, _) => return inner.check_at(value, &path),
            (_, Value::List(_, items)) => (0..).map(Step::Index).zip(items.iter()).collect(),
            (_, Value::Map(_, entries)) => {
                entries.iter().map(|(key, item)| (Step::Key(key.clone()), item)).collect()
            }
            _ => value.children().map(|item| (Step::SetElement, item)).collect(),
        };
        for (step, element) in elements {
            if element.is_null() && matches!(self.shape, Shape::NestedBlock(..)) {
                return refuse("Null block", format!("A {name} block can't be null."));
            }
            inner.check_at(element, &path.join(step))?;
        }
        Ok(())
    }

    fn attribute(&self) -> Option<schema::Attribute> {
        let mut attribute = schema::Attribute {
            name: self.name.to_owned(),
            required: self.mode == Mode::Required,
            optional: !matches!(self.mode, Mode::Required | Mode::Computed),
            computed: matches!(self.mode, Mode::Computed | Mode::OptionalComputed),
            write_only: self.mode == Mode::WriteOnly,
            sensitive: self.sensitive,
            ..Default::default()
        };
        match &self.shape {
            Shape::Plain => attribute.r#type = self.ty.to_json().into(),
            Shape::NestedAttribute(nesting, inner) => {
                attribute.nested_type = Some(schema::Object {
                    attributes: inner.message().attributes,
                    nesting: *nesting as i32,
                    ..Default::default()
                });
            }
            Shape::NestedBlock(..) => return None,
        }
        Some(attribute)
    }

    fn nested_block(&self) -> Option<schema::NestedBlock> {
        let Shape::NestedBlock(nesting, inner) = &self.shape else { return None };
        Some(schema::NestedBlock {
            type_name: self.name.to_owned(),
            block: Some(inner.message()),
            nesting: *nesting as i32,
            ..Default::default()
        })
    }
}

impl Nesting {
    fn wrap(self, object: Type) -> Type {
        match self {
            Self::Single => object,
            Self::List => Type::list(object),
            Self::Set => Type::set(object),
            Self::Map => Type::map(object),
        }
    }
}

pub struct Block {
    description: &'static str,
    fields: Vec<Field>,
    ty: Type,
}

impl Block {
    pub fn new(description: &'static str, fields: Vec<Field>) -> Self {
        let ty = Type::object(fields.iter().map(|field| (field.name, field.ty.clone())));
        Self { description, fields, ty }
    }

    pub fn ty(&self) -> &Type {
        &self.ty
    }

    pub fn schema(&self, version: i64) -> v6::Schema {
        v6::Schema { version, block: Some(self.message()) }
    }

    pub fn message(&self) -> schema::Block {
        schema::Block {
            attributes: self.fields.iter().filter_map(Field::attribute).collect(),
            block_types: self.fields.iter().filter_map(Field::nested_block).collect(),
            description: self.description.to_owned(),
            ..Default::default()
        }
    }

    /// A value of this block: what `source` has set under the same names, and otherwise nothing.
    pub fn filled_from(&self, source: &Value) -> Value {
        Value::object(self.fields.iter().map(|field| {
            let given = source.get(field.name).filter(|value| !value.is_null());
            (field.name, given.cloned().unwrap_or_else(|| field.absent()))
        }))
    }

    /// The object with its attributes of one mode made null.
    pub fn without(&self, mode: Mode, object: &Value) -> Value {
        wire::rebuild(object, |name, value| {
            let cleared = self.fields.iter().any(|field| field.name == name && field.mode == mode);
            if cleared { Value::Null(value.ty()) } else { value.clone() }
        })
    }

    /// An object, or null.
    pub fn decode(&self, message: &Option<DynamicValue>) -> Outcome<Value> {
        let value = wire::decode(message.as_ref(), &self.ty)?;
        if value.is_known() {
            Ok(value)
        } else {
            Err(Problem::new("Malformed value", "The whole object is unknown."))
        }
    }

    /// A valid configuration, which may hold unknowns.
    pub fn config(&self, message: &Option<DynamicValue>) -> Outcome<Value> {
        let config = self.filled_from(&self.decode(message)?);
        self.check(&config)?;
        Ok(config)
    }

    pub fn known_config(&self, message: &Option<DynamicValue>) -> Outcome<Value> {
        known(self.config(message)?)
    }

    /// The checks of a configuration that core leaves to the provider.
    pub fn check(&self, config: &Value) -> Outcome<()> {
        self.check_at(config, &Path::default())
    }

    fn check_at(&self, object: &Value, path: &Path) -> Outcome<()> {
        self.fields.iter().try_for_each(|field| match object.get(field.name) {
            Some(value) => field.check(value, path.join(Step::Attribute(field.name.into()))),
            None => Ok(()),
        })
    }
}

pub fn known(value: Value) -> Outcome<Value> {
    match value.first_unknown() {
        Some(path) => Err(Problem::new("Unknown value", "It must be known by now.").at(path)),
        None => Ok(value),
    }
}
