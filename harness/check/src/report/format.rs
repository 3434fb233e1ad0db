//! The formats of `--report`.

use std::str::FromStr;

use super::json;
use crate::model::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
}

impl Format {
    pub const ALL: &[Self] = &[Self::Json];

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
        }
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|format| format.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|format| format.name()).collect();
            format!("`{name}` is no report format; the formats are: {}", names.join(", "))
        })
    }
}

pub fn render(format: Format, report: &Report) -> String {
    match format {
        Format::Json => json::render(report),
    }
}
