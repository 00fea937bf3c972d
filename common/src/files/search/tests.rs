use super::*;
use crate::game::QUAKE;
use crate::game::palette::{PALETTE, TRANSPARENT};
use image::{ImageFormat, Rgba};
use std::fs;
use tempfile::TempDir;

/// A texture of 16 x 16 in one colour.
fn plain(name: &str, colour: u8) -> Texture {
    Texture::new(name, 16, 16, vec![colour; 340])
}

fn pak(files: &[(&str, &[u8])]) -> Vec<u8> {
    let (mut data, mut directory) = (vec![], vec![]);
    for (name, bytes) in files {
        directory.extend(name.bytes().chain([0; 56]).take(56));
        directory.extend([12 + data.len(), bytes.len()].iter().flat_map(|&n| (n as u32).to_le_bytes()));
        data.extend(*bytes);
    }
    let header = [12 + data.len(), directory.len()].map(|n| (n as u32).to_le_bytes());
    [b"PACK", header.as_flattened(), &data, &directory].concat()
}

/// A picture in one colour of the palette, whose left half is transparent if the format allows.
fn encoded(colour: u8, format: ImageFormat) -> Vec<u8> {
    let [red, green, blue] = PALETTE[usize::from(colour)];
    let picture = image::DynamicImage::from(RgbaImage::from_fn(16, 16, |x, _| {
        Rgba([red, green, blue, (x / 8 * 255) as u8])
    }));
    let mut bytes = std::io::Cursor::new(vec![]);
    if format == ImageFormat::Jpeg { picture.to_rgb8().into() } else { picture }
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

fn text(search: &SearchPath, name: &str) -> Option<String> {
    search.read(name.as_bytes()).unwrap().map(|(_, bytes)| String::from_utf8(bytes).unwrap())
}

#[test]
fn paths_come_before_the_mod_and_the_mod_before_the_base() {
    let game = folder(&[
        ("id1/PAK0.PAK", &pak(&[("a", b"pak0"), ("Gfx/B", b"pak0"), ("c", b"pak0"), ("d", b"pak0")])),
        ("id1/pak1.pak", &pak(&[("a", b"pak1")])),
        ("id1/c", b"loose"),
        ("mod/d", b"mod"),
        ("other/d", b"other"),
        ("secret", b"outside"),
    ]);
    let with = |options: SearchOptions| {
        SearchPath::new(&game.path().join("mod/maps/src/x.map"), &options, &QUAKE).unwrap()
    };
    let search = with(SearchOptions::default());
    let found = ["a", "gfx\\b", "C", "d", "../secret"].map(|name| text(&search, name).unwrap_or_default());
    assert_eq!(found, ["pak1", "pak0", "loose", "mod", ""]);
    assert!(search.consulted().contains(&game.path().join("mod/a")), "a file there would change the answer");

    let default = SearchOptions::default;
    assert_eq!(text(&with(SearchOptions { archives_first: true, ..default() }), "c").unwrap(), "pak0");
    assert_eq!(text(&with(SearchOptions { default_paths: false, ..default() }), "d"), None);
    assert_eq!(
        text(&with(SearchOptions { game_dir: Some("other".into()), ..default() }), "d").unwrap(),
        "other"
    );
    assert_eq!(text(&with(SearchOptions { base_dir: Some("other".into()), ..default() }), "a"), None);
    assert_eq!(
        text(&with(SearchOptions { paths: vec![game.path().join("other")], ..default() }), "d").unwrap(),
        "other"
    );
}

#[test]
fn a_damaged_pak_of_the_game_matters_only_to_a_search_that_reaches_it() {
    let game = folder(&[("id1/pak0.pak", b"version https://git-lfs.github.com"), ("mod/a", b"mod")]);
    let search =
        SearchPath::new(&game.path().join("mod/maps/x.map"), &SearchOptions::default(), &QUAKE).unwrap();
    assert_eq!(text(&search, "a").unwrap(), "mod");
    assert!(search.read(b"b").unwrap_err().message.contains("LFS"));
}

#[test]
fn pictures_become_textures() {
    let game = folder(&[
        ("textures/#Water.PNG", &encoded(70, ImageFormat::Png)),
        ("textures/base/{fence.tga", &encoded(71, ImageFormat::Tga)),
        ("pak0.pak", &pak(&[("textures/grey.jpg", &encoded(8, ImageFormat::Jpeg))])),
    ]);
    let search = SearchPath::new(&game.path().join("x.map"), &SearchOptions::default(), &QUAKE).unwrap();
    assert_eq!(search.texture(b"*water").unwrap(), Some(plain("*water", 70)));
    assert_eq!(search.texture(b"grey").unwrap(), Some(plain("grey", 8)));
    assert_eq!(
        search.texture(b"base/{fence").unwrap().unwrap().mip(3).unwrap(),
        [TRANSPARENT, 71, TRANSPARENT, 71]
    );
    assert_eq!(search.texture(b"absent").unwrap(), None);
}

/// A WAD3 of one texture in index 1, which its own palette makes the colour of Quake's index 70.
fn wad3() -> Vec<u8> {
    let mut texture = plain("brick", 1);
    texture
        .pixels
        .extend([0, 1].into_iter().chain((0..256).flat_map(|index| PALETTE[70 * usize::from(index == 1)])));
    let mut bytes = Wad::write([&texture]);
    let kind = bytes.len() - 20;
    (bytes[3], bytes[kind]) = (b'3', b'C');
    bytes
}

#[test]
fn wads_give_their_textures_in_any_letter_case() {
    let wad =
        Wad::from_bytes("a.wad".as_ref(), Wad::write(&[plain("Stone", 5), plain("*lava", 230)])).unwrap();
    assert_eq!(wad.names(), ["*lava", "Stone"]);
    assert_eq!(wad.texture(b"sTONE").unwrap(), Some(plain("Stone", 5)));
    assert_eq!(
        Wad::from_bytes("b.wad".as_ref(), wad3()).unwrap().texture(b"brick").unwrap(),
        Some(plain("brick", 70))
    );
}

#[test]
fn other_files_and_huge_counts_are_refused() {
    let cases: [(&[u8], _); 4] = [
        (b"PWAD\0\0\0\0\x0c\0\0\0", "Doom"),
        (b"version https://git-lfs.github.com/spec/v1", "LFS"),
        (b"WAD2\xff\xff\xff\x7f\x0c\0\0\0", "runs past its end"),
        (b"", "not a WAD"),
    ];
    for (bytes, words) in cases {
        let error = Wad::from_bytes("a.wad".as_ref(), bytes.into()).err().unwrap().to_string();
        assert!(error.starts_with("a.wad: ") && error.contains(words), "{error}");
    }
}

#[test]
fn a_cut_or_corrupt_archive_or_picture_is_refused_or_whole() {
    let png = encoded(70, ImageFormat::Png);
    let files = [
        ("a.wad", Wad::write([&plain("brick", 5)])),
        ("a.wad", wad3()),
        ("a.pak", pak(&[("textures/brick.png", &png)])),
        ("textures/brick.tga", encoded(70, ImageFormat::Tga)),
        ("textures/brick.jpg", encoded(70, ImageFormat::Jpeg)),
        ("textures/brick.png", png),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (name, bytes) in files {
        let game = folder(&[(name, &bytes)]);
        let paths = ["a.wad", "a.pak"].map(|archive| game.path().join(archive)).into();
        let options = SearchOptions { paths, ..SearchOptions::default() };
        let texture = |bytes: &[u8]| {
            fs::write(game.path().join(name), bytes).unwrap();
            SearchPath::new(&game.path().join("x.map"), &options, &QUAKE)?.texture(b"brick")
        };
        assert!(texture(&bytes).unwrap().is_some() && texture(&bytes[..30]).is_err(), "{name}");
        for _ in 0..100 {
            let mut damaged = bytes.clone();
            damaged[random.usize(..bytes.len())] ^= 1 << random.u8(..8);
            damaged.truncate(random.usize(..2 * bytes.len()));
            match texture(&damaged) {
                Ok(texture) => assert!(texture.is_none_or(|t| t.pixels.is_empty() || t.mip(0).is_some())),
                Err(error) => assert!(error.file.unwrap().starts_with(game.path().join(name))),
            }
        }
    }
}
