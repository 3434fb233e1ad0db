//! From hcl-edit's tree to ours.

use std::ops::Range;
use std::sync::Arc;

use cty::{Number, Type, Value};
use hcl_edit::Span as Located;
use hcl_edit::expr::{self as hcl, Expression, ObjectKey, TraversalOperator};
use hcl_edit::structure::{self, BlockLabel, Structure};

use super::scan::{MAX_NESTING, Scanner, name_length};
use crate::scenario::{
    Access, Argument, BinaryOperator, Body, BodyBlock, Expr, ExprKind, For, ForOutput, Source,
    SourceError, Span, UnaryOperator,
};

/// The height of the tallest expression, counting each operator of a chain. Everything that walks
/// an expression recurses this far at most.
const MAX_HEIGHT: usize = 160;

#[derive(Clone, Copy)]
pub(super) struct Converter<'a> {
    pub source: &'a Arc<Source>,
    /// Where the text that hcl-edit parsed starts in the source.
    offset: usize,
    height: usize,
}

impl<'a> Converter<'a> {
    pub fn new(source: &'a Arc<Source>) -> Self {
        Self { source, offset: 0, height: 0 }
    }

    pub fn file(self) -> Result<Body, SourceError> {
        let masked = Scanner::new(self.source, 0..self.source.text.len()).mask(false)?;
        let body = hcl_edit::parser::parse_body(&masked).map_err(|error| self.refusal(&error))?;
        self.body(&body, self.source.span(0..0))
    }

    /// The expression that fills this range of the source.
    pub fn code(self, range: Range<usize>) -> Result<Expr, SourceError> {
        let masked = Scanner::new(self.source, range.clone()).mask(true)?;
        if masked.trim().is_empty() {
            return Err(SourceError::new("expected an expression", &self.source.span(range)));
        }
        let inner = Self { offset: range.end - masked.trim_start().len(), ..self };
        let parsed = hcl_edit::parser::parse_expr(masked.trim());
        inner.expr(&parsed.map_err(|error| inner.refusal(&error))?)
    }

    pub fn deeper(self, span: &Span) -> Result<Self, SourceError> {
        if self.height >= MAX_HEIGHT {
            let message = format!("this expression is more than {MAX_HEIGHT} operations deep");
            return Err(SourceError::new(message, span).with_help("move a part of it to `locals`"));
        }
        Ok(Self { height: self.height + 1, ..self })
    }

    fn refusal(self, error: &hcl_edit::parser::Error) -> SourceError {
        let at = self.offset + error.location().offset();
        let span = self.source.span(at..at + 1);
        let says = |words| error.message().contains(words);
        let (message, help) = if says("nesting depth") {
            let message = format!("this is nested more than {MAX_NESTING} levels deep");
            (message, Some("move the inner part to `locals`"))
        } else if says("chained binary") {
            ("this chain of operators is too long".into(), Some("move a part of it to `locals`"))
        } else if says("redefined attribute") {
            ("this argument is set twice".into(), Some("remove one of the two"))
        } else if says("redefined object key") {
            ("this key is in the object too often".into(), Some("remove all but the last"))
        } else if says("invalid expression") {
            ("expected an expression".into(), None)
        } else if says("invalid structure") {
            ("expected `=` and a value, or a block".into(), None)
        } else if says("invalid block body") {
            let help = "each argument and block needs a line of its own";
            ("expected an argument, a block or `}`".into(), Some(help))
        } else {
            (error.message().to_owned(), None)
        };
        SourceError { message, span, help: help.map(str::to_owned) }
    }

    fn range(self, item: &impl Located) -> Range<usize> {
        let range = item.span().unwrap_or_default();
        self.offset + range.start..self.offset + range.end
    }

    fn span(self, item: &impl Located) -> Span {
        self.source.span(self.range(item))
    }

    fn body(self, parsed: &structure::Body, span: Span) -> Result<Body, SourceError> {
        let mut body = Body { span, ..Body::default() };
        for structure in parsed.iter() {
            match structure {
                Structure::Attribute(it) if self.span(&it.key).text() != Some(it.key.as_str()) => {
                    let error = SourceError::new("this argument is set twice", &self.span(&it.key));
                    return Err(error.with_help("remove one of the two"));
                }
                Structure::Attribute(attribute) => body.arguments.push(Argument {
                    name: attribute.key.as_str().into(),
                    span: self.span(&attribute.key),
                    value: self.expr(&attribute.value)?,
                }),
                Structure::Block(block) => body.blocks.push(self.block(block)?),
            }
        }
        Ok(body)
    }

    fn block(self, block: &structure::Block) -> Result<BodyBlock, SourceError> {
        let name = self.range(&block.ident);
        let end = block.labels.last().map_or(name.end, |label| self.range(label).end);
        let span = self.source.span(name.start..end);
        let labels = block.labels.iter().map(|label| self.label(label));
        Ok(BodyBlock {
            name: block.ident.as_str().into(),
            labels: labels.collect::<Result<_, _>>()?,
            dynamic: None,
            body: self.body(&block.body, span.clone())?,
            span,
        })
    }

    fn label(self, label: &BlockLabel) -> Result<Expr, SourceError> {
        let span = self.span(label);
        match label {
            BlockLabel::Ident(name) => Ok(Expr { kind: text(name.as_str()), span }),
            BlockLabel::String(_) => Some(self.string(self.range(label))?)
                .filter(|label| label.as_literal().is_some_and(|value| value.as_str().is_some()))
                .ok_or_else(|| SourceError::new("a block's label can't be a template", &span)),
        }
    }

    fn expr(self, expression: &Expression) -> Result<Expr, SourceError> {
        let span = self.span(expression);
        let inner = self.deeper(&span)?;
        let kind = match expression {
            Expression::Null(_) => ExprKind::Literal(Value::Null(Type::Dynamic)),
            Expression::Bool(flag) => ExprKind::Literal(Value::Bool(*flag.value())),
            Expression::Number(_) => ExprKind::Literal(Value::Number(number(&span)?)),
            Expression::String(_)
            | Expression::StringTemplate(_)
            | Expression::HeredocTemplate(_) => return inner.string(self.range(expression)),
            Expression::Array(items) => ExprKind::Tuple(inner.each(items.iter())?),
            Expression::Object(object) => {
                let entries = object
                    .iter()
                    .map(|(key, value)| Ok((inner.key(key)?, inner.expr(value.expr())?)));
                ExprKind::Object(entries.collect::<Result<_, SourceError>>()?)
            }
            Expression::Parenthesis(parenthesis) => self.expr(parenthesis.inner())?.kind,
            Expression::Variable(name) => ExprKind::Variable(name.as_str().into()),
            Expression::Conditional(choice) => ExprKind::Conditional(Box::new([
                inner.expr(&choice.cond_expr)?,
                inner.expr(&choice.true_expr)?,
                inner.expr(&choice.false_expr)?,
            ])),
            Expression::FuncCall(call) => {
                let parts = call.name.namespace.iter().chain([&call.name.name]);
                ExprKind::Call {
                    name: parts.map(|part| part.as_str()).collect::<Vec<_>>().join("::").into(),
                    arguments: inner.each(call.args.iter())?,
                    expand_last: call.args.expand_final(),
                }
            }
            Expression::Traversal(traversal) => inner.traversal(traversal, &span)?,
            Expression::UnaryOp(operation) => {
                let operator = match operation.operator.value() {
                    hcl::UnaryOperator::Neg => UnaryOperator::Negate,
                    hcl::UnaryOperator::Not => UnaryOperator::Not,
                };
                ExprKind::Unary(operator, Box::new(inner.expr(&operation.expr)?))
            }
            Expression::BinaryOp(operation) => ExprKind::Binary(
                binary_operator(*operation.operator.value()),
                Box::new([inner.expr(&operation.lhs_expr)?, inner.expr(&operation.rhs_expr)?]),
            ),
            Expression::ForExpr(repeat) => ExprKind::For(Box::new(inner.repeat(repeat)?)),
        };
        Ok(Expr { kind, span })
    }

    fn each<'e>(
        self,
        items: impl Iterator<Item = &'e Expression>,
    ) -> Result<Vec<Expr>, SourceError> {
        items.map(|item| self.expr(item)).collect()
    }

    fn key(self, key: &ObjectKey) -> Result<Expr, SourceError> {
        let span = self.span(key);
        match key {
            ObjectKey::Ident(_) => match span.text().filter(|it| name_length(it) == it.len()) {
                Some(name) => Ok(Expr { kind: text(name), span }),
                None => self.code(self.range(key)),
            },
            ObjectKey::Expression(Expression::Null(_)) => Ok(Expr { kind: text("null"), span }),
            ObjectKey::Expression(expression) => self.expr(expression),
        }
    }

    fn repeat(self, repeat: &hcl::ForExpr) -> Result<For, SourceError> {
        Ok(For {
            key_name: repeat.intro.key_var.as_ref().map(|name| name.as_str().into()),
            value_name: repeat.intro.value_var.as_str().into(),
            collection: self.expr(&repeat.intro.collection_expr)?,
            output: match &repeat.key_expr {
                Some(key) => ForOutput::Object { key: self.expr(key)?, grouped: repeat.grouping },
                None => ForOutput::Tuple,
            },
            value: self.expr(&repeat.value_expr)?,
            condition: repeat.cond.as_ref().map(|filter| self.expr(&filter.expr)).transpose()?,
        })
    }

    fn traversal(mut self, parsed: &hcl::Traversal, span: &Span) -> Result<ExprKind, SourceError> {
        let is_splat = |operator: &TraversalOperator| {
            matches!(operator, TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_))
        };
        for _ in parsed.operators.iter().filter(|operator| is_splat(operator)) {
            self = self.deeper(span)?;
        }
        let mut base = self.expr(&parsed.expr)?;
        let mut accesses = Vec::new();
        let mut in_legacy_splat = false;
        for operator in &parsed.operators {
            // `.*` reaches only as far as the dots do. What follows applies to the whole list.
            let bracketed =
                matches!(**operator, TraversalOperator::Index(_) | TraversalOperator::FullSplat(_));
            if in_legacy_splat && bracketed {
                let kind = ExprKind::Traversal(Box::new(base), std::mem::take(&mut accesses));
                base = Expr { kind, span: span.clone() };
                in_legacy_splat = false;
            }
            in_legacy_splat |= matches!(**operator, TraversalOperator::AttrSplat(_));
            accesses.push(match operator.value() {
                TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => Access::Splat,
                TraversalOperator::GetAttr(name) => Access::Attribute(name.as_str().into()),
                TraversalOperator::Index(key) => Access::Index(self.expr(key)?),
                TraversalOperator::LegacyIndex(index) => {
                    Access::Index(Value::Number((*index.value()).into()).into())
                }
            });
        }
        Ok(ExprKind::Traversal(Box::new(base), accesses))
    }
}

fn text(text: &str) -> ExprKind {
    ExprKind::Literal(Value::string(text))
}

/// hcl-edit rounds numbers, so they are read from the source. Its literals include a minus sign.
fn number(span: &Span) -> Result<Number, SourceError> {
    let written = span.text().unwrap_or("");
    let digits = written.rsplit([' ', '\t', '\n', '/']).next().unwrap_or(written);
    let number: Number = (digits.trim_start_matches('-').parse())
        .map_err(|error| SourceError::new(format!("can't use this number: {error}"), span))?;
    Ok(if written.starts_with('-') { number.neg() } else { number })
}

fn binary_operator(operator: hcl::BinaryOperator) -> BinaryOperator {
    match operator {
        hcl::BinaryOperator::Or => BinaryOperator::Or,
        hcl::BinaryOperator::And => BinaryOperator::And,
        hcl::BinaryOperator::Eq => BinaryOperator::Equal,
        hcl::BinaryOperator::NotEq => BinaryOperator::NotEqual,
        hcl::BinaryOperator::Less => BinaryOperator::Less,
        hcl::BinaryOperator::LessEq => BinaryOperator::LessOrEqual,
        hcl::BinaryOperator::Greater => BinaryOperator::Greater,
        hcl::BinaryOperator::GreaterEq => BinaryOperator::GreaterOrEqual,
        hcl::BinaryOperator::Plus => BinaryOperator::Add,
        hcl::BinaryOperator::Minus => BinaryOperator::Subtract,
        hcl::BinaryOperator::Mul => BinaryOperator::Multiply,
        hcl::BinaryOperator::Div => BinaryOperator::Divide,
        hcl::BinaryOperator::Mod => BinaryOperator::Remainder,
    }
}
