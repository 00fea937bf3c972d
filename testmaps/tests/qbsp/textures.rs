//! Finding textures, and what is stored with them.

use super::*;
use brushwork_common::files::wad::Wad;
use brushwork_common::game::palette::PALETTE;
use brushwork_common::material::surface_properties;
use brushwork_common::{Material, Texture};
use brushwork_testmaps::texture_seen;

fn plain(name: &str, colour: u8) -> Texture {
    Texture::new(name, 16, 16, vec![colour; 340])
}

/// A block in the void, with this `wad` key.
fn lone_block(wad: &str, texture: &str) -> String {
    format!("{{\n\"classname\" \"worldspawn\"\n\"wad\" \"{wad}\"\n{}}}\n", block(texture))
}

#[test]
fn a_wad_is_found_however_its_path_is_written() {
    let long = "../My Wads/base.wad;".repeat(60);
    let lists = [
        "../My Wads/base.wad",
        r"..\my wads\BASE.WAD",
        "; ;../My Wads/base.wad;",
        &long,
        r"C:\Quake\Near.wad",
        "/gfx/game.wad",
    ];
    for list in lists {
        let wad = Wad::write([&plain("brick", 5)]);
        let folder = Folder::new()
            .with("My Wads/base.wad", &wad)
            .with("maps/near.wad", &wad)
            .with("gfx/game.wad", &wad);
        let compiled = folder.with("maps/a.map", lone_block(list, "brick")).compile("maps/a.map").unwrap();
        assert_eq!(
            (compiled.bsp.embedded_textures(), warnings(&compiled)),
            (&[Some(plain("brick", 5))][..], vec![]),
            "{list}"
        );
        assert!(compiled.bsp.entities.len() < 1024, "engines can read the key");
    }
}

#[test]
fn a_wad_is_found_from_the_folder_that_holds_the_game() {
    let other = Wad::write([&plain("brick", 9)]);
    for (map, wad) in [
        ("id1/maps/a.map", "wads/t.wad"),
        ("id1/maps/a.map", "id1/w/t.wad"),
        ("mod/maps/sub/a.map", "other/t.wad"),
        ("mod/src/a.map", "id1/t.wad"),
    ] {
        let folder =
            Folder::new().with(wad, Wad::write([&plain("brick", 5)])).with(map, lone_block(wad, "brick"));
        // The bare name is the last resort.
        let folder = folder.with(&map.replace("a.map", "t.wad"), &other);
        assert_eq!(
            folder.compile(map).unwrap().bsp.embedded_textures(),
            [Some(plain("brick", 5))],
            "{map} {wad}"
        );
    }
}

#[test]
fn an_external_wad_keeps_its_pixels_out_however_it_is_found() {
    let wad = Wad::write([&plain("brick", 5)]);
    let folder = ["x/t.wad", "t.wad", "w/t.wad", "own.wad"]
        .iter()
        .fold(Folder::new(), |folder, name| folder.with(name, &wad));
    let root = folder.0.path();
    let mut options = Options::default();
    options.textures.wad_folders = vec![root.join("w")];
    options.textures.external_wad_folders = vec![root.join("x")];
    let in_full = root.join("x/t.wad").display().to_string();
    let own_in_full = root.join("own.wad").display().to_string();
    for (list, kept_out) in [
        ("t.wad", true),
        ("x/t.wad", true),
        ("w/t.wad", true),
        (&in_full, true),
        ("own.wad", false),
        (&own_in_full, false),
        ("../own.wad", false),
    ] {
        std::fs::write(root.join("a.map"), lone_block(list, "brick")).unwrap();
        let bsp = compile_file(&root.join("a.map"), &options).unwrap().bsp;
        assert_eq!(bsp.embedded_textures()[0].as_ref().unwrap().pixels.is_empty(), kept_out, "{list}");
    }
}

#[test]
fn only_a_missing_texture_that_a_player_sees_has_the_code_that_fails_a_build() {
    let buried = room().brushes([Brush::cuboid([0, 0, -12], [64, 64, -4], "absent")]);
    let cases = [
        (room().brushes([block("absent")]), "missing-texture"),
        (room().entity("func_door").brushes([block("absent")]), "missing-texture"),
        (buried, "unused-missing-texture"),
        (room().entity("trigger_once").brushes([block("absent")]), "unused-missing-texture"),
    ];
    for (map, code) in cases {
        assert_eq!(warnings(&occupied(map).compile())[0].0, code);
    }
}

#[test]
fn shortened_names_stay_distinct_and_can_be_found() {
    let names = [
        "a_name_of_twent",
        "a_name_of_twenty",
        "a_name_of_twenty_one",
        "*lava_of_the_deep_1",
        "*lava_of_the_deep_2",
        "+xframe",
        "_xframe",
        "one/stone",
        "two/stone",
        "long_but_like_no_other",
    ];
    let mut map = Source::default().key("wad", "");
    let mut folder = Folder::new();
    let mut shaders = String::new();
    let frames =
        ["+0flashing_light_red", "+1flashing_light_red", "+0flashing_light_blue", "+1flashing_light_blue"];
    let all = || names.iter().chain(&frames).zip(1..);
    for (name, number) in all() {
        let mut png = std::io::Cursor::new(vec![]);
        image::RgbImage::from_pixel(16, 16, PALETTE[number].into())
            .write_to(&mut png, image::ImageFormat::Png)
            .unwrap();
        folder = folder.with(&format!("textures/{}.png", name.replace('*', "#")), png.into_inner());
        if !name.starts_with("+1") {
            map = map.brushes([block(name).moved(|point| point + DVec3::X * 100.0 * number as f64)]);
        }
        if number == 3 {
            shaders += &format!("textures/{name} {{ surfaceparm slick }}\n");
        }
    }
    let folder = folder.with("a.map", map.to_string()).with("s/a.shader", shaders);
    let mut options = Options::default();
    options.textures.shader_folders = vec![folder.0.path().join("s")];
    let bsp = compile_file(&folder.0.path().join("a.map"), &options).unwrap().bsp;
    let bsp = Bsp::read(&bsp.write().unwrap()).unwrap();
    let (materials, properties) = (Material::all_of(&bsp), surface_properties(&bsp).unwrap());
    let find = |name: &str| {
        let found: Vec<_> =
            (0..materials.len()).filter(|&at| materials[at].is_named(name.as_bytes())).collect();
        assert_eq!(found.len(), 1, "{name} in {:?}", texture_names(&bsp));
        found[0]
    };
    for (name, number) in all() {
        assert_eq!(usize::from(materials[find(name)].pixels().unwrap().pixels[0]), number, "{name}");
        assert_eq!(properties[find(name)].surface_flags != 0, number == 3, "{name}");
    }
    assert_eq!(materials[find(names[0])].name, names[0]);
    assert_eq!(materials[find(names[9])].name, names[9][..15]);
    assert_eq!(materials[find(names[3])].contents, Contents::LAVA);
    let cycles = frames.map(|name| materials[find(name)].frame.clone().unwrap().base);
    assert!(cycles[0] == cycles[1] && cycles[2] == cycles[3] && cycles[0] != cycles[2]);
}

#[test]
fn the_last_wad_wins_and_any_wad_beats_a_picture() {
    let mut png = std::io::Cursor::new(vec![]);
    image::RgbImage::from_pixel(16, 16, PALETTE[70].into())
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let mut folder = Folder::new().with("textures/brick.png", png.into_inner());
    folder = folder
        .with("1.wad", Wad::write([&plain("brick", 1)]))
        .with("2.wad", Wad::write([&plain("brick", 2)]));
    for (list, colour) in [("1.wad;2.wad", 2), ("2.wad;1.wad", 1), ("", 70)] {
        folder = folder.with("a.map", lone_block(list, "brick"));
        assert_eq!(folder.compile("a.map").unwrap().bsp.embedded_textures(), [Some(plain("brick", colour))]);
    }
}

#[test]
fn what_is_missing_gets_a_placeholder_that_engines_load() {
    for (name, size) in [("Absent", (64, 64)), ("sky9", (256, 128)), ("*milk", (64, 64))] {
        let compiled = Folder::new().with("a.map", lone_block("gone.wad", name)).compile("a.map").unwrap();
        assert_eq!(warnings(&compiled), [("missing-wad", 3), ("missing-texture", 5)]);
        assert!(
            compiled.diagnostics[1]
                .to_string()
                .starts_with(&format!("WARNING: unable to find texture {name} "))
        );
        let texture = compiled.bsp.embedded_textures()[0].as_ref().unwrap();
        assert!(
            texture.name == name.to_lowercase()
                && (texture.width, texture.height) == size
                && texture.mip(3).is_some()
        );
    }
}

#[test]
fn names_that_would_stop_an_engine_are_mended() {
    let textures = ["a_name_of_twent", "+xframe", "+2FLASH", "+0flash"].map(|name| plain(name, 5));
    let cases: [(_, &[&str], _); 3] = [
        ("a_name_of_twenty_one_", &["a_name_of_twent"], "long-texture-name"),
        ("+xframe", &["_xframe"], "animation-name"),
        ("+0flash", &["+0flash", "+1flash", "+2flash"], "missing-texture"),
    ];
    for (name, stored, code) in cases {
        let folder =
            Folder::new().with("t.wad", Wad::write(&textures)).with("a.map", lone_block("t.wad", name));
        let compiled = folder.compile("a.map").unwrap();
        assert_eq!(texture_names(&compiled.bsp), stored);
        assert_eq!(
            (warnings(&compiled), &compiled.bsp.embedded_textures()[0].as_ref().unwrap().pixels),
            (vec![(code, 5)], &textures[0].pixels)
        );
    }
}

#[test]
fn faces_a_whole_repeat_apart_merge() {
    let shifted =
        Brush::cuboid([64, 0, 0], [128, 64, 64], "brick").to_string().replace("brick 0 0", "brick -128 64");
    let bsp = Source::default().brushes([block("brick")]).text(shifted).compile().bsp;
    assert_eq!((bsp.edge_faces().list.len(), texture_seen(&bsp, 0, ABOVE, DOWN)), (6, "brick".into()));
}

const SHADER: &str = "// Comments { may hold braces
textures/base/BRICK{
    surfaceParm slick /* and more */
    { map $lightmap }
    surfaceparm mud
    surfaceparm sticky }
textures/base/{grate { surfaceparm metalsteps }
textures/base/#water
{
    surfaceparm water
    surfaceparm nomarks
}
textures/other/brick { surfaceparm dust }
";
const PARMS: &str = "// Contents\n{\nmud 0x100\n}\n// Surfaces\n{\nmud 0x00080000\n}\n";

fn with_shaders(shader: &[u8], parms: &[u8]) -> brushwork_common::Result<Compiled> {
    let map = Source::default().brushes(["stone", "brick", "{grate", "*water"].map(block)).to_string();
    let folder =
        Folder::new().with("a.map", map).with("s/base.shader", shader).with("s/custinfoparms.txt", parms);
    let mut options = Options::default();
    options.textures.shader_folders = vec![folder.0.path().join("s")];
    compile_file(&folder.0.path().join("a.map"), &options)
}

#[test]
fn surface_properties_are_stored_for_each_texture() {
    let compiled = with_shaders(SHADER.replace('\n', "\r\n").as_bytes(), PARMS.as_bytes()).unwrap();
    assert_eq!(warnings(&compiled), [("unknown-surfaceparm", 6)]);
    let all = surface_properties(&Bsp::read(&compiled.bsp.write().unwrap()).unwrap()).unwrap();
    let all: Vec<_> =
        all.iter().map(|one| (one.content_flags, one.surface_flags, one.parms.join(" "))).collect();
    let expected =
        [(0, 0, ""), (0x100, 0x80002, "slick mud"), (0, 4096, "metalsteps"), (32, 32, "water nomarks")];
    assert_eq!(all, expected.map(|(contents, surface, parms)| (contents, surface, parms.to_owned())));
}

#[test]
fn a_cut_shader_or_parm_file_is_refused_with_a_line_unless_it_ends_between_shaders() {
    for end in 0..SHADER.len() {
        let text = SHADER[..end].trim_end();
        let whole = !text.contains('\n')
            || ["sticky }", "steps }", "\n}", "dust }"].iter().any(|last| text.ends_with(last));
        match with_shaders(text.as_bytes(), PARMS.as_bytes()) {
            Ok(_) => assert!(whole, "{text}"),
            Err(error) => assert!((!whole || text == "/") && error.line.is_some(), "{text}"),
        }
    }
    for end in 0..PARMS.len() - 1 {
        assert!(with_shaders(b"", &PARMS.as_bytes()[..end]).unwrap_err().line.is_some());
    }
    assert_eq!(with_shaders(b"", PARMS.replace("0x100", "soft").as_bytes()).unwrap_err().line, Some(3));
}
