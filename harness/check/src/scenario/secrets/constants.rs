//! The secrets of a block that is folded to constants as it is read.

use std::cell::RefCell;

use cty::Value;

use crate::model::secrets::Redactor;
use crate::scenario::formula::any_request;
use crate::scenario::{Body, Constant, Reference, Scope, evaluate};

/// What `sensitive(..)` is given in the body, and what functions make of that.
pub(in crate::scenario) fn marked_in(body: &Body) -> Redactor {
    let listener = Listener::default();
    let mut bodies = vec![body];
    while let Some(body) = bodies.pop() {
        // Whoever reads the argument reports its mistakes.
        body.arguments.iter().for_each(|argument| _ = evaluate(&argument.value, &listener));
        bodies.extend(body.blocks.iter().map(|block| &block.body));
    }
    listener.0.into_inner()
}

#[derive(Default)]
struct Listener(RefCell<Redactor>);

impl Scope for Listener {
    fn lookup(&self, reference: &Reference) -> Result<Value, String> {
        if reference.to_string() == "request" {
            Ok(any_request())
        } else {
            Constant.lookup(reference)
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

    fn note_call(&self, name: &str, arguments: &[Value], result: &Value) {
        self.0.borrow_mut().learn_from_call(name, arguments, result);
    }
}
