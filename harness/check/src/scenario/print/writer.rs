//! The layout of blocks, and the blocks of a configuration.

use std::fmt::Display;

use cty::{Path, Step, Value};

use super::expr::{assignments, render};
use super::literal::{constraint, quote};
use crate::model::Kind;
use crate::scenario::parse::{DECLARATION_WORDS, PROVIDER_WORDS};
use crate::scenario::{
    Access, Body, BodyBlock, Config, Declaration, Expr, ExprKind, IgnoreChanges, Meta,
    ProviderBlock,
};

pub(super) struct Writer {
    out: String,
    indent: usize,
    /// Arguments wait here until their run ends, to be lined up.
    pending: Vec<(String, String)>,
    /// Whether the innermost open block has nothing in it yet.
    is_empty: bool,
    after_block: bool,
}

impl Writer {
    pub fn text(indent: usize, write: impl FnOnce(&mut Self)) -> String {
        let (out, pending) = Default::default();
        let mut writer = Self { out, indent, pending, is_empty: true, after_block: false };
        write(&mut writer);
        writer.flush();
        writer.out
    }

    fn flush(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        if std::mem::take(&mut self.after_block) {
            self.out.push('\n');
        }
        self.out += &assignments(&std::mem::take(&mut self.pending), self.indent);
        self.is_empty = false;
    }

    /// An argument whose value is already HCL.
    pub fn word(&mut self, name: &str, value: impl Display) {
        self.pending.push((name.to_owned(), value.to_string()));
    }

    pub fn string(&mut self, name: &str, value: &str) {
        self.word(name, quote(value));
    }

    pub fn flag(&mut self, name: &str, set: bool) {
        if set {
            self.word(name, true);
        }
    }

    pub fn expr(&mut self, name: &str, value: &Expr) {
        self.word(name, render(value, self.indent));
    }

    pub fn optional(&mut self, name: &str, value: &Option<Expr>) {
        value.iter().for_each(|value| self.expr(name, value));
    }

    /// A list, unless it is empty.
    pub fn list(&mut self, name: &str, items: impl IntoIterator<Item = Expr>) {
        let items: Vec<_> = items.into_iter().collect();
        if !items.is_empty() {
            self.expr(name, &ExprKind::Tuple(items).into());
        }
    }

    pub fn block(&mut self, name: &str, labels: &[&str], write: impl FnOnce(&mut Self)) {
        self.flush();
        let margin = "  ".repeat(self.indent);
        self.out.extend([if self.is_empty { "" } else { "\n" }, &margin, name]);
        self.out.extend(labels.iter().map(|label| format!(" {}", quote(label))));
        self.out += " {\n";
        (self.is_empty, self.after_block) = (true, false);
        self.indent += 1;
        write(self);
        self.flush();
        self.indent -= 1;
        if self.is_empty {
            self.out.pop();
        } else {
            self.out += &margin;
        }
        self.out += "}\n";
        (self.is_empty, self.after_block) = (false, true);
    }

    pub fn body(&mut self, body: &Body) {
        self.part_of(body, |_| true);
    }

    fn part_of(&mut self, body: &Body, wanted: impl Fn(&str) -> bool) {
        for argument in body.arguments.iter().filter(|argument| wanted(&argument.name)) {
            self.expr(&argument.name, &argument.value);
        }
        body.blocks.iter().filter(|block| wanted(&block.name)).for_each(|block| self.nested(block));
    }

    /// Puts what core would take for its own into a `_` block.
    fn escaped_body(&mut self, body: &Body, reserved: &[&str]) {
        self.part_of(body, |name| !reserved.contains(&name));
        let arguments = body.arguments.iter().map(|argument| &argument.name);
        let mut names = arguments.chain(body.blocks.iter().map(|block| &block.name));
        if names.any(|name| reserved.contains(&name.as_str())) {
            self.block("_", &[], |out| out.part_of(body, |name| reserved.contains(&name)));
        }
    }

    fn nested(&mut self, block: &BodyBlock) {
        let Some(dynamic) = &block.dynamic else {
            let labels = block.labels.iter().filter_map(|label| label.as_literal()?.as_str());
            return self
                .block(&block.name, &labels.collect::<Vec<_>>(), |out| out.body(&block.body));
        };
        self.block("dynamic", &[&block.name], |out| {
            out.expr("for_each", &dynamic.for_each);
            if dynamic.iterator != block.name {
                out.word("iterator", &dynamic.iterator);
            }
            out.list("labels", block.labels.iter().cloned());
            out.block("content", &[], |out| out.body(&block.body));
        });
    }

    pub fn provider(&mut self, provider: &ProviderBlock) {
        self.block("provider", &[&provider.name.name], |out| {
            provider.name.alias.iter().for_each(|alias| out.string("alias", alias));
            out.escaped_body(&provider.body, PROVIDER_WORDS);
        });
    }

    pub fn config(&mut self, config: &Config) {
        for variable in &config.variables {
            self.block("variable", &[&variable.name], |out| {
                out.optional("type", &variable.ty.as_ref().map(constraint));
                out.optional("default", &variable.default);
                out.flag("sensitive", variable.sensitive);
            });
        }
        if !config.locals.is_empty() {
            self.block("locals", &[], |out| {
                config.locals.iter().for_each(|local| out.expr(&local.name, &local.value));
            });
        }
        for (provider, body) in &config.provider_meta {
            self.block("provider_meta", &[provider], |out| out.body(body));
        }
        config.objects.iter().for_each(|object| self.declaration(object));
        for output in &config.outputs {
            self.block("output", &[&output.name], |out| out.expr("value", &output.value));
        }
    }

    pub fn declaration(&mut self, declaration: &Declaration) {
        let Declaration { address, body, meta, .. } = declaration;
        let keyword = address.subject.kind.name().replace('-', "_");
        self.block(&keyword, &[&address.subject.name, &address.name], |out| {
            meta.provider.iter().for_each(|provider| out.word("provider", provider));
            out.optional("count", &meta.count);
            out.optional("for_each", &meta.for_each);
            let dependencies = meta.depends_on.iter().map(|(address, _)| address.to_string());
            out.list("depends_on", dependencies.map(|address| Expr::path(&address, &[])));
            out.optional("limit", &meta.limit);
            out.optional("include_resource", &meta.include_resource);
            if matches!(address.subject.kind, Kind::List | Kind::Action) {
                out.block("config", &[], |out| out.body(body));
            } else {
                out.escaped_body(body, DECLARATION_WORDS);
            }
            if !Self::text(0, |probe| probe.lifecycle(meta)).is_empty() {
                out.block("lifecycle", &[], |out| out.lifecycle(meta));
            }
        });
    }

    fn lifecycle(&mut self, meta: &Meta) {
        self.flag("create_before_destroy", meta.create_before_destroy);
        self.flag("prevent_destroy", meta.prevent_destroy);
        match &meta.ignore_changes {
            IgnoreChanges::None => {}
            IgnoreChanges::All => self.word("ignore_changes", "all"),
            IgnoreChanges::Paths(paths) => {
                self.list("ignore_changes", paths.iter().filter_map(path))
            }
        }
        self.list("replace_triggered_by", meta.replace_triggered_by.iter().cloned());
        for (name, conditions) in
            [("precondition", &meta.preconditions), ("postcondition", &meta.postconditions)]
        {
            for (condition, message) in conditions {
                self.block(name, &[], |out| {
                    out.expr("condition", condition);
                    out.expr("error_message", message);
                });
            }
        }
    }
}

/// Ends at a set, whose elements can't be named.
fn path(path: &Path) -> Option<Expr> {
    let [Step::Attribute(root), rest @ ..] = path.0.as_slice() else { return None };
    let accesses = rest.iter().map_while(|step| match step {
        Step::Attribute(name) => Some(Access::Attribute(name.clone())),
        Step::Index(index) => Some(Access::Index(Value::int(*index).into())),
        Step::Key(key) => Some(Access::Index(Value::String(key.clone()).into())),
        Step::SetElement => None,
    });
    Some(ExprKind::Traversal(Box::new(Expr::path(root, &[])), accesses.collect()).into())
}
