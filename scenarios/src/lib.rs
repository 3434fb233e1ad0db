//! The built-in scenarios of provider-check.

/// Raise this whenever the same provider would be sent something else by default, whether a file
/// here changed or the code that fills it in. A gate that then fails says that the tool is newer.
pub const VERSION: u32 = 2;

/// Each file's name and text.
pub const FILES: &[(&str, &str)] = &[
    ("lifecycle.hcl", include_str!("../lifecycle.hcl")),
    ("panics.hcl", include_str!("../panics.hcl")),
    ("invalid-state.hcl", include_str!("../invalid-state.hcl")),
    ("stored.hcl", include_str!("../stored.hcl")),
    ("cancellation.hcl", include_str!("../cancellation.hcl")),
    ("eof.hcl", include_str!("../eof.hcl")),
    ("wire.hcl", include_str!("../wire.hcl")),
    ("api.hcl", include_str!("../api.hcl")),
    ("release.hcl", include_str!("../release.hcl")),
];
