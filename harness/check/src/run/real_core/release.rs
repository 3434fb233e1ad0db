//! Which core a CLI is, and whether it knows all that we know of that core.

use crate::model::Core;

#[derive(Debug, PartialEq, Eq)]
pub struct Release {
    pub core: Core,
    /// Absent if it is not three numbers.
    version: Option<Version>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    numbers: [u32; 3],
    is_final: bool,
}

impl Version {
    fn parse(text: &str) -> Option<Self> {
        let text = text.split(['+', ' ']).next()?;
        let numbers = text.split('-').next()?.split('.').map(|number| number.parse().ok());
        let numbers = numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()?;
        Some(Self { numbers, is_final: !text.contains('-') })
    }
}

/// The core's name, and the release of it that our rules are compared with.
fn reference(core: Core) -> (&'static str, &'static str) {
    match core {
        Core::OpenTofu => ("OpenTofu", "1.11.5"),
        Core::Terraform => ("Terraform", "1.15.5"),
    }
}

impl Release {
    /// From what the CLI's `version` prints.
    pub fn named_in(output: &str) -> Option<Self> {
        output.lines().find_map(|line| {
            let (name, version) = line.split_once(" v")?;
            let mut cores = [Core::OpenTofu, Core::Terraform].into_iter();
            let core = cores.find(|core| reference(*core).0 == name)?;
            Some(Self { core, version: Version::parse(version) })
        })
    }

    /// Why its clean run proves nothing: it may lack the feature, or the check.
    pub fn doubt(&self) -> Option<String> {
        let (name, known) = reference(self.core);
        (self.version < Version::parse(known)).then(|| {
            format!("the steps pass, but only {name} {known} or later can refute a finding")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_release_that_is_as_new_as_ours_is_beyond_doubt() {
        let is_trusted = |version: &str| {
            let output = format!("Terraform v{version}\non linux_amd64\n");
            Release::named_in(&output).unwrap().doubt().is_none()
        };
        for version in ["1.15.5", "1.15.5+ent", "1.15.10", "1.16.0-beta1", "2.0.0"] {
            assert!(is_trusted(version), "{version}");
        }
        for version in ["1.15.4", "1.9.9", "1.15.5-dev", "1.16", "next", ""] {
            assert!(!is_trusted(version), "{version}");
        }
        assert_eq!(Release::named_in("Other v1.15.5"), None);
    }

    #[test]
    fn the_references_are_those_of_the_interop_tier() {
        let pinned = include_str!("../../../../../ci/corpus.txt");
        for (name, version) in [Core::OpenTofu, Core::Terraform].map(reference) {
            let pin = format!("{} {version}", name.to_lowercase());
            assert!(pinned.lines().any(|line| line == pin), "{pin}");
        }
    }
}
