//! Regular expressions that are written in our source or our data.

/// Compiles one, once.
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid literal"));
        &*PATTERN
    }};
}
pub(crate) use pattern;
