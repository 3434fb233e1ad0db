//! Core's algorithms and the rule registry. Pure.
