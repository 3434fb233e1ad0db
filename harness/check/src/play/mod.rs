//! The fake core.
