//! The scenario language: HCL in, HCL out, and the evaluation of expressions.

mod ast;
mod body;
mod decode;
mod eval;
mod expr;
mod formula;
mod functions;
mod known;
mod parse;
mod print;
mod reference;
mod secrets;
mod source;
mod syntax;
mod unused;
mod visit;

pub use ast::*;
pub use decode::decode;
pub use eval::{Constant, Origin, Scope, evaluate};
pub use expr::{Access, BinaryOperator, Expr, ExprKind, For, ForOutput, UnaryOperator};
pub use known::{FileReader, Known};
pub use parse::{Module, Settings, parse_module, parse_scenarios, parse_settings};
#[cfg(test)]
pub use print::print_body;
pub use print::{print_config, print_expr, print_provider, print_scenario, print_settings};
pub use reference::Reference;
pub use secrets::{SecretSearch, Written};
pub use source::{Source, SourceError, Span};
pub use syntax::parse_expr;

#[cfg(test)]
mod tests;
pub use unused::drop_unused_values;
