//! The formats of `--report`.

use std::str::FromStr;

use super::{html, json, junit, lines, markdown, sarif};
use crate::model::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Junit,
    Sarif,
    Markdown,
    Html,
    Lcov,
}

impl Format {
    pub const ALL: &[Self] =
        &[Self::Json, Self::Junit, Self::Sarif, Self::Markdown, Self::Html, Self::Lcov];

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Junit => "junit",
            Self::Sarif => "sarif",
            Self::Markdown => "markdown",
            Self::Html => "html",
            Self::Lcov => "lcov",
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
        Format::Json => json::safe(report),
        Format::Junit => junit::render(report),
        Format::Sarif => sarif::render(report),
        Format::Markdown => markdown::render(report),
        Format::Html => html::render(report),
        Format::Lcov => report.lines.as_ref().map(lines::lcov).unwrap_or_default(),
    }
}
