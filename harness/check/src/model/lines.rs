//! Which of a provider's own lines a run reached.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Lines {
    /// By a file's path in its module, whether each line that has code was reached.
    pub files: BTreeMap<String, BTreeMap<u32, bool>>,
    pub functions: Vec<Function>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Function {
    pub name: String,
    pub file: String,
    /// Its first.
    pub line: u32,
    /// In lines that have code.
    pub size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LineCount {
    pub reached: usize,
    pub total: usize,
}

impl LineCount {
    pub fn of(lines: impl IntoIterator<Item = bool>) -> Self {
        lines.into_iter().fold(Self { reached: 0, total: 0 }, |count, is_reached| Self {
            reached: count.reached + usize::from(is_reached),
            total: count.total + 1,
        })
    }
}

impl Lines {
    pub fn count(&self) -> LineCount {
        LineCount::of(self.files.values().flat_map(BTreeMap::values).copied())
    }

    /// With those of another run of the same binary.
    pub fn joined(mut self, other: Self) -> Self {
        for (file, lines) in other.files {
            let ours = self.files.entry(file).or_default();
            lines.into_iter().for_each(|(line, seen)| *ours.entry(line).or_default() |= seen);
        }
        self
    }

    pub fn is_entered(&self, function: &Function) -> bool {
        self.files.get(&function.file).and_then(|lines| lines.get(&function.line)) == Some(&true)
    }

    /// The largest first.
    pub fn never_entered(&self) -> Vec<&Function> {
        let mut missed = Vec::from_iter(self.functions.iter().filter(|it| !self.is_entered(it)));
        missed.sort_by_key(|function| Reverse(function.size));
        missed
    }
}
