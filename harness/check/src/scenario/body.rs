//! Walking a body, finding a place in it, and writing one for a value.

use cty::{Path, Step, Text, Value};

use super::{Argument, Body, BodyBlock, Dynamic, Expr, ExprKind, Span};
use crate::model::schema::{Attribute, Block, NestedBlock, Nesting, Shape};

impl Body {
    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty() && self.blocks.is_empty()
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| &*argument.name == name)
    }

    /// Visits every expression at any depth, as [`Expr::visit`] does.
    pub fn visit_exprs(&self, visitor: &mut impl FnMut(&Expr)) {
        self.arguments.iter().for_each(|argument| argument.value.visit(visitor));
        for block in &self.blocks {
            block.dynamic.iter().for_each(|dynamic| dynamic.for_each.visit(visitor));
            block.labels.iter().for_each(|label| label.visit(visitor));
            block.body.visit_exprs(visitor);
        }
    }

    /// Visits every expression at any depth, as [`Expr::visit_mut`] does.
    pub fn visit_exprs_mut(&mut self, visitor: &mut impl FnMut(&mut Expr)) {
        self.arguments.iter_mut().for_each(|argument| argument.value.visit_mut(visitor));
        for block in &mut self.blocks {
            block.dynamic.iter_mut().for_each(|dynamic| dynamic.for_each.visit_mut(visitor));
            block.labels.iter_mut().for_each(|label| label.visit_mut(visitor));
            block.body.visit_exprs_mut(visitor);
        }
    }

    /// The place of the written thing that is nearest to a path in this body's value.
    pub fn span_of(&self, path: &Path) -> Span {
        self.locate(&path.0).clone()
    }

    fn locate(&self, steps: &[Step]) -> &Span {
        let [Step::Attribute(name), rest @ ..] = steps else { return &self.span };
        if let Some(argument) = self.argument(name) {
            return locate_inside(&argument.value, rest).unwrap_or(&argument.span).or(&self.span);
        }
        let blocks: Vec<_> = self.blocks.iter().filter(|block| block.name == *name).collect();
        let has_label = |block: &&BodyBlock, key: &str| {
            block.labels.first().and_then(Expr::as_literal).and_then(Value::as_str) == Some(key)
        };
        let (chosen, rest) = match (blocks.as_slice(), rest) {
            ([only], [Step::Index(_) | Step::Key(_) | Step::SetElement, rest @ ..]) => {
                (Some(only), rest)
            }
            ([only], _) => (Some(only), rest),
            (_, [Step::Index(index), rest @ ..]) if blocks.iter().all(|b| b.dynamic.is_none()) => {
                (usize::try_from(*index).ok().and_then(|index| blocks.get(index)), rest)
            }
            (_, [Step::Key(key), rest @ ..]) => (blocks.iter().find(|b| has_label(b, key)), rest),
            _ => (None, rest),
        };
        match (chosen, blocks.first()) {
            (Some(block), _) => block.body.locate(rest).or(&self.span),
            (None, Some(first)) => first.span.or(&self.span),
            (None, None) => &self.span,
        }
    }

    /// A body that decodes to `value`, as a person would write it: nulls are left out.
    pub fn from_value(block: &Block, value: &Value) -> Self {
        let mut body = Self::default();
        for (name, item) in value.entries().into_iter().flat_map(|entries| entries.iter()) {
            if let Some(attribute) = block.attributes.get(name) {
                if attribute.required || *item != Value::Null(attribute.ty()) {
                    let value = as_written(attribute, item).into();
                    body.arguments.push(Argument { name: name.clone(), span: Span(None), value });
                }
            } else if let Some(nested) = block.blocks.get(name) {
                push_blocks(&mut body.blocks, name, nested, item);
            }
        }
        body
    }
}

/// The innermost element or key of a written tuple or object that lies on the path.
pub(super) fn locate_inside<'a>(expr: &'a Expr, steps: &[Step]) -> Option<&'a Span> {
    let (step, rest) = steps.split_first()?;
    let (span, inner) = match (&expr.kind, step) {
        (ExprKind::Tuple(items), Step::Index(index)) => {
            items.get(usize::try_from(*index).ok()?).map(|item| (&item.span, item))?
        }
        (ExprKind::Object(entries), Step::Attribute(name) | Step::Key(name)) => entries
            .iter()
            .find(|(key, _)| key.as_literal().and_then(Value::as_str) == Some(name))
            .map(|(key, value)| (&key.span, value))?,
        _ => return None,
    };
    locate_inside(inner, rest).or(Some(span))
}

fn push_blocks(blocks: &mut Vec<BodyBlock>, name: &Text, nested: &NestedBlock, value: &Value) {
    let written = |label: Option<&Text>, element: &Value| BodyBlock {
        name: name.clone(),
        labels: label.map(|label| Value::String(label.clone()).into()).into_iter().collect(),
        body: Body::from_value(&nested.block, element),
        ..BodyBlock::default()
    };
    match (nested.nesting, value) {
        (_, Value::Null(_)) => {}
        (_, Value::Unknown(..)) => {
            let for_each = Expr::call("unknown", vec![Value::tuple([]).into()]);
            let label = (nested.nesting == Nesting::Map).then_some(name);
            blocks.push(BodyBlock {
                dynamic: Some(Dynamic { for_each, iterator: name.clone() }),
                ..written(label, &nested.block.empty_value())
            });
        }
        (Nesting::Group, _) if *value == nested.block.empty_value() => {}
        (Nesting::Single | Nesting::Group, _) => blocks.push(written(None, value)),
        (Nesting::List | Nesting::Set, _) => {
            blocks.extend(value.children().map(|element| written(None, element)));
        }
        (Nesting::Map, _) => {
            let entries = value.entries().into_iter().flat_map(|entries| entries.iter());
            blocks.extend(entries.map(|(key, element)| written(Some(key), element)));
        }
    }
}

/// Drops the types and nulls that decoding puts back, so that the value prints plainly.
fn as_written(attribute: &Attribute, value: &Value) -> Value {
    match &attribute.shape {
        Shape::Plain(ty) if !ty.has_dynamic() => untyped(value),
        Shape::Nested(Nesting::Single | Nesting::Group, block) => object_as_written(block, value),
        Shape::Nested(_, block) if !block.ty().has_dynamic() => {
            map_children(value, |element| object_as_written(block, element))
        }
        _ => value.clone(),
    }
}

fn object_as_written(block: &Block, value: &Value) -> Value {
    let Some(entries) = value.entries() else { return untyped(value) };
    Value::object(entries.iter().filter_map(|(name, item)| {
        let attribute = block.attributes.get(name)?;
        let omitted = !attribute.required && *item == Value::Null(attribute.ty());
        (!omitted).then(|| (name.clone(), as_written(attribute, item)))
    }))
}

fn untyped(value: &Value) -> Value {
    map_children(value, untyped)
}

fn map_children(value: &Value, map: impl Fn(&Value) -> Value) -> Value {
    match (value.items(), value.entries()) {
        (Some(items), _) => Value::tuple(items.iter().map(map)),
        (_, Some(entries)) => Value::object(entries.iter().map(|(k, item)| (k.clone(), map(item)))),
        _ if value.is_null() => Value::Null(cty::Type::Dynamic),
        _ => value.clone(),
    }
}
