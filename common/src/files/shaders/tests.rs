use super::*;
use crate::files::pk3;
use crate::files::search::SearchOptions;
use crate::game::QUAKE_3;
use bstr::ByteSlice;
use image::{ImageFormat, RgbImage};

const COMPILER: Reader = Reader::Compiler { custom_parms: false };

/// A base path with some files. Its map is in the mod `mod`.
struct Install(tempfile::TempDir);

impl Install {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.with_file_name("")).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        Self(folder)
    }

    fn search(&self) -> SearchPath {
        SearchPath::new(&self.0.path().join("mod/maps/a.map"), &SearchOptions::default(), &QUAKE_3).unwrap()
    }
}

fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    pk3::write(&files.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect(), 6).unwrap()
}

fn picture(width: u32, format: ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(vec![]);
    RgbImage::from_pixel(width, 8, [200, 100, 0].into()).write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn a_mod_comes_before_the_base_and_loose_files_before_the_last_archive() {
    let install = Install::with(&[
        ("baseq3/x/y.txt", b"loose base"),
        ("mod/a.pk3", &archive(&[("X\\Y.txt", b"a")])),
        ("mod/B.pk3dir/x/y.txt", b"b"),
        ("mod/c.PK3", &archive(&[("x/y.txt", b"c"), ("../secret", b"out")])),
        ("mod/._c.pk3", b"left by macOS"),
        ("mod/X/y.TXT", b"loose"),
        ("secret", b"out"),
    ]);
    let search = install.search();
    let found: Vec<_> = search.read_all(b"x/y.txt").unwrap().into_iter().map(|(_, bytes)| bytes).collect();
    assert_eq!(found, ["loose", "c", "b", "a", "loose base"].map(str::as_bytes));
    assert_eq!(search.list("x", "txt").unwrap(), ["x/y.txt"]);
    assert_eq!((search.read(b"../secret").unwrap(), search.holder(b"..\\secret").unwrap()), (None, None));
}

#[test]
fn an_archive_that_lies_about_sizes_is_refused() {
    let honest = archive(&[("a", &[0; 100_000])]);
    let entry = honest.rfind(b"PK\x01\x02").unwrap();
    // Where the directory holds the packed and the unpacked size.
    for (field, size, fault) in
        [(20, 1 << 20, "more room"), (24, 1 << 30, "limit of 257 MB"), (24, 10, "corrupt")]
    {
        let mut lying = honest.clone();
        lying[entry + field..][..4].copy_from_slice(&u32::to_le_bytes(size));
        let error = Install::with(&[("mod/a.pk3", &lying)]).search().read(b"a").unwrap_err();
        assert!(error.to_string().contains(fault) && error.to_string().contains("a.pk3"), "{error}");
    }
}

#[test]
fn the_compiler_keeps_to_its_list_and_the_engine_takes_the_last_script() {
    let install = Install::with(&[
        ("baseq3/scripts/shaderlist.txt", b"// ours\r\nB\r\nabsent\r\na.shader\r\n"),
        ("baseq3/scripts/a.shader", b"wall { tessSize 1 }\nold { q3map_deprecateShader wall }"),
        ("baseq3/scripts/b.shader", b"wall { tessSize 2 }\nbroken }\nlater { }"),
        ("baseq3/scripts/c.shader", b"wall { tessSize 3 }\nunlisted { }"),
    ]);
    let search = install.search();
    let [compiler, engine] = [COMPILER, Reader::Engine].map(|reader| Shaders::load(&search, reader).unwrap());
    let size = |shaders: &Shaders, name: &[u8]| shaders.get(name).geometry.tess_size;
    assert_eq!(
        [size(&compiler, b"WALL"), size(&compiler, b"old"), size(&engine, b"wall")],
        [2.0, 2.0, 3.0].map(Some)
    );
    assert!(compiler.get(b"unlisted").is_implicit() && !engine.get(b"unlisted").is_implicit());
    assert_eq!(compiler.warnings.iter().map(|warning| warning.line).collect::<Vec<_>>(), [Some(2)]);
}

#[test]
fn images_are_taken_in_the_game_s_order() {
    let install = Install::with(&[
        ("mod/wall.jpg", &picture(16, ImageFormat::Jpeg)),
        ("mod/wall.png", &picture(24, ImageFormat::Png)),
        ("mod/floor.png", &picture(40, ImageFormat::Png)),
        ("baseq3/a.pk3", &archive(&[("FLOOR.tga", &picture(32, ImageFormat::Tga))])),
        ("mod/scripts/a.shader", b"wall { qer_editorimage floor.jpg }\nstaged { { map wall.tga } }"),
    ]);
    let search = install.search();
    let [compiler, engine] = [COMPILER, Reader::Engine].map(|reader| Shaders::load(&search, reader).unwrap());
    let width = |name: &[u8]| compiler.image_size(&compiler.get(name)).unwrap().map(|[width, _]| width);
    assert_eq!([width(b"wall"), width(b"staged"), width(b"lost")], [Some(32), Some(24), None]);
    assert_eq!(["wall.tga", "wall.png"].map(|name| engine.image(name).unwrap().unwrap().width), [16, 24]);
    assert_eq!(compiler.mean_colour(&compiler.get(b"floor")).unwrap(), Vec3::new(200.0, 100.0, 0.0));
}
