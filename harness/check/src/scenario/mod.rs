//! The scenario language: HCL in, HCL out, and the evaluation of expressions.

mod ast;
mod expr;
mod source;

pub use ast::*;
pub use expr::{Expr, ExprKind};
pub use source::{Source, SourceError, Span};
