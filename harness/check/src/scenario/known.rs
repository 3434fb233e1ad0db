//! What a configuration's expressions come to before anything is played.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use cty::Value;

use super::{Address, Config, Declaration, Expr, Reference, Scope, evaluate};

/// Locals that refer to each other more deeply count as not known.
const MAX_DEPTH: usize = 32;

pub type FileReader<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

type FolderReader<'a> = &'a dyn Fn(&str, usize) -> Result<Vec<String>, String>;

/// A scope of variables, locals and files, without any object.
#[derive(Clone)]
pub struct Known<'a, 'r> {
    objects: &'a [Declaration],
    definitions: BTreeMap<Reference, &'a Expr>,
    read: FileReader<'r>,
    list: Option<FolderReader<'r>>,
    values: RefCell<BTreeMap<Reference, Option<Value>>>,
    depth: Cell<usize>,
}

impl<'a, 'r> Known<'a, 'r> {
    pub fn new(config: &'a Config, read: FileReader<'r>) -> Self {
        let variables = config.variables.iter().filter_map(|variable| {
            Some((Reference::Variable(variable.name.clone()), variable.default.as_ref()?))
        });
        let locals = config.locals.iter().map(|it| (Reference::Local(it.name.clone()), &it.value));
        let definitions = variables.chain(locals).collect();
        Self {
            objects: &config.objects,
            definitions,
            read,
            list: None,
            values: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    /// What is written for a variable or a local.
    pub fn definition(&self, reference: &Reference) -> Option<&'a Expr> {
        self.definitions.get(reference).copied()
    }

    /// What is written for the `input` of a block such as `terraform_data`, which passes it on.
    pub fn input_of(&self, address: &Address) -> Option<&'a Expr> {
        let object = self.objects.iter().find(|object| object.address == *address)?;
        Some(&object.body.argument("input")?.value)
    }

    pub fn value(&self, expr: &Expr) -> Option<Value> {
        evaluate(expr, self).ok().filter(Value::is_wholly_known)
    }

    pub fn value_with_folders(&self, expr: &Expr, list: FolderReader<'_>) -> Option<Value> {
        Known { list: Some(list), ..self.clone() }.value(expr)
    }
}

impl Scope for Known<'_, '_> {
    fn lookup(&self, reference: &Reference) -> Result<Value, String> {
        if let Reference::Path(_) = reference {
            return Ok(Value::string("."));
        }
        let cached = self.values.borrow().get(reference).cloned();
        let value = cached.unwrap_or_else(|| {
            let definition = self.definition(reference).filter(|_| self.depth.get() < MAX_DEPTH)?;
            // This also ends a circle.
            self.values.borrow_mut().insert(reference.clone(), None);
            self.depth.set(self.depth.get() + 1);
            let value = self.value(definition);
            self.depth.set(self.depth.get() - 1);
            self.values.borrow_mut().insert(reference.clone(), value.clone());
            value
        });
        value.ok_or_else(|| format!("`{reference}` is not known yet"))
    }

    fn planning(&self) -> bool {
        true
    }

    fn call_provider(&self, _: &str, function: &str, _: Vec<Value>) -> Result<Value, String> {
        Err(format!("the result of `{function}` is not known yet"))
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>, String> {
        (self.read)(path)
    }

    fn list_files(&self, folder: &str, depth: usize) -> Result<Vec<String>, String> {
        self.list.ok_or("no folder is read yet")?(folder, depth)
    }
}
