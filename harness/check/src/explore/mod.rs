//! Generates scenarios.
