//! Rows of clusters, coded as the BSP's rows of leafs.

use crate::rows::{Gatherer, Row};
use brushwork_common::bsp::compress_row;
use brushwork_common::{Error, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const WORD_BYTES: usize = size_of::<u64>();

/// The visibility lump. Equal rows are stored once.
pub(crate) struct LeafRows {
    pub lump: Vec<u8>,
    /// Where each cluster's row starts. A cluster without leafs has none.
    pub starts: Vec<Option<u32>>,
    /// The sum over all leafs of the leafs that each sees.
    pub leafs_seen: u64,
}

impl LeafRows {
    pub fn new(rows: &[Row], leaf_clusters: &[u32]) -> Result<Self> {
        let mut members = vec![Row::default(); rows.len()];
        for (&cluster, leaf) in leaf_clusters.iter().zip(0..) {
            members[cluster as usize].push(leaf);
        }
        let code_and_count = |gatherer: &mut Gatherer, row: &Row| {
            for cluster in row.iter() {
                gatherer.insert_row(&members[cluster as usize]);
            }
            let seen = gatherer.take();
            (encode(&seen, leaf_clusters.len().div_ceil(8)), seen.count())
        };
        let coded: Vec<_> =
            rows.par_iter().map_init(|| Gatherer::new(leaf_clusters.len()), code_and_count).collect();

        let mut all = Self { lump: vec![], starts: vec![None; rows.len()], leafs_seen: 0 };
        let mut stored = FxHashMap::default();
        for &cluster in leaf_clusters {
            let (code, count) = &coded[cluster as usize];
            all.leafs_seen += u64::from(*count);
            if all.starts[cluster as usize].is_some() {
                continue;
            }
            let start = *stored.entry(code).or_insert(all.lump.len());
            if start == all.lump.len() {
                all.lump.extend_from_slice(code);
            }
            all.starts[cluster as usize] = Some(start as u32);
        }
        check_size(all.lump.len())?;
        Ok(all)
    }
}

pub(crate) fn check_size(lump: usize) -> Result<()> {
    if i32::try_from(lump).is_err() {
        return Err(Error::limit("the PVS is over 2 GB, which no BSP can hold; make more brushes detail"));
    }
    Ok(())
}

/// A row of `length` bytes in the run-length code, without expanding its long runs of zeros.
pub(crate) fn encode(row: &Row, length: usize) -> Vec<u8> {
    // A word's bytes, and two for the run of zeros before it.
    let mut code = Vec::with_capacity((row.words().len() + 1) * (WORD_BYTES + 2));
    let mut written = 0;
    for &(index, bits) in row.words() {
        let (first, end) =
            (bits.trailing_zeros() as usize / 8, WORD_BYTES - bits.leading_zeros() as usize / 8);
        push_zeros(&mut code, index as usize * WORD_BYTES + first - written);
        compress_row(&bits.to_le_bytes()[first..end], &mut code);
        written = index as usize * WORD_BYTES + end;
    }
    push_zeros(&mut code, length - written);
    code
}

fn push_zeros(code: &mut Vec<u8>, mut zeros: usize) {
    while zeros > 0 {
        let run = zeros.min(u8::MAX.into());
        code.extend([0, run as u8]);
        zeros -= run;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rows::tests::random_row;

    #[test]
    fn sparse_rows_get_the_same_code_as_expanded_ones() {
        let mut random = fastrand::Rng::with_seed(2);
        for count in [0, 1, 3, 50, 9000] {
            let row = random_row(&mut random, 9001, count);
            let (mut expanded, mut code) = (vec![0; 1126], vec![]);
            row.iter().for_each(|bit| expanded[bit as usize / 8] |= 1 << (bit % 8));
            compress_row(&expanded, &mut code);
            assert_eq!(encode(&row, 1126), code);
        }
    }
}
