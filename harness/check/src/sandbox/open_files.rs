//! The limit on open files. Each job takes a dozen or more, and shells start with few.

use std::sync::OnceLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// macOS refuses more than this, whatever its hard limit says.
const PORTABLE_LIMIT: u64 = 10_240;

static ORIGINAL: OnceLock<Option<u64>> = OnceLock::new();

/// Raises this process's soft limit as far as the system allows.
pub fn raise_open_file_limit() {
    let Some(original) = *ORIGINAL.get_or_init(|| getrlimit(Resource::Nofile).current) else {
        return;
    };
    if !set_soft_limit(getrlimit(Resource::Nofile).maximum) {
        set_soft_limit(Some(original.max(PORTABLE_LIMIT)));
    }
}

/// The soft limit from before it was raised.
pub fn original_limit() -> Option<u64> {
    ORIGINAL.get().copied().flatten()
}

/// Gives whether the system agreed.
pub fn set_soft_limit(current: Option<u64>) -> bool {
    setrlimit(Resource::Nofile, Rlimit { current, ..getrlimit(Resource::Nofile) }).is_ok()
}
