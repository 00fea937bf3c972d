//! The clip brushes in the `BRUSHLIST` lump, which has them as the mapper made them.

use crate::decompile::geometry::{ON_PLANE, Polyhedron, lattice};
use brushwork_common::game::{Contents, MAX_COORDINATE};
use brushwork_common::math::{Bounds, Plane};
use brushwork_common::{Bsp, Error, Result};
use glam::DVec3;

const VERSION: u32 = 1;

/// The most planes on one brush, with its bevels.
const MOST_PLANES: u16 = 1024;

/// By model. All are empty without the lump.
pub fn listed_clips(bsp: &Bsp) -> Result<Vec<Vec<Polyhedron>>> {
    let mut clips = vec![vec![]; bsp.models.len()];
    let mut lump = Reader(bsp.bspx_lump("BRUSHLIST").unwrap_or_default());
    while !lump.0.is_empty() {
        let corrupt =
            || Error::malformed("the BRUSHLIST lump is corrupt; leave it out with --ignore-brushes");
        lump.model(&mut clips).ok_or_else(corrupt)?;
    }
    Ok(clips)
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn model(&mut self, clips: &mut [Vec<Polyhedron>]) -> Option<()> {
        let [version, model, brushes, _planes] = [(); 4].map(|()| self.bytes().map(u32::from_le_bytes));
        let clips = clips.get_mut(model? as usize).filter(|_| version == Some(VERSION))?;
        for _ in 0..brushes? {
            let [min, max] = [self.vector()?, self.vector()?].map(lattice::corner_on_grid);
            let contents = Contents(i16::from_le_bytes(self.bytes()?).into());
            let mut planes = vec![];
            for _ in 0..Some(u16::from_le_bytes(self.bytes()?)).filter(|&count| count <= MOST_PLANES)? {
                let normal = self.vector().filter(|normal| normal.length() > 0.5)?;
                planes.push(lattice::restored(Plane { normal, dist: self.number()? }));
            }
            if contents == Contents::CLIP && min.cmplt(max).all() {
                clips.extend(
                    Polyhedron::within(&Bounds { min, max }, &planes, ON_PLANE).filter(Polyhedron::is_sound),
                );
            }
        }
        Some(())
    }

    fn vector(&mut self) -> Option<DVec3> {
        Some(DVec3::new(self.number()?, self.number()?, self.number()?))
    }

    fn number(&mut self) -> Option<f64> {
        Some(f64::from(f32::from_le_bytes(self.bytes()?)))
            .filter(|number| number.abs() <= 2.0 * MAX_COORDINATE)
    }

    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }
}
