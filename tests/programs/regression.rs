//! Fresh builds of some test maps must mean and show the same as those in `testmaps/reference/`.
//!
//! After a change that is meant, `BRUSHWORK_RENEW=1 cargo test --test programs regression` renews them.

use std::fs;
use std::path::Path;

use image::RgbImage;

use crate::project::Project;

/// The mean change in a colour, out of 255, that other splits and their mip levels may cause.
const PICTURE_TOLERANCE: f64 = 1.5;

fn holds(map: &str, light_flags: &str) {
    let (project, source) = (Project::new(), brushwork_testmaps::path(map));
    let name = source.file_stem().unwrap().to_str().unwrap();
    let reference = brushwork_testmaps::path("reference").with_extension("").join(name);
    let render = |bsp: &str| {
        project.succeeds(&format!("brushwork render {bsp}.bsp --size 200x150 --time 1"));
        decoded(&project.read(&format!("{bsp}.png")))
    };
    let qbsp = project.command("qbsp").arg(&source).arg("new.bsp").output().unwrap();
    assert!(qbsp.status.success(), "{qbsp:?}");
    project.succeeds(&format!("vis new && light {light_flags} new"));
    let fresh = render("new");

    for extension in ["bsp", "lit", "png"] {
        let (new, kept) =
            (project.path("new").with_extension(extension), reference.with_extension(extension));
        if std::env::var_os("BRUSHWORK_RENEW").is_some() {
            fs::create_dir_all(kept.parent().unwrap()).unwrap();
            _ = fs::remove_file(&kept);
            if new.exists() {
                fs::copy(new, &kept).unwrap();
            }
        }
        if kept.exists() {
            fs::copy(kept, project.path("reference").with_extension(extension)).unwrap();
        }
    }

    let report = Path::new(env!("CARGO_TARGET_TMPDIR")).join("regression").join(name);
    let mut diff = project.command("brushwork diff new.bsp reference.bsp --counts 10 --load 10 --report");
    let diff = diff.arg(&report).output().unwrap();
    let said = [diff.stdout, diff.stderr].concat();
    assert!(diff.status.success(), "{map} has changed:\n{}", String::from_utf8_lossy(&said));

    let kept = decoded(&project.read("reference.png"));
    assert!(render("reference") == kept, "the renderer draws the reference of {map} differently");
    let change = fresh.iter().zip(kept.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
        / kept.len() as f64;
    assert!(change <= PICTURE_TOLERANCE, "the picture of {map} has changed by {change:.2}");
}

fn decoded(png: &[u8]) -> RgbImage {
    image::load_from_memory(png).unwrap().into_rgb8()
}

#[test]
fn demo() {
    holds("demo", "");
}

#[test]
fn liquids() {
    holds("geometry/liquids", "-extra4 -soft");
}

#[test]
fn sky() {
    holds("geometry/sky", "-sunlight 200 -dirt");
}

#[test]
fn fence() {
    holds("geometry/detail_fence", "-extra -bounce");
}

#[test]
fn door() {
    holds("geometry/door_with_clip", "");
}
