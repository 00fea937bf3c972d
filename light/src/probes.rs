//! The light at points in the air.

use crate::finish::Exposure;
use crate::lanes::LANES;
use crate::samples::Bundle;
use crate::scene::Model;
use crate::shade::{Receiver, Shader, Stage, Term};
use crate::sources::emitters::Emitters;
use brushwork_common::Entity;
use glam::Vec3A;
use rayon::prelude::*;

/// A colour for each style that reaches a point.
pub(crate) type Probe = Vec<(u8, Vec3A)>;

/// The light at up to 256 points that lie close together; `None` where one is in solid.
pub(crate) fn measure(shader: &mut Shader, bounces: &[Emitters], points: &[Vec3A]) -> Vec<Option<Probe>> {
    let stage = shader.stage;
    let points: Vec<_> = points.iter().map(|&point| stage.scene.nudged(point, 2.0)).collect();
    let sums = shader.sum(Receiver::AIR, &[Bundle::of_points(stage.scene, &points)], |shader, bundle| {
        shader.add_lamps(bundle);
        shader.add_suns(bundle, false);
        shader.add_suns(bundle, true);
        shader.add_emitters(bundle, &stage.sources.glow.emitters);
        shader.add_emitters(bundle, bounces);
    });
    let probe = |index: usize| {
        let value = |key| sums.get(key).map_or(Vec3A::ZERO, |rows| rows[index / LANES].get(index % LANES));
        let styles = sums.0.iter().filter(|layer| layer.0.1 == Term::Light).map(|layer| layer.0.0);
        let colours = styles.map(|style| {
            (style, (value((style, Term::Light)) - value((style, Term::Shade))).max(Vec3A::ZERO))
        });
        colours.filter(|(_, colour)| *colour != Vec3A::ZERO).collect()
    };
    points.iter().enumerate().map(|(index, point)| point.map(|_| probe(index))).collect()
}

/// For each brush model, the light that stands in for what it cannot see while it is buried.
pub(crate) fn of_models(stage: &Stage, bounces: &[Emitters], entities: &[Entity]) -> Vec<Option<Probe>> {
    let (models, exposure) = (&stage.scene.models, Exposure::of_world(&stage.scene.world));
    let probe = |(number, model): (usize, &Model)| {
        let name = &model.keys.auto_minlight_target;
        let mut named = entities.iter().take_while(|_| !name.is_empty());
        let target = named.find(|entity| entity.get("targetname") == Some(name.as_ref()));
        let point = target
            .and_then(|target| target.vector("origin"))
            .map_or(model.bounds.centre(), |at| at.as_vec3a());
        let wanted = number > 0 && model.keys.auto_minlight != Some(false);
        let probe = wanted.then(|| measure(&mut Shader::new(stage), bounces, &[point]).pop()?)??;
        // It is taken as the light grid would store it, so it is dimmer than the light in the open.
        Some(probe.into_iter().map(|(style, light)| (style, exposure.apply(light))).collect())
    };
    models.par_iter().enumerate().map(probe).collect()
}
