//! `brushwork render`: a picture of a BSP.

use std::path::PathBuf;
use std::process::ExitCode;

use brushwork_common::files::pts;
use brushwork_common::{Bsp, Error, Result};
use brushwork_render::{
    Camera, MAX_SIDE, RenderMode, RenderOptions, Renderer, Viewpoint, contact_sheet, png, viewpoints,
};
use glam::DVec3;
use serde_json::json;

use super::inspecting::{self, PictureFlags, amount, number};
use crate::console::Console;
use crate::files;
use crate::outputs::Outputs;

/// Fewer bare pixels than this are the sparkle of a T-junction, not a hole.
const LEAST_HOLE: usize = 16;

/// A plan starts this far outside the world, so that its top and edges are not cut off.
const PLAN_CLEARANCE: f64 = 2.0;

/// A contact sheet stops at this many pixels.
const SHEET_PIXELS: usize = 64 << 20;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, group(clap::ArgGroup::new("camera")))]
pub(crate) struct Flags {
    /// The map to draw
    bsp: PathBuf,
    /// The PNG file to write [default: beside the BSP]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The size of the picture, or of each one on a sheet
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "640x480", value_parser = size)]
    size: (u32, u32),
    /// Print the views and their counts as JSON
    #[arg(long)]
    json: bool,

    /// Look from the Nth player start [default: 1]
    #[arg(long, value_name = "N", group = "camera", help_heading = "View")]
    start: Option<usize>,
    /// Look from the Nth intermission camera
    #[arg(long, value_name = "N", group = "camera", help_heading = "View")]
    intermission: Option<usize>,
    /// Look from an eye position; a positive pitch looks down
    #[arg(long, num_args = 5, value_names = ["X", "Y", "Z", "PITCH", "YAW"], value_parser = number)]
    #[arg(action = clap::ArgAction::Set, group = "camera", help_heading = "View")]
    view: Option<Vec<f64>>,
    /// Put every start and intermission camera on a contact sheet
    #[arg(long, group = "camera", help_heading = "View")]
    sheet: bool,
    /// Look down on the whole map
    #[arg(long, group = "camera", help_heading = "View")]
    plan: bool,
    /// Leave all above this height out of the plan
    #[arg(long, value_name = "Z", requires = "plan", value_parser = number, help_heading = "View")]
    cut: Option<f64>,
    /// The field of view, in degrees across
    #[arg(long, value_name = "DEGREES", default_value = "90", value_parser = fov, help_heading = "View")]
    fov: f64,

    /// What to show
    #[arg(long, value_enum, default_value = "textured", help_heading = "Picture")]
    mode: ModeFlag,
    /// The hull that `--mode hull` shows. 0 is for a point, 1 for the player; `brushwork trace` has the same numbers
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Picture")]
    hull: usize,
    /// Animate lights, textures, shaders, sky and liquids to this time [default: still, with every light on]
    #[arg(long, value_name = "SECONDS", value_parser = amount, help_heading = "Picture")]
    time: Option<f64>,
    /// The engine's gamma setting; 0.7 lifts a dark map
    #[arg(long, value_name = "G", default_value = "1", value_parser = amount, help_heading = "Picture")]
    gamma: f64,
    /// Use the 256 colours and grey light of the original engine
    #[arg(long, help_heading = "Picture")]
    palette: bool,
    /// Draw point entities as boxes
    #[arg(long, help_heading = "Picture")]
    markers: bool,
    /// Lay a leak's pointfile over the picture
    #[arg(long, value_name = "FILE", help_heading = "Picture")]
    pointfile: Option<PathBuf>,
    /// Do not cull by the PVS
    #[arg(long, help_heading = "Picture")]
    no_pvs: bool,
    /// Leave out doors, lifts and other brush entities
    #[arg(long, help_heading = "Picture")]
    no_brush_entities: bool,
    /// Leave out fog: that of worldspawn's `fog` key, or of Quake III's fog brushes
    #[arg(long, help_heading = "Picture")]
    no_fog: bool,

    #[command(flatten)]
    pictures: PictureFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModeFlag {
    /// Textures under their light
    Textured,
    /// The light alone
    Lightmap,
    /// The edges of all faces drawn, dim where they are hidden
    Wireframe,
    /// A colour for each leaf
    Leafs,
    /// What a moving box collides with
    Hull,
    /// A heat map of the faces drawn from each place
    Heat,
    /// A heat map of the faces drawn over each pixel
    Overdraw,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let path = inspecting::bsp_path(&flags.bsp);
    let output = flags.output.clone().unwrap_or_else(|| path.with_extension("png"));
    if !files::has_extension(&output, "png") {
        return Err(Error::malformed("pictures are PNG files; end the name in .png").in_file(output));
    }
    let bsp = files::read_bsp(&path)?;
    let mut level = inspecting::level(&bsp, &path, console)?;
    if matches!(flags.mode, ModeFlag::Textured | ModeFlag::Lightmap) {
        flags.pictures.find(&mut level, &path, console)?;
    }
    let mut renderer = Renderer::new(&level).map_err(|error| error.in_file(&path))?;
    let last_hull = level.game.hulls.len() - 1;
    if flags.hull > last_hull {
        return Err(Error::malformed(format!(
            "--hull must be 0 to {last_hull} for a {} map",
            level.game.name
        )));
    }
    let trail = match &flags.pointfile {
        Some(file) => pts::read(&files::read_text(file)?).map_err(|error| error.in_file(file))?,
        None => vec![],
    };
    let cameras = flags.cameras(&bsp, &viewpoints(&level), console).map_err(|error| error.in_file(&path))?;

    let (mut pictures, mut views, mut whole) = (vec![], vec![], true);
    for (name, camera) in cameras {
        let mut frame = renderer.render(&camera, &flags.options());
        let (faces, void) = (frame.faces_drawn(), frame.void_pixels());
        let Camera { position: DVec3 { x, y, z }, pitch, yaw, .. } = camera;
        let place = format!("--view {x} {y} {z} {pitch} {yaw}");
        if void >= LEAST_HOLE {
            console.alert(format_args!("{void} pixels show the void, in magenta ({place})"));
            whole = false;
        }
        frame.draw_trail(&trail);
        if flags.sheet {
            frame.draw_caption(&format!("{name}\n{place}"));
        }
        pictures.push(frame.into_image());
        views.push(json!({
            "name": name, "position": [x, y, z], "pitch": pitch, "yaw": yaw,
            "faces_drawn": faces, "void_pixels": void,
        }));
    }
    let picture = contact_sheet(&pictures);
    let mut outputs = Outputs::default();
    outputs.write_output(flags.output.as_deref(), &output, png(&picture))?;
    outputs.commit(console)?;
    if flags.json {
        let (output, (width, height)) = (output.to_string_lossy(), picture.dimensions());
        let report =
            json!({ "ok": whole, "output": output, "width": width, "height": height, "views": views });
        inspecting::print_json(console, &report);
    } else {
        console.status(format_args!("Wrote {}", output.display()));
    }
    Ok(inspecting::verdict(whole))
}

impl Flags {
    fn options(&self) -> RenderOptions {
        let (width, height) = self.size;
        let mode = match self.mode {
            ModeFlag::Textured => RenderMode::Textured,
            ModeFlag::Lightmap => RenderMode::Lightmap,
            ModeFlag::Wireframe => RenderMode::Wireframe,
            ModeFlag::Leafs => RenderMode::Leafs,
            ModeFlag::Hull => RenderMode::Hull(self.hull),
            ModeFlag::Heat => RenderMode::Heat,
            ModeFlag::Overdraw => RenderMode::Overdraw,
        };
        RenderOptions {
            width,
            height,
            mode,
            time: self.time,
            gamma: self.gamma,
            pvs: !self.no_pvs,
            palette: self.palette,
            coloured_light: !self.palette,
            fog: !self.no_fog,
            brush_entities: !self.no_brush_entities,
            markers: self.markers,
            shade_unlit: false,
        }
    }

    /// The views that were asked for, with their names.
    fn cameras(&self, bsp: &Bsp, offered: &[Viewpoint], console: &Console) -> Result<Vec<(&str, Camera)>> {
        let (width, height) = self.size;
        if self.plan {
            let mut bounds = bsp.models[0].bounds.grown(PLAN_CLEARANCE);
            bounds.max.z = self.cut.unwrap_or(bounds.max.z);
            return Ok(vec![("plan", Camera::plan(&bounds, f64::from(width) / f64::from(height)))]);
        }
        let of_kind = |wanted: fn(&Viewpoint) -> bool| -> Vec<_> {
            offered.iter().filter(|view| wanted(view)).map(|view| (view.class, view.camera)).collect()
        };
        let mut cameras = of_kind(|_| true);
        if let Some(&[x, y, z, pitch, yaw]) = self.view.as_deref() {
            cameras = vec![("view", Camera::new(DVec3::new(x, y, z), pitch, yaw))];
        } else if let Some(number) = self.intermission {
            cameras = vec![nth(&of_kind(Viewpoint::is_intermission), number, "intermission camera")?];
        } else if let Some(number) = self.start {
            cameras = vec![nth(&of_kind(Viewpoint::is_start), number, "player start")?];
        }
        let most = if self.sheet { SHEET_PIXELS / (width * height) as usize } else { 1 };
        if self.sheet && cameras.len() > most {
            console
                .alert(format_args!("At this --size the sheet holds {most} of the {} views", cameras.len()));
        }
        cameras.truncate(most);
        for (_, camera) in &mut cameras {
            camera.fov = self.fov;
        }
        Ok(cameras)
    }
}

fn nth<T: Copy>(views: &[T], number: usize, what: &str) -> Result<T> {
    let missing = || Error::malformed(format!("there is no {what} {number}; the map has {}", views.len()));
    number.checked_sub(1).and_then(|index| views.get(index).copied()).ok_or_else(missing)
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| format!("give a size such as 1280x720, with sides of at most {MAX_SIDE}"))
}

fn fov(text: &str) -> Result<f64, String> {
    let degrees = text.parse().ok().filter(|degrees| (1.0..=179.0).contains(degrees));
    degrees.ok_or_else(|| "give 1 to 179 degrees".into())
}
