//! Expressions.

use cty::{Text, Value};

use super::Span;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Any wholly known value.
    Literal(Value),
    Tuple(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    Call {
        name: Text,
        arguments: Vec<Expr>,
        expand_last: bool,
    },
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Self {
        Self { kind, span: Span::default() }
    }
}

impl From<Value> for Expr {
    fn from(value: Value) -> Self {
        ExprKind::Literal(value).into()
    }
}

impl Expr {
    pub fn call(name: &str, arguments: Vec<Expr>) -> Self {
        ExprKind::Call { name: name.into(), arguments, expand_last: false }.into()
    }
}
