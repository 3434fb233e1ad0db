//! What users have a type do.

use serde::{Deserialize, Serialize};

use super::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    Create,
    Read,
    Update,
    Delete,
    Import,
    Open,
    Call,
    List,
    Invoke,
    Write,
}

impl Operation {
    /// Those that a type of this kind can have.
    pub fn of(kind: Kind) -> &'static [Self] {
        match kind {
            Kind::Provider => &[],
            Kind::Resource => &[Self::Create, Self::Read, Self::Update, Self::Delete, Self::Import],
            Kind::Data => &[Self::Read],
            Kind::Ephemeral => &[Self::Open],
            Kind::Function => &[Self::Call],
            Kind::List => &[Self::List],
            Kind::Action => &[Self::Invoke],
            Kind::StateStore => &[Self::Write],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Read => "read",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::Import => "import",
            Self::Open => "open",
            Self::Call => "call",
            Self::List => "list",
            Self::Invoke => "invoke",
            Self::Write => "write",
        }
    }
}
