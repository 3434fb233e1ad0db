//! How far a stored scenario got, beside a play of it that `--no-apply` cut short.

use super::snapshot_file::Section;
use crate::model::Rpc;

impl Section {
    /// Whether it shows something that only a run with applies gets to.
    pub fn went_further_than(&self, cut_short: &Self) -> bool {
        let has_effects = |rpc: &Rpc| rpc.has_effects() && self.has_diagnostic_of(rpc.name());
        Rpc::ALL.iter().any(has_effects)
            || self.outline().contains(&"clean-up")
            || self.goes_on_after(cut_short)
    }

    /// Whether it failed a validation that the other got past.
    pub fn stopped_before(&self, cut_short: &Self) -> bool {
        self.text.contains("\n    error in Validate") && cut_short.goes_on_after(self)
    }

    fn has_diagnostic_of(&self, rpc: &str) -> bool {
        ["error", "warning", "invalid severity"]
            .iter()
            .any(|severity| self.text.contains(&format!("\n    {severity} in {rpc}")))
    }

    fn goes_on_after(&self, other: &Self) -> bool {
        self.outline().strip_prefix(other.outline().as_slice()).is_some_and(|it| !it.is_empty())
    }

    /// Its steps and their outcomes, the same whether it takes one line or many.
    fn outline(&self) -> Vec<&str> {
        let lines = self.text.lines().filter_map(|line| match line.strip_prefix("  ") {
            None => Some(line.split_once(" => ")?.1),
            Some(step) if !step.starts_with(' ') => Some(step),
            Some(entry) => entry.strip_prefix("  -> "),
        });
        let parts = lines.flat_map(|line| line.split(['(', ')', ',', ';']));
        parts.map(str::trim).filter(|part| !part.is_empty()).collect()
    }
}
