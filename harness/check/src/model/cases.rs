//! Which cases a run played, and what each one showed. Only so can a fix be told from a gap.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::Occurrence;

/// A hash of the parts that is the same on every machine and in every release.
pub fn stable_hash(parts: &[&str]) -> u64 {
    let digest = Sha256::digest(parts.join("\0"));
    digest.iter().take(8).fold(0, |hash, byte| hash << 8 | u64::from(*byte))
}

/// Stands for a list of texts, without holding them. Written as twelve hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest([u8; 6]);

impl Digest {
    pub fn of(parts: &[&str]) -> Self {
        let hash = Sha256::digest(parts.join("\0"));
        Self(std::array::from_fn(|index| hash[index]))
    }

    /// Of a finding in one place.
    pub fn of_sighting(id: &str, place: &Occurrence) -> Self {
        let path = place.path_without_indexes().unwrap_or_default();
        Self::of(&[id, place.kind.name(), &place.type_name, &path])
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bytes = hex::FromHex::from_hex(&text);
        bytes.map(Self).map_err(|_| format!("{text:?} is not twelve hex digits"))
    }
}

/// How far a case was played. Deeper is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Depth {
    Stopped(u64),
    Whole,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cases {
    #[cfg_attr(test, schemars(with = "BTreeMap<String, Depth>"))]
    played: BTreeMap<Digest, Depth>,
    /// For a finding in one place: the first case that showed it and how far that got, and all.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, ((String, Depth), Vec<String>)>"))]
    sightings: BTreeMap<Digest, ((Digest, Depth), BTreeSet<Digest>)>,
    /// The cases that show one thing or another by chance.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    unsteady: BTreeSet<Digest>,
}

impl Cases {
    pub fn note_played(&mut self, case: Digest, depth: Depth) {
        let deepest = self.played.entry(case).or_insert(depth);
        *deepest = depth.max(*deepest);
    }

    pub fn note_sighting(&mut self, sighting: Digest, case: Digest, depth: Depth) {
        self.sightings.entry(sighting).or_insert(((case, depth), BTreeSet::new())).1.insert(case);
    }

    pub fn note_chance(&mut self, case: Digest) {
        self.unsteady.insert(case);
    }

    pub fn is_by_chance(&self, case: Digest) -> bool {
        self.unsteady.contains(&case)
    }

    pub fn absorb(&mut self, later: Self) {
        self.unsteady.extend(later.unsteady);
        for (case, depth) in later.played {
            self.note_played(case, depth);
        }
        for (sighting, (first, all)) in later.sightings {
            self.sightings.entry(sighting).or_insert((first, BTreeSet::new())).1.extend(all);
        }
    }

    pub fn first_to_show(&self, sighting: Digest) -> Option<(Digest, Depth)> {
        self.sightings.get(&sighting).map(|(first, _)| *first)
    }

    pub fn showed(&self, sighting: Digest, case: Digest) -> bool {
        self.sightings.get(&sighting).is_some_and(|(_, all)| all.contains(&case))
    }

    /// Whether the case was played at least this far, and did not show the finding.
    pub fn refute(&self, sighting: Digest, case: Digest, depth: Depth) -> bool {
        self.played.get(&case).is_some_and(|now| *now >= depth) && !self.showed(sighting, case)
    }
}
