//! Walking a body, and finding a place in it.

use cty::{Path, Step, Value};

use super::{Argument, Body, BodyBlock, Expr, ExprKind, Span};

impl Body {
    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty() && self.blocks.is_empty()
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| &*argument.name == name)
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
