//! The passes that the engine draws for a shader, on a surface with a certain light and fog.

use super::images::Album;
use super::pass::{BLACK, Dome, Fogging, Pass, WHITE};
use brushwork_common::Level;
use brushwork_common::level::Surface;
use brushwork_common::material::MaterialKind;
use brushwork_common::material::script::{
    BlendFactor, CompileFlags, Cull, Deform, RgbGen, ShaderScript, Stage, TcGen, sort,
};
use serde::Serialize;

/// The engine's limits.
const MOST_STAGES: usize = 8;
const MOST_DEFORMS: usize = 3;
const LEAST_FOG_DEPTH: f32 = 1.0;

/// That of a sky whose script or images are missing.
const PLAIN_SKY: RgbGen = RgbGen::Const { colour: [0.376, 0.565, 0.816] };

/// How to draw some faces.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Recipe {
    /// Its shader's place in [`Level::materials`].
    #[serde(skip)]
    pub material: usize,
    /// A lower number is drawn first.
    pub sort: f32,
    /// A sky is drawn before all else, and hides nothing.
    pub is_sky: bool,
    /// Whether it is drawn over a face that it lies on.
    pub is_decal: bool,
    /// Whether its images are blurred with distance.
    pub has_mipmaps: bool,
    /// The side that is drawn.
    pub cull: Cull,
    /// How its corners move.
    pub deforms: Vec<Deform>,
    /// In order.
    pub passes: Vec<Pass>,
    /// Those that show its light alone.
    pub light_passes: Vec<Pass>,
    /// The fog that its faces lie in.
    pub fog: Option<FogVolume>,
}

/// A brush of fog.
#[derive(Clone, Copy, Serialize)]
pub struct FogVolume {
    /// How far into it nothing more is seen.
    pub depth: f32,
    /// The normal and the distance of the side that it is seen through. Without one, all points are behind this.
    pub surface: [f32; 4],
}

/// What lights a face.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Light {
    Page,
    Vertices,
    /// The whole map has none.
    Absent,
}

/// All that a recipe follows from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Use {
    material: usize,
    pub light: Light,
    fog: i32,
    /// Whether `lightingDiffuse` has any light to show. The engine gives the world none.
    pub has_model_light: bool,
}

impl Use {
    pub fn new(surface: Surface, light: Light, fog: i32) -> Self {
        let stages = surface.material().script.iter().flat_map(|script| &script.stages);
        let wants_model_light = stages.map(|stage| stage.rgb_gen).any(|rgb| rgb == RgbGen::LightingDiffuse);
        let has_model_light = wants_model_light && surface.model() != Some(0);
        Self { material: surface.material_number(), light, fog, has_model_light }
    }
}

impl Recipe {
    pub(super) fn new(level: &Level, usage: Use, album: &mut Album) -> Self {
        let material = &level.materials[usage.material];
        // Like the engine, this drops a shader that lacks an image.
        let is_whole = |script: &&ShaderScript| {
            script.stages.iter().flat_map(|stage| stage.map.images()).all(|name| level.image(name).is_some())
        };
        let (whole, checkers) = (material.script.as_deref().filter(is_whole), ShaderScript::implicit(""));
        let script = whole.unwrap_or(&checkers);
        let is_plain_sky = material.kind == MaterialKind::Sky && script.is_implicit();
        let mut recipe = Self {
            material: usage.material,
            sort: script.sort,
            is_sky: script.sky.is_some() || is_plain_sky,
            is_decal: script.polygon_offset,
            has_mipmaps: !script.no_mipmaps,
            cull: script.cull,
            deforms: script.deforms.iter().copied().take(MOST_DEFORMS).collect(),
            passes: stages(script, usage.light)
                .into_iter()
                .map(|stage| Pass::new(stage, usage, album))
                .collect(),
            light_passes: vec![],
            fog: None,
        };
        if is_plain_sky {
            recipe.passes = vec![Pass::flat(PLAIN_SKY)];
        } else if let Some(sky) = &script.sky {
            for pass in &mut recipe.passes {
                pass.dome = Some(Dome::Clouds { height: sky.cloud_height });
                (pass.stage.depth_equal, pass.stage.depth_write) = (true, false);
            }
            let backdrop = match sky.box_images().map(|names| album.skybox(names)) {
                Some(Some((image, skybox))) => Pass::skybox(image, skybox),
                Some(None) => Pass::flat(PLAIN_SKY),
                None => Pass::flat(BLACK),
            };
            recipe.passes.insert(0, backdrop);
        } else if script.sort == sort::PORTAL {
            // In place of the view through it.
            recipe.passes.insert(0, Pass::flat(BLACK));
        }
        recipe.light_passes = if recipe.is_sky { recipe.passes.clone() } else { light_alone(&recipe.passes) };
        // The engine lays fog over clouds, but not over a box.
        if !(recipe.is_sky && script.stages.is_empty()) {
            recipe.add_fog(level, usage.fog, script);
        }
        recipe
    }

    /// Whether its quads turn to face the eye.
    pub fn faces_eye(&self) -> bool {
        self.deforms.iter().any(|deform| matches!(deform, Deform::Autosprite | Deform::Autosprite2))
    }

    /// Fog is laid over what is opaque. What is blended fades instead, if its blend allows that.
    fn add_fog(&mut self, level: &Level, number: i32, script: &ShaderScript) {
        use BlendFactor::{One, OneMinusSrcAlpha, OneMinusSrcColor, SrcAlpha, Zero};
        let Some((volume, colour)) = FogVolume::of(level, number) else { return };
        // Clouds are so far away that any fog hides them.
        self.fog = Some(if self.is_sky { FogVolume { depth: LEAST_FOG_DEPTH, ..volume } } else { volume });
        if self.passes.first().is_some_and(|first| first.stage.blend.is_some()) {
            for pass in &mut self.passes {
                pass.fogging = match pass.stage.blend {
                    Some([One, One] | [Zero, OneMinusSrcColor]) => Fogging::Colour,
                    Some([SrcAlpha, OneMinusSrcAlpha]) => Fogging::Alpha,
                    Some([One, OneMinusSrcAlpha]) => Fogging::Both,
                    _ => Fogging::None,
                };
            }
        }
        let is_opaque = self.sort <= sort::OPAQUE;
        if is_opaque || script.has(CompileFlags::FOG) {
            let mut veil = Pass { fogging: Fogging::Veil, ..Pass::flat(RgbGen::Const { colour }) };
            veil.stage.blend = Some([SrcAlpha, OneMinusSrcAlpha]);
            (veil.stage.depth_equal, veil.stage.depth_write) = (is_opaque, false);
            self.passes.push(veil);
        }
    }
}

fn stages(script: &ShaderScript, light: Light) -> Vec<Stage> {
    match script.stages.last() {
        Some(image) if script.is_implicit() && light != Light::Page => {
            vec![Stage { rgb_gen: RgbGen::Vertex, ..Stage::plain(image.map.clone()) }]
        }
        _ => script.stages.iter().take(MOST_STAGES).cloned().collect(),
    }
}

/// The lightmap, the vertices' light or white, with the same holes. Nothing for what is blended and unlit.
fn light_alone(passes: &[Pass]) -> Vec<Pass> {
    let mut light = match passes.iter().find(|pass| pass.stage.tc_gen == TcGen::Lightmap) {
        Some(lightmap) => lightmap.clone(),
        None if !passes.iter().any(|pass| pass.stage.depth_write) => return vec![],
        None if passes.iter().any(|pass| pass.stage.rgb_gen == RgbGen::Vertex) => Pass::flat(RgbGen::Vertex),
        None => Pass::flat(WHITE),
    };
    let holes = passes.first().filter(|first| first.stage.alpha_test.is_some() && first.stage.depth_write);
    let depth_equal = holes.is_some();
    light.stage = Stage { blend: None, alpha_test: None, depth_equal, depth_write: true, ..light.stage };
    holes.cloned().into_iter().chain([light]).collect()
}

impl FogVolume {
    /// The fog of a number, and its colour.
    fn of(level: &Level, number: i32) -> Option<(Self, [f32; 3])> {
        let number = usize::try_from(number).ok()?;
        let (fog, parms) = (level.bsp.mesh_faces()?.fogs.get(number)?, level.fog_scripts.get(number)?.fog?);
        let side = || {
            let brushes = level.bsp.brushes()?;
            let brush = brushes.list.get(usize::try_from(fog.brush).ok()?)?;
            brushes.planes(level.bsp, brush).nth(usize::try_from(fog.visible_side).ok()?)
        };
        let surface = side().map_or(glam::DVec4::W, |plane| plane.normal.extend(plane.dist));
        Some((
            Self { depth: parms.depth.max(LEAST_FOG_DEPTH), surface: surface.as_vec4().to_array() },
            parms.colour,
        ))
    }
}
