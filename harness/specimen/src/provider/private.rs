//! A resource's private bytes, which say where its state came from.

use bytes::Bytes;
use proto::v6::Diagnostic;

use super::wire::Problem;

pub const PLANNED: Bytes = Bytes::from_static(br#"{"origin":"plan"}"#);
pub const PLANNED_CREATE: Bytes = Bytes::from_static(br#"{"origin":"create plan"}"#);
pub const PLANNED_DESTROY: Bytes = Bytes::from_static(br#"{"origin":"destroy plan"}"#);
pub const APPLIED: Bytes = Bytes::from_static(br#"{"origin":"apply"}"#);
pub const IMPORTED: Bytes = Bytes::from_static(br#"{"origin":"import"}"#);
pub const MOVED: Bytes = Bytes::from_static(br#"{"origin":"move"}"#);

/// The bytes to keep. Nothing depends on them, so junk is dropped with a warning.
pub fn check(private: &Bytes) -> (Bytes, Vec<Diagnostic>) {
    let known = [PLANNED, PLANNED_CREATE, PLANNED_DESTROY, APPLIED, IMPORTED, MOVED];
    if private.is_empty() || known.contains(private) {
        return (private.clone(), Vec::new());
    }
    let problem = Problem::new("Damaged private state", "It can't be read, and is dropped.");
    (Bytes::new(), vec![problem.warning()])
}
