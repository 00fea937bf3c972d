//! The lumps that Quake II has in its own way: texinfo with names and frames, clusters and areas.

use super::writer::{LumpWriter, Lumps};
use crate::areas::Areas;
use crate::scene::{Scene, SideMarks};
use brushwork_common::bsp::{
    AreaPortal, Brushes, ClusterVisibility, Collision, Faces, Leaf, LeafBrushes, LeafCluster, Slice, Texinfo,
    Textures, Visibility, WalTexture,
};
use brushwork_common::files::side_files::{LeafFlags, SurfaceFlags};
use brushwork_common::game::ContentsMask;
use rustc_hash::FxHashMap;

/// The projection of a texinfo that only brush sides have.
const NO_FACE_AXES: [[f32; 4]; 2] = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];

/// A texinfo's next frame if it has none.
const LAST_FRAME: i32 = -1;

/// The clusters and areas of a sealed world.
pub(crate) struct Sight {
    /// For each of its leafs that is not solid.
    pub leaf_clusters: Vec<u32>,
    pub areas: Areas,
}

impl LumpWriter<'_> {
    /// The lumps of a game that keeps brushes. A map that leaks has no `sight`.
    pub fn finish_with_brushes(self, sight: Option<Sight>) -> Lumps {
        let Self { scene, mut bsp, mut faces, planes, brushes, model_leafs, mut leaf_flags, .. } = self;
        let mut brushes = brushes.lumps;
        // The server refuses a map that has no empty leaf.
        if brushes.leafs.iter().all(|leaf| leaf.contents != Some(ContentsMask::empty())) {
            brushes
                .leafs
                .push(LeafBrushes { contents: Some(ContentsMask::empty()), ..LeafBrushes::default() });
            bsp.leafs.push(Leaf::default());
            leaf_flags.push(LeafFlags::default());
        }

        let mut table = TexinfoTable { scene, rows: vec![] };
        for ((texinfo, texturing), light) in faces.texinfo.iter().zip(self.texturings).zip(self.surface_flags)
        {
            let marks = scene.texturings[texturing as usize].marks;
            table.rows.push(Row {
                axes: texinfo.axes,
                texture: texinfo.texture,
                marks,
                next: LAST_FRAME,
                light,
            });
        }
        let drawn = table.rows.len();
        table.give_to_sides(&mut brushes);
        for first in 0..drawn {
            table.add_frames(first);
        }
        let (textures, surface_flags);
        (faces.texinfo, textures, surface_flags) = table.into_lumps();

        let world_leafs = model_leafs.first().map_or(0, |&count| count as usize);
        bsp.visibility =
            Visibility::ByCluster(clusters(&brushes, world_leafs, sight, scene.area_portals.len()));
        bsp.collision = Collision::Brushes(brushes);
        bsp.textures = Textures::Wal(textures);
        bsp.faces = Faces::Edges(faces);
        bsp.planes = planes.list;
        (bsp, surface_flags, leaf_flags)
    }
}

struct TexinfoTable<'a> {
    scene: &'a Scene,
    rows: Vec<Row>,
}

#[derive(Clone)]
struct Row {
    axes: [[f32; 4]; 2],
    /// An index into the scene's textures.
    texture: u32,
    marks: SideMarks,
    next: i32,
    light: SurfaceFlags,
}

impl TexinfoTable<'_> {
    /// A trace tells the game only a side's name, flags and value, so any texinfo with those will do.
    fn give_to_sides(&mut self, brushes: &mut Brushes) {
        let mut known = FxHashMap::default();
        for (number, row) in (0..).zip(&self.rows) {
            known.entry((row.texture, row.marks)).or_insert(number);
        }
        for number in brushes.sides.iter_mut().filter_map(|side| side.texture.as_mut()) {
            let texturing = &self.scene.texturings[*number as usize];
            let (texture, marks) = (texturing.texinfo.texture, texturing.marks);
            *number = *known.entry((texture, marks)).or_insert_with(|| {
                let light = SurfaceFlags::default();
                self.rows.push(Row { axes: NO_FACE_AXES, texture, marks, next: LAST_FRAME, light });
                self.rows.len() as u32 - 1
            });
        }
    }

    /// Chains a texinfo to copies for its other frames. Engines hang on a loop that misses its start, so
    /// such a chain ends instead.
    fn add_frames(&mut self, first: usize) {
        let (start, others, mut last) = (self.rows[first].texture, self.rows.len(), first);
        while let Some(texture) = self.scene.next_frames[self.rows[last].texture as usize] {
            if texture == start && last != first {
                self.rows[last].next = first as i32;
            }
            if texture == start || self.rows[others..].iter().any(|row| row.texture == texture) {
                return;
            }
            self.rows.push(Row { texture, next: LAST_FRAME, ..self.rows[first].clone() });
            self.rows[last].next = self.rows.len() as i32 - 1;
            last = self.rows.len() - 1;
        }
    }

    fn into_lumps(self) -> (Vec<Texinfo>, Vec<WalTexture>, Vec<SurfaceFlags>) {
        let records = |(number, row): (u32, Row)| {
            let texture = self.scene.textures[row.texture as usize].as_ref();
            let name = texture.map(|texture| texture.name.clone()).unwrap_or_default();
            let texinfo = Texinfo { axes: row.axes, texture: number, flags: row.marks.flags };
            (texinfo, WalTexture { name, value: row.marks.value, next_frame: row.next }, row.light)
        };
        (0..).zip(self.rows).map(records).collect()
    }
}

/// The world's leafs follow leaf 0. Those of a map that leaks are all in one cluster and one area.
fn clusters(
    brushes: &Brushes,
    world_leafs: usize,
    sight: Option<Sight>,
    portals: usize,
) -> ClusterVisibility {
    let Sight { leaf_clusters, areas } = sight.unwrap_or_else(|| Sight {
        leaf_clusters: vec![0; world_leafs],
        areas: Areas { of_clusters: vec![1], count: 1, joined: vec![] },
    });
    let mut leafs = vec![LeafCluster::default(); brushes.leafs.len()];
    let world = leafs.iter_mut().zip(&brushes.leafs).take(1 + world_leafs);
    let open = world.filter(|(_, solids)| solids.contents != Some(ContentsMask::SOLID));
    for ((leaf, _), cluster) in open.zip(leaf_clusters) {
        *leaf = LeafCluster { cluster: Some(cluster), area: areas.of_clusters[cluster as usize] as i32 };
    }

    // Area 0 and portal 0 stand for none.
    let (mut runs, mut area_portals) = (vec![Slice::default()], vec![AreaPortal::default()]);
    for area in 1..=areas.count {
        let first = area_portals.len();
        for (number, joined) in (1..).zip(&areas.joined).filter(|(_, joined)| joined.contains(&area)) {
            let others = joined.iter().filter(|&&other| other != area);
            area_portals.extend(others.map(|&beyond| AreaPortal { number, beyond }));
        }
        runs.push((first..area_portals.len()).into());
    }
    // The server stops if a door opens a portal whose number is past the length of this list.
    area_portals.resize(area_portals.len().max(portals + 1), AreaPortal::default());
    ClusterVisibility { rows: vec![], coded: true, leafs, areas: runs, area_portals }
}
