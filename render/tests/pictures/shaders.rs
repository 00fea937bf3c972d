//! Quake III's shaders, by their pixels.

use crate::cards::{Cards, Colour, FOUR, GREY};
use brushwork_common::bsp::{MeshKind, MeshVertex};
use brushwork_render::{Camera, RenderMode};
use glam::{DVec3, Vec2, Vec3};

const RED: Colour = FOUR[0];
const GREEN: Colour = FOUR[1];
const BLUE: Colour = FOUR[2];
const PALE: Colour = FOUR[3];
const VOID: Colour = [255, 0, 255];

/// What the page's and the vertices' light show as: four times their bytes, or less to keep the hue.
const PAGE_LIGHT: Colour = [81, 40, 255];
const VERTEX_LIGHT: Colour = [192, 128, 64];

#[track_caller]
fn assert_near(found: [Colour; 4], expected: [Colour; 4], what: &str) {
    let mut parts = found.as_flattened().iter().zip(expected.as_flattened());
    assert!(parts.all(|(a, b)| a.abs_diff(*b) <= 2), "{what}: {found:?} is not {expected:?}");
}

fn card(script: &str) -> Cards {
    Cards::default().with(64.0, script)
}

/// A card before a grey wall.
fn before_wall(script: &str) -> Cards {
    card(script).with(128.0, "{map grey}")
}

fn times(light: Colour) -> [Colour; 4] {
    FOUR.map(|colour| [0, 1, 2].map(|at| (u32::from(colour[at]) * u32::from(light[at]) / 255) as u8))
}

#[test]
fn a_plain_image_is_lit_by_its_page_or_its_vertices() {
    assert_near(card("").quarters(), times(PAGE_LIGHT), "a page");
    assert_near(
        Cards { is_external: true, ..card("") }.quarters(),
        times([64, 128, 192]),
        "an external page",
    );
    for (page, kind) in [(-3, MeshKind::Planar), (7, MeshKind::Planar), (0, MeshKind::Soup)] {
        let mut cards = card("");
        (cards.meshes.list[0].lightmap_page, cards.meshes.list[0].kind) = (page, kind);
        assert_near(cards.quarters(), times(VERTEX_LIGHT), "vertices");
        assert_near(
            cards.quarters_with(|options| options.mode = RenderMode::Lightmap),
            [VERTEX_LIGHT; 4],
            "light",
        );
    }
}

#[test]
fn coordinates_are_made_and_moved() {
    for (directives, expected) in [
        ("", FOUR),
        ("tcMod scroll 0.5 0", [GREEN, RED, PALE, BLUE]),
        ("tcMod scale 0.4 1", [RED, RED, BLUE, BLUE]),
        ("tcMod rotate 90", [BLUE, RED, PALE, GREEN]),
        ("tcMod transform 0 1 1 0 0 0.5", [BLUE, RED, PALE, GREEN]),
        ("tcMod stretch square -1 0 0 0", [PALE, BLUE, GREEN, RED]),
        ("tcMod turb 0 0.5 0.2 0", [PALE, BLUE, GREEN, RED]),
        ("tcMod scale 0 0; tcMod scroll 0.25 0.75", [BLUE; 4]),
        ("tcGen vector ( 0 0.0078125 0 ) ( 0.00390625 0 0 )", [RED, GREEN, RED, GREEN]),
        ("tcGen environment", [GREEN, RED, PALE, BLUE]),
    ] {
        assert_near(card(&format!("{{map four; {directives}}}")).quarters(), expected, directives);
    }
    let clamped = card("{clampMap four; tcMod transform 1 0 0 1 0.5 0}");
    assert_near(clamped.quarters(), [GREEN, GREEN, PALE, PALE], "clampMap");
    assert_near(card("{animMap 3 four four four grey}").quarters(), [GREY; 4], "animMap");
    assert_near(card("{map fine}").quarters(), [GREY; 4], "a mip level");
    let sharp = card("noMipMaps {map fine; tcMod transform 1 0 0 1 0.001953125 0.001953125}");
    assert_near(sharp.quarters(), [[0; 3]; 4], "noMipMaps");
}

#[test]
fn stages_are_tinted_and_blended() {
    for (stages, expected) in [
        ("{map $whiteimage; rgbGen const ( 0.2 0.4 1 )}", [51, 102, 255]),
        ("{map $whiteimage; rgbGen wave sawtooth 0 1 0 0.4}", [102; 3]),
        ("{map $whiteimage; rgbGen vertex}", VERTEX_LIGHT),
        ("{map $whiteimage; rgbGen oneMinusVertex}", [63, 127, 191]),
        ("{map $lightmap}", PAGE_LIGHT),
        ("{map grey; blendFunc add}", [200; 3]),
        ("{map grey; blendFunc filter}", [39; 3]),
        ("{map grey; blendFunc gl_dst_color gl_src_color}", [78; 3]),
        ("{map grey; blendFunc gl_dst_color gl_one_minus_dst_alpha}", [39; 3]),
        ("{map grey; rgbGen const ( 0 0 0 ); blendFunc blend}", [75; 3]),
        ("{map $whiteimage; alphaGen vertex; blendFunc blend}", [131; 3]),
        ("{map $whiteimage; alphaGen wave square 0 0.4 0 1; blendFunc blend}", [162; 3]),
        ("{map $whiteimage; alphaGen portal 277; blendFunc blend}", [162; 3]),
    ] {
        assert_near(before_wall(stages).quarters(), [expected; 4], stages);
    }
}

#[test]
fn holes_and_order_follow_the_depth() {
    let grate = "{map four; alphaFunc GE128; depthWrite} {map $lightmap; blendFunc filter; depthFunc equal}";
    let [red, green, blue, _] = times(PAGE_LIGHT);
    assert_near(before_wall(grate).quarters(), [red, green, blue, GREY], "a grate");
    let light = before_wall(grate).quarters_with(|options| options.mode = RenderMode::Lightmap);
    assert_near(light, [PAGE_LIGHT, PAGE_LIGHT, PAGE_LIGHT, [255; 3]], "a grate's light");
    assert_near(before_wall("{map four; alphaFunc LT128}").quarters(), [GREY, GREY, GREY, PALE], "LT128");

    // The wall is a little nearer than the decal.
    let decal = |offset| Cards::default().with(64.0005, offset).with(64.0, "{map grey}").quarters();
    assert_near(decal("polygonOffset {map four}"), FOUR, "a decal");
    assert_near(decal("{map four}"), [GREY; 4], "no decal");
    let glass = |sort: &str| {
        before_wall(&format!("{sort} {{map grey; blendFunc add}}")).with(96.0, "{map grey; blendFunc filter}")
    };
    assert_near(glass("").quarters(), [[78; 3]; 4], "added first");
    assert_near(glass("sort additive").quarters(), [[139; 3]; 4], "added last");
}

#[test]
fn only_the_sides_that_cull_names_are_drawn() {
    for (cull, expected) in [("front", [true, false]), ("back", [false, true]), ("none", [true, true])] {
        let cards = card(&format!("cull {cull} {{map grey}}"));
        let cameras = [Camera::new(DVec3::ZERO, 0.0, 0.0), Camera::new(DVec3::X * 100.0, 0.0, 180.0)];
        assert_eq!(cameras.map(|camera| cards.frame(camera, |_| {}).void_pixels() == 0), expected, "{cull}");
    }
}

#[test]
fn vertices_are_deformed() {
    let moved = before_wall("deformVertexes move 0 64 0 square 0 1 0 0 {map four}");
    assert_near(moved.quarters(), [GREEN, GREY, PALE, GREY], "move");
    for deform in ["wave 100 square 0 -100 0 0", "bulge 0 100 -1.57"] {
        assert_near(
            before_wall(&format!("deformVertexes {deform} {{map four}}")).quarters(),
            [GREY; 4],
            deform,
        );
    }
    // From the side, a card is edge on unless it turns.
    let middle = |deform: &str| {
        let mut cards = card(&format!("{deform} {{map four}}"));
        for vertex in &mut cards.meshes.vertices {
            vertex.position.y /= 2.0;
        }
        let frame = cards.frame(Camera::new(DVec3::new(64.0, -128.0, 0.0), 0.0, 90.0), |_| {});
        [(28, 26), (36, 26), (28, 38), (36, 38)].map(|pixel| frame.image()[pixel].0)
    };
    assert_near(middle(""), [VOID; 4], "no sprite");
    assert_near(middle("deformVertexes autosprite"), FOUR, "autosprite");
    assert_near(middle("deformVertexes autosprite2"), FOUR, "autosprite2");
}

#[test]
fn the_sky_is_a_backdrop_of_a_box_and_clouds() {
    assert_near(card("skyParms box 512 -").quarters(), [[10, 0, 0]; 4], "a box");
    let clouds = "skyParms box 512 - {map grey; blendFunc add}";
    assert_near(card(clouds).with(32.0, clouds).quarters(), [[110, 100, 100]; 4], "two skies in a row");
    assert_near(before_wall(clouds).quarters(), [GREY; 4], "what lies beyond the sky");
    let frame = card(clouds).frame(Camera::new(DVec3::ZERO, 0.0, 0.0), |_| {});
    assert_eq!(frame.void_pixels(), 0);
}

#[test]
fn fog_thickens_with_the_way_through_it() {
    // The root of 64 / 256, and of 16 / 256.
    assert_near(card("{map grey}").in_fog(false).quarters(), [[178; 3]; 4], "from inside");
    assert_near(card("{map grey}").in_fog(true).quarters(), [[139; 3]; 4], "from outside");
    assert_near(
        card("{map grey}").in_fog(false).quarters_with(|options| options.fog = false),
        [GREY; 4],
        "none",
    );
    let mut flame = before_wall("{map grey; blendFunc add}").in_fog(false);
    flame.meshes.list[1].fog = -1;
    assert_near(flame.quarters(), [[150; 3]; 4], "what is added fades");
    assert_near(card("skyParms - 512 - {map grey}").in_fog(false).quarters(), [[255; 3]; 4], "clouds");
    assert_near(card("skyParms box 512 -").in_fog(false).quarters(), [[10, 0, 0]; 4], "a box");
}

#[test]
fn a_shader_that_lacks_an_image_is_checkered() {
    let frame =
        card("{map grey} {map lost; blendFunc add}").frame(Camera::new(DVec3::ZERO, 0.0, 0.0), |_| {});
    assert_eq!([(8, 8), (24, 8)].map(|pixel| frame.image()[pixel][2]), [63, 139]);
}

#[test]
fn the_pvs_culls() {
    let cards = Cards { hidden: 1, ..card("{map grey}").with(56.0, "{map four}") };
    assert_near(cards.quarters(), [GREY; 4], "culled");
    assert_near(cards.quarters_with(|options| options.pvs = false), FOUR, "not culled");
}

#[test]
fn a_patch_is_drawn_curved_and_without_cracks_in_every_mode() {
    let mut cards = card("{map four}");
    let control = |at: u8| {
        let place = Vec2::new((at % 3).into(), (2 - at / 3).into()) / 2.0;
        let depth = if at % 3 == 1 { 192.0 } else { 64.0 };
        let position = Vec3::new(depth, 64.0 - 128.0 * place.x, 256.0 - 512.0 * place.y);
        MeshVertex { position, texture: place, ..MeshVertex::default() }
    };
    cards.meshes.vertices = (0..9).map(control).collect();
    let mesh = &mut cards.meshes.list[0];
    (mesh.kind, mesh.patch_size, mesh.vertices.count) = (MeshKind::Patch, [3, 3], 9);
    use RenderMode::{Heat, Leafs, Lightmap, Overdraw, Textured, Wireframe};
    for mode in [Textured, Lightmap, Wireframe, Leafs, Heat, Overdraw] {
        let frame = cards.frame(Camera::new(DVec3::ZERO, 0.0, 0.0), |options| options.mode = mode);
        assert_eq!((frame.void_pixels(), frame.faces_drawn()), (0, 1), "{mode:?}");
        // The curve reaches half way to its middle control point.
        assert!(frame.shows(DVec3::X * 126.0) && !frame.shows(DVec3::X * 130.0), "{mode:?}");
    }
}
