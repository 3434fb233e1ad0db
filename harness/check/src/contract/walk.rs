//! The state of a check as it descends into a value, and the checks that all replies share.

use cty::{Path, Step, Value};

use super::secrets::{Place, public_path};
use super::show::{shorten, show, show_both};
use super::values::elements;
use super::{ONLY_LOGGED, Rule, Violation};
use crate::model::schema::Block;

/// One reply's violations beyond this many add nothing but cost.
const MAX_VIOLATIONS: usize = 200;
const MAX_TYPE_ERROR_WIDTH: usize = 200;

pub struct Walk<'a> {
    root: &'a Block,
    path: Path,
    found: Vec<Violation>,
    /// Faults are counted, and not described.
    silent: bool,
    faults: usize,
    limit: usize,
}

impl<'a> Walk<'a> {
    /// Runs a check and gives what it found, with core's summary for it.
    pub fn run(root: &'a Block, core_says: &str, check: impl FnOnce(&mut Self)) -> Vec<Violation> {
        let mut walk = Self::new(root, false, MAX_VIOLATIONS);
        check(&mut walk);
        for violation in walk.found.iter_mut().filter(|it| it.rule != Rule::ValueCrashesCore) {
            violation.core_says = Some(core_says.to_owned());
        }
        walk.found
    }

    fn new(root: &'a Block, silent: bool, limit: usize) -> Self {
        Self { root, path: Path::default(), found: Vec::new(), silent, faults: 0, limit }
    }

    /// Counts the faults that a check would report, up to a limit.
    pub fn trial(&self, limit: usize, check: impl FnOnce(&mut Self)) -> usize {
        let mut walk = Self::new(self.root, true, limit);
        check(&mut walk);
        walk.faults
    }

    pub fn is_silent(&self) -> bool {
        self.silent
    }

    pub fn within(&mut self, step: Step, check: impl FnOnce(&mut Self)) {
        if self.faults < self.limit {
            self.path.0.push(step);
            check(self);
            self.path.0.pop();
        }
    }

    /// Records a fault at the current place. The violation is given back unless it was dropped.
    pub fn report(
        &mut self,
        rule: Rule,
        message: impl FnOnce(&Self) -> String,
    ) -> Option<&mut Violation> {
        self.faults += 1;
        if self.silent || self.faults > self.limit {
            return None;
        }
        let violation = Violation::new(rule, message(self)).at(public_path(self.root, &self.path));
        if self.found.last() == Some(&violation) {
            return None;
        }
        self.found.push(violation);
        self.found.last_mut()
    }

    pub fn show(&self, value: &Value) -> String {
        show(Place::of(self.root, &self.path), value)
    }

    /// Shows an element of the collection at the current place.
    pub fn show_element(&self, value: &Value) -> String {
        show(Place::of(self.root, &self.path).enter(&Step::SetElement), value)
    }

    pub fn show_both(&self, a: &Value, b: &Value) -> (String, String) {
        show_both(Place::of(self.root, &self.path), a, b)
    }

    pub fn is_secret(&self) -> bool {
        Place::of(self.root, &self.path).secret
    }

    /// Reports each part of a value that is at fault.
    fn report_each(&mut self, value: &Value, is_fault: fn(&Value) -> bool, rule: Rule, text: &str) {
        if is_fault(value) {
            self.report(rule, |_| text.to_owned());
        }
        for (step, item) in elements(value) {
            self.within(step, |walk| walk.report_each(item, is_fault, rule, text));
        }
    }
}

pub fn wrong_type(block: &Block, value: &Value, rule: Rule, core_says: &str) -> Vec<Violation> {
    Walk::run(block, core_says, |walk| {
        for error in value.ty().conformance(block.ty()) {
            walk.path = error.path;
            let problem = shorten(&error.message, MAX_TYPE_ERROR_WIDTH);
            walk.report(rule, |_| format!("returned a value of the wrong type: {problem}"));
        }
    })
}

pub fn unknowns(block: &Block, value: &Value, rule: Rule, core_says: &str) -> Vec<Violation> {
    Walk::run(block, core_says, |walk| {
        walk.report_each(value, |part| !part.is_known(), rule, "returned an unknown value");
    })
}

pub fn infinities(block: &Block, value: &Value) -> Vec<Violation> {
    Walk::run(block, "cannot serialize infinity as JSON", |walk| {
        let message = "returned an infinite number, which cannot be saved";
        walk.report_each(value, is_infinite, Rule::StateUnsaveable, message);
    })
}

pub fn holds_infinity(value: &Value) -> bool {
    is_infinite(value) || value.children().any(holds_infinity)
}

fn is_infinite(value: &Value) -> bool {
    value.as_number().is_some_and(|number| number.is_infinite())
}

/// The violations of a reply so far. Once one of them stops core, later checks don't run.
pub struct Verdict(pub Vec<Violation>);

impl Verdict {
    pub fn stops_core(&self) -> bool {
        self.0.iter().any(Violation::stops_core)
    }

    pub fn then(mut self, check: impl FnOnce() -> Vec<Violation>) -> Self {
        if !self.stops_core() {
            self.0.extend(check());
        }
        self
    }
}

/// Marks what core only logs when the reply is the legacy SDK's. It crashes all the same.
pub fn tolerated_if(legacy: bool, found: Vec<Violation>) -> Vec<Violation> {
    amended(found, |violation| {
        if legacy && violation.rule != Rule::ValueCrashesCore {
            violation.legacy = true;
            violation.core_says = Some(ONLY_LOGGED.to_owned());
        }
    })
}

/// Changes each of some violations.
pub fn amended(mut found: Vec<Violation>, amend: impl Fn(&mut Violation)) -> Vec<Violation> {
    found.iter_mut().for_each(amend);
    found
}
