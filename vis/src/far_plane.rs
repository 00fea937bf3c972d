//! Quake III's `_farplanedist`: the distance beyond which fog hides all but the sky.

use crate::options::VisOptions;
use crate::rows::{Gatherer, Row};
use brushwork_common::bsp::{Faces, Visibility};
use brushwork_common::material::MaterialKind;
use brushwork_common::{Bsp, Material, Result};
use rustc_hash::FxHashSet;

/// Worldspawn's key, and its names in other games of this engine.
const KEYS: [&str; 3] = ["_farplanedist", "fogclip", "distancecull"];

pub(crate) struct FarPlane {
    distance: f64,
    /// The clusters that draw some sky.
    skies: FxHashSet<u32>,
}

impl FarPlane {
    pub fn of(bsp: &Bsp) -> Result<Option<Self>> {
        let (Faces::Meshes(meshes), Visibility::ByCluster(stored)) = (&bsp.faces, &bsp.visibility) else {
            return Ok(None);
        };
        let entities = bsp.parse_entities()?;
        let distance = KEYS.iter().find_map(|key| entities.first()?.number(key));
        let Some(distance) = distance.filter(|&distance| distance > 0.0) else { return Ok(None) };

        let materials = Material::all_of(bsp);
        let is_sky =
            |&face: &u32| materials[meshes.list[face as usize].texture as usize].kind == MaterialKind::Sky;
        let mut skies = FxHashSet::default();
        for (leaf, sight) in bsp.leafs.iter().zip(&stored.leafs) {
            if bsp.marksurfaces[leaf.marksurfaces.range()].iter().any(is_sky) {
                skies.extend(sight.cluster);
            }
        }
        Ok(Some(Self { distance, skies }))
    }

    /// What `sweep` finds within the distance, and the sky that it finds beyond.
    pub fn rows(&self, options: &VisOptions, sweep: impl Fn(&VisOptions) -> Vec<Row>) -> Vec<Row> {
        let distance = options.max_distance.map_or(self.distance, |asked| asked.min(self.distance));
        let mut rows = sweep(&VisOptions { max_distance: Some(distance), ..options.clone() });
        if self.skies.is_empty() {
            return rows;
        }
        let mut seen = Gatherer::new(rows.len());
        for (row, unlimited) in rows.iter_mut().zip(sweep(options)) {
            seen.insert_row(row);
            for sky in unlimited.iter().filter(|cluster| self.skies.contains(cluster)) {
                seen.insert(sky);
            }
            *row = seen.take();
        }
        rows
    }
}
