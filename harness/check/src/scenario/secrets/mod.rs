//! Finds where a scenario's secrets are written: in the places that take one, and in all the
//! variables, locals and collections that feed those.

mod constants;
mod flow;
mod places;

use cty::{Text, Value};

use super::{Expr, FileReader, Known, Scenario, Span};
use crate::model::Subject;
use crate::model::schema::Block;
pub(super) use constants::marked_in;

/// An expression that gives a secret, or a part of one.
pub struct Written<'a> {
    pub expr: &'a Expr,
    /// Unknown for what is read from a file that only playing can name.
    pub value: Value,
    /// Its own, or that of the template which it is a part of.
    pub span: &'a Span,
}

#[derive(Clone, Copy)]
pub struct SecretSearch<'a> {
    /// Gives the schema of a type, or of a provider's block.
    pub schemas: &'a dyn Fn(&Subject) -> Option<&'a Block>,
    /// Is called only for files that secrets come from.
    pub read: FileReader<'a>,
    /// Takes all that a `provider` block is given for a secret.
    pub whole_providers: bool,
}

impl SecretSearch<'_> {
    /// What we made up has no place in a file, and is passed over.
    pub fn in_scenario<'s>(&self, scenario: &'s Scenario) -> Vec<Written<'s>> {
        let mut flow = flow::Flow::default();
        for step in &scenario.steps {
            let leads = places::leads(self, &scenario.providers, step);
            if !leads.is_empty() {
                flow.follow(leads, &Known::new(&step.config, self.read));
            }
        }
        flow.found
    }
}

/// The names that lead into a value. One that is absent stands for any element.
type Route = Vec<Option<Text>>;

/// A name that stands for each element of a collection in turn.
#[derive(Clone)]
struct Iteration<'s> {
    name: Text,
    collection: &'s Expr,
    /// As `each` and a dynamic block's iterator have `key` and `value`.
    is_pair: bool,
}

/// An expression of which the part at `route` is a secret.
struct Lead<'s> {
    expr: &'s Expr,
    route: Route,
    span: &'s Span,
    /// Whether the keys of that part are secret too. Those of a document are only its form.
    with_keys: bool,
    iterations: Vec<Iteration<'s>>,
}
