//! Rows of the potentially visible set. Bit `i` of a row, low bit first, stands for leaf `i + 1`.

use super::Bsp;
use crate::{Error, Result};

/// Appends a row with each run of zero bytes coded as a zero and its length.
pub fn compress_row(row: &[u8], out: &mut Vec<u8>) {
    let mut rest = row;
    while let Some(&byte) = rest.first() {
        out.push(byte);
        let mut run = 1;
        if byte == 0 {
            run = rest.iter().take(255).take_while(|&&byte| byte == 0).count();
            out.push(run as u8);
        }
        rest = &rest[run..];
    }
}

impl Bsp {
    /// The expanded row of a leaf. Leaf 0 and leafs without a row see everything.
    pub fn pvs_row(&self, leaf: usize) -> Result<Vec<u8>> {
        let length = self.models[0].visleafs.div_ceil(8) as usize;
        let Some(start) = self.leafs[leaf].visibility.filter(|_| leaf != 0 && !self.visibility.is_empty())
        else {
            return Ok(vec![255; length]);
        };
        let fault = |what: &str| Error::malformed(format!("the PVS row of leaf {leaf} runs past {what}"));
        let mut bytes = self.visibility.iter().copied().skip(start as usize);
        let mut next = || bytes.next().ok_or_else(|| fault("the lump"));
        let mut row = Vec::with_capacity(length);
        while row.len() < length {
            match next()? {
                0 => row.resize(row.len() + usize::from(next()?), 0),
                bits => row.push(bits),
            }
        }
        if row.len() > length { Err(fault("its end")) } else { Ok(row) }
    }

    /// How many faces the leafs in a leaf's PVS mark. A damaged row counts as one that sees everything.
    pub fn faces_in_pvs(&self, leaf: usize) -> usize {
        let row = self.pvs_row(leaf).ok();
        let seen = (1..=self.models[0].visleafs as usize)
            .filter(|&leaf| row.as_ref().is_none_or(|row| Self::row_sees(row, leaf)));
        let mut counted = vec![false; self.faces.len()];
        let marks = seen.flat_map(|leaf| &self.marksurfaces[self.leafs[leaf].marksurfaces.range()]);
        marks.filter(|&&face| !std::mem::replace(&mut counted[face as usize], true)).count()
    }

    /// Whether an expanded row holds a leaf.
    #[inline]
    pub fn row_sees(row: &[u8], leaf: usize) -> bool {
        leaf.checked_sub(1).is_some_and(|bit| row.get(bit / 8).is_some_and(|bits| bits >> (bit % 8) & 1 != 0))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn long_runs_of_zeros_are_split_at_255() {
        let mut out = vec![];
        super::compress_row(&[&[7][..], &[0; 300], &[1, 1, 0]].concat(), &mut out);
        assert_eq!(out, [7, 0, 255, 0, 45, 1, 1, 0, 1]);
    }
}
