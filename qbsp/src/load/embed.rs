//! The list of textures that goes into the BSP, each under a name that every engine accepts.

use super::classes;
use super::library::TextureLibrary;
use super::textures::{FirstUse, NamedTexture, NamedTextures, is_whole_luxels};
use crate::options::TextureOptions;
use crate::scene::{MissingTexture, Scene};
use brushwork_common::game::{Contents, HALF_LIFE, MAX_TEXTURE_NAME};
use brushwork_common::material::{Tool, stored_name};
use brushwork_common::{Diagnostic, Error, Result, Texture};
use bstr::BString;
use rustc_hash::{FxHashMap, FxHashSet};

/// The marks of an animation's two cycles, last frame first.
const CYCLES: [&[u8; 10]; 2] = [b"9876543210", b"jihgfedcba"];

/// Fills in the scene's textures: the drawn ones, then the other frames of their animations.
/// Returns their whole names, in lower case and without folders.
pub(super) fn textures(
    mut all: NamedTextures,
    library: &TextureLibrary,
    options: &TextureOptions,
    scene: &mut Scene,
) -> Result<Vec<BString>> {
    add_other_frames(&mut all, library)?;
    let NamedTextures { mut named, drawn, has_skip, .. } = all;
    let list: Vec<&NamedTexture> = drawn.iter().map(|first| &named[first.named as usize]).collect();
    let stored_names = stored_names(&list, options)?;
    scene.missing_textures = missing(&list, &drawn, options, scene);
    let mut whole_names: Vec<BString> = list.iter().map(|named| named.name.clone()).collect();

    for (first, name) in drawn.into_iter().zip(stored_names) {
        let mut warnings = vec![];
        let mut warn =
            |code: &str, message| warnings.push(Diagnostic::warning(code, message).at_line(first.line));
        let texture = finish(&mut named[first.named as usize], name, options, &mut warn);
        scene.textures.push(Some(texture));
        scene.warn_in(first.map, warnings);
    }
    if has_skip && !whole_names.iter().any(|name| name == "skip") {
        scene.textures.push(Some(skip(library, options)?));
        whole_names.push("skip".into());
    }
    for texture in scene.textures.iter_mut().flatten() {
        texture.fit_to(scene.game);
    }
    Ok(whole_names)
}

/// No face has it. It tells a checker, as other compilers' BSPs do, that a missing face may be meant.
fn skip(library: &TextureLibrary, options: &TextureOptions) -> Result<Texture> {
    const SIDE: u32 = 16;
    const MIP_TEXELS: usize = 16 * 16 + 8 * 8 + 4 * 4 + 2 * 2;
    // Half-Life stops at a texture that has no pixels and is in none of the player's WADs.
    let needs_pixels = *library.game == HALF_LIFE;
    let found = if needs_pixels { None } else { library.in_wads(b"skip")?.filter(is_whole_luxels) };
    let mut texture = found.unwrap_or_else(|| Texture::new("skip", SIDE, SIDE, vec![0; MIP_TEXELS]));
    if options.headers_only && !needs_pixels {
        texture.pixels.clear();
    }
    Ok(texture)
}

fn add_other_frames(all: &mut NamedTextures, library: &TextureLibrary) -> Result<()> {
    let mut present = all.drawn.iter().map(|first| all.named[first.named as usize].name.clone()).collect();
    for FirstUse { named, map, line } in all.drawn.clone() {
        for frame in other_frames(&all.named[named as usize], library, &mut present)? {
            all.named.push(frame);
            all.draw(all.named.len() as u32 - 1, map, line);
        }
    }
    Ok(())
}

/// The frames of a texture's two cycles, or the random tiles of its set, that are not `present` yet. Engines stop at a gap below a
/// cycle's last frame, so a missing frame there is listed too.
fn other_frames(
    named: &NamedTexture,
    library: &TextureLibrary,
    present: &mut FxHashSet<BString>,
) -> Result<Vec<NamedTexture>> {
    let mut frames = vec![];
    if named.material.frame.is_none() && !named.material.is_random_tile() {
        return Ok(frames);
    }
    let from_wad = library.in_wads(&named.written)?.is_some();
    let mark = named.written.len() - named.name.len() + 1;
    for cycle in CYCLES {
        let mut has_later = false;
        for &frame in cycle {
            let mut written = named.written.clone();
            written[mark] = frame;
            let mut other = NamedTexture::new(library.game, &written);
            if present.contains(&other.name) {
                has_later = true;
                continue;
            }
            other.found = if from_wad { library.in_wads(&written)? } else { library.texture(&written)? };
            has_later |= other.found.is_some();
            if has_later {
                present.insert(other.name.clone());
                frames.push(other);
            }
        }
    }
    frames.reverse();
    Ok(frames)
}

/// Names that fit a BSP, and that differ wherever the textures do.
fn stored_names(list: &[&NamedTexture], options: &TextureOptions) -> Result<Vec<BString>> {
    let shortened = |named: &NamedTexture| stored_name::family(&stored_name::plain(&named.name));
    let mut whole_names: FxHashMap<Vec<u8>, FxHashSet<Vec<u8>>> = FxHashMap::default();
    let mut first_of_name = FxHashMap::default();
    for &named in list {
        whole_names.entry(shortened(named)).or_default().insert(stored_name::family(&named.name));
        first_of_name.entry(&named.name).or_insert(named);
    }
    let is_other_picture = |a: &NamedTexture, b: &NamedTexture| {
        a.found.as_ref().map(|texture| &texture.pixels) != b.found.as_ref().map(|texture| &texture.pixels)
    };
    let mut owners = FxHashMap::default();
    let mut names = vec![];
    for &named in list {
        let plain = stored_name::plain(&named.name);
        let name = if options.headers_only
            && named.written.contains(&b'/')
            && named.written.len() <= MAX_TEXTURE_NAME
        {
            // The engine finds the picture by this name, folders and all.
            named.written.clone()
        } else if named.material.frame.is_none() && is_other_picture(named, first_of_name[&named.name]) {
            stored_name::distinct(&named.written)
        } else if plain != named.name && whole_names[&shortened(named)].len() > 1 {
            stored_name::distinct(&named.name)
        } else {
            plain
        };
        let owner = *owners.entry(name.clone()).or_insert(named);
        if owner.name != named.name {
            let message = format!(
                "textures {} and {} would both be stored as {name}; rename one",
                owner.written, named.written
            );
            return Err(Error::limit(message));
        }
        names.push(name);
    }
    Ok(names)
}

fn missing(
    list: &[&NamedTexture],
    drawn: &[FirstUse],
    options: &TextureOptions,
    scene: &Scene,
) -> Vec<MissingTexture> {
    let mut cycles: FxHashMap<Vec<u8>, Vec<u32>> = FxHashMap::default();
    for (named, slot) in list.iter().zip(0..) {
        if named.material.frame.is_some() {
            cycles.entry(stored_name::family(&named.name)).or_default().push(slot);
        }
    }
    let mut missing = vec![];
    for ((named, first), slot) in list.iter().zip(drawn).zip(0..) {
        if named.found.is_some() || classes::is_invisible(&named.material) {
            continue;
        }
        // Games hide what has a trigger's texture, and a texture without a size is left for the engine
        // to find.
        let shown_by = if named.material.tool == Some(Tool::Trigger) || options.missing_as_zero_size {
            vec![]
        } else {
            cycles.get(&stored_name::family(&named.name)).cloned().unwrap_or(vec![slot])
        };
        let warning =
            Diagnostic::warning("missing-texture", format!("unable to find texture {}", named.written));
        missing.push(MissingTexture {
            warning: warning.in_file(&scene.maps[first.map as usize]).at_line(first.line),
            shown_by,
        });
    }
    missing
}

/// The texture, or what stands in for it, under its stored name.
fn finish(
    named: &mut NamedTexture,
    name: BString,
    options: &TextureOptions,
    warn: &mut impl FnMut(&str, String),
) -> Texture {
    let NamedTexture { written, material, .. } = &*named;
    let is_renamed = !stored_name::bare(&name).eq_ignore_ascii_case(&named.name);
    if material.is_misnamed_frame() {
        let fault = "is no animation frame, which would stop engines";
        warn("animation-name", format!("texture {written} {fault}; it is stored as {name}"));
    } else if is_renamed {
        warn("long-texture-name", format!("texture name {written} is shortened to {name}"));
    }
    let mut texture = match named.found.take() {
        Some(found) => found,
        None if options.missing_as_zero_size => Texture::new("", 0, 0, vec![]),
        None => Texture::placeholder("", named.material.contents == Contents::SKY),
    };
    if options.headers_only {
        texture.pixels.clear();
    } else if !is_whole_luxels(&texture) && !options.any_size {
        let size = format!("{} x {}", texture.width, texture.height);
        warn(
            "texture-size",
            format!("texture {} is {size}; the original engines need multiples of 16", named.written),
        );
    }
    // A texture keeps its own letter case, but engines match `sky`, `*lava` and frames in lower case alone.
    texture.name.truncate(MAX_TEXTURE_NAME);
    if !texture.name.eq_ignore_ascii_case(&name) {
        texture.name = name;
    }
    if named.material.contents != Contents::SOLID || named.material.frame.is_some() {
        texture.name.make_ascii_lowercase();
    }
    // An empty name would read as no texture at all.
    if texture.name.is_empty() {
        texture.name = "notexture".into();
    }
    texture
}
