//! `expect` blocks.

use super::api::request_pattern;
use super::fields::{Fields, choice, entries, items, regex, rule_id, string};
use super::{Parsed, address};
use crate::scenario::{Change, Expect, Expr, Pattern};

pub(super) fn expect(mut fields: Fields) -> Parsed<Expect> {
    let action = |key: &Expr, value: &Expr| {
        let change = choice(value, "action", &Change::ALL, Change::name)?;
        Ok((address::instance(key)?, change, key.span.clone()))
    };
    let pattern = |expr: &Expr| Ok(Pattern { regex: regex(expr)?, span: expr.span.clone() });
    let request = |it: &Expr| Ok((request_pattern(&string(it)?, &it.span)?, it.span.clone()));
    let expect = Expect {
        actions: fields.read("actions", |all| entries(all, action))?.unwrap_or_default(),
        that: fields.expr("that").map(items).unwrap_or_default(),
        errors: fields.list("error", pattern)?,
        warnings: fields.list("warning", pattern)?,
        findings: fields.list("finding", |id| Ok((rule_id(id)?, id.span.clone())))?,
        requests: fields.list("requests", request)?,
    };
    fields.finish().map(|()| expect)
}
