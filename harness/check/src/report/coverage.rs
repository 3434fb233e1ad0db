//! The terminal's tables of how far each type and operation got.

use anstyle::Style;

use super::depth::{
    ABSENT_MEANING, DEEPEST_FIRST, MOST_TYPES_LISTED, OPERATION_DEPTHS, accepted, meaning,
    operation_counts, operation_depth, type_name,
};
use super::palette::{BAD, BOLD, DOUBTFUL, GOOD};
use super::{Palette, text};
use crate::model::{Coverage, Kind, Operation, Reached};

pub fn render(coverage: &[Coverage], palette: Palette) -> String {
    match coverage.len() {
        0 => String::new(),
        1..=MOST_TYPES_LISTED => each_type(coverage, palette) + &legend(coverage),
        _ => counted_types(coverage, palette) + &counted_operations(coverage, palette),
    }
}

fn each_type(coverage: &[Coverage], palette: Palette) -> String {
    let mut rows: Vec<_> = coverage.iter().collect();
    rows.sort_by_key(|row| (row.kind, &row.type_name));
    let width = rows.iter().map(|it| type_name(it).chars().count()).fold("type".len(), usize::max);
    let reached_width =
        rows.iter().map(|row| row.reached.name().len()).fold("reached".len(), usize::max);
    let has_columns = rows.iter().any(|it| it.kind == Kind::Resource && !it.operations.is_empty());
    let columns = if has_columns { Operation::of(Kind::Resource) } else { &[] };

    let mut titles =
        format!("  {:width$}  scenarios  attributes set  {:reached_width$}", "type", "reached");
    let depths =
        rows.iter().flat_map(|row| row.operations.values()).map(|it| operation_depth(*it).len());
    let cell_width = depths.fold("applied".len(), usize::max);
    titles.extend(columns.iter().map(|operation| format!("  {:cell_width$}", operation.name())));
    let mut table = palette.paint(BOLD, titles.trim_end()) + "\n";
    for row in rows {
        let scenarios = text::number(row.scenarios as usize);
        let set = match row.attributes.len() {
            0 => "-".to_owned(),
            _ => format!("{} of {}", accepted(row), row.settable.max(row.attributes.len())),
        };
        let mut line = format!("  {:width$}  {scenarios:>9}  {set:>14}", type_name(row));
        line += &cell(Some(row.reached), reached_width, palette);
        line += &operations(row, columns, cell_width, palette);
        table += line.trim_end();
        table.push('\n');
    }
    table
}

/// An operation that has no column is named, if it says more than `reached` has.
fn operations(row: &Coverage, columns: &[Operation], width: usize, palette: Palette) -> String {
    let mut cells = String::new();
    for column in columns {
        cells += &row
            .operations
            .get(column)
            .map_or(" ".repeat(2 + width), |it| cell(*it, width, palette));
    }
    let unnamed = row.operations.iter().filter(|(operation, _)| !columns.contains(operation));
    for (operation, depth) in unnamed.filter(|(_, depth)| **depth != Some(row.reached)) {
        let name = operation.name();
        cells = format!("{}  {name}: {}", cells.trim_end(), operation_depth(*depth));
    }
    cells
}

fn cell(depth: Option<Reached>, width: usize, palette: Palette) -> String {
    let name = operation_depth(depth);
    let padding = " ".repeat(width.saturating_sub(name.len()));
    format!("  {}{padding}", palette.paint(depth.map_or(Style::new(), style), name))
}

/// Explains the words that the table uses for what fell short.
fn legend(coverage: &[Coverage]) -> String {
    let is_used = |depth: Option<Reached>| {
        let has_it = |row: &Coverage| row.operations.values().any(|it| *it == depth);
        coverage.iter().any(|row| Some(row.reached) == depth || has_it(row))
    };
    let short = DEEPEST_FIRST.into_iter().filter(|it| *it != Reached::Applied).map(Some);
    let entries = short.chain([None]).filter(|depth| is_used(*depth)).map(|depth| {
        format!("  ({}: {})\n", operation_depth(depth), depth.map_or(ABSENT_MEANING, meaning))
    });
    entries.collect()
}

fn counted_types(coverage: &[Coverage], palette: Palette) -> String {
    let mut lines = palette.paint(BOLD, "    types  reached") + "\n";
    for reached in DEEPEST_FIRST {
        let amount = coverage.iter().filter(|row| row.reached == reached).count();
        if amount > 0 || reached == Reached::Applied {
            let level = palette.paint(style(reached), reached.name());
            lines += &format!("  {:>7}  {level} ({})\n", text::number(amount), meaning(reached));
        }
    }
    lines
}

fn counted_operations(coverage: &[Coverage], palette: Palette) -> String {
    let counts = operation_counts(coverage);
    if counts.is_empty() {
        return String::new();
    }
    let line = |cells: [&str; 5], name: &str| {
        format!("{}  {name}", cells.map(|cell| format!("  {cell:>9}")).concat())
    };
    let titles = line(OPERATION_DEPTHS.map(operation_depth), "operation");
    let mut lines = format!("\n{}\n", palette.paint(BOLD, &titles));
    for (name, cells) in &counts {
        lines += &(line(cells.each_ref().map(String::as_str), name) + "\n");
    }
    lines
}

fn style(reached: Reached) -> Style {
    match reached {
        Reached::Applied => GOOD,
        Reached::Simulated | Reached::Api | Reached::Planned | Reached::Validated => DOUBTFUL,
        Reached::None => BAD,
    }
}
