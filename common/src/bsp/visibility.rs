//! What can be seen from where: the potentially visible set (PVS).

use super::Bsp;
use crate::{Error, Result};
use std::ops::Range;
use zerocopy::FromBytes;
use zerocopy::little_endian::U32;

/// The PVS, in one of the two ways that it is stored.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Visibility {
    /// Each leaf has a row of leafs.
    ByLeaf(LeafVisibility),
    /// Each leaf is in a cluster, which has a row of clusters.
    ByCluster(ClusterVisibility),
}

/// Rows of leafs. Bit `i` of a row, low bit first, stands for leaf `i + 1`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct LeafVisibility {
    /// The rows, run-length coded. Empty until vis has run.
    pub rows: Vec<u8>,
    /// One for each leaf.
    pub leafs: Vec<LeafRow>,
    /// How many leafs each model has, leaf 0 apart. The world's come first.
    pub model_leafs: Vec<u32>,
}

/// What is seen and heard from one leaf.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct LeafRow {
    /// Where its row starts in [`LeafVisibility::rows`]. Without one it sees everything.
    pub start: Option<u32>,
    /// The loudness of water, sky, slime and lava.
    pub ambient: [u8; 4],
}

/// Rows of clusters, and the areas that doors part.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ClusterVisibility {
    /// The number of clusters, then the rows. Empty until vis has run.
    pub rows: Vec<u8>,
    /// Whether rows are run-length coded and found through offsets. If not, their length comes before them.
    pub coded: bool,
    /// One for each leaf.
    pub leafs: Vec<LeafCluster>,
    /// Each area's run of [`ClusterVisibility::area_portals`], where the file lists them.
    pub areas: Vec<super::Slice>,
    /// The ways out of each area.
    pub area_portals: Vec<AreaPortal>,
}

/// The cluster and the area of one leaf.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct LeafCluster {
    /// An opaque leaf has none.
    pub cluster: Option<u32>,
    /// Its number, as the game counts.
    pub area: i32,
}

/// A way from one area to another, which a door shuts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct AreaPortal {
    /// The number that the door's entity knows it by.
    pub number: u32,
    /// The area beyond.
    pub beyond: u32,
}

/// Some of a map's leafs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LeafSet {
    /// Bit `i` stands for leaf `first + i`.
    bits: Vec<u8>,
    first: usize,
}

impl LeafSet {
    /// Whether it holds a leaf.
    #[inline]
    pub fn contains(&self, leaf: usize) -> bool {
        leaf >= self.first && has_bit(&self.bits, leaf - self.first)
    }

    /// Its leafs, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.bits.chunks(size_of::<u64>()).enumerate().flat_map(|(index, bytes)| {
            let mut word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
            let first = self.first + index * u64::BITS as usize;
            std::iter::from_fn(move || {
                if word == 0 {
                    return None;
                }
                let bit = word.trailing_zeros() as usize;
                word &= word - 1;
                Some(first + bit)
            })
        })
    }

    fn of(leafs: Range<usize>, holds: impl Fn(usize) -> bool) -> Self {
        let mut bits = vec![0; leafs.len().div_ceil(8)];
        for (bit, leaf) in leafs.clone().enumerate() {
            bits[bit / 8] |= u8::from(holds(leaf)) << (bit % 8);
        }
        Self { bits, first: leafs.start }
    }
}

#[inline]
fn has_bit(row: &[u8], bit: usize) -> bool {
    row.get(bit / 8).is_some_and(|bits| bits >> (bit % 8) & 1 != 0)
}

/// Appends a row with each run of zero bytes coded as a zero and its length.
pub fn compress_row(row: &[u8], out: &mut Vec<u8>) {
    let mut rest = row;
    while let Some(&byte) = rest.first() {
        out.push(byte);
        let mut run = 1;
        if byte == 0 {
            run = rest.iter().take(u8::MAX.into()).take_while(|&&byte| byte == 0).count();
            out.push(run as u8);
        }
        rest = &rest[run..];
    }
}

/// The row of `bits` bits whose code starts at `start`, unless the code is cut short or runs past its end.
fn expand_row(rows: &[u8], start: usize, bits: usize) -> Option<Vec<u8>> {
    let (mut code, length) = (rows.get(start..)?.iter(), bits.div_ceil(8));
    let mut row = Vec::with_capacity(length);
    while row.len() < length {
        match *code.next()? {
            0 => row.resize(row.len() + usize::from(*code.next()?), 0),
            byte => row.push(byte),
        }
    }
    if row.len() == length { Some(row) } else { None }
}

impl ClusterVisibility {
    /// How many clusters have rows: none until vis has run, or if the lump is too short for its count.
    pub fn cluster_count(&self) -> usize {
        self.word(0).filter(|&count| count <= self.rows.len()).unwrap_or(0)
    }

    /// A bit for each cluster that one may see, low bit first. `None` if its row is damaged.
    pub fn row(&self, cluster: usize) -> Option<Vec<u8>> {
        if cluster >= self.cluster_count() {
            return None;
        }
        if self.coded {
            // Each cluster has the offset of what it sees, then of what it hears.
            return expand_row(&self.rows, self.word(1 + 2 * cluster)?, self.cluster_count());
        }
        let (header, length) = (2 * size_of::<U32>(), self.word(1)?);
        let start = cluster.checked_mul(length)?.checked_add(header)?;
        Some(self.rows.get(start..)?.get(..length)?.to_vec())
    }

    /// The same for those that it may hear (the PHS). Only coded rows have one.
    pub fn heard_row(&self, cluster: usize) -> Option<Vec<u8>> {
        if !self.coded || cluster >= self.cluster_count() {
            return None;
        }
        expand_row(&self.rows, self.word(2 + 2 * cluster)?, self.cluster_count())
    }

    fn word(&self, index: usize) -> Option<usize> {
        let (word, _) = U32::read_from_prefix(self.rows.get(index * size_of::<U32>()..)?).ok()?;
        Some(word.get() as usize)
    }
}

impl Visibility {
    /// The bytes of the lump. Empty until vis has run.
    #[inline]
    pub fn lump(&self) -> &[u8] {
        match self {
            Self::ByLeaf(visibility) => &visibility.rows,
            Self::ByCluster(visibility) => &visibility.rows,
        }
    }

    /// Whether vis has run.
    #[inline]
    pub fn is_built(&self) -> bool {
        !self.lump().is_empty()
    }

    /// The leafs that can be in a row: the world's.
    #[inline]
    pub fn world_leafs(&self) -> Range<usize> {
        match self {
            Self::ByLeaf(visibility) => {
                1..1 + visibility.model_leafs.first().map_or(0, |&count| count as usize)
            }
            Self::ByCluster(visibility) => 0..visibility.leafs.len(),
        }
    }

    /// A number that leafs share if they share a row. `None` for a leaf without a row, which sees everything.
    #[inline]
    pub fn cluster(&self, leaf: usize) -> Option<u32> {
        match self {
            _ if !self.is_built() => None,
            Self::ByLeaf(_) if leaf == 0 => None,
            Self::ByLeaf(visibility) => visibility.leafs[leaf].start,
            Self::ByCluster(visibility) => visibility.leafs[leaf].cluster,
        }
    }

    /// All of the world's leafs.
    pub fn everything(&self) -> LeafSet {
        LeafSet::of(self.world_leafs(), |_| true)
    }

    /// The leafs that a leaf may see. It is an error if its row is damaged.
    pub fn seen_from(&self, leaf: usize) -> Result<LeafSet> {
        let Some(cluster) = self.cluster(leaf) else { return Ok(self.everything()) };
        let damaged = || Error::malformed(format!("the PVS row of leaf {leaf} runs past its end"));
        let leafs = self.world_leafs();
        match self {
            Self::ByLeaf(visibility) => {
                let mut bits =
                    expand_row(&visibility.rows, cluster as usize, leafs.len()).ok_or_else(damaged)?;
                let spare_bits = 8 * bits.len() - leafs.len();
                if let Some(last) = bits.last_mut() {
                    *last &= u8::MAX >> spare_bits;
                }
                Ok(LeafSet { bits, first: leafs.start })
            }
            Self::ByCluster(visibility) => {
                let row = visibility.row(cluster as usize).ok_or_else(damaged)?;
                let is_seen = |cluster: u32| has_bit(&row, cluster as usize);
                Ok(LeafSet::of(leafs, |leaf| visibility.leafs[leaf].cluster.is_some_and(is_seen)))
            }
        }
    }

    /// The loudness of water, sky, slime and lava in a leaf. Silent in games that have no such sound.
    pub fn ambient(&self, leaf: usize) -> [u8; 4] {
        match self {
            Self::ByLeaf(visibility) => visibility.leafs[leaf].ambient,
            Self::ByCluster(_) => Default::default(),
        }
    }
}

impl Default for Visibility {
    fn default() -> Self {
        Self::ByLeaf(LeafVisibility::default())
    }
}

impl Bsp {
    /// How many faces the leafs in a leaf's PVS mark. A damaged row counts as one that sees everything.
    pub fn faces_in_pvs(&self, leaf: usize) -> usize {
        let seen = self.visibility.seen_from(leaf).unwrap_or_else(|_| self.visibility.everything());
        let mut is_marked = vec![false; self.faces.count()];
        for leaf in seen.iter() {
            for &face in &self.marksurfaces[self.leafs[leaf].marksurfaces.range()] {
                is_marked[face as usize] = true;
            }
        }
        is_marked.into_iter().filter(|&is_marked| is_marked).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_runs_of_zeros_are_split_at_255() {
        let (row, mut code) = ([&[7][..], &[0; 300], &[1, 1, 0]].concat(), vec![]);
        compress_row(&row, &mut code);
        assert_eq!(code, [7, 0, 255, 0, 45, 1, 1, 0, 1]);
        assert_eq!(expand_row(&code, 0, 8 * row.len()), Some(row));
    }

    #[test]
    fn a_row_of_clusters_gives_their_leafs() {
        let leafs =
            [None, Some(1), Some(0), Some(1)].map(|cluster| LeafCluster { cluster, area: 0 }).to_vec();
        let plain = vec![2, 0, 0, 0, 1, 0, 0, 0, 0b11, 0b10];
        let coded = vec![2, 0, 0, 0, 20, 0, 0, 0, 20, 0, 0, 0, 21, 0, 0, 0, 20, 0, 0, 0, 0b11, 0b10];
        for (rows, coded) in [(plain, false), (coded, true)] {
            let clusters = ClusterVisibility { rows, coded, leafs: leafs.clone(), ..Default::default() };
            let visibility = Visibility::ByCluster(clusters);
            let seen = |leaf| visibility.seen_from(leaf).unwrap().iter().collect::<Vec<_>>();
            assert_eq!([seen(0), seen(1), seen(2)], [vec![0, 1, 2, 3], vec![1, 3], vec![1, 2, 3]]);
        }
    }
}
