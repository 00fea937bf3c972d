//! What a face's samples saw of the sky, ray by ray.
//!
//! Sums round by their order, so a face that one lamp has changed must be summed again from its first lamp to
//! its last sun. With this log the suns' part of that needs no tracing.

use super::shadow::ShadowTracer;
use crate::lanes::LaneMask;
use crate::samples::{Bundle, MAX_PACKETS};

/// An entry starts with one of these. After `SOME_SEE` comes a mask for each packet.
const NONE_SEE: u8 = 0;
const ALL_SEE: u8 = 1;
const SOME_SEE: u8 = 2;
/// The light passed glass or a switchable shadow, and is traced again.
const FILTERED: u8 = 3;

pub(crate) enum SkyLog {
    Off,
    Recording(Vec<u8>),
    /// The same rays must be asked for, in the same order.
    Replaying {
        entries: Vec<u8>,
        next: usize,
    },
}

impl SkyLog {
    /// Turns the log off, and returns its entries.
    pub fn take(&mut self) -> Vec<u8> {
        match std::mem::replace(self, Self::Off) {
            Self::Off => vec![],
            Self::Recording(entries) | Self::Replaying { entries, .. } => entries,
        }
    }

    /// Notes the tracer's last answer, if it is recording.
    #[inline(always)]
    pub fn record(&mut self, bundle: &Bundle, tracer: &ShadowTracer, is_seen: bool) {
        if let Self::Recording(entries) = self {
            write_entry(entries, bundle, tracer, is_seen);
        }
    }

    /// Gives the tracer its next answer, and says whether any sample sees the sky. `None` if it must trace.
    #[inline(always)]
    pub fn replay(&mut self, bundle: &Bundle, tracer: &mut ShadowTracer) -> Option<bool> {
        match self {
            Self::Replaying { entries, next } => read_entry(entries, next, bundle, tracer),
            _ => None,
        }
    }
}

#[inline(never)]
fn write_entry(entries: &mut Vec<u8>, bundle: &Bundle, tracer: &ShadowTracer, is_seen: bool) {
    if !is_seen {
        entries.push(NONE_SEE);
    } else if tracer.filtered != [0; MAX_PACKETS] {
        entries.push(FILTERED);
    } else if tracer.open == bundle.valid {
        entries.push(ALL_SEE);
    } else {
        entries.push(SOME_SEE);
        entries.extend(tracer.open[..bundle.packets.len()].iter().flat_map(|open| open.to_le_bytes()));
    }
}

#[inline(never)]
fn read_entry(entries: &[u8], next: &mut usize, bundle: &Bundle, tracer: &mut ShadowTracer) -> Option<bool> {
    let kind = entries[*next];
    *next += 1;
    match kind {
        NONE_SEE => return Some(false),
        ALL_SEE => tracer.open = bundle.valid,
        SOME_SEE => {
            for open in &mut tracer.open[..bundle.packets.len()] {
                *open = LaneMask::from_le_bytes([entries[*next], entries[*next + 1]]);
                *next += size_of::<LaneMask>();
            }
        }
        _ => return None,
    }
    tracer.filtered = [0; _];
    Some(true)
}
