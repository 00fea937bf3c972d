//! A map's floors from above, as SVG.

use brushwork_common::material::MaterialKind;
use brushwork_common::math::{Bounds, area_vector};
use brushwork_common::{Level, Material};
use glam::DVec3;
use std::fmt::Write;

/// Around the map, in units.
const MARGIN: f64 = 32.0;

/// A face whose normal rises by less than this is a wall, and would be a sliver.
const LEAST_RISE: f64 = 0.05;

/// What the colours of the lowest floor and the highest are multiplied by.
const SHADES: [f64; 2] = [0.8, 2.0];

/// For a texture whose pixels are not at hand.
const PLAIN_COLOUR: DVec3 = DVec3::splat(96.0);

struct Floor {
    corners: Vec<DVec3>,
    material: usize,
    height: f64,
}

/// Each floor has its texture's mean colour, and is the brighter the higher it lies. North is up.
pub fn plan_view(level: &Level) -> String {
    let mut floors = floors(level);
    floors.sort_by(|a, b| a.height.total_cmp(&b.height));
    let mut bounds = Bounds::of(floors.iter().flat_map(|floor| floor.corners.iter().copied()));
    if bounds.is_empty() {
        bounds = Bounds::of([DVec3::ZERO]);
    }
    let bounds = bounds.grown(MARGIN);
    let (size, colours): (_, Vec<_>) =
        (bounds.size().ceil(), level.materials.iter().map(mean_colour).collect());

    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\">\n",
        size.x, size.y
    );
    for Floor { corners, material, height } in floors {
        let shade = SHADES[0] + (SHADES[1] - SHADES[0]) * (height - bounds.min.z) / size.z;
        let [red, green, blue] = (colours[material] * shade).to_array().map(|part| part as u8);
        let colour = format!("#{red:02x}{green:02x}{blue:02x}");
        let place = |corner: &DVec3| format!("{:.1},{:.1}", corner.x - bounds.min.x, bounds.max.y - corner.y);
        let points = corners.iter().map(place).collect::<Vec<_>>().join(" ");
        // Without a stroke, the background shows between neighbours.
        _ = writeln!(
            svg,
            "<polygon points=\"{points}\" fill=\"{colour}\" stroke=\"{colour}\" stroke-linejoin=\"round\"/>"
        );
    }
    svg + "</svg>\n"
}

fn floors(level: &Level) -> Vec<Floor> {
    let mut floors = vec![];
    let mut is_drawn = vec![false; level.bsp.models.len()];
    for entity in level.entities.iter().filter(|entity| level.shows_model(entity)) {
        let Some(model) = entity.model().filter(|&model| is_drawn.get(model) == Some(&false)) else {
            continue;
        };
        is_drawn[model] = true;
        let origin = entity.vector("origin").filter(|_| model > 0).unwrap_or_default();
        for surface in level.surfaces_of(model) {
            if matches!(surface.material().kind, MaterialKind::Sky | MaterialKind::Nodraw) {
                continue;
            }
            let mut polygons = vec![surface.corners().collect::<Vec<_>>()];
            if polygons[0].is_empty() {
                polygons = surface.triangles().into_iter().map(Vec::from).collect();
            }
            for polygon in
                polygons.iter().filter(|polygon| area_vector(polygon).normalize_or_zero().z > LEAST_RISE)
            {
                let corners: Vec<_> = polygon.iter().map(|corner| corner + origin).collect();
                let height = Bounds::of(corners.iter().copied()).centre().z;
                floors.push(Floor { corners, material: surface.material_number(), height });
            }
        }
    }
    floors
}

fn mean_colour(material: &Material) -> DVec3 {
    let Some(pixels) = material.pixels().and_then(|texture| texture.mip(0)) else { return PLAIN_COLOUR };
    let colour = |&pixel: &u8| DVec3::from(material.palette()[usize::from(pixel)].map(f64::from));
    pixels.iter().map(colour).sum::<DVec3>() / pixels.len() as f64
}
