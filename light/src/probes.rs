//! The light at points in the air.

use crate::context::BakeContext;
use crate::exposure::Exposure;
use crate::lanes::{LANES, Lanes3};
use crate::layers::{Layers, Term};
use crate::samples::Bundle;
use crate::scene::models::PlacedModel;
use crate::scene::solids::NUDGE;
use crate::shade::{Integrator, Receiver};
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
    let scene = context.scene;
    let points: Vec<_> = points.iter().map(|&point| scene.solids.nudged(point, NUDGE)).collect();
    let bundles = [Bundle::of_points(scene, &points)];
    let sums = Integrator::new(context).sum(Receiver::AIR, &bundles, |integrator, bundle| {
        integrator.add_lamps(bundle);
        integrator.add_suns(bundle, Shadows::Sharp);
        integrator.add_suns(bundle, Shadows::Soft);
        integrator.add_emitters(bundle, &context.sources.glow.trees);
        integrator.add_emitters(bundle, bounces);
    });
    points.iter().enumerate().map(|(index, point)| point.map(|_| probe(&sums, index))).collect()
}

fn probe(sums: &Layers<Lanes3>, index: usize) -> Probe {
    let value = |packets: &[Lanes3]| packets[index / LANES].get(index % LANES);
    let mut probe = vec![];
    for layer in sums.0.iter().filter(|layer| layer.term == Term::Light) {
        let negative = sums.get(layer.style, Term::Negative).map_or(Vec3A::ZERO, value);
        let colour = (value(&layer.values) - negative).max(Vec3A::ZERO);
        if colour != Vec3A::ZERO {
            probe.push((layer.style, colour));
        }
    }
    probe
}

/// For each model, the light that stands in for what it cannot see while it is buried.
pub(crate) fn stand_ins(context: &BakeContext, bounces: &[EmitterTree]) -> Vec<Option<Probe>> {
    let exposure = Exposure::of_world(&context.scene.world);
    let stand_in = |(number, model): (usize, &PlacedModel)| {
        if number == 0 || model.keys.auto_minlight == Some(false) {
            return None;
        }
        let point = model.auto_minlight_target.unwrap_or(model.bounds.centre());
        let probe = measure(context, bounces, &[point]).remove(0)?;
        // It is taken as the light grid would store it, so it is dimmer than the light in the open.
        Some(probe.into_iter().map(|(style, light)| (style, exposure.apply(light))).collect())
    };
    context.scene.models.par_iter().enumerate().map(stand_in).collect()
}
