//! Builds one map again and again in memory, for someone who is watching. No file is written.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use brushwork_common::level::Chart;
use brushwork_common::{Bsp, Error, Level, Result, Silent};
use brushwork_light::{LightMemory, LightShare, SourceKind};
use brushwork_qbsp::{Leak, Scene};
use glam::{DVec3, Vec3A};

use super::cache::Cache;
use super::job::without_panic;
use super::lighting::LightInputs;
use super::plan::PlannedMap;
use super::report::{BuildStatus, MapBuild};
use super::stages::Stages;
use crate::outputs::Outputs;

/// What the last build left. Each part is replaced by the next, so it does not grow.
pub(crate) struct LiveBuilder {
    cache: Cache,
    memory: LightMemory,
}

/// What a [`LiveBuilder`] adds to the stages.
pub(super) struct Live<'a> {
    pub(super) memory: &'a mut LightMemory,
    pub(super) cancel: &'a AtomicBool,
    pub(super) show: &'a mut (dyn FnMut(Draft) + Send),
}

impl Live<'_> {
    pub(super) fn go_on(&self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(cancelled()) } else { Ok(()) }
    }
}

pub(super) fn cancelled() -> Error {
    Error::malformed("the build was cancelled")
}

impl LiveBuilder {
    pub(crate) fn new() -> Self {
        Self { cache: Cache::in_memory(), memory: LightMemory::default() }
    }

    /// Builds the map as it is now, and shows each draft as soon as there is one. Once `cancel` is set the build
    /// soon fails, and only its inputs are of use.
    pub(crate) fn build(
        &mut self,
        planned: &PlannedMap,
        cancel: &AtomicBool,
        show: &mut (dyn FnMut(Draft) + Send),
    ) -> MapBuild {
        let started = Instant::now();
        let mut build = MapBuild::new(&planned.listed.path);
        build.inputs.extend(planned.config.iter().chain(&planned.nearer_configs).cloned());
        let outcome = planned.job.as_ref().map_err(Error::clone).and_then(|job| {
            let mut outputs = Outputs::default();
            let mut stages = Stages::new(job, &self.cache, &Silent, &mut build, &mut outputs);
            let live = Live { memory: &mut self.memory, cancel, show };
            let made = without_panic(|| stages.run(false, Some(live)));
            let consulted = stages.consulted;
            build.inputs.extend(consulted);
            made
        });
        match outcome {
            Err(error) => build.fail(error.in_file(&planned.listed.path)),
            Ok(_) if build.remarks.leaks() => build.status = BuildStatus::Leaked,
            Ok(_) => {}
        }
        build.elapsed = started.elapsed();
        build
    }
}

/// How far a [`Draft`] has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DraftStep {
    /// It has no PVS and no light, and is the last.
    Leaked,
    /// Its direct light is exact, and its bounce is that of the last bake. Only a map with bounce has this step.
    Direct,
    /// It is what `brushwork build` writes.
    Finished,
}

/// A map that can be shown.
pub(crate) struct Draft {
    pub(crate) step: DraftStep,
    /// Its source, which has the entities with their lines.
    pub(crate) scene: Arc<Scene>,
    pub(crate) bsp: Bsp,
    /// What the `.lit` file would hold.
    pub(crate) colour: Option<Vec<[u8; 3]>>,
    /// Bounced light alone, luxel for luxel.
    pub(crate) bounce: Option<Vec<[u8; 3]>>,
    pub(crate) leak: Option<Leak>,
    pub(super) light: Arc<LightInputs>,
}

impl Draft {
    /// One that is all in its BSP.
    pub(super) fn plain(step: DraftStep, scene: Arc<Scene>, bsp: Bsp) -> Self {
        Self { step, scene, bsp, colour: None, bounce: None, leak: None, light: Arc::default() }
    }

    /// With its colour, and the pixels that were found outside the BSP.
    pub(crate) fn level(&self) -> Result<Level<'_>> {
        self.light.level(&self.bsp, self.bsp.parse_entities()?, self.colour.clone())
    }

    /// The lights that reach a point of a face where its model stands, the strongest first. Their entities are
    /// places in [`Scene::entities`].
    pub(crate) fn lights_at(&self, face: usize, point: DVec3) -> Result<Vec<LightShare>> {
        if self.step == DraftStep::Leaked || face >= self.bsp.faces.count() {
            return Ok(vec![]);
        }
        let level = self.light.level(&self.bsp, self.scene.entities().to_vec(), self.bounce.clone())?;
        let mut shares = brushwork_light::shares_at(&level, &self.light.options, face, point)?;
        if self.bounce.is_some()
            && let Some(chart) = level.surface(face).chart()
        {
            shares.extend(bounce_shares(&level, &chart, point - origin_of(&level, face)));
            shares.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
        }
        Ok(shares)
    }
}

/// `level` has bounce alone for its colour.
fn bounce_shares(level: &Level, chart: &Chart, in_model: DVec3) -> Vec<LightShare> {
    let mut shares = vec![];
    for (slot, &style) in chart.styles().iter().enumerate() {
        let colour = level.lighting.sample(chart, slot, chart.lattice.luxel_at(in_model));
        if colour != Vec3A::ZERO {
            let source = SourceKind::Bounce;
            shares.push(LightShare { source, entity: None, place: None, style, colour: colour.into() });
        }
    }
    shares
}

/// Where a face's model stands.
fn origin_of(level: &Level, face: usize) -> DVec3 {
    let model = level.surface(face).model().filter(|&model| model > 0);
    let owner = level.entities.iter().find(|entity| model.is_some() && entity.model() == model);
    owner.and_then(|entity| entity.vector("origin")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use brushwork_testmaps::Source;
    use clap::{Args, Command, FromArgMatches};

    use super::super::listing::ListedMap;
    use super::super::plan::plan;
    use super::super::settings::BuildSettings;
    use super::*;
    use crate::machine::Machine;

    #[test]
    fn direct_light_is_shown_first_and_no_output_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let listed = [ListedMap { path: folder.path().join("m.map"), found_in: None }];
        let matches = BuildSettings::augment_args(Command::new("build")).get_matches_from(["build"]);
        let settings = BuildSettings::from_arg_matches(&matches).unwrap();
        let save = |builder: &mut LiveBuilder, lamp_height: i32, is_cancelled: bool| {
            let room = Source::room([-128, -128, 0], [128, 128, 192]).key("_bounce", 1);
            let source = room.point("info_player_start", [64, 0, 24]).point("light", [0, 0, lamp_height]);
            std::fs::write(&listed[0].path, source.to_string()).unwrap();
            let (planned, mut drafts) = (plan(&listed, &settings, &Machine::default()), vec![]);
            let build = builder.build(&planned[0], &is_cancelled.into(), &mut |draft| drafts.push(draft));
            assert_eq!(build.error.is_some(), is_cancelled);
            assert!(build.inputs.contains(&brushwork_testmaps::wad()));
            drafts
        };
        let steps = |drafts: &[Draft]| drafts.iter().map(|draft| draft.step).collect::<Vec<_>>();

        let mut builder = LiveBuilder::new();
        assert_eq!(steps(&save(&mut builder, 65, false)), [DraftStep::Direct, DraftStep::Finished]);
        assert_eq!(steps(&save(&mut builder, 65, false)), [DraftStep::Finished]);
        assert_eq!(steps(&save(&mut builder, 900, false)), [DraftStep::Leaked]);
        assert_eq!(steps(&save(&mut builder, 100, true)), []);
        let finished = save(&mut builder, 129, false).remove(1);
        assert!(
            finished.bsp.write().unwrap()
                == save(&mut LiveBuilder::new(), 129, false)[1].bsp.write().unwrap()
        );
        let entries = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        assert_eq!(entries.filter(|path| path.is_file()).collect::<Vec<_>>(), [listed[0].path.clone()]);

        let level = finished.level().unwrap();
        let holds_the_middle = |face: usize| {
            let bounds = brushwork_common::math::Bounds::of(level.surface(face).corners());
            bounds.contains(DVec3::ZERO)
        };
        let floor = (0..level.surface_count()).find(|&face| holds_the_middle(face)).unwrap();
        let shares = finished.lights_at(floor, DVec3::ZERO).unwrap();
        let sources: Vec<_> = shares.iter().map(|share| (share.source, share.entity)).collect();
        assert_eq!(sources, [(SourceKind::Lamp, Some(2)), (SourceKind::Bounce, None)]);
        // Half of what is left of 300 after 128 units.
        assert!((shares[0].colour[0] - 86.0).abs() < 0.1);
    }
}
