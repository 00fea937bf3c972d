//! Spares the sweeps of a great many clusters that nearly all see each other.
//!
//! In a huge open space the clusters that see most cost the most to sweep, and their sweeps hide the least.
//! Sight is mutual, so every other cluster's sweep already says whether it sees them. That leaves only the
//! pairs within the clique, and those are all taken to be in sight. This errs only toward seeing more.

use crate::rows::Row;

/// A bit for each of the sampled clusters.
type SampleSet = u128;
const SAMPLES: usize = SampleSet::BITS as usize;

/// A smaller clique saves too little to be worth a looser PVS.
const LEAST_MEMBERS: usize = 1024;
/// Fewer sampled members than this say too little about the others.
const LEAST_JUDGES: u32 = 16;
/// A member may be hidden from one in this many of the sampled members.
const HIDDEN_FROM_ONE_IN: u32 = 4;

/// The clusters to sweep first, whose rows find the clique. They are spread evenly, and in order.
pub(crate) fn sample(clusters: usize) -> Vec<u32> {
    if clusters < LEAST_MEMBERS {
        return vec![];
    }
    (0..SAMPLES).map(|at| (at * clusters / SAMPLES) as u32).collect()
}

/// The clique's members, in order, from the rows of the sample. Most maps have none.
pub(crate) fn find(sample: &[u32], rows: &[Row]) -> Vec<u32> {
    let mut seen_by: Vec<SampleSet> = vec![0; rows.len()];
    for (bit, &judge) in sample.iter().enumerate() {
        for cluster in rows[judge as usize].iter() {
            seen_by[cluster as usize] |= 1 << bit;
        }
    }
    // Each round expels those that the fewest sampled members see, until all that stay are seen well enough.
    let mut members: Vec<u32> = (0..rows.len() as u32).collect();
    loop {
        let sampled = sample.iter().enumerate().filter(|(_, judge)| members.binary_search(judge).is_ok());
        let judges: SampleSet = sampled.map(|(bit, _)| 1 << bit).sum();
        if members.len() < LEAST_MEMBERS || judges.count_ones() < LEAST_JUDGES {
            return vec![];
        }
        let hidden_from = |&cluster: &u32| (judges & !seen_by[cluster as usize]).count_ones();
        let worst = members.iter().map(hidden_from).max().unwrap_or(0);
        let allowed = judges.count_ones() / HIDDEN_FROM_ONE_IN;
        if worst <= allowed {
            return members;
        }
        let expelled_over = allowed.max(worst - worst.div_ceil(LEAST_JUDGES));
        members.retain(|cluster| hidden_from(cluster) <= expelled_over);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clique_of(clusters: u32, sees: impl Fn(u32, u32) -> bool) -> Vec<u32> {
        let (sample, mut rows) = (sample(clusters as usize), vec![Row::default(); clusters as usize]);
        for &from in &sample {
            (0..clusters).filter(|&to| sees(from, to)).for_each(|to| rows[from as usize].push(to));
        }
        find(&sample, &rows)
    }

    #[test]
    fn the_largest_open_space_is_the_clique() {
        let arena = |cluster: u32| [1500, 4000].partition_point(|&end| end <= cluster);
        assert!(clique_of(5000, |a, b| arena(a) == arena(b)).into_iter().eq(1500..4000));
    }

    #[test]
    fn small_spaces_and_a_long_canyon_have_none() {
        assert!(clique_of(1000, |_, _| true).is_empty());
        assert!(clique_of(5000, |a, b| a / 1000 == b / 1000).is_empty());
        assert!(clique_of(5000, |a, b| a.abs_diff(b) < 600).is_empty());
    }

    #[test]
    fn clusters_in_hollows_stay_out() {
        let height = |cluster: u32| cluster * 37 % 101;
        let members = clique_of(4000, |a, b| height(a) + height(b) > 100);
        assert!(members.iter().all(|&cluster| height(cluster) > 40));
        assert!((0..4000).all(|cluster| height(cluster) < 50 || members.contains(&cluster)));
    }
}
