//! The visibility lumps that have a row for each cluster: what it sees (the PVS) and, in Quake II, what it
//! hears (the PHS).

use crate::leaf_rows::{check_size, encode};
use crate::rows::{Gatherer, Row};
use brushwork_common::bsp::ClusterVisibility;
use brushwork_common::{Error, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Clusters with near numbers see much the same, so this many share the work on what they all see.
const NEIGHBOURS: usize = 16;

/// Quake III's lump: the number of rows, their length, and the rows in full.
pub(crate) fn plain_lump(seen: &[Row]) -> Result<Vec<u8>> {
    const WORD_BYTES: usize = size_of::<u64>();
    let length = seen.len().div_ceil(u64::BITS as usize) * WORD_BYTES;
    let mut lump = [seen.len(), length].map(|count| (count as u32).to_le_bytes()).concat();
    check_size(lump.len() + seen.len() * length)?;
    for row in seen {
        let start = lump.len();
        lump.resize(start + length, 0);
        for &(index, bits) in row.words() {
            lump[start + index as usize * WORD_BYTES..][..WORD_BYTES].copy_from_slice(&bits.to_le_bytes());
        }
    }
    Ok(lump)
}

/// Quake II's lump. Equal rows are stored once.
pub(crate) fn lump(seen: &[Row]) -> Result<Vec<u8>> {
    let length = seen.len().div_ceil(8);
    let code_both = |(seen, heard): (&Row, Row)| [encode(seen, length), encode(&heard, length)];
    let codes: Vec<_> = seen.par_iter().zip(heard(seen)).map(code_both).collect();

    // The count of clusters and both offsets of each come before the rows.
    let header_size = (1 + 2 * seen.len()) * size_of::<u32>();
    let mut header = (seen.len() as u32).to_le_bytes().to_vec();
    let mut rows = vec![];
    let mut stored = FxHashMap::default();
    for code in codes.as_flattened() {
        let start = *stored.entry(code).or_insert(rows.len());
        if start == rows.len() {
            rows.extend_from_slice(code);
        }
        header.extend(((header_size + start) as u32).to_le_bytes());
    }
    check_size(header_size + rows.len())?;
    Ok([header, rows].concat())
}

/// A cluster hears all that is seen from any cluster that it sees.
fn heard(seen: &[Row]) -> Vec<Row> {
    let of_neighbours = |(gatherer, viewers): &mut (Gatherer, Vec<u8>), rows: &[Row]| {
        for cluster in rows.iter().flat_map(Row::iter) {
            viewers[cluster as usize] += 1;
        }
        let is_common = |&cluster: &u32| usize::from(viewers[cluster as usize]) == rows.len();
        for cluster in rows[0].iter().filter(is_common) {
            gatherer.insert_row(&seen[cluster as usize]);
        }
        let heard_by_all = gatherer.take();
        let mut heard = vec![];
        for row in rows {
            gatherer.insert_row(&heard_by_all);
            gatherer.insert_row(row);
            for cluster in row.iter().filter(|cluster| !is_common(cluster)) {
                gatherer.insert_row(&seen[cluster as usize]);
            }
            heard.push(gatherer.take());
        }
        for cluster in rows.iter().flat_map(Row::iter) {
            viewers[cluster as usize] = 0;
        }
        heard
    };
    let room = || (Gatherer::new(seen.len()), vec![0; seen.len()]);
    seen.par_chunks(NEIGHBOURS).map_init(room, of_neighbours).flatten_iter().collect()
}

/// The PVS that a BSP has.
pub(crate) fn read(stored: &ClusterVisibility) -> Result<Vec<Row>> {
    let count = stored.cluster_count();
    if count == 0 {
        return Err(Error::malformed("the BSP has no PVS to make a PHS from; run vis without -phsonly"));
    }
    let read_row = |cluster: usize| {
        let damaged = || Error::malformed(format!("the PVS row of cluster {cluster} runs past its end"));
        let bits = stored.row(cluster).ok_or_else(damaged)?;
        let mut row = Row::default();
        for seen in (0..count).filter(|seen| bits[seen / 8] >> (seen % 8) & 1 != 0) {
            row.push(seen as u32);
        }
        Ok(row)
    };
    (0..count).map(read_row).collect()
}

/// How many leafs the average leaf sees.
pub(crate) fn average_leafs_visible(seen: &[Row], stored: &ClusterVisibility) -> f64 {
    let mut sizes = vec![0u64; seen.len()];
    for cluster in stored.leafs.iter().filter_map(|leaf| leaf.cluster) {
        if let Some(size) = sizes.get_mut(cluster as usize) {
            *size += 1;
        }
    }
    let pairs = |(row, size): (&Row, &u64)| size * row.iter().map(|other| sizes[other as usize]).sum::<u64>();
    seen.iter().zip(&sizes).map(pairs).sum::<u64>() as f64 / sizes.iter().sum::<u64>().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rows::tests::random_row;

    #[test]
    fn a_cluster_hears_what_those_in_its_sight_see_to_the_last_bit() {
        let mut random = fastrand::Rng::with_seed(3);
        for (count, in_sight) in [(1, 1), (17, 2), (203, 4), (203, 900)] {
            let seen: Vec<_> = (0..count).map(|_| random_row(&mut random, count, in_sight)).collect();
            let stored = ClusterVisibility { rows: lump(&seen).unwrap(), coded: true, ..Default::default() };
            assert_eq!(read(&stored).unwrap(), seen);
            for (cluster, row) in seen.iter().enumerate() {
                let mut wanted = vec![0; count.div_ceil(8) as usize];
                for heard in row.iter().flat_map(|near| seen[near as usize].iter().chain([near])) {
                    wanted[heard as usize / 8] |= 1 << (heard % 8);
                }
                assert_eq!(stored.heard_row(cluster), Some(wanted));
            }
        }
    }
}
