use super::*;
use crate::files::words::damaged_copies;
use crate::game::ContentsMask;
use glam::Vec3;

const SAMPLE: &str = r#"// A comment { with a brace
Textures\Base\Pool.tga
{
    qer_trans 0.5
    surfaceparm WATER surfaceparm nolightmap
    q3map_surfacelight 250
    q3map_sunExt 1 0.5 0 80 30 60 2 16
    q3map_backsplash 10 32
    q3map_tcGen ivector (256 0 0) ( 0 128 0 )
    q3map_alphaMod dotproduct2scale ( 0 0 1 0.5 0.9 )
    cull twosided
    deformVertexes wave 100 sin 0 2 0 .5
    fogparms ( 1 .5 0 ) 300 1 1
    {
        animMap 10 a.tga "b c.jpg"
        blendfunc GL_SRC_ALPHA GL_ONE
        rgbGen Vertex
        tcMod turb 0 .1 0 .2
        tcMod scroll 1 -1 /* two
        lines */ alphaFunc GE128
    }
    { map $lightmap blendFunc filter depthFunc equal }
}
"#;

fn set_of(text: &str) -> ScriptSet {
    let mut scripts = ScriptSet::default();
    scripts.for_compiler = true;
    scripts.add_file(text.as_bytes(), "a.shader".as_ref()).unwrap();
    scripts
}

fn shader(body: &str) -> ShaderScript {
    ShaderScript::clone(&set_of(&format!("a\n{{\n{body}\n}}")).all()[0])
}

#[test]
fn a_shader_is_read_whole_however_it_is_laid_out() {
    let scripts = set_of(SAMPLE);
    let pool = scripts.get("textures/base/POOL.jpg").unwrap();
    assert_eq!((pool.line, &pool.warnings[..], pool.cull), (2, &[][..], Cull::TwoSided));
    assert_eq!((pool.bits.contents, pool.bits.surface), (ContentsMask::WATER, 0xc04));
    assert_eq!((pool.light.surface_light, pool.light.backsplash), (250.0, Some([0.1, 32.0])));
    assert_eq!((pool.light.suns[0].elevation, pool.light.suns[0].samples), (60.0, 16));
    assert_eq!(pool.light.image.as_deref(), Some("a"));
    assert_eq!(pool.geometry.tc_gen, Some([Vec3::X / 256.0, Vec3::Y / 128.0]));
    let squared = ColourOperation::DotProduct { vector: Vec3::Z, range: [0.5, 0.9], squared: true };
    assert_eq!(pool.geometry.colour_mods, [ColourMod { channels: Channels::Alpha, operation: squared }]);
    assert_eq!(pool.fog, Some(FogParms { colour: [1.0, 0.5, 0.0], depth: 300.0 }));
    assert!(matches!(pool.deforms[..], [Deform::Wave { spread: 0.01, wave }] if wave.frequency == 0.5));
    assert_eq!(pool.drawn_images(), ["a.tga", "b c.jpg"]);
    assert!(pool.text.starts_with("{\n    qer") && pool.text.ends_with("equal }\n}"));

    let [first, second] = &pool.stages[..] else { panic!("it has two stages") };
    assert_eq!(first.blend, Some([BlendFactor::SrcAlpha, BlendFactor::One]));
    assert_eq!((first.alpha_gen, first.alpha_test), (AlphaGen::Vertex, Some(AlphaTest::Ge128)));
    assert_eq!(first.tc_mods[1], TcMod::Scroll { speed: [1.0, -1.0] });
    assert_eq!((second.tc_gen, second.rgb_gen), (TcGen::Lightmap, RgbGen::Identity));
    assert!(second.depth_equal && !second.depth_write);
}

#[test]
fn the_order_of_drawing_is_the_engine_s() {
    for (body, order) in [
        ("{ map a }\n{ map b\nblendfunc add }", sort::OPAQUE),
        ("{ map a\nblendfunc gl_one gl_zero }", sort::OPAQUE),
        ("{ map a\nblendfunc blend }", sort::BLEND),
        ("{ depthwrite\nmap a\nblendfunc blend }", sort::SEE_THROUGH),
        ("polygonoffset\n{ map a\nblendfunc add }", sort::DECAL),
        ("sort 6\npolygonoffset\n{ map a }", sort::BANNER),
        ("portal\n{ map a }", sort::PORTAL),
        ("skyparms env/night - -", sort::SKY),
        ("fogparms ( 0 0 0 ) 1", sort::FOG),
    ] {
        assert_eq!(shader(body).sort, order, "{body}");
    }
}

#[test]
fn what_is_not_understood_is_named_with_its_line_and_the_rest_is_kept() {
    let odd = shader(
        "q3map_novel 1 2\nsurfaceparm mud\ntessSize 12,5\n{\nmap a\nglow\ntcMod swirl 1\n}\ncull none",
    );
    let warnings: Vec<_> = odd.warnings.iter().map(ToString::to_string).collect();
    let expected = [("q3map_novel", 3), ("\"mud\"", 4), ("reads as 12", 5), ("glow", 8), ("\"swirl\"", 9)];
    assert_eq!(warnings.len(), expected.len(), "{warnings:?}");
    for (warning, (word, line)) in warnings.iter().zip(expected) {
        assert!(
            warning.contains(word) && warning.ends_with(&format!("(a.shader, line {line})")),
            "{warning}"
        );
    }
    assert_eq!((odd.geometry.tess_size, odd.cull, odd.stages.len()), (Some(12.0), Cull::TwoSided, 1));
}

#[test]
fn parms_come_from_directives_bases_and_a_mod_s_list() {
    let mut scripts = set_of("base { surfaceparm playerclip\nq3map_surfacelight 5\n{ map a } }");
    scripts.custom_parms.add_file(b"{ mud 0x100 } { mud 80000 }").unwrap();
    let more = b"heir:q3map { q3map_baseShader base\nq3map_nomarks\nsurfaceparm mud }\nbase { }";
    scripts.add_file(more, "b.shader".as_ref()).unwrap();
    let heir = scripts.get("heir").unwrap();
    assert_eq!((heir.bits.contents.bits(), heir.bits.surface), (0x1_0100, 0x8_0020));
    assert_eq!(heir.bits.compile, CompileFlags::DETAIL | CompileFlags::TRANSLUCENT | CompileFlags::NO_MARKS);
    assert_eq!((heir.light.surface_light, heir.stages.len()), (5.0, 0));
    assert_eq!(scripts.get("base").unwrap().stages.len(), 1);
}

#[test]
fn a_damaged_script_gives_finite_numbers_or_a_line() {
    for copy in damaged_copies(SAMPLE.as_bytes()) {
        let mut scripts = ScriptSet::default();
        if let Err(error) = scripts.add_file(&copy, "a.shader".as_ref()) {
            assert!(error.line.is_some());
        }
        assert!(!format!("{:?}", scripts.all()).contains(": inf"));
    }
}
