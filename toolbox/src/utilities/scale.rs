//! A compiled map stretched or mirrored along its axes. Textures and light stay on their faces.

use super::lumps::{self, BRUSH_LIST, GridHeader};
use super::refit;
use brushwork_common::bsp::{ClipChild, Clipnode, Collision, EdgeFaces, LightLump, StoredPlane};
use brushwork_common::game::MAX_COORDINATE;
use brushwork_common::math::{self, Bounds, Plane};
use brushwork_common::{Bsp, Diagnostic, Entity, Error, ErrorKind, Result};
use glam::{DVec3, Vec3, Vec4};
use zerocopy::FromBytes;
use zerocopy::little_endian::F32;

/// A factor nearer to 0 leaves nothing of a map.
const LEAST_FACTOR: f64 = 1e-3;

/// The values of `angle` that stand for up and down.
const UP: f64 = -1.0;
const DOWN: f64 = -2.0;

/// Quake's items whose origin is a corner of their box, and the way from there to the middle of their foot.
const BOXED_ITEMS: [&str; 7] = [
    "item_cells",
    "item_health",
    "item_rockets",
    "item_shells",
    "item_spikes",
    "misc_explobox",
    "misc_explobox2",
];
const BOX_MIDDLE: DVec3 = DVec3::new(16.0, 16.0, 0.0);

/// BSPX lumps that are of no use once the map has another shape, and that light makes anew.
const OUTDATED_LUMPS: [&str; 2] = ["FACENORMALS", "LIGHTGRIDS"];

/// A factor for each axis. A negative one mirrors.
#[derive(Clone, Copy, Debug)]
pub struct Scale(DVec3);

impl Scale {
    /// Fails for a factor that would flatten the map.
    pub fn new(factors: DVec3) -> Result<Self> {
        if factors.abs().min_element() < LEAST_FACTOR {
            return Err(Error::malformed(format!("no factor may be nearer to 0 than {LEAST_FACTOR}")));
        }
        Ok(Self(factors))
    }

    /// Whether it turns clockwise into anticlockwise.
    pub fn mirrors(self) -> bool {
        self.0.element_product() < 0.0
    }

    /// Whether every box that moves through a map keeps its shape, and so the clip hulls their meaning.
    pub fn keeps_boxes(self) -> bool {
        self.0.truncate().abs().extend(self.0.z) == DVec3::ONE
    }

    /// Where a point goes.
    pub fn point(self, point: DVec3) -> DVec3 {
        point * self.0 + 0.0
    }

    /// Scales all of a BSP, its clip hulls too; see [`Scale::keeps_boxes`].
    pub fn apply(self, bsp: &mut Bsp) -> Result<Vec<Diagnostic>> {
        if bsp.mesh_faces().is_some() {
            let message =
                format!("a {} BSP cannot be scaled; decompile it, and scale that map", bsp.game.name);
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let world = self.bounds(bsp.models[0].bounds);
        if world.min.abs().max(world.max.abs()).max_element() > MAX_COORDINATE {
            return Err(Error::limit(format!("the map would reach beyond {MAX_COORDINATE} units")));
        }
        let (mut entities, extents) = (bsp.parse_entities()?, refit::lit_extents(bsp));
        entities.iter_mut().for_each(|entity| self.entity(entity));
        bsp.entities = Entity::write_lump(&entities);
        self.tree(bsp);
        if let Some(faces) = bsp.edge_faces_mut() {
            self.faces(faces);
        }
        refit::restore(bsp, &extents)?;
        self.bspx(bsp)
    }

    /// Moves and turns an entity, and scales how far it travels.
    pub fn entity(self, entity: &mut Entity) {
        if let Some(origin) = entity.vector("origin") {
            let is_boxed = BOXED_ITEMS.iter().any(|class| entity.classname() == class);
            let to_middle = if is_boxed { BOX_MIDDLE } else { DVec3::ZERO };
            let [x, y, z] = (self.point(origin + to_middle) - to_middle).as_vec3().to_array();
            entity.set("origin", format!("{x} {y} {z}"));
        }
        let angle = entity.number("angle").unwrap_or(0.0);
        let heading = self.point(match angle {
            UP => DVec3::Z,
            DOWN => DVec3::NEG_Z,
            yaw => math::direction(yaw, 0.0),
        });
        let new_angle = match heading.z {
            0.0 => libm::atan2(heading.y, heading.x).to_degrees().rem_euclid(360.0),
            0.0.. => UP,
            _ => DOWN,
        };
        // Most entities without an angle face nowhere, but doors and players face east.
        let has_heading = entity.model() != Some(0) && !entity.classname().starts_with(b"light");
        if new_angle as f32 != angle as f32 && has_heading && entity.get("angles").is_none() {
            entity.set("angle", (new_angle as f32).to_string());
        }
        for (key, factor) in [("lip", heading.length()), ("height", self.0.z.abs())] {
            if let Some(length) = entity.number(key) {
                entity.set(key, ((length * factor) as f32).to_string());
            }
        }
    }

    fn bounds(self, bounds: Bounds) -> Bounds {
        if bounds.is_empty() { bounds } else { Bounds::of([self.point(bounds.min), self.point(bounds.max)]) }
    }

    /// What lay in front still does.
    fn plane(self, plane: Plane) -> Plane {
        let across = plane.normal / self.0;
        let length = across.length().max(f64::MIN_POSITIVE);
        Plane { normal: across / length, dist: plane.dist / length }
    }

    /// A row of a projection, as `x y z offset`, that gives each point what it gave before.
    fn projection(self, row: [f32; 4]) -> [f32; 4] {
        (Vec4::from(row).as_dvec4() / self.0.extend(1.0) + 0.0).as_vec4().to_array()
    }

    fn tree(self, bsp: &mut Bsp) {
        for plane in &mut bsp.planes {
            *plane = self.plane(plane.wide()).into();
        }
        let node_bounds = bsp.nodes.iter_mut().map(|node| &mut node.bounds);
        for bounds in node_bounds.chain(bsp.leafs.iter_mut().map(|leaf| &mut leaf.bounds)) {
            *bounds = self.bounds(*bounds);
        }
        // Engines grow a model's bounds by a unit, which compilers of the games with hulls take off first.
        let shrunk = if bsp.brushes().is_none() { 1.0 } else { 0.0 };
        for model in &mut bsp.models {
            model.bounds = self.bounds(model.bounds.grown(shrunk)).grown(-shrunk);
            model.origin = self.point(model.origin.as_dvec3()).as_vec3();
        }
    }

    fn faces(self, faces: &mut EdgeFaces) {
        for vertex in &mut faces.vertices {
            *vertex = self.point(vertex.as_dvec3()).as_vec3();
        }
        for texinfo in &mut faces.texinfo {
            texinfo.axes = texinfo.axes.map(|row| self.projection(row));
        }
        if self.mirrors() {
            let old = faces.surfedges.clone();
            for run in faces.list.iter().map(|face| face.surfedges.range()) {
                for (new, old) in faces.surfedges[run.clone()].iter_mut().zip(old[run].iter().rev()) {
                    *new = -old;
                }
            }
        }
    }

    fn bspx(self, bsp: &mut Bsp) -> Result<Vec<Diagnostic>> {
        let read = |numbers: [F32; 3]| Vec3::from(numbers.map(F32::get)).as_dvec3();
        let written = |vector: DVec3| vector.as_vec3().to_array().map(F32::new);
        for face in lumps::decoupled_faces(bsp)? {
            face.projection = face.projection.map(|row| self.projection(row.map(F32::get)).map(F32::new));
        }
        if let Some(lump) = lumps::lump_mut(bsp, LightLump::Grid.name()) {
            let (grid, _) =
                GridHeader::mut_from_prefix(lump).map_err(|_| lumps::corrupt(LightLump::Grid.name()))?;
            (grid.step, grid.first) =
                (written(self.point(read(grid.step))), written(self.point(read(grid.first))));
        }
        let listed = lumps::listed_models(lumps::lump_mut(bsp, BRUSH_LIST).unwrap_or_default());
        for (brush, planes) in
            listed.ok_or_else(|| lumps::corrupt(BRUSH_LIST))?.into_iter().flat_map(|model| model.1)
        {
            let bounds = self.bounds(Bounds::of(brush.bounds.map(read)));
            brush.bounds = [written(bounds.min), written(bounds.max)];
            for stored in planes {
                let [x, y, z, dist] = *stored;
                let plane = self.plane(Plane { normal: read([x, y, z]), dist: dist.get().into() });
                *stored = plane.normal.extend(plane.dist).as_vec4().to_array().map(F32::new);
            }
        }
        let mut warnings = vec![];
        for name in OUTDATED_LUMPS {
            if bsp.bspx_lump(name).is_some() {
                bsp.set_bspx_lump(name, None);
                let message = format!("the {name} lump no longer fits, and is left out; run light again");
                warnings.push(Diagnostic::warning("lost-lump", message));
            }
        }
        Ok(warnings)
    }
}

/// Replaces a BSP's clip hulls with those of another build of it. `twins` has the other's number for each model.
pub fn graft_clip_hulls(bsp: &mut Bsp, donor: &Bsp, twins: &[Option<usize>]) {
    let (Collision::Hulls(hulls), Collision::Hulls(new)) = (&mut bsp.collision, &donor.collision) else {
        return;
    };
    let key = |plane: &StoredPlane| plane.normal.extend(plane.dist).to_array().map(f32::to_bits);
    let mut numbers: rustc_hash::FxHashMap<_, _> = bsp.planes.iter().map(key).zip(0..).collect();
    hulls.clipnodes.clear();
    for node in &new.clipnodes {
        let stored = donor.planes[node.plane as usize];
        let plane = *numbers.entry(key(&stored)).or_insert_with(|| {
            bsp.planes.push(stored);
            bsp.planes.len() as u32 - 1
        });
        hulls.clipnodes.push(Clipnode { plane, ..*node });
    }
    for (roots, twin) in hulls.roots.iter_mut().zip(twins) {
        *roots = twin.map_or(roots.map(|_| ClipChild::EMPTY), |twin| new.roots[twin]);
    }
}
