//! The evaluation of expressions, with HCL's treatment of unknown values.

mod access;
mod call;
mod operators;
mod repeat;
mod sensitivity;
mod template;

use cty::{Refinements, Text, Type, Value};

use super::{Access, Expr, ExprKind, Reference, SourceError, Span};
pub(super) use repeat::elements;
pub use sensitivity::Origin;
pub(super) use template::unknown_string;

/// About how many bytes of values one evaluation may make or pass around.
pub(super) const BUDGET_BYTES: usize = 256 << 20;

/// What one value or one step costs, apart from its text.
pub(super) const VALUE_BYTES: usize = 64;

/// Locals can wrap each other without end, and all that handles a value recurses.
const MAX_VALUE_DEPTH: usize = 256;

/// What an expression can see of the world.
pub trait Scope {
    fn lookup(&self, reference: &Reference) -> Result<Value, String>;

    /// Whether `unknown(v)` is unknown now.
    fn planning(&self) -> bool;

    fn call_provider(
        &self,
        provider: &str,
        function: &str,
        arguments: Vec<Value>,
    ) -> Result<Value, String>;

    fn read_file(&self, path: &str) -> Result<Vec<u8>, String>;

    /// The paths below a folder, of at most so many parts. None if there is no such folder.
    fn list_files(&self, _folder: &str, _depth: usize) -> Result<Vec<String>, String> {
        Err("a folder can't be read here".into())
    }

    /// Of a variable, a local, or an attribute of an object.
    fn origin(&self, _reference: &Reference, _attribute: Option<&str>) -> Origin<'_> {
        Origin::Plain
    }

    /// Hears of each call of a function, whose result may tell as much as its arguments.
    fn note_call(&self, _name: &str, _arguments: &[Value], _result: &Value) {}

    /// A lenient scope gives a value for the innermost expression that can't be evaluated.
    fn recover(&self, _error: &SourceError) -> Option<Value> {
        None
    }
}

/// A scope with nothing in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Constant;

impl Scope for Constant {
    fn lookup(&self, reference: &Reference) -> Result<Value, String> {
        Err(format!("`{reference}` can't be used here: the value must be a constant"))
    }

    fn planning(&self) -> bool {
        false
    }

    fn call_provider(&self, _: &str, _: &str, _: Vec<Value>) -> Result<Value, String> {
        Err("a provider's function can't be called here".into())
    }

    fn read_file(&self, _: &str) -> Result<Vec<u8>, String> {
        Err("a file can't be read here".into())
    }
}

pub fn evaluate(expr: &Expr, scope: &dyn Scope) -> Result<Value, SourceError> {
    Evaluator::new(scope).whole(expr)
}

type Evaluated = Result<Value, SourceError>;

pub(super) struct Evaluator<'a> {
    scope: &'a dyn Scope,
    /// The names that `for` expressions and dynamic blocks bind, the innermost last.
    bound: Vec<(Text, Value)>,
    /// None once it is overdrawn.
    budget: Option<usize>,
    /// Off where an error is caught, so that the scope hears only of those that count.
    recovers: bool,
    /// A template file sees its own variables and no others.
    in_template_file: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: &'a dyn Scope) -> Self {
        let budget = Some(BUDGET_BYTES);
        Self { scope, bound: Vec::new(), budget, recovers: true, in_template_file: false }
    }

    /// Evaluates an argument's whole expression. A literal there costs nothing unless it repeats.
    pub fn whole(&mut self, expr: &Expr) -> Evaluated {
        match &expr.kind {
            ExprKind::Literal(value) if self.bound.is_empty() => Ok(value.clone()),
            _ => self.value(expr),
        }
    }

    /// Evaluates to a value of the type, unknown perhaps but not null. `what` names it in errors.
    pub fn typed(&mut self, expr: &Expr, ty: &Type, what: &str) -> Evaluated {
        let value = self.value(expr)?;
        require(&value, ty, what, &expr.span)
    }

    pub fn with<T>(
        &mut self,
        names: impl IntoIterator<Item = (Text, Value)>,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.bound.len();
        self.bound.extend(names);
        let result = inside(self);
        self.bound.truncate(outer);
        result
    }

    pub fn spend_on_values(&mut self, count: usize, span: &Span) -> Result<(), SourceError> {
        self.spend(count.saturating_mul(VALUE_BYTES), span)
    }

    fn spend(&mut self, bytes: usize, span: &Span) -> Result<(), SourceError> {
        self.budget = self.budget.and_then(|left| left.checked_sub(bytes));
        self.budget.map(drop).ok_or_else(|| {
            let message = format!("this handles more than {} MiB of values", BUDGET_BYTES >> 20);
            SourceError::new(message, span).with_help("use smaller collections or fewer loops")
        })
    }

    /// Pays for a value as if it were copied: parts that are shared now are written out later.
    fn weigh(&mut self, value: &Value, depth: usize, span: &Span) -> Result<(), SourceError> {
        if depth > MAX_VALUE_DEPTH {
            let message = format!("this value is nested more than {MAX_VALUE_DEPTH} levels deep");
            return Err(SourceError::new(message, span));
        }
        let keys = value.entries().map_or(0, |map| map.iter().map(|(key, _)| key.len()).sum());
        self.spend(VALUE_BYTES + keys + value.as_str().map_or(0, str::len), span)?;
        value.children().try_for_each(|child| self.weigh(child, depth + 1, span))
    }

    fn weighed(&mut self, value: Value, span: &Span) -> Evaluated {
        self.weigh(&value, 0, span).map(|()| value)
    }

    fn value(&mut self, expr: &Expr) -> Evaluated {
        self.spend(VALUE_BYTES, &expr.span)?;
        self.dispatch(expr).or_else(|error| {
            let recovers = self.recovers && self.budget.is_some();
            recovers.then(|| self.scope.recover(&error)).flatten().ok_or(error)
        })
    }

    /// Evaluates something whose error may be ignored. An overdrawn budget may not.
    fn attempt(&mut self, expr: &Expr) -> Result<Evaluated, SourceError> {
        let recovers = std::mem::replace(&mut self.recovers, false);
        let result = self.value(expr);
        self.recovers = recovers;
        if self.budget.is_none() { result.map(Ok) } else { Ok(result) }
    }

    fn dispatch(&mut self, expr: &Expr) -> Evaluated {
        let span = &expr.span;
        match &expr.kind {
            ExprKind::Literal(value) => self.weighed(value.clone(), span),
            ExprKind::Tuple(items) => self.each(items).map(Value::tuple),
            ExprKind::Object(entries) => self.object(entries),
            ExprKind::Call { name, arguments, expand_last } => {
                call::call(self, name, arguments, *expand_last, span)
            }
            ExprKind::Variable(name) => self.variable(name, &[], span),
            ExprKind::Traversal(base, accesses) => match &base.kind {
                ExprKind::Variable(name) => self.variable(name, accesses, span),
                _ => self.value(base).and_then(|base| access::traverse(self, base, accesses, span)),
            },
            ExprKind::Unary(operator, operand) => operators::unary(self, *operator, operand),
            ExprKind::Binary(operator, operands) => {
                operators::binary(self, *operator, operands, span)
            }
            ExprKind::Conditional(parts) => operators::conditional(self, parts, span),
            ExprKind::For(repeat) => repeat::repeat(self, repeat),
            ExprKind::Template(parts) => template::template(self, parts),
        }
    }

    fn each(&mut self, items: &[Expr]) -> Result<Vec<Value>, SourceError> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.push(self.value(item)?);
        }
        Ok(values)
    }

    fn object(&mut self, written: &[(Expr, Expr)]) -> Evaluated {
        let mut entries = Vec::with_capacity(written.len());
        for (key, value) in written {
            let key = self.typed(key, &Type::String, "a key")?;
            let value = self.value(value)?;
            if let Value::String(key) = key {
                entries.push((key, value));
            }
        }
        Ok(if entries.len() == written.len() { Value::object(entries) } else { anything() })
    }

    fn variable(&mut self, name: &Text, accesses: &[Access], span: &Span) -> Evaluated {
        let (root, accesses) = match self.bound.iter().rfind(|(bound, _)| bound == name) {
            Some((_, value)) => (value.clone(), accesses),
            None if self.in_template_file => {
                let error = SourceError::new(format!("the template is given no `{name}`"), span);
                return Err(error.suggesting(name, self.bound.iter().map(|(n, _)| n.as_str())));
            }
            None => {
                let (reference, rest) = Reference::split(name, accesses);
                let root = self.scope.lookup(&reference).map_err(|message| {
                    let bound = self.bound.iter().map(|(name, _)| name.as_str());
                    SourceError::new(message, span).suggesting(name, bound)
                })?;
                (root, rest)
            }
        };
        let value = access::traverse(self, root, accesses, span)?;
        self.weighed(value, span)
    }
}

fn require(value: &Value, ty: &Type, what: &str, span: &Span) -> Evaluated {
    if value.is_null() {
        return Err(SourceError::new(format!("{what} can't be null"), span));
    }
    cty::convert(value, ty).map_err(|_| {
        SourceError::new(format!("{what} must be a {ty}, and this is {}", describe(value)), span)
    })
}

/// An unknown value of which not even the type is known.
pub(super) fn anything() -> Value {
    Value::unknown(Type::Dynamic)
}

/// An unknown value that won't be null.
pub(super) fn something(ty: Type) -> Value {
    match ty {
        Type::Dynamic => anything(),
        ty => Value::refined(ty, Refinements { not_null: true, ..Refinements::default() }),
    }
}

/// The sort of a value, for an error. Never the value, which may be sensitive.
pub(super) fn describe(value: &Value) -> &'static str {
    match value.ty() {
        _ if value.is_null() => "null",
        Type::String => "a string",
        Type::Number => "a number",
        Type::Bool => "a bool",
        Type::Dynamic => "unknown",
        Type::List(_) => "a list",
        Type::Set(_) => "a set",
        Type::Map(_) => "a map",
        Type::Tuple(_) => "a tuple",
        Type::Object(_) => "an object",
    }
}

/// A list of values that have one type. `empty` is the element type if there are none.
pub(super) fn list_of(items: Vec<Value>, empty: Type) -> Value {
    let element = items.first().map_or(empty, Value::ty);
    if items.iter().all(|item| item.ty() == element) {
        Value::list(element, items)
    } else {
        Value::tuple(items)
    }
}
