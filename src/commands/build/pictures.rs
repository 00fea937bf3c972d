//! The pictures that a build saves beside its BSP.

use std::sync::Arc;

use brushwork_common::files::lit;
use brushwork_common::files::search::SearchPath;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Level, Result};
use brushwork_qbsp::Leak;
use brushwork_render::{HoleView, RenderOptions, Renderer, png};

use crate::commands::source::find_textures;
use crate::files::{Files, folder_of};

const PICTURE_SIZE: (u32, u32) = (1280, 720);

pub(super) fn from_start(
    bsp: &Bsp,
    lit: Option<&[u8]>,
    files: &Files,
    search: &SearchPath,
) -> Result<Vec<u8>> {
    let colour = lit.and_then(|file| lit::read(file, bsp.lighting.len()).ok());
    let mut level = Level::with(bsp, SideData { colour, ..SideData::default() })?;
    find_textures(&mut level, folder_of(&files.map), search)?;
    level.find_pages(&files.bsp.file_stem().unwrap_or_default().to_string_lossy(), search)?;
    if let Some(skybox) = level.find_skybox(search)? {
        level.skybox = Some(Arc::new(skybox));
    }
    let mut renderer = Renderer::new(&level)?;
    let (width, height) = PICTURE_SIZE;
    let camera = brushwork_render::viewpoints(&level)[0].camera;
    Ok(png(&renderer
        .render(&camera, &RenderOptions { width, height, ..RenderOptions::default() })
        .into_image()))
}

pub(super) fn of_leak(bsp: &Bsp, leak: &Leak, files: &Files, search: &SearchPath) -> Result<Vec<u8>> {
    let view = |hole: &brushwork_qbsp::Hole| HoleView {
        centre: hole.centre,
        viewpoint: hole.viewpoint,
        outlines: hole.outlines.clone(),
        caption: hole.to_string(),
    };
    let holes: Vec<_> = leak.holes.iter().map(view).collect();
    let mut level = Level::new(bsp)?;
    find_textures(&mut level, folder_of(&files.map), search)?;
    Ok(png(&brushwork_render::leak_picture(&level, &holes, &leak.trail)?))
}
