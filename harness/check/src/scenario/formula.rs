//! A reply's `body` or `json` that refers to the request.

use std::sync::Arc;

use cty::{Type, Value};

use super::{Constant, Expr, ExprKind, Reference, Scope, SourceError, evaluate, print_expr};
use crate::model::script::Formula;
use crate::model::secrets::signs::is_secret_name;

const REQUEST: &str = "request";

#[derive(Clone, Debug)]
pub(super) struct BodyFormula {
    pub expr: Expr,
    pub is_json: bool,
}

struct WithRequest<'a>(&'a Value);

impl Scope for WithRequest<'_> {
    fn lookup(&self, reference: &Reference) -> Result<Value, String> {
        match reference {
            Reference::Name(name) if name.as_str() == REQUEST => Ok(self.0.clone()),
            _ => Err(format!(
                "`{reference}` can't be used here: a reply has only `request` and the locals of its file and scenario"
            )),
        }
    }

    fn planning(&self) -> bool {
        Constant.planning()
    }

    fn call_provider(&self, owner: &str, name: &str, given: Vec<Value>) -> Result<Value, String> {
        Constant.call_provider(owner, name, given)
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>, String> {
        Constant.read_file(path)
    }
}

pub(super) fn uses_request(expr: &Expr) -> bool {
    expr.references()
        .iter()
        .any(|(it, _)| matches!(it, Reference::Name(name) if name.as_str() == REQUEST))
}

/// What a request is before one has come.
pub(super) fn any_request() -> Value {
    let texts = ["method", "url", "path", "body"].map(|name| (name, Value::unknown(Type::String)));
    Value::object(
        texts
            .into_iter()
            .chain(["headers", "json"].map(|name| (name, Value::unknown(Type::Dynamic)))),
    )
}

impl BodyFormula {
    /// The body with null for what comes from the request. Mistakes show here already.
    pub fn outline(&self) -> Result<String, SourceError> {
        let value = evaluate(&self.expr, &WithRequest(&any_request()))?.unknown_as_null();
        Ok(self.text_of(&value).unwrap_or_default())
    }

    fn text_of(&self, value: &Value) -> Result<String, String> {
        if self.is_json {
            let encoded = cty::json::encode_untyped(value).map_err(|why| why.to_string())?;
            return Ok(String::from_utf8_lossy(&encoded).into_owned());
        }
        let text =
            cty::convert(value, &Type::String).ok().and_then(|it| Some(it.as_str()?.to_owned()));
        text.ok_or_else(|| "`body` is no string".to_owned())
    }
}

impl Formula for BodyFormula {
    fn body(&self, request: &Value) -> Result<String, String> {
        self.text_of(&evaluate(&self.expr, &WithRequest(request)).map_err(|error| error.message)?)
    }

    fn source(&self) -> (&'static str, String) {
        (if self.is_json { "json" } else { "body" }, print_expr(&self.expr))
    }

    fn with_constants(&self, change: &mut dyn FnMut(&Value, bool) -> Value) -> Arc<dyn Formula> {
        let mut changed = self.clone();
        let mut change_in = |expr: &mut Expr, is_secret| {
            if let ExprKind::Literal(value) = &mut expr.kind {
                *value = change(value, is_secret);
            }
        };
        changed.expr.visit_mut(&mut |expr| {
            change_in(expr, false);
            let ExprKind::Object(entries) = &mut expr.kind else { return };
            let is_secret =
                |key: &Expr| key.as_literal().and_then(Value::as_str).is_some_and(is_secret_name);
            entries
                .iter_mut()
                .filter(|(key, _)| is_secret(key))
                .for_each(|(_, it)| it.visit_mut(&mut |inner| change_in(inner, true)));
        });
        Arc::new(changed)
    }
}
