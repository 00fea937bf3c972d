//! The light at points in the air.

use crate::context::BakeContext;
use crate::exposure::Exposure;
use crate::lanes::{LANES, Lanes3};
use crate::layers::{Layer, Layers, Term};
use crate::samples::Bundle;
use crate::scene::models::PlacedModel;
use crate::shade::{Integrator, LitSides, Receiver};
use crate::sources::emitters::EmitterTree;
use crate::sources::suns::Shadows;
use crate::styles::Style;
use glam::Vec3A;
use rayon::prelude::*;

/// A colour for each style that reaches a point.
pub(crate) type Probe = Vec<(Style, Vec3A)>;

/// The light at up to 256 points that lie close together; `None` where one is in solid.
pub(crate) fn measure(
    context: &BakeContext,
    bounces: &[EmitterTree],
    points: &[Vec3A],
) -> Vec<Option<Probe>> {
    measure_from(context, bounces, points, None)
}

/// The same on a surface with a given normal, if there is one.
pub(crate) fn measure_from(
    context: &BakeContext,
    bounces: &[EmitterTree],
    points: &[Vec3A],
    normal: Option<Vec3A>,
) -> Vec<Option<Probe>> {
    let scene = &context.scene;
    let points: Vec<_> = points.iter().map(|&point| scene.open_place_at(point)).collect();
    let (mut bundle, mut receiver) = (Bundle::of_points(scene, &points), Receiver::AIR);
    if let Some(normal) = normal {
        for packet in &mut bundle.packets {
            (0..LANES).for_each(|lane| packet.normal.set(lane, normal));
        }
        let behind_all = normal.dot(bundle.centre) - normal.abs().dot(bundle.half);
        receiver = Receiver { sides: LitSides::Front, plane: Some((normal, behind_all)), ..receiver };
    }
    let sums = Integrator::new(context).sum(receiver, &[bundle], |integrator, bundle| {
        integrator.add_lamps(bundle);
        integrator.add_suns(bundle, Shadows::Sharp);
        integrator.add_suns(bundle, Shadows::Soft);
        integrator.add_emitters(bundle, &context.sources.glow.trees);
        integrator.add_emitters(bundle, bounces);
    });
    let mut probes: Vec<_> = points.iter().map(|point| point.map(|_| Probe::new())).collect();
    for layer in sums.0.iter().filter(|layer| layer.term == Term::Light) {
        let negative = sums.get(layer.style, Term::Negative);
        for (index, probe) in probes.iter_mut().enumerate() {
            let value = |packets: &[Lanes3]| packets[index / LANES].get(index % LANES);
            let colour = (value(&layer.values) - negative.map_or(Vec3A::ZERO, value)).max(Vec3A::ZERO);
            if let Some(probe) = probe
                && colour != Vec3A::ZERO
            {
                probe.push((layer.style, colour));
            }
        }
    }
    probes
}

/// For each model, the light that stands in for what it cannot see while it is buried.
pub(crate) fn stand_ins(context: &BakeContext, bounces: &[EmitterTree]) -> Vec<Option<Probe>> {
    let exposure = Exposure::of_world(&context.scene.world);
    let stand_in = |(number, model): (usize, &PlacedModel)| {
        if number == 0 || model.keys.auto_minlight == Some(false) {
            return None;
        }
        let point = model.auto_minlight_target.unwrap_or(model.bounds.centre());
        let probe =
            measure(context, bounces, &[point]).remove(0).or_else(|| around(context, bounces, model))?;
        // It is taken as the light grid would store it, so it is dimmer than the light in the open.
        Some(probe.into_iter().map(|(style, light)| (style, exposure.apply(light))).collect())
    };
    context.scene.models.par_iter().enumerate().map(stand_in).collect()
}

/// The mean of the light in the open around a model whose centre is in a wall or in its own shadow.
fn around(context: &BakeContext, bounces: &[EmitterTree], model: &PlacedModel) -> Option<Probe> {
    // The corners of its box, and the middles of that box's edges and sides.
    let mut points = vec![];
    for z in [-1.0, 0.0, 1.0] {
        for y in [-1.0, 0.0, 1.0] {
            for x in [-1.0, 0.0, 1.0] {
                points.push(model.bounds.centre() + model.bounds.grown(1.0).half() * Vec3A::new(x, y, z));
            }
        }
    }
    let probes: Vec<_> = measure(context, bounces, &points).into_iter().flatten().collect();
    if probes.is_empty() {
        return None;
    }
    let mut means = Layers::default();
    for &(style, light) in probes.iter().flatten() {
        means.add(Layer { style, term: Term::Light, values: vec![light / probes.len() as f32] });
    }
    Some(means.0.into_iter().map(|layer| (layer.style, layer.values[0])).collect())
}
