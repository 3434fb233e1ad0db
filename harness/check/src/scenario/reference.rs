//! What expressions refer to.

use std::fmt;

use cty::Text;

use super::ast::declared_kind;
use super::{Access, Address, Body, Declaration, Expr, ExprKind, ForOutput, Span};
use crate::model::{Kind, Subject};

/// Names that are no resource type, even with an attribute after them.
const RESERVED_NAMES: [&str; 9] =
    ["self", "request", "result", "subject", "reply", "output", "settings", "terraform", "module"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reference {
    Variable(Text),
    Local(Text),
    Object(Address),
    CountIndex,
    EachKey,
    EachValue,
    /// `path.module` and the like.
    Path(Text),
    /// `self`, `result`, `subject`, `reply`, `terraform`, `module`, or any name that stands alone.
    Name(Text),
}

impl Reference {
    /// The reference at the start of a traversal, and the accesses that are left.
    pub(super) fn split<'a>(root: &Text, accesses: &'a [Access]) -> (Self, &'a [Access]) {
        let name = |position: usize| match accesses.get(position)? {
            Access::Attribute(name) => Some(name.clone()),
            Access::Index(key) => key.as_literal()?.as_str().map(Text::from),
            Access::Splat => None,
        };
        let object = |kind, type_name, name| {
            Self::Object(Address { subject: Subject { kind, name: type_name }, name })
        };
        let alone = || (Self::Name(root.clone()), 0);
        let (reference, used) = match (root.as_str(), name(0)) {
            (_, None) => alone(),
            ("var", Some(name)) => (Self::Variable(name), 1),
            ("local", Some(name)) => (Self::Local(name), 1),
            ("path", Some(name)) => (Self::Path(name), 1),
            ("count", Some(name)) if &*name == "index" => (Self::CountIndex, 1),
            ("each", Some(name)) if &*name == "key" => (Self::EachKey, 1),
            ("each", Some(name)) if &*name == "value" => (Self::EachValue, 1),
            ("count" | "each", _) => alone(),
            (reserved, _) if RESERVED_NAMES.contains(&reserved) => alone(),
            (keyword, Some(first)) => match (declared_kind(keyword), name(1)) {
                (Some(kind), Some(second)) => (object(kind, first, second), 2),
                (Some(_), None) => alone(),
                (None, _) => (object(Kind::Resource, root.clone(), first), 1),
            },
        };
        (reference, &accesses[used..])
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "var.{name}"),
            Self::Local(name) => write!(f, "local.{name}"),
            Self::Object(address) => address.fmt(f),
            Self::CountIndex => f.write_str("count.index"),
            Self::EachKey => f.write_str("each.key"),
            Self::EachValue => f.write_str("each.value"),
            Self::Path(name) => write!(f, "path.{name}"),
            Self::Name(name) => name.fmt(f),
        }
    }
}

impl Expr {
    /// In the order written, without the names that `for` binds.
    pub fn references(&self) -> Vec<(Reference, Span)> {
        let mut search = Search::default();
        search.expr(self);
        search.found
    }

    /// The names that pick from a value, as `b` and `c` do in `local.a.b.c`.
    pub fn picked_keys_mut(&mut self) -> Vec<&mut Text> {
        let own_names = self.traversal().map_or(0, |(root, _)| match root.as_str() {
            keyword if declared_kind(keyword).is_some() => 2,
            "var" | "local" | "output" => 1,
            // A type has its provider as a prefix, unlike the name that a `for` binds.
            other => usize::from(other.contains('_')),
        });
        let ExprKind::Traversal(_, accesses) = &mut self.kind else { return Vec::new() };
        let keys = accesses.iter_mut().skip(own_names).filter_map(|access| match access {
            Access::Attribute(name) => Some(name),
            _ => None,
        });
        keys.collect()
    }
}

impl Body {
    pub fn references(&self) -> Vec<(Reference, Span)> {
        let mut search = Search::default();
        search.body(self);
        search.found
    }
}

impl Declaration {
    /// Those of the body and of the meta-arguments, `depends_on` included.
    pub fn references(&self) -> Vec<(Reference, Span)> {
        let meta = &self.meta;
        let mut search = Search::default();
        search.body(&self.body);
        let single = [&meta.count, &meta.for_each, &meta.limit, &meta.include_resource];
        let conditions = meta.preconditions.iter().chain(&meta.postconditions);
        (single.into_iter().flatten())
            .chain(&meta.replace_triggered_by)
            .chain(conditions.flat_map(|(condition, message)| [condition, message]))
            .for_each(|expr| search.expr(expr));
        for (address, span) in &meta.depends_on {
            search.found.push((Reference::Object(address.clone()), span.clone()));
        }
        search.found
    }
}

#[derive(Default)]
struct Search {
    bound: Vec<Text>,
    found: Vec<(Reference, Span)>,
}

impl Search {
    fn root(&mut self, name: &Text, accesses: &[Access], span: &Span) {
        if !self.bound.contains(name) {
            self.found.push((Reference::split(name, accesses).0, span.clone()));
        }
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Variable(name) => self.root(name, &[], &expr.span),
            ExprKind::Traversal(base, accesses) => {
                match &base.kind {
                    ExprKind::Variable(name) => self.root(name, accesses, &expr.span),
                    _ => self.expr(base),
                }
                for access in accesses {
                    if let Access::Index(key) = access {
                        self.expr(key);
                    }
                }
            }
            ExprKind::For(repeat) => {
                self.expr(&repeat.collection);
                let outer = self.bound.len();
                self.bound.extend(repeat.key_name.iter().chain([&repeat.value_name]).cloned());
                if let ForOutput::Object { key, .. } = &repeat.output {
                    self.expr(key);
                }
                self.expr(&repeat.value);
                repeat.condition.iter().for_each(|condition| self.expr(condition));
                self.bound.truncate(outer);
            }
            _ => expr.each_child(&mut |child| self.expr(child)),
        }
    }

    fn body(&mut self, body: &Body) {
        body.arguments.iter().for_each(|argument| self.expr(&argument.value));
        for block in &body.blocks {
            let outer = self.bound.len();
            if let Some(dynamic) = &block.dynamic {
                self.expr(&dynamic.for_each);
                self.bound.push(dynamic.iterator.clone());
            }
            block.labels.iter().for_each(|label| self.expr(label));
            self.body(&block.body);
            self.bound.truncate(outer);
        }
    }
}
