//! Keeps the messages about a leak, for `brushwork export`.

use brushwork_common::Bsp;
use brushwork_qbsp::Leak;
use brushwork_viewer::{LeakFinding, LeakKind, LeakReport};

/// What `X.leak.json` holds.
pub(crate) fn of(leak: &Leak, bsp: &Bsp) -> LeakReport {
    // A leak displays as one line for each of these, in this order.
    let holes = leak.holes.iter().map(|hole| (LeakKind::Hole, hole.centre, Some(hole.viewpoint)));
    let strays = leak.strays.iter().map(|stray| (LeakKind::Stray, stray.origin, None));
    let subjects = holes.chain(strays).chain([(LeakKind::Start, leak.start.origin, None)]);
    let text = leak.to_string();
    let findings = subjects.zip(text.lines()).map(|((kind, place, viewpoint), line)| LeakFinding {
        kind,
        message: line.to_owned(),
        place: place.to_array(),
        viewpoint: viewpoint.map(Into::into),
    });
    LeakReport { geometry_crc: bsp.geometry_crc(), findings: findings.collect() }
}
