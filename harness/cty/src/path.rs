//! Places inside a value.

use std::fmt;

use crate::Text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Attribute(Text),
    /// An element of a list or tuple.
    Index(i64),
    /// An element of a map.
    Key(Text),
    /// Some element of a set, which has no address of its own.
    SetElement,
}

impl Step {
    pub(crate) fn index(position: usize) -> Self {
        Self::Index(position as i64)
    }
}

/// The steps from a root value to one inside it. Shown as `rule[0].tags["a"]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(pub Vec<Step>);

impl Path {
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn join(&self, step: Step) -> Self {
        let mut path = self.clone();
        path.0.push(step);
        path
    }

    /// The attribute names alone, as in `rule.tags`.
    pub fn without_indexes(&self) -> Self {
        let attributes = self.0.iter().filter(|step| matches!(step, Step::Attribute(_)));
        Self(attributes.cloned().collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Attribute(name) if position == 0 => write!(f, "{name}")?,
                Step::Attribute(name) => write!(f, ".{name}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) => write!(f, "[{key:?}]")?,
                Step::SetElement => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}
