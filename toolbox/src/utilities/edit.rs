//! Small changes to a BSP that leave its geometry alone.

use brushwork_common::bsp::{Face, Textures};
use brushwork_common::files::wad::Wad;
use brushwork_common::{Bsp, Diagnostic, Entity, Error, Result};

/// The room for a BSPX lump's name, less its closing NUL.
const LONGEST_LUMP_NAME: usize = 23;

/// Makes some text the entity lump, as it is. It must parse, and name only models that the BSP has.
pub fn replace_entities(bsp: &mut Bsp, text: &[u8]) -> Result<()> {
    let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
    let entities = Entity::parse_lump(text)?;
    if entities.first().and_then(Entity::model) != Some(0) {
        return Err(Error::malformed("the first entity must be worldspawn"));
    }
    if let Some(model) = entities.iter().filter_map(Entity::model).find(|&model| model >= bsp.models.len()) {
        let last = bsp.models.len() - 1;
        return Err(Error::malformed(format!(
            "an entity has the model *{model}, and the BSP's last is *{last}"
        )));
    }
    bsp.entities = [text, &[0]].concat();
    Ok(())
}

/// Replaces each texture that the WAD has too, and says how many those were.
pub fn replace_textures(bsp: &mut Bsp, wad: &Wad, warnings: &mut Vec<Diagnostic>) -> Result<usize> {
    let Textures::Embedded(textures) = &mut bsp.textures else {
        return Err(Error::malformed(format!("a {} BSP holds no textures to replace", bsp.game.name)));
    };
    let mut replaced = 0;
    for old in textures.iter_mut().flatten() {
        let Some(mut new) = wad.texture_for(bsp.game, &old.name)? else { continue };
        if (new.width, new.height) != (old.width, old.height) {
            let message = format!(
                "texture {} was {} x {} and is now {} x {}, so it repeats at another distance",
                old.name, old.width, old.height, new.width, new.height
            );
            warnings.push(Diagnostic::warning("texture-size", message));
        }
        new.name.clone_from(&old.name);
        *old = new;
        replaced += 1;
    }
    Ok(replaced)
}

/// Gives a face another texinfo. If its lightmap would no longer fit, it loses that, with a warning.
pub fn set_texinfo(bsp: &mut Bsp, number: usize, texinfo: usize) -> Result<Option<Diagnostic>> {
    let faces = bsp.edge_faces();
    for (what, index, count) in
        [("face", number, faces.list.len()), ("texinfo", texinfo, faces.texinfo.len())]
    {
        if index >= count {
            return Err(Error::malformed(format!("there is no {what} {index}; the BSP has {count}")));
        }
    }
    let old = faces.list[number];
    let mut new = Face { texinfo: texinfo as u32, ..old };
    let mut warning = None;
    if old.lightmap.is_some() && bsp.face_extents(&new).size != bsp.face_extents(&old).size {
        (new.lightmap, new.styles) = (None, [Face::NO_STYLE; Face::MAX_STYLES]);
        let message = format!("face {number} needs a lightmap of another size; run light again");
        warning = Some(Diagnostic::warning("lost-lightmap", message));
    }
    if let Some(faces) = bsp.edge_faces_mut() {
        faces.list[number] = new;
    }
    Ok(warning)
}

/// Adds or replaces a BSPX lump.
pub fn insert_lump(bsp: &mut Bsp, name: &str, data: Vec<u8>) -> Result<()> {
    if name.is_empty() || name.len() > LONGEST_LUMP_NAME {
        return Err(Error::malformed(format!("a lump's name has 1 to {LONGEST_LUMP_NAME} bytes")));
    }
    bsp.set_bspx_lump(name, Some(data));
    Ok(())
}
