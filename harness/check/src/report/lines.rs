//! The provider's own lines, in words and as an LCOV file.

use std::fmt::Write;

use super::text;
use crate::model::{LineCount, Lines};

pub(super) fn share(LineCount { reached, total }: LineCount) -> String {
    let percent = reached as f64 * 100.0 / total.max(1) as f64;
    let (reached, total) = (text::number(reached), text::number(total));
    format!("{reached} of the provider's {total} lines were reached ({}%)", percent.floor())
}

pub(super) fn lcov(lines: &Lines) -> String {
    let mut text = String::new();
    for (path, lines) in &lines.files {
        _ = writeln!(text, "SF:{}", text::line_within(path, 1000));
        for (line, is_reached) in lines {
            _ = writeln!(text, "DA:{line},{}", u8::from(*is_reached));
        }
        let LineCount { reached, total } = LineCount::of(lines.values());
        _ = writeln!(text, "LH:{reached}\nLF:{total}\nend_of_record");
    }
    text
}
