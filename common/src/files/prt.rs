//! Portal files (`X.prt`): the openings between a map's clusters, which qbsp hands to vis.
//!
//! A cluster is a convex region whose leafs share one PVS row. Without detail brushes each leaf is one.

use crate::Result;
use crate::files::words::Words;
use glam::DVec3;
use rayon::prelude::*;
use std::io::Write;
use std::ops::Range;

/// The most corners of one portal that are read. Other compilers' vis programs stop at 64.
const MAX_CORNERS: usize = 1024;

/// The portals that one thread writes at a time, and about how long the line of one is.
const PORTALS_IN_RUN: usize = 256;
const LIKELY_LINE_BYTES: usize = 128;

/// The clusters of a map and the portals between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Portals {
    leaf_clusters: Vec<u32>,
    cluster_count: usize,
    portals: Vec<([u32; 2], Range<usize>)>,
    points: Vec<DVec3>,
}

/// A convex opening between two clusters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portal<'a> {
    /// The clusters on its two sides.
    pub clusters: [u32; 2],
    /// Its corners, clockwise as seen from the first cluster.
    pub winding: &'a [DVec3],
}

impl Portals {
    /// Clusters with no portals yet. Entry `k` of `leaf_clusters` is the cluster of BSP leaf `k + 1`.
    ///
    /// # Panics
    /// If a leaf's cluster is not below `cluster_count`.
    pub fn new(leaf_clusters: Vec<u32>, cluster_count: usize) -> Self {
        assert!(leaf_clusters.iter().all(|&cluster| (cluster as usize) < cluster_count));
        Self { leaf_clusters, cluster_count, ..Self::default() }
    }

    /// Adds a portal whose corners run clockwise as seen from the first cluster.
    ///
    /// # Panics
    /// If a cluster does not exist or there are fewer than three corners.
    pub fn push(&mut self, clusters: [u32; 2], winding: &[DVec3]) {
        assert!(
            clusters.iter().all(|&cluster| (cluster as usize) < self.cluster_count) && winding.len() >= 3
        );
        let start = self.points.len();
        // Adding zero turns -0 into 0.
        self.points.extend(winding.iter().map(|point| *point + 0.0));
        self.portals.push((clusters, start..self.points.len()));
    }

    /// The cluster of each world leaf, starting with BSP leaf 1.
    pub fn leaf_clusters(&self) -> &[u32] {
        &self.leaf_clusters
    }

    /// How many clusters there are. One that detail fills has no leafs.
    pub fn cluster_count(&self) -> usize {
        self.cluster_count
    }

    /// How many portals there are.
    pub fn len(&self) -> usize {
        self.portals.len()
    }

    /// Whether there is no portal.
    pub fn is_empty(&self) -> bool {
        self.portals.is_empty()
    }

    /// The portal at an index below [`Portals::len`].
    pub fn portal(&self, index: usize) -> Portal<'_> {
        let (clusters, points) = self.portals[index].clone();
        Portal { clusters, winding: &self.points[points] }
    }

    /// All portals, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Portal<'_>> {
        (0..self.len()).map(|index| self.portal(index))
    }

    /// A checksum of the openings and their clusters, which tells one build of a map from another.
    pub fn crc(&self) -> u32 {
        let clusters = self.portals.iter().flat_map(|(clusters, _)| clusters.map(u32::to_le_bytes));
        let corners = self.points.iter().flat_map(|point| point.as_vec3().to_array().map(f32::to_le_bytes));
        crc32fast::hash(clusters.chain(corners).collect::<Vec<_>>().as_flattened())
    }

    /// Reads the text of a PRT1, PRT2 or PRT1-AM file, or of Quake III's kind of PRT1.
    pub fn read(file: &[u8]) -> Result<Self> {
        let mut words = Words::new(file);
        let magic = words.word()?;
        let (leafs, clusters, portals) = match magic {
            b"PRT1" => (None, count(&mut words)?, count(&mut words)?),
            b"PRT2" => (Some(count(&mut words)?), count(&mut words)?, count(&mut words)?),
            b"PRT1-AM" => {
                let (clusters, portals) = (count(&mut words)?, count(&mut words)?);
                (Some(count(&mut words)?), clusters, portals)
            }
            _ => return Err(words.fault("this is not a portal file: it must start with PRT1 or PRT2")),
        };
        let mut result = Self::new(vec![], clusters);
        if magic == b"PRT1" && is_quake3(file, portals) {
            let walls = count(&mut words)?;
            result.read_portals(&mut words, portals, Dialect::Quake3)?;
            skip_walls(&mut words, walls)?;
        } else {
            result.read_portals(&mut words, portals, Dialect::Quake)?;
        }
        result.leaf_clusters = match leafs {
            None => (0..clusters as u32).collect(),
            Some(leafs) if leafs > words.remaining() => return Err(words.fault("the file is cut short")),
            Some(leafs) if magic == b"PRT2" => read_cluster_leafs(&mut words, leafs, clusters)?,
            Some(leafs) => {
                (0..leafs).map(|_| index(&mut words, "cluster", clusters)).collect::<Result<_>>()?
            }
        };
        if words.at_end() {
            return Ok(result);
        }
        words.word()?;
        Err(words.fault("there is more in the file than its header counts"))
    }

    fn read_portals(&mut self, words: &mut Words, count: usize, dialect: Dialect) -> Result<()> {
        let mut winding = vec![];
        for _ in 0..count {
            let corners = words.integer()?;
            if !(3..=MAX_CORNERS as i64).contains(&corners) {
                return Err(words.fault(format!("a portal has {corners} corners, not 3 to {MAX_CORNERS}")));
            }
            let mut cluster = || index(words, "cluster", self.cluster_count);
            let clusters = [cluster()?, cluster()?];
            if dialect == Dialect::Quake3 {
                words.integer()?;
            }
            winding.clear();
            for _ in 0..corners {
                winding.push(words.point()?);
            }
            // Without this a file cut inside its last number would pass.
            words.expect_closing_parenthesis()?;
            self.push(clusters, &winding);
        }
        Ok(())
    }

    /// Writes PRT1 if every leaf is its own cluster, and PRT2 otherwise. Reading it gives back `self` exactly.
    pub fn write(&self) -> Vec<u8> {
        if self.leaf_clusters.iter().copied().eq(0..self.cluster_count as u32) {
            return self.write_prt1();
        }
        let mut out = format!("PRT2\n{}\n", self.leaf_clusters.len()).into_bytes();
        self.write_portals(&mut out, Dialect::Quake);
        let mut leafs: Vec<(u32, i64)> = self.leaf_clusters.iter().copied().zip(0..).collect();
        leafs.sort();
        let mut leafs = leafs.into_iter().peekable();
        for cluster in 0..self.cluster_count as u32 {
            while let Some((_, leaf)) = leafs.next_if(|leaf| leaf.0 == cluster) {
                write_integer(&mut out, leaf);
                out.push(b' ');
            }
            out.extend(b"-1\n");
        }
        out
    }

    /// Writes PRT1, which older editors need. It does not say which leafs share a cluster, so if any do,
    /// vis cannot use it.
    pub fn write_prt1(&self) -> Vec<u8> {
        let mut out = b"PRT1\n".to_vec();
        self.write_portals(&mut out, Dialect::Quake);
        out
    }

    /// Writes the PRT1 that Quake III's compilers and editors read, with no walls and no flags set.
    pub fn write_quake3(&self) -> Vec<u8> {
        let mut out = b"PRT1\n".to_vec();
        self.write_portals(&mut out, Dialect::Quake3);
        out
    }

    fn write_portals(&self, out: &mut Vec<u8>, dialect: Dialect) {
        let _ = writeln!(out, "{}\n{}", self.cluster_count, self.len());
        if dialect == Dialect::Quake3 {
            out.extend(b"0\n");
        }
        let runs = self.portals.par_chunks(PORTALS_IN_RUN).map(|run| self.text_of(run, dialect));
        out.extend(runs.collect::<Vec<_>>().concat());
    }

    fn text_of(&self, portals: &[([u32; 2], Range<usize>)], dialect: Dialect) -> Vec<u8> {
        let mut text = Vec::with_capacity(portals.len() * LIKELY_LINE_BYTES);
        let out = &mut text;
        for &([a, b], ref points) in portals {
            let winding = &self.points[points.clone()];
            for number in [winding.len() as i64, a.into(), b.into()] {
                write_integer(out, number);
                out.push(b' ');
            }
            if dialect == Dialect::Quake3 {
                out.extend(b"0 ");
            }
            for point in winding {
                for (before, coordinate) in [b'(', b' ', b' '].into_iter().zip(point.to_array()) {
                    out.push(before);
                    write_coordinate(out, coordinate);
                }
                out.extend(b") ");
            }
            out.push(b'\n');
        }
        text
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Quake,
    /// The header also counts walls, which follow the portals, and each portal has flags after its clusters.
    Quake3,
}

/// Both dialects of PRT1 start alike, and differ in how many words come before the first point.
fn is_quake3(file: &[u8], portals: usize) -> bool {
    const QUAKE_HEADER: usize = 3;
    const QUAKE_PORTAL: usize = 3;
    let start = file.split(|&byte| byte == b'(').next().unwrap_or_default();
    let words = start.split(|&byte| byte <= b' ').filter(|word| !word.is_empty()).count();
    if portals == 0 { words > QUAKE_HEADER } else { words == QUAKE_HEADER + QUAKE_PORTAL + 2 }
}

/// A wall is a count of corners, a cluster and the corners.
fn skip_walls(words: &mut Words, walls: usize) -> Result<()> {
    for _ in 0..walls {
        let corners = count(words)?;
        for _ in 0..1 + 3 * corners {
            words.word()?;
        }
    }
    Ok(())
}

fn count(words: &mut Words) -> Result<usize> {
    // Far above any real map. PRT1 may count leafs that it never mentions, so the file's size is no bound.
    const MOST: i64 = 1 << 22;
    match words.integer()? {
        count @ 0..=MOST => Ok(count as usize),
        count => Err(words.fault(format!("the header counts {count}; the limit is {MOST}"))),
    }
}

fn index(words: &mut Words, kind: &str, count: usize) -> Result<u32> {
    let index = words.integer()?;
    let sound = (0..count as i64).contains(&index);
    if sound { Ok(index as u32) } else { Err(words.fault(format!("there is no {kind} {index}"))) }
}

/// Each cluster's leafs, ended by -1.
fn read_cluster_leafs(words: &mut Words, leafs: usize, clusters: usize) -> Result<Vec<u32>> {
    let mut leaf_clusters = vec![u32::MAX; leafs];
    for cluster in 0..clusters as u32 {
        while let leaf @ 0.. = words.integer()? {
            match leaf_clusters.get_mut(leaf as usize) {
                Some(slot) if *slot == u32::MAX => *slot = cluster,
                Some(_) => return Err(words.fault(format!("leaf {leaf} is in two clusters"))),
                None => return Err(words.fault(format!("there is no leaf {leaf}"))),
            }
        }
    }
    match leaf_clusters.iter().position(|&cluster| cluster == u32::MAX) {
        Some(leaf) => Err(words.fault(format!("leaf {leaf} is in no cluster"))),
        None => Ok(leaf_clusters),
    }
}

fn write_integer(out: &mut Vec<u8>, number: i64) {
    if number < 0 {
        out.push(b'-');
    }
    let (start, mut rest) = (out.len(), number.unsigned_abs());
    while rest > 0 || out.len() == start {
        out.push(b'0' + (rest % 10) as u8);
        rest /= 10;
    }
    out[start..].reverse();
}

/// The shortest text that reads back as the same number. Most coordinates are whole.
fn write_coordinate(out: &mut Vec<u8>, number: f64) {
    if number as i64 as f64 == number {
        write_integer(out, number as i64);
    } else {
        let _ = write!(out, "{number}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use bstr::ByteSlice;

    const PRT2: &[u8] =
        b"PRT2\n3\n3\n1\n3 0 2 (0 0 -16) (0 0.1 8) (0 104.00000000000003 8) \n0 2 -1\n-1\n1 -1\n";

    #[test]
    fn what_is_read_is_written_again() {
        let portals = Portals::read(PRT2).unwrap();
        assert_eq!((portals.leaf_clusters(), portals.portal(0).clusters), (&[0, 2, 0][..], [0, 2]));
        assert_eq!(portals.write().as_bstr(), PRT2.as_bstr());
        let forced = Portals::read(&portals.write_prt1()).unwrap();
        assert_eq!((forced.leaf_clusters(), forced.portal(0)), (&[0, 1, 2][..], portals.portal(0)));
        assert!(forced.write().starts_with(b"PRT1\n3\n1\n3 0 2 ("));
    }

    #[test]
    fn any_coordinate_comes_back_with_the_same_bits() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut portals = Portals::new(vec![1, 0], 2);
        for scale in [0.0, 1e-13, 1.0, 1e6].repeat(50) {
            portals.push([0, 1], &[(); 4].map(|()| [(); 3].map(|()| (random.f64() - 0.5) * scale).into()));
        }
        assert_eq!(format!("{:?}", Portals::read(&portals.write()).unwrap()), format!("{portals:?}"));
    }

    #[test]
    fn other_ways_to_save_the_file_read_the_same() {
        let variants = [
            PRT2.replace("\n", "\r\n"),
            PRT2.replace("\n", "\r"),
            PRT2.replace(") (", ")("),
            PRT2.replace("(", "(\t").replace(")", " )").replace("0.1", "+1e-1"),
            PRT2.trim_ascii_end().to_vec(),
            b"PRT1-AM\n3\n1\n3\n3 0 2 (0 0 -16) (0 0.1 8) (0 104.00000000000003 8)\n0\n2\n0\n".to_vec(),
        ];
        for variant in variants {
            assert_eq!(Portals::read(&variant), Portals::read(PRT2), "{}", variant.as_bstr());
        }
    }

    #[test]
    fn quake_3s_files_have_flags_and_walls() {
        let theirs =
            b"PRT1\n3\n1\n1\n3 0 2 1 (0 0 -16 ) (0 0.5 8 ) (0 104 8 ) \n3 1 (0 0 0 ) (0 8 0 ) (8 0 0 ) \n";
        let portals = Portals::read(theirs).unwrap();
        let ours = b"PRT1\n3\n1\n0\n3 0 2 0 (0 0 -16) (0 0.5 8) (0 104 8) \n";
        assert_eq!(portals.write_quake3().as_bstr(), ours.as_bstr());
        assert_eq!(Portals::read(ours), Ok(portals));
        let one_room = Portals::new(vec![0], 1);
        assert_eq!(Portals::read(&one_room.write_quake3()), Ok(one_room));
        assert!(Portals::read(&theirs[..theirs.len() - 8]).is_err());
    }

    #[test]
    fn faults_name_their_line() {
        let faults = [("PRT2", "IWAD", 1), ("3 0 2", "3 0 3", 5), ("0.1", "0,1", 5), ("1 -1", "2 -1", 8)];
        for (old, new, line) in faults {
            assert_eq!(Portals::read(&PRT2.replace(old, new)).unwrap_err().line, Some(line), "{new}");
        }
    }

    #[test]
    fn damage_is_refused_or_leaves_a_sound_file() {
        let prt1 = Portals::read(PRT2).unwrap().write_prt1();
        for file in [PRT2, &prt1] {
            assert!((0..file.trim_ascii_end().len()).all(|length| Portals::read(&file[..length]).is_err()));
            for copy in crate::files::words::damaged_copies(file) {
                match Portals::read(&copy) {
                    Ok(portals) => assert_eq!(Portals::read(&portals.write()), Ok(portals)),
                    Err(error) => assert!(error.line.is_some()),
                }
            }
        }
    }
}
