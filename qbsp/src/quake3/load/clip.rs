//! The brushes that make a model solid.

use super::models::Placement;
use super::{Loader, brushes, prism};
use crate::geometry::winding;
use crate::quake3::group;
use crate::quake3::paint::Paint;
use crate::quake3::source::{Dress, PlacedMesh};
use crate::quake3::surface::nearest_axis;
use brushwork_common::game::MAX_COORDINATE;
use brushwork_common::map::MAX_BRUSHES;
use brushwork_common::material::script::CompileFlags;
use brushwork_common::math::area_vector;
use brushwork_common::{Error, Result};
use glam::DVec3;

// The spawnflags that say which way triangles are swept.
const CLIP_ALONG_NORMALS: u32 = 8;
const CLIP_AS_TERRAIN: u32 = 16;

/// A triangle narrower than this gets no brush, since its neighbours' close the gap.
const NARROWEST_CLIP: f64 = 0.05;

/// Terrain's brushes hang straight down from triangles that face up by at least this cosine.
const LEAST_RISE: f64 = 0.1;

impl Loader<'_> {
    /// Puts a thin brush behind each triangle.
    pub(super) fn clip(
        &mut self,
        mesh: &PlacedMesh,
        &Placement { keys, host, group, flags, .. }: &Placement,
    ) -> Result<()> {
        let depth = group::number(keys, &["_clipDepth"])
            .filter(|&depth| depth > 0.0)
            .unwrap_or(self.options.clip_depth);
        let (paint, shader) = (mesh.skin.paint, self.source.paint(mesh.skin));
        let is_opaque = !shader.has(CompileFlags::TRANSLUCENT);
        let kind = brushes::kind(shader, false, is_opaque);
        if self.source.scene.brush_count() + mesh.triangles.len() > MAX_BRUSHES {
            let message = format!(
                "solid models take the map over the limit of {MAX_BRUSHES} brushes; clip them by hand"
            );
            return Err(Error::limit(message).at_line(keys.line));
        }
        for triangle in &mesh.triangles {
            let corners = triangle.map(|corner| mesh.vertices[corner as usize].position.as_dvec3());
            if winding::is_thin(&corners, NARROWEST_CLIP) {
                continue;
            }
            // Neighbours that are swept along one axis leave no gap between them.
            let normal = area_vector(&corners).normalize();
            let way = if flags & CLIP_ALONG_NORMALS != 0 {
                normal
            } else if flags & CLIP_AS_TERRAIN != 0 && normal.z.abs() >= LEAST_RISE {
                DVec3::Z * normal.z.signum()
            } else {
                nearest_axis(normal)
            };
            let shift = -way * (depth.clamp(NARROWEST_CLIP, MAX_COORDINATE / 100.0) / way.dot(normal));
            if let Some(sides) = prism::sides(&corners, shift, Paint::texturing(paint, false)) {
                let dress = Dress { group, contents: Some(paint), is_opaque, looks: vec![] };
                self.push_brush(host, prism::brush(sides, kind, keys.line), dress);
            }
        }
        Ok(())
    }
}
