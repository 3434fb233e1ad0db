//! Where the secrets of a file are written.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use cty::Value;
use parking_lot::Mutex;

use crate::model::Redactor;
use crate::scenario::{Source, Span, Written};

/// Where secrets are written. One that is too short to look for is still known by its place.
///
/// The parts of a file each count bytes from their own start, so a source goes by its address.
#[derive(Default)]
pub struct SecretPlaces(HashMap<(usize, Range<usize>), (Arc<Source>, Value)>);

impl SecretPlaces {
    pub fn add(&mut self, written: Vec<Written<'_>>) {
        for Written { expr, value, .. } in written {
            if let Some((source, range)) = &expr.span.0 {
                self.0.insert((Arc::as_ptr(source).addr(), range.clone()), (source.clone(), value));
            }
        }
    }

    pub fn at(&self, span: &Span) -> Option<&Value> {
        let (source, range) = span.0.as_ref()?;
        Some(&self.0.get(&(Arc::as_ptr(source).addr(), range.clone()))?.1)
    }
}

pub struct FileSecrets {
    /// Also knows the secrets of the stage.
    pub redactor: Redactor,
    pub places: SecretPlaces,
}

/// Each file is searched once.
pub type SearchedFiles = Mutex<Vec<(Arc<Source>, Arc<FileSecrets>)>>;
