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
    /// A provider's function has its whole name: `provider::time::rfc3339_parse`.
    Call {
        name: Text,
        arguments: Vec<Expr>,
        expand_last: bool,
    },
    Variable(Text),
    Traversal(Box<Expr>, Vec<Access>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    /// The condition and the two results.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
    /// The parts, joined into a string. A lone `"${x}"` is no template: it is `x`.
    Template(Vec<Expr>),
}

#[derive(Clone, Debug)]
pub enum Access {
    Attribute(Text),
    Index(Expr),
    /// `[*]`: the accesses after it apply to each element.
    Splat,
}

#[derive(Clone, Debug)]
pub struct For {
    pub key_name: Option<Text>,
    pub value_name: Text,
    pub collection: Expr,
    pub output: ForOutput,
    pub value: Expr,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum ForOutput {
    Tuple,
    Object {
        key: Expr,
        grouped: bool,
    },
    /// A template's `for` directive.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl BinaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "||",
            Self::And => "&&",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
        }
    }

    /// The higher, the tighter it binds.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Equal | Self::NotEqual => 3,
            Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual => 4,
            Self::Add | Self::Subtract => 5,
            Self::Multiply | Self::Divide | Self::Remainder => 6,
        }
    }
}

/// Calls `$each` on the expressions directly inside `$kind`, by shared or mutable reference.
macro_rules! for_children {
    ($kind:expr, $each:ident $(, $mutable:tt)?) => {
        match $kind {
            ExprKind::Literal(_) | ExprKind::Variable(_) => {}
            ExprKind::Tuple(items)
            | ExprKind::Template(items)
            | ExprKind::Call { arguments: items, .. } => items.into_iter().for_each($each),
            ExprKind::Object(entries) => {
                for (key, value) in entries {
                    $each(key);
                    $each(value);
                }
            }
            ExprKind::Traversal(base, accesses) => {
                $each(base);
                for access in accesses {
                    if let Access::Index(key) = access {
                        $each(key);
                    }
                }
            }
            ExprKind::Unary(_, operand) => $each(operand),
            ExprKind::Binary(_, operands) => (&$($mutable)? **operands).into_iter().for_each($each),
            ExprKind::Conditional(parts) => (&$($mutable)? **parts).into_iter().for_each($each),
            ExprKind::For(repeat) => {
                $each(&$($mutable)? repeat.collection);
                if let ForOutput::Object { key, .. } = &$($mutable)? repeat.output {
                    $each(key);
                }
                $each(&$($mutable)? repeat.value);
                if let Some(condition) = &$($mutable)? repeat.condition {
                    $each(condition);
                }
            }
        }
    };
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

    /// `root.first.second`.
    pub fn path(root: &str, attributes: &[&str]) -> Self {
        let root = Self::from(ExprKind::Variable(root.into()));
        if attributes.is_empty() {
            return root;
        }
        let accesses = attributes.iter().map(|name| Access::Attribute((*name).into()));
        ExprKind::Traversal(Box::new(root), accesses.collect()).into()
    }

    pub fn as_literal(&self) -> Option<&Value> {
        match &self.kind {
            ExprKind::Literal(value) => Some(value),
            _ => None,
        }
    }

    /// The name and the arguments of a call.
    pub fn called(&self) -> Option<(&str, &[Expr])> {
        let ExprKind::Call { name, arguments, .. } = &self.kind else { return None };
        Some((name.strip_prefix("core::").unwrap_or(name), arguments))
    }

    /// The path that a function such as `file` is called with.
    pub fn file_path(&self) -> Option<&Expr> {
        let reads =
            |name: &str| (name.starts_with("file") && name != "fileset") || name == "templatefile";
        self.called().filter(|(name, _)| reads(name))?.1.first()
    }

    /// The name that a reference starts with, and what follows it.
    pub fn traversal(&self) -> Option<(&Text, &[Access])> {
        match &self.kind {
            ExprKind::Variable(name) => Some((name, &[])),
            ExprKind::Traversal(base, accesses) => match &base.kind {
                ExprKind::Variable(name) => Some((name, accesses)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Calls `visitor` on this expression and then on each one inside it.
    pub fn visit(&self, visitor: &mut impl FnMut(&Expr)) {
        visitor(self);
        self.each_child(&mut |child| child.visit(visitor));
    }

    /// Calls `visitor` on the inner expressions first, so that it never meets what it put in.
    pub fn visit_mut(&mut self, visitor: &mut impl FnMut(&mut Expr)) {
        self.each_child_mut(&mut |child| child.visit_mut(visitor));
        visitor(self);
    }

    /// The two sides of a comparison or another operator.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Binary(_, sides) => sides.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn each_child<'a>(&'a self, each: &mut dyn FnMut(&'a Expr)) {
        for_children!(&self.kind, each);
    }

    fn each_child_mut(&mut self, each: &mut dyn FnMut(&mut Expr)) {
        for_children!(&mut self.kind, each, mut);
    }
}
