//! Sets of clusters, and their coding as the BSP's rows of leafs.

use brushwork_common::bsp::compress_row;
use brushwork_common::{Bsp, Error, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A set that stores only the 64-bit words that are not zero, so its size follows what is seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    /// Each word's index and bits, in order.
    words: Vec<(u32, u64)>,
}

impl Row {
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.words.iter().flat_map(|&(index, bits)| ones(bits).map(move |bit| index * 64 + bit))
    }

    fn word(&self, index: u32) -> u64 {
        self.words.binary_search_by_key(&index, |word| word.0).map_or(0, |at| self.words[at].1)
    }
}

fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        bit
    })
}

/// Room in which to gather a [`Row`].
#[derive(Clone)]
pub(crate) struct Gatherer {
    words: Vec<u64>,
    /// A bit for each word that may not be zero.
    used: Vec<u64>,
}

impl Gatherer {
    pub fn new(members: usize) -> Self {
        Gatherer { words: vec![0; members.div_ceil(64)], used: vec![0; members.div_ceil(64 * 64)] }
    }

    #[inline(always)]
    pub fn insert(&mut self, member: u32) {
        self.insert_word(member / 64, 1 << (member % 64));
    }

    #[inline(always)]
    fn insert_word(&mut self, index: u32, bits: u64) {
        self.words[index as usize] |= bits;
        self.used[index as usize / 64] |= 1 << (index % 64);
    }

    fn insert_row(&mut self, row: &Row) {
        row.words.iter().for_each(|&(index, bits)| self.insert_word(index, bits));
    }

    /// All that was inserted since the last call.
    pub fn take(&mut self) -> Row {
        let mut words = Vec::with_capacity(self.used.iter().map(|used| used.count_ones() as usize).sum());
        for (used, block) in self.used.iter_mut().zip(0..) {
            let indices = ones(std::mem::take(used)).map(|bit| block * 64 + bit);
            words.extend(indices.map(|index| (index, std::mem::take(&mut self.words[index as usize]))));
        }
        Row { words }
    }
}

/// Keeps the pairs that see each other. Each sweep errs only toward seeing more, so either one's "no" is true.
pub(crate) fn keep_mutual(rows: &[Row]) -> Vec<Row> {
    let blocks = rows.par_chunks(64).enumerate().flat_map_iter(|(block, own)| {
        let mut columns = Gatherer::new(rows.len());
        own.iter().for_each(|row| columns.insert_row(row));
        let mut mutual = vec![Row::default(); own.len()];
        for (index, wanted) in columns.take().words {
            let mut square = [0; 64];
            for bit in ones(wanted) {
                square[bit as usize] = rows[(index * 64 + bit) as usize].word(block as u32);
            }
            transpose(&mut square);
            for ((row, mutual), seen_by) in own.iter().zip(&mut mutual).zip(square) {
                let bits = row.word(index) & seen_by;
                mutual.words.extend((bits != 0).then_some((index, bits)));
            }
        }
        mutual
    });
    blocks.collect()
}

/// Mirrors a square of bits by swapping its off-diagonal quarters, then theirs, and so on.
fn transpose(square: &mut [u64; 64]) {
    for half in [32, 16, 8, 4, 2, 1] {
        let low = u64::MAX / ((1 << half) + 1);
        for row in (0..64).filter(|row| row & half == 0) {
            let difference = (square[row] >> half ^ square[row + half]) & low;
            square[row] ^= difference << half;
            square[row + half] ^= difference;
        }
    }
}

/// Replaces the BSP's visibility lump, and counts the leafs that its leafs see. Equal rows are stored once.
pub(crate) fn store(bsp: &mut Bsp, rows: &[Row], leaf_clusters: &[u32]) -> Result<u64> {
    let mut members = vec![Row::default(); rows.len()];
    for (&cluster, leaf) in leaf_clusters.iter().zip(0..) {
        match members[cluster as usize].words.last_mut() {
            Some((index, bits)) if *index == leaf / 64 => *bits |= 1 << (leaf % 64),
            _ => members[cluster as usize].words.push((leaf / 64, 1 << (leaf % 64))),
        }
    }
    let leafs = leaf_clusters.len();
    let coded: Vec<(Vec<u8>, u32)> = rows
        .par_iter()
        .map_init(
            || Gatherer::new(leafs),
            |gatherer, row| {
                row.iter().for_each(|cluster| gatherer.insert_row(&members[cluster as usize]));
                let seen = gatherer.take();
                (encode(&seen, leafs.div_ceil(8)), seen.words.iter().map(|word| word.1.count_ones()).sum())
            },
        )
        .collect();

    let mut lump = vec![];
    let mut offsets = FxHashMap::default();
    let mut cluster_offsets = vec![None; rows.len()];
    for &cluster in leaf_clusters {
        let code = &coded[cluster as usize].0;
        cluster_offsets[cluster as usize].get_or_insert_with(|| {
            *offsets.entry(code).or_insert_with(|| {
                lump.extend_from_slice(code);
                (lump.len() - code.len()) as u32
            })
        });
    }
    if i32::try_from(lump.len()).is_err() {
        return Err(Error::limit("the PVS is over 2 GB, which no BSP can hold; make more brushes detail"));
    }
    bsp.visibility = lump;
    bsp.leafs.iter_mut().for_each(|leaf| leaf.visibility = None);
    for (leaf, &cluster) in bsp.leafs[1..].iter_mut().zip(leaf_clusters) {
        leaf.visibility = cluster_offsets[cluster as usize];
    }
    Ok(leaf_clusters.iter().map(|&cluster| u64::from(coded[cluster as usize].1)).sum())
}

/// A row of `length` bytes in the run-length code, without expanding its long runs of zeros.
fn encode(row: &Row, length: usize) -> Vec<u8> {
    let mut code = Vec::with_capacity(row.words.len() * 10 + 8);
    let mut written = 0;
    let skip = |code: &mut Vec<u8>, mut zeros: usize| {
        while zeros > 0 {
            code.extend([0, zeros.min(255) as u8]);
            zeros -= zeros.min(255);
        }
    };
    for &(index, bits) in &row.words {
        let (first, end) = (bits.trailing_zeros() as usize / 8, 8 - bits.leading_zeros() as usize / 8);
        skip(&mut code, index as usize * 8 + first - written);
        compress_row(&bits.to_le_bytes()[first..end], &mut code);
        written = index as usize * 8 + end;
    }
    skip(&mut code, length - written);
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_row(random: &mut fastrand::Rng, members: u32, count: usize) -> Row {
        let mut gatherer = Gatherer::new(members as usize);
        (0..count).for_each(|_| gatherer.insert(random.u32(..members)));
        gatherer.take()
    }

    #[test]
    fn only_pairs_that_agree_are_kept() {
        let mut random = fastrand::Rng::with_seed(1);
        let rows: Vec<Row> = (0..150).map(|at| random_row(&mut random, 150, at)).collect();
        for (mutual, a) in keep_mutual(&rows).iter().zip(0..) {
            let agreed = rows[a as usize].iter().filter(|&b| rows[b as usize].iter().any(|seen| seen == a));
            assert!(mutual.iter().eq(agreed));
        }
    }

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
