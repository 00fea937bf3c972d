use std::fs;
use std::path::{Path, PathBuf};

use brushwork_common::Result;

use super::Outputs;
use crate::console::{Console, Stream, Verbosity};

fn commit(outputs: Outputs) -> Result<()> {
    outputs.commit(&Console::new(Verbosity::default(), Stream::Errors))
}

fn write(path: &Path, contents: &str) {
    let mut outputs = Outputs::default();
    outputs.write(path, contents).unwrap();
    commit(outputs).unwrap();
}

/// Each file as `name=contents`.
fn listing(folder: &Path) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let entry = |path: PathBuf| {
        format!("{}={}", path.file_name().unwrap().display(), fs::read_to_string(&path).unwrap())
    };
    let mut entries: Vec<_> = paths.filter(|path| path.is_file()).map(entry).collect();
    entries.sort();
    entries
}

#[test]
fn only_our_own_files_are_replaced_or_removed() {
    let folder = tempfile::tempdir().unwrap();
    let [lit, prt, pts, png] = ["a.lit", "a.prt", "a.pts", "a.png"].map(|name| folder.path().join(name));
    for path in [&lit, &prt, &pts] {
        write(path, "ours");
    }
    fs::write(&lit, "edited").unwrap();
    fs::write(&png, "theirs").unwrap();
    fs::write(folder.path().join("a.lit.bak"), "older").unwrap();
    let mut outputs = Outputs::default();
    outputs.write(&lit, "new").unwrap();
    outputs.write(&prt, "new").unwrap();
    outputs.remove(&pts).unwrap();
    outputs.remove_if_ours(&png);
    commit(outputs).unwrap();
    let expected = ["a.lit.2.bak=edited", "a.lit.bak=older", "a.lit=new", "a.png=theirs", "a.prt=new"];
    assert_eq!(listing(folder.path()), expected);

    fs::write(&lit, "edited").unwrap();
    write(&lit, "new");
    assert_eq!(listing(folder.path()), expected, "one copy is enough");
}

#[test]
fn a_failed_rename_undoes_all_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let [lit, lux, pts, log, prt] =
        ["a.lit", "a.lux", "a.pts", "a.log", "a.prt"].map(|name| folder.path().join(name));
    write(&lit, "ours");
    write(&pts, "ours");
    fs::write(&lux, "theirs").unwrap();
    let before = listing(folder.path());
    let mut outputs = Outputs::default();
    outputs.remove(&pts).unwrap();
    for path in [&lit, &lux, &log, &prt] {
        outputs.write(path, "new").unwrap();
    }
    fs::create_dir(&prt).unwrap();
    assert!(commit(outputs).unwrap_err().to_string().contains("a.prt"));
    assert_eq!(listing(folder.path()), before);
}

#[test]
fn a_bake_that_cannot_be_put_in_place_is_left_under_another_name() {
    let folder = tempfile::tempdir().unwrap();
    let [bsp, lit, lux] = ["a.v2.bsp", "a.v2.lit", "a.v2.lux"].map(|name| folder.path().join(name));
    write(&lit, "old lit");
    for bake in ["first", "second"] {
        let mut outputs = Outputs::updating(&bsp);
        for path in [&lit, &lux, &bsp] {
            outputs.write(path, bake).unwrap();
        }
        fs::create_dir(&lux).unwrap();
        let message = commit(outputs).unwrap_err().to_string();
        assert!(message.contains("a.v2.lux") && message.ends_with("a.v2.new.bsp"), "{message}");
        let mut expected = vec!["a.v2.lit=old lit".to_owned()];
        expected.extend(["bsp", "lit", "lux"].map(|end| format!("a.v2.new.{end}={bake}")));
        assert_eq!(listing(folder.path()), expected);
        fs::remove_dir(&lux).unwrap();
    }
}

#[test]
fn an_older_map_never_goes_over_a_newer_one() {
    for (is_update, map_is_saved, wins) in [(true, false, false), (false, true, false), (false, false, true)]
    {
        let folder = tempfile::tempdir().unwrap();
        let [map, bsp, lit] = ["a.map", "a.bsp", "a.lit"].map(|name| folder.path().join(name));
        fs::write(&map, "map").unwrap();
        fs::write(&bsp, "first").unwrap();
        let mut slow = if is_update { Outputs::updating(&bsp) } else { Outputs::compiling(&map, &bsp) };
        slow.write(&lit, "slow").unwrap();
        if map_is_saved {
            fs::write(&map, "saved again").unwrap();
        }
        fs::write(&bsp, "from a quicker run").unwrap();
        assert_eq!((commit(slow).is_ok(), lit.exists()), (wins, wins));
    }
}

#[cfg(unix)]
#[test]
fn a_link_outlives_writing_and_removing() {
    let folder = tempfile::tempdir().unwrap();
    let [link, real] = ["link.lit", "real.lit"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("real.lit", &link).unwrap();
    for contents in ["first", "second"] {
        write(&link, contents);
        assert_eq!(fs::read_to_string(&real).unwrap(), contents);
        let mut outputs = Outputs::default();
        outputs.remove(&link).unwrap();
        commit(outputs).unwrap();
        assert!(link.is_symlink() && listing(folder.path()).is_empty());
    }
}
