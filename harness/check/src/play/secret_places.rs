//! Where the secrets of a file are written.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use cty::Value;
use parking_lot::Mutex;

use crate::model::Redactor;
use crate::scenario::{Source, Span, Written};

/// Where secrets are written. One that is too short to look for is still known by its place.
#[derive(Default)]
pub struct SecretPlaces(HashMap<PathBuf, HashMap<Range<usize>, Value>>);

impl SecretPlaces {
    pub fn add(&mut self, written: Vec<Written<'_>>) {
        for Written { expr, value, .. } in written {
            if let Some((source, range)) = &expr.span.0 {
                self.0.entry(source.path.clone()).or_default().insert(range.clone(), value);
            }
        }
    }

    pub fn at(&self, span: &Span) -> Option<&Value> {
        let (source, range) = span.0.as_ref()?;
        self.0.get(&source.path)?.get(range)
    }
}

pub struct FileSecrets {
    /// Also knows the secrets of the stage.
    pub redactor: Redactor,
    pub places: SecretPlaces,
}

/// Each file is searched once.
pub type SearchedFiles = Mutex<Vec<(Arc<Source>, Arc<FileSecrets>)>>;
