//! Builds and repairs valid configurations.
