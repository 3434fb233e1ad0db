//! `--shard`: which machine plays what.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::str::FromStr;

use super::batch::Batch;
use crate::model::stable_hash;

/// The index is from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |part: &str| part.parse().ok().map(NonZeroUsize::get);
        let parts =
            text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
        let (index, count) = parts
            .filter(|(index, count)| index <= count)
            .ok_or("expected I/N with I from 1 to N, such as 2/3")?;
        Ok(Self { index, count })
    }
}

/// All work of a run, the same in each of its shards.
#[derive(Default)]
pub struct Division {
    /// Each batch's shard from 0, in the order in which a whole run merges them.
    owners: BTreeMap<Batch, usize>,
}

impl Division {
    /// Deals the batches out by size, back and forth, so that each shard gets large and small ones.
    pub fn new(sizes: BTreeMap<Batch, usize>, shards: usize) -> Self {
        let mut largest_first: Vec<_> = sizes.into_iter().collect();
        largest_first.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
        let dealt = largest_first.into_iter().enumerate().map(|(position, (batch, _))| {
            let (round, seat) = (position / shards, position % shards);
            (batch, if round.is_multiple_of(2) { seat } else { shards - 1 - seat })
        });
        Self { owners: dealt.chain([(Batch::Schema, 0)]).collect() }
    }

    pub fn gives(&self, batch: &Batch, shard: Shard) -> bool {
        self.owners.get(batch) == Some(&(shard.index - 1))
    }

    pub fn rank(&self, batch: &Batch) -> usize {
        self.owners.range(..batch).count()
    }

    /// Differs between runs that would not have divided their work alike.
    pub fn fingerprint(&self) -> String {
        format!("{:016x}", stable_hash(&[&format!("{:?}", self.owners)]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_origin_has_one_shard_and_the_shards_are_even() {
        let batch = |size: usize| Batch::File(size.to_string());
        let division = Division::new((1..=60).map(|size| (batch(size), size)).collect(), 3);
        let totals = [1, 2, 3].map(|index| {
            let is_own = |size: &usize| division.gives(&batch(*size), Shard { index, count: 3 });
            (1..=60).filter(is_own).sum::<usize>()
        });
        assert_eq!(totals, [610; 3]);
    }

    #[test]
    fn an_index_is_within_its_count() {
        assert!("3/3".parse::<Shard>().is_ok());
        assert!(["0/3", "4/3", "1", "1/0", "a/b"].iter().all(|it| it.parse::<Shard>().is_err()));
    }
}
