//! Pointfiles (`X.pts`): the trail of a leak, one `x y z` to a line.

use crate::Result;
use crate::files::words::Words;
use glam::DVec3;
use std::fmt::Write;

/// Engines draw one particle per point, and the original has 2048 of them.
const MOST_DOTS: f64 = 2000.0;
const LEAST_SPACING: f64 = 2.0;

/// Coordinates are rounded to this part of a unit.
const PARTS: f64 = 1e4;

/// Reads the points in a pointfile's text.
pub fn read(file: &[u8]) -> Result<Vec<DVec3>> {
    let mut words = Words::new(file);
    let mut points = vec![];
    while !words.at_end() {
        points.push(words.point()?);
    }
    Ok(points)
}

/// Writes a trail: its corners, and dots between them so that an engine shows a line.
pub fn write(corners: &[DVec3]) -> Vec<u8> {
    let length: f64 = corners.array_windows().map(|[a, b]| a.distance(*b)).sum();
    write_spaced(corners, (length / (MOST_DOTS - corners.len() as f64).max(1.0)).max(LEAST_SPACING))
}

/// Writes a trail with dots at most `spacing` apart, which is taken as 1 if it is less.
pub fn write_spaced(corners: &[DVec3], spacing: f64) -> Vec<u8> {
    let dots = corners.array_windows().flat_map(|[a, b]| {
        let steps = (a.distance(*b) / spacing.max(1.0)).ceil() as usize;
        (0..steps).map(move |step| a.lerp(*b, step as f64 / steps as f64))
    });
    let mut text = String::new();
    for dot in dots.chain(corners.last().copied()) {
        // Adding zero turns -0 into 0.
        let [x, y, z] = ((dot * PARTS).round() / PARTS + 0.0).to_array();
        let _ = writeln!(text, "{x} {y} {z}");
    }
    text.into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::dvec3;

    #[test]
    fn a_trail_is_dotted_and_keeps_its_corners() {
        let file = write(&[DVec3::ZERO, dvec3(4.0, 0.0, 0.0), dvec3(4.0, -0.125, 0.0)]);
        assert_eq!(file, b"0 0 0\n2 0 0\n4 0 0\n4 -0.125 0\n");
        assert_eq!(read(&file).unwrap()[3], dvec3(4.0, -0.125, 0.0));
    }

    #[test]
    fn a_long_trail_fits_the_particle_pool() {
        let zigzag: Vec<_> = (0..50).map(|i| dvec3(f64::from(i % 2) * 3001.0, f64::from(i), 0.0)).collect();
        assert!((1900..=2000).contains(&read(&write(&zigzag)).unwrap().len()));
    }

    #[test]
    fn damage_is_refused_with_a_line_or_gives_finite_points() {
        assert_eq!(read(b"1 2 3\r\n4 nan 6\r\n").unwrap_err().line, Some(2));
        for copy in crate::files::words::damaged_copies(b"1 2.5 -3\n4e1 5 6\n7 8 9\n") {
            match read(&copy) {
                Ok(points) => assert!(points.iter().all(|point| point.is_finite())),
                Err(error) => assert!(error.line.is_some()),
            }
        }
    }
}
