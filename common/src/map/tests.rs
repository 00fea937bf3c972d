use super::*;
use crate::math::{Bounds, area_vector};
use crate::{Diagnostic, ErrorKind};
use glam::{DAffine3, DVec2};

/// A box from (0 0 0) to (64 32 16), whose brush opens at line 4.
const BOX: &str = r#"// Game: Quake
{
"classname" "worldspawn"
{
( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) {fence 0 0 0 1 1
( 64 0 0 ) ( 64 0 1 ) ( 64 1 0 ) *water 0.5 0 0 1 1
( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) +0button 8 0.00001 0 1 1
( 0 32 0 ) ( 1 32 0 ) ( 0 32 1 ) -tile 0 0 0 1 1
( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) 1wall 0 0 0 1 1
( 0 0 16 ) ( 0 1 16 ) ( 1 0 16 ) top 0 0 0 1 1
}
}
"#;
const TOP: &str = "( 0 0 16 ) ( 0 1 16 ) ( 1 0 16 ) top 0 0 0 1 1";

fn parse(text: impl AsRef<[u8]>) -> Map {
    Map::parse(text.as_ref()).unwrap()
}

fn shape(text: &str) -> (Option<Shape>, Vec<(String, u32)>) {
    let mut warnings = vec![];
    let shape = parse(text).entities[0].brushes[0].shape(&mut warnings).unwrap();
    (shape, warnings.into_iter().map(|warning: Diagnostic| (warning.code, warning.line.unwrap())).collect())
}

fn projection(face: &Face) -> Projection {
    face.projection(face.plane().unwrap().normal, DVec2::new(64.0, 128.0), false)
}

fn face(text: &str) -> Face {
    parse(format!("{{ {{ {text}\n}} }}")).entities[0].brushes[0].faces[0].clone()
}

#[test]
fn every_way_of_saving_gives_the_same_map_and_lines() {
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| {
        (mark.to_owned() + BOX).encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let replaced = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \t\n  "),
        (" ", "\t"),
        (" ", "\u{a0}"),
        ("\n", "// } \" { é\n"),
        ("\n", " /* } */\n"),
        ("// Game", "; Game"),
        ("( ", "("),
        (" ) ", ")"),
        ("0.00001", "1e-05"),
        ("( 0 ", "( -0 "),
        (" 8 ", " +8 "),
        (" 0.5 ", " .5 "),
        (" 16 ", " 16.00000000000000000000 "),
        (" top ", " \"top\" "),
    ];
    let mut variants = replaced.map(|(from, to)| BOX.replace(from, to).into_bytes()).to_vec();
    variants.extend(["\0", "\x1a", "\n\n\0\0"].map(|end| [BOX.trim_end(), end].concat().into_bytes()));
    variants.extend([
        BOX.trim_end().into(),
        ["\u{feff}", BOX].concat().into(),
        BOX.as_bytes().replace("Game", b"\xe9\xff"),
    ]);
    variants.extend([utf16("\u{feff}", u16::to_le_bytes), utf16("\u{feff}", u16::to_be_bytes)]);
    for variant in variants {
        assert_eq!(Map::parse(&variant), Ok(parse(BOX)), "{}", variant.as_bstr());
    }
    assert!(Map::parse(&utf16("", u16::to_le_bytes)).unwrap_err().message.contains("byte-order mark"));
    let brush = &parse(BOX).entities[0].brushes[0];
    let names: Vec<_> = brush.faces.iter().map(Face::texture).collect();
    assert_eq!(names, ["{fence", "*water", "+0button", "-tile", "1wall", "top"]);
    assert_eq!((brush.line, brush.faces[5].line), (4, 10));
    let on_one_line = parse(BOX[15..].replace('\n', " "));
    let unplaced = |face: &Face| Face { line: 0, ..face.clone() };
    assert!(
        on_one_line.entities[0].brushes[0].faces.iter().map(unplaced).eq(brush.faces.iter().map(unplaced))
    );
}

#[test]
fn numbers_are_rounded_as_the_standard_library_rounds_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text =
            format!("{:.*}", random.usize(0..18), (random.f64() - 0.5) * 10f64.powi(random.i32(-3..7)));
        assert_eq!(face(&TOP.replacen('0', &text, 1)).points[0].x, text.parse::<f64>().unwrap(), "{text}");
    }
}

#[test]
fn values_keep_their_bytes() {
    let values: [&[u8]; 8] = [
        b"caf\xe9 \x8d",
        "é".as_bytes(),
        br"a\nb",
        br#"say \"hi\""#,
        br#"\"a\" "#,
        br"c:\",
        b"// }",
        b"two\nlines",
    ];
    for value in values {
        for after in ["\n", " // a \"comment\"\n", " "]
            .into_iter()
            .filter(|after| *after != " " || !value.contains(&b'\n'))
        {
            let map =
                parse([b"{\n\"key\" \"", value, b"\"", after.as_bytes(), b"\"next\" \"1\"\n}"].concat());
            assert_eq!(
                map.entities[0].entity.pairs,
                [("key".into(), value.into()), ("next".into(), "1".into())]
            );
        }
    }
}

#[test]
fn faults_are_refused_with_their_line() {
    let light = "{\n\"classname\" \"light\"\n}\n";
    let cases = [
        (BOX[..BOX.find("1wall").unwrap()].to_owned(), 9, "cut short"),
        (BOX.replace("}\n}\n", "}\n"), 12, "entity at line 2"),
        (BOX.replace("}\n}\n", "}\n") + light, 12, "entity at line 2 is not closed"),
        (BOX.replace("}\n}\n", "") + light, 11, "brush at line 4"),
        (BOX.to_owned() + "}", 13, "closes nothing"),
        (BOX.replace("\"\n{", "\"\n"), 5, "in no brush"),
        (BOX.replace("worldspawn\"", "worldspawn") + light, 3, "quote is never closed"),
        (BOX.replace("classname\"", "classname"), 3, "quotes"),
        (BOX.replace("0.5", "0,5"), 6, "decimal comma; write it as 0.5"),
        (BOX.replace("( 0 32 0 )", "( 0 nan 0 )"), 8, "not a finite number"),
        (BOX.replace("\"\n{", "\"\n{\npatchDef2\n{"), 5, "patches"),
        (BOX.replace(TOP, &[TOP, "\n"].concat().repeat(MAX_BRUSH_FACES)), 4, "limit of 1024 faces"),
        ("Dear reader".into(), 1, "Quake map"),
    ];
    for (text, line, words) in cases {
        let error = Map::parse(text.as_bytes()).unwrap_err();
        assert!(
            error.line == Some(line) && error.message.contains(words),
            "{error}, not line {line}: {words}"
        );
    }
    for (start, kind) in
        [("\x1d\0\0\0", "BSP"), ("IWAD", "Doom"), ("version https://git-lfs.github.com", "LFS")]
    {
        assert!(Map::parse(start.as_bytes()).unwrap_err().message.contains(kind));
    }
}

#[test]
fn each_syntax_gives_its_texels() {
    let floor = "( 8 0 0 ) ( 8 -256 0 ) ( -120 0 0 )";
    let primitives = format!("brushDef {{ {floor} ( ( 0 0.03125 0.25 ) ( -0.0078125 0 0 ) ) e1u1/t 0 0 0 }}");
    let cases = [
        (format!("{floor} t 3 5 0 2 0.5"), [8.0, -35.0]),
        (format!("{floor} t 0 0 90 1 1 134217728 8 100"), [20.0, 10.0]),
        (format!("{floor} t [ 0 1 0 3 ] [ 1 1 0 5 ] 45 2 0.5"), [13.0, 65.0]),
        (format!("{floor} t 0 0 0 1 1 //TX1"), [-2.0, 10.0]),
        (format!("{floor} t 0 0 0 1 1 0 0 0 //TX2"), [-10.0, 2.0]),
        (primitives, [36.0, -20.0]),
    ];
    for (text, texel) in cases {
        assert_eq!(projection(&face(&text)).texel(DVec3::new(10.0, 20.0, 0.0)).to_array(), texel, "{text}");
        assert_eq!(face(&text).bare_texture(), "t");
    }
}

#[test]
fn degenerate_axes_are_parsed_and_known() {
    for axis in ["nan 0 0", "-nan(ind) 0 0", "1.#QNAN 0 0", "inf 0 0", "0 0 0", "0 1 0", "0 0 1", "1e9 0 0"] {
        let face = face(&TOP.replace("0 0 0 1 1", &format!("[ {axis} 0 ] [ 0 -1 0 0 ] 0 1 1")));
        assert!(!projection(&face).covers(DVec3::Z), "{axis}");
    }
}

fn random_point(random: &mut fastrand::Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| random.i32(-500..500).into()))
}

fn converted(text: &[u8], syntax: Syntax) -> (Vec<u8>, Vec<crate::Diagnostic>) {
    let texture_size = &mut |_: &Face| Ok(DVec2::new(64.0, 128.0));
    Conversion { syntax, last_axis: false, texture_size }.apply(text).unwrap()
}

#[test]
fn conversion_there_and_back_changes_no_comment_and_no_layout() {
    let text = "// Game: Quake\n// Format: Standard\n{ // world\n\"classname\" \"worldspawn\" // a\n/* b */\n{ // c\n\
 ( 0 0 0 ) ( 0 1 0 ) ( 1 0 0 ) top 0 0 0 1 1 // d\n// e\n}\n}\n; f";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        for (syntax, name) in
            [(Syntax::Valve, "Valve"), (Syntax::Primitives, "Quake3"), (Syntax::Quake2, "Quake2")]
        {
            let there = converted(text.as_bytes(), syntax).0;
            assert!(there.contains_str(format!("// Format: {name}")));
            assert_eq!(there.contains_str("mapversion"), syntax == Syntax::Valve);
            assert_eq!(converted(&there, Syntax::Quake).0.as_bstr(), text.as_bytes().as_bstr());
        }
    }
}

#[test]
fn what_a_syntax_cannot_hold_is_named_with_its_line() {
    let text = BOX.replace("top 0 0 0 1 1", "top [ 1 0 0 0 ] [ 0.5 -1 0 0 ] 0 1 1 0 4 0");
    let losses = |syntax| {
        converted(text.as_bytes(), syntax)
            .1
            .into_iter()
            .map(|loss| (loss.code, loss.line))
            .collect::<Vec<_>>()
    };
    assert_eq!(losses(Syntax::Quake2), [("lost-shear".into(), Some(10))]);
    assert_eq!(losses(Syntax::Valve), [("lost-flags".into(), Some(10))]);
    assert_eq!(losses(Syntax::Primitives), []);
}

#[test]
fn conversion_and_motion_keep_the_texture_in_place() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let points =
            [(); 3].map(|()| random_point(&mut random)).map(|p| format!("( {} {} {} )", p.x, p.y, p.z));
        let face = format!("{} top 7 -9 {} -2 0.25", points.join(" "), random.i32(0..360));
        let mut text = BOX.replace(TOP, &face).into_bytes();
        let original = parse(&text).entities[0].brushes[0].faces[5].clone();
        let agrees = |other: Projection, motion: DAffine3| {
            let error = |p| other.texel(motion.transform_point3(p)).distance(projection(&original).texel(p));
            original.points.into_iter().all(|point| error(point) < 1e-6)
        };
        for syntax in [Syntax::Valve, Syntax::Primitives, Syntax::Valve, Syntax::Quake2, Syntax::Quake] {
            let warnings;
            (text, warnings) = converted(&text, syntax);
            assert_eq!(warnings, []);
            let map = parse(&text);
            assert!(
                agrees(projection(&map.entities[0].brushes[0].faces[5]), DAffine3::IDENTITY),
                "{syntax:?}"
            );
        }
        let [x, y, z, origin] = [(); 4].map(|()| random_point(&mut random) / 100.0);
        let motion = DAffine3::from_cols(x, y, z, origin);
        assert!(agrees(projection(&original).moved(&motion), motion));
    }
}

#[test]
fn a_faulty_face_is_dropped_and_the_brush_stays() {
    let clean = shape(BOX).0.unwrap();
    assert_eq!(clean.bounds, Bounds { min: DVec3::ZERO, max: DVec3::new(64.0, 32.0, 16.0) });
    let cases = [
        (TOP, Some("repeated-face")),
        ("( 0 0 16 ) ( 0 64 16.0001 ) ( 64 0 15.9999 ) top 0 0 0 1 1", Some("repeated-face")),
        ("( 0 0 0 ) ( 0.1 0.2 0.3 ) ( 0.3 0.6 0.9 ) top 0 0 0 1 1", Some("invalid-face")),
        ("( 0 0 99 ) ( 0 1 99 ) ( 1 0 99 ) unused 0 0 0 1 1", None),
        ("( 0 0 16 ) ( 0 1 16 ) ( 1 0 17 ) on_an_edge 0 0 0 1 1", None),
    ];
    for (extra, code) in cases {
        let warnings = code.map(|code| (code.into(), 11)).into_iter().collect();
        assert_eq!(
            shape(&BOX.replace(TOP, &format!("{TOP}\n{extra}"))),
            (Some(clean.clone()), warnings),
            "{extra}"
        );
    }
}

#[test]
fn a_brush_that_is_no_solid_is_skipped() {
    let no_faces = "\n{\n\n{ }\n}".to_owned();
    let [flat, inside_out] = ["0", "-8"].map(|height| BOX.replace("16", height));
    for text in [no_faces, flat, inside_out, BOX.replace(TOP, "")] {
        assert_eq!(shape(&text), (None, vec![("invalid-brush".into(), 4)]), "{text}");
    }
    assert!(shape(&BOX.replace("16", "0.001")).0.is_some());
    for height in ["1000001", "1e12"] {
        let error = parse(BOX.replace("16", height)).entities[0].brushes[0].shape(&mut vec![]).unwrap_err();
        assert_eq!((error.kind, error.line), (ErrorKind::Limit, Some(4)));
    }
}

#[test]
fn the_sides_of_a_cut_brush_close_it() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut brush = parse(BOX).entities[0].brushes[0].clone();
        for _ in 0..random.usize(1..12) {
            let mut cut = face(TOP);
            cut.points = [(); 3].map(|()| random_point(&mut random) / 8.0);
            if cut.plane().unwrap().height(DVec3::splat(8.0)) > 0.0 {
                cut.points.reverse();
            }
            brush.faces.push(cut);
        }
        let sides = brush.shape(&mut vec![]).unwrap().unwrap().sides;
        assert!(sides.iter().map(|side| area_vector(&side.winding)).sum::<DVec3>().length() < 1e-6);
        for side in &sides {
            assert!(area_vector(&side.winding).dot(side.plane.normal) > 0.0);
            let mut planes = brush.faces.iter().filter_map(Face::plane);
            assert!(planes.all(|plane| side.winding.iter().all(|&corner| plane.height(corner) < 1e-6)));
        }
    }
}

#[test]
fn a_long_map_is_read_as_its_parts_are() {
    let real = format!("{{ // {{\n{TOP}\n{}\n}}\n", TOP.replace(" 0 0 0 1 1", "\n0 0 0 1 1"));
    let decoys = format!("\"note\" \"{{ {TOP} }}\"\n/* {{\n{TOP}\n}} */\n// {{ {TOP} }}\n");
    let part = format!("{{\n{real}{decoys}{real}{real}}}\n");
    let (one, lines) = (parse(&part).entities.remove(0), part.lines().count() as u32);
    let long = parse(part.repeat(900));
    assert_eq!((long.entities.len(), one.brushes.len()), (900, 3));
    for (entity, number) in long.entities.into_iter().zip(0..) {
        let mut brushes = entity.brushes;
        for brush in &mut brushes {
            brush.line -= number * lines;
            brush.faces.iter_mut().for_each(|face| face.line -= number * lines);
        }
        assert_eq!(brushes, one.brushes);
    }
    let faulty = part.repeat(300) + "{\n{\n( 0 0 x\n" + &part.repeat(200);
    assert_eq!(Map::parse(faulty.as_bytes()).unwrap_err().line, Some(300 * lines + 3));
}

#[test]
fn many_point_entities_are_read_as_one_is() {
    let part =
        "{ // { \"a\" \"b\" }\n\"classname\" \"light\"\n\"note\" \"two\nlines {\"\n\"wait\" \"2\"\n}\n";
    let (one, lines) = (parse(part).entities.remove(0).entity, part.lines().count() as u32);
    let long = parse(part.repeat(4000));
    assert_eq!((long.entities.len(), one.pairs.len()), (4000, 3));
    for (MapEntity { entity, .. }, number) in long.entities.into_iter().zip(0..) {
        assert_eq!((&entity.pairs, entity.line_of("wait")), (&one.pairs, number * lines + 5));
    }
}

#[test]
fn a_cut_or_corrupt_map_never_panics() {
    let valve = BOX.replace("0 0 0 1 1\n", "[ 1 0 0 0 ] [ 0 1 1 0 ] 0 1 1\n");
    let text =
        [BOX, &valve, "{ { brushDef { ( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) ( ( 1 0 0 ) ( 0 1 0 ) ) t 0 0 0 } } }"]
            .concat();
    for end in BOX.find('{').unwrap() + 1..BOX.trim_end().len() {
        assert!(Map::parse(&text.as_bytes()[..end]).is_err(), "{end}");
    }
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..5000 {
        let mut bytes = text.clone().into_bytes();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] =
                if random.bool() { random.u8(..) } else { *random.choice(b"{}()[]\"\\/*e9-. \n").unwrap() };
        }
        let Ok(map) = Map::parse(&bytes) else { continue };
        for brush in map.entities.iter().flat_map(|entity| &entity.brushes) {
            let shape = brush.shape(&mut vec![]).ok().flatten();
            assert!(shape.is_none_or(|shape| shape.bounds.size().is_finite() && shape.sides.len() >= 4));
        }
    }
}

const PATCH: &str = "{\npatchDef2\n{\nbase/arch\n( 3 3 0 0 0 )\n(
( ( 0 0 0 0 0 ) ( 0 8 0 0 0.5 ) ( 0 16 0 0 1 ) )
( ( 8 0 4 0.5 0 ) ( 8 8 4 0.5 0.5 ) ( 8 16 4 0.5 1 ) )
( ( 16 0 0 1 0 ) ( 16 8 0 1 0.5 ) ( 16 16 0 1 1 ) )
)\n}\n}\n";

#[test]
fn a_patch_is_turned_from_columns_into_rows_and_survives_conversion() {
    let text = BOX.replace("\"\n{", &format!("\"\n{PATCH}{{"));
    let world = Map::parse_with_patches(text.as_bytes()).unwrap().entities.remove(0);
    let [patch] = &world.patches[..] else { panic!("there is one patch") };
    assert_eq!((patch.line, patch.size, world.brushes.len()), (4, [3, 3], 1));
    assert_eq!(
        patch.points[1],
        ControlPoint { position: DVec3::new(8.0, 0.0, 4.0), texture: [0.5, 0.0].into() }
    );

    let texture_size = &mut |_: &_| Ok([64.0; 2].into());
    let conversion = Conversion { syntax: Syntax::Primitives, last_axis: false, texture_size };
    let converted = conversion.apply_for(&crate::game::QUAKE_3, text.as_bytes()).unwrap().0;
    assert!(converted.contains_str(PATCH) && converted.contains_str("brushDef"));

    for (old, new, line) in
        [("( 3 3 0", "( 4 3 0", 8), ("( 8 8 4", "( nan 8 4", 11), (" ( 16 16 0 1 1 )", "", 12)]
    {
        let error = Map::parse_with_patches(text.replace(old, new).as_bytes()).unwrap_err();
        assert_eq!(error.line, Some(line), "{error}");
    }
}
