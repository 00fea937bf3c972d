//! All that the server answers. No request names a file: each answer comes from memory.

use std::sync::Arc;

use brushwork_common::Result;
use brushwork_common::game::MAX_COORDINATE;
use glam::DVec3;
use serde::Serialize;

use super::board::Board;
use super::http::Reply;
use super::shown::ShownMap;
use super::spot;
use crate::commands::build::job::without_panic;
use crate::machine::Machine;

pub(super) struct Site<'a> {
    pub(super) page: String,
    pub(super) board: &'a Board,
    pub(super) machine: &'a Machine,
}

impl Site<'_> {
    pub(super) fn answer(&self, target: &str) -> Reply {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let field = |name: &str| {
            query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')).unwrap_or_default()
        };
        match (path, point(field("at")), field("face").parse()) {
            ("/", ..) => Reply::ok("text/html; charset=utf-8", Arc::new(self.page.clone().into_bytes())),
            ("/state", ..) => Reply::json(&self.board.state_after(field("after"))),
            ("/part", ..) => match self.board.part(field("digest")) {
                Some(bytes) => Reply::ok("application/octet-stream", bytes),
                None => outdated(),
            },
            ("/spot", Some(at), Ok(face)) => {
                self.about(field("map"), |map| spot::describe(&map.draft, face, at))
            }
            ("/view", Some(at), _) => {
                self.about(field("map"), |map| Ok(brushwork_viewer::view_of(&map.draft.bsp, at)))
            }
            ("/spot" | "/view", ..) => Reply::malformed(),
            _ => Reply::refusal("404 Not Found", "There is only the page, at /"),
        }
    }

    /// Works on threads of its own, so that an answer waits for no build.
    fn about<T: Serialize + Send>(&self, id: &str, ask: impl Fn(&ShownMap) -> Result<T> + Sync) -> Reply {
        let Some(map) = self.board.shown(id) else { return outdated() };
        match self.machine.run(|| without_panic(|| ask(&map))) {
            Ok(answer) => Reply::json(&answer),
            Err(error) => Reply::refusal("422 Unprocessable Content", error.message),
        }
    }
}

fn outdated() -> Reply {
    Reply::refusal("404 Not Found", "The server no longer has this build")
}

/// Reads `X,Y,Z`.
fn point(text: &str) -> Option<DVec3> {
    let numbers: Vec<f64> = text.split(',').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let point = DVec3::from_array(numbers.try_into().ok()?);
    point.abs().cmple(DVec3::splat(2.0 * MAX_COORDINATE)).all().then_some(point)
}
