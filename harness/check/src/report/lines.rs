//! The provider's own lines, in words and as an LCOV file.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::text;
use crate::model::{Function, LineCount, Lines};

pub(super) fn share(LineCount { reached, total }: LineCount) -> String {
    let percent = reached as f64 * 100.0 / total.max(1) as f64;
    let (reached, total) = (text::number(reached), text::number(total));
    format!("{reached} of the provider's {total} lines were reached ({}%)", percent.floor())
}

pub(super) fn lcov(all: &Lines) -> String {
    let mut functions = BTreeMap::<&str, BTreeMap<String, &Function>>::new();
    for function in &all.functions {
        // A comma would end the name, as in that of a generic function.
        let name = text::line_within(&function.name, 1000).replace(',', ";");
        functions.entry(&function.file).or_default().insert(name, function);
    }
    let mut text = String::new();
    for (path, lines) in &all.files {
        _ = writeln!(text, "SF:{}", text::line_within(path, 1000));
        let own = functions.remove(path.as_str()).unwrap_or_default();
        own.iter().for_each(|(name, it)| _ = writeln!(text, "FN:{},{name}", it.line));
        for (name, function) in &own {
            _ = writeln!(text, "FNDA:{},{name}", u8::from(all.is_entered(function)));
        }
        let LineCount { reached, total } = LineCount::of(own.values().map(|it| all.is_entered(it)));
        _ = writeln!(text, "FNF:{total}\nFNH:{reached}");
        for (line, is_reached) in lines {
            _ = writeln!(text, "DA:{line},{}", u8::from(*is_reached));
        }
        let LineCount { reached, total } = LineCount::of(lines.values().copied());
        _ = writeln!(text, "LH:{reached}\nLF:{total}\nend_of_record");
    }
    text
}
