//! Sparse sets of clusters or leafs.

use rayon::prelude::*;

/// The members that one word stands for.
const WORD: u32 = u64::BITS;

/// A set that stores only the 64-bit words that are not zero, so its size follows what is seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    /// Each word's index and bits, in order.
    words: Vec<(u32, u64)>,
}

impl Row {
    pub fn all_below(end: u32) -> Row {
        let word = |index: u32| (index, u64::MAX >> ((index + 1) * WORD).saturating_sub(end));
        Row { words: (0..end.div_ceil(WORD)).map(word).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.words.iter().flat_map(|&(index, bits)| ones(bits).map(move |bit| index * WORD + bit))
    }

    pub fn words(&self) -> &[(u32, u64)] {
        &self.words
    }

    pub fn count(&self) -> u32 {
        self.words.iter().map(|(_, bits)| bits.count_ones()).sum()
    }

    /// Adds a member that is greater than all the others.
    pub fn push(&mut self, member: u32) {
        match self.words.last_mut() {
            Some((index, bits)) if *index == member / WORD => *bits |= 1 << (member % WORD),
            _ => self.words.push((member / WORD, 1 << (member % WORD))),
        }
    }

    fn word(&self, index: u32) -> u64 {
        self.words.binary_search_by_key(&index, |word| word.0).map_or(0, |at| self.words[at].1)
    }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        if bits == 0 {
            return None;
        }
        let bit = bits.trailing_zeros();
        bits &= bits - 1;
        Some(bit)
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
        let words = members.div_ceil(WORD as usize);
        Gatherer { words: vec![0; words], used: vec![0; words.div_ceil(WORD as usize)] }
    }

    #[inline(always)]
    pub fn insert(&mut self, member: u32) {
        self.insert_word(member / WORD, 1 << (member % WORD));
    }

    #[inline(always)]
    fn insert_word(&mut self, index: u32, bits: u64) {
        self.words[index as usize] |= bits;
        self.used[(index / WORD) as usize] |= 1 << (index % WORD);
    }

    pub fn insert_row(&mut self, row: &Row) {
        for &(index, bits) in &row.words {
            self.insert_word(index, bits);
        }
    }

    /// All that was inserted since the last call.
    pub fn take(&mut self) -> Row {
        let mut words = Vec::with_capacity(self.used.iter().map(|used| used.count_ones() as usize).sum());
        for (used, block) in self.used.iter_mut().zip(0..) {
            let indices = ones(std::mem::take(used)).map(|bit| block * WORD + bit);
            words.extend(indices.map(|index| (index, std::mem::take(&mut self.words[index as usize]))));
        }
        Row { words }
    }
}

/// Keeps the pairs that see each other. Each sweep errs only toward seeing more, so either one's "no" is true.
pub(crate) fn keep_mutual(rows: &[Row]) -> Vec<Row> {
    let blocks = rows.par_chunks(WORD as usize).enumerate().flat_map_iter(|(block, own)| {
        let mut columns = Gatherer::new(rows.len());
        for row in own {
            columns.insert_row(row);
        }
        let mut mutual = vec![Row::default(); own.len()];
        for (index, wanted) in columns.take().words {
            let mut square = [0; WORD as usize];
            for bit in ones(wanted) {
                square[bit as usize] = rows[(index * WORD + bit) as usize].word(block as u32);
            }
            transpose(&mut square);
            for ((row, mutual), seen_by) in own.iter().zip(&mut mutual).zip(square) {
                let bits = row.word(index) & seen_by;
                if bits != 0 {
                    mutual.words.push((index, bits));
                }
            }
        }
        mutual
    });
    blocks.collect()
}

/// Mirrors a square of bits by swapping its off-diagonal quarters, then theirs, and so on.
fn transpose(square: &mut [u64; WORD as usize]) {
    for half in [32, 16, 8, 4, 2, 1] {
        let low = u64::MAX / ((1 << half) + 1);
        for row in (0..square.len()).filter(|row| row & half == 0) {
            let difference = (square[row] >> half ^ square[row + half]) & low;
            square[row] ^= difference << half;
            square[row + half] ^= difference;
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn random_row(random: &mut fastrand::Rng, members: u32, count: usize) -> Row {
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
}
