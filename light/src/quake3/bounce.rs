//! Bounce: lit surfaces shine in their turn.
//!
//! Surfaces are cut into panels once. What each panel gives each sample is the same in every bounce but for its
//! colour, so it is traced once and kept, and further bounces only multiply and add.

use super::arrival::{Arrival, Source};
use super::charts::Chart;
use super::gather::Gatherer;
use super::panels::Panels;
use super::reflectors::{Reflectors, STRENGTH};
use super::scene::Scene;
use super::target::Target;
use crate::lanes::{LANES, Lanes3, Wide, Wide3};
use crate::samples::Bundle;
use brushwork_common::Progress;
use fearless_simd::{dispatch, prelude::*};
use glam::Vec3A;
use rayon::prelude::*;

/// Links are kept for this many packets, and traced anew in each bounce for the rest.
const KEPT_PACKETS: usize = 1 << 18;

/// What a cluster of panels gives one packet, for each unit of its colour.
struct Link {
    cluster: u32,
    packet: u32,
    /// The upper halves of floats.
    amounts: [u16; LANES],
}

/// Adds every bounce to the targets. Returns the panels, with the sum of all that they have shone.
pub(super) fn add(
    scene: &Scene,
    charts: &[Chart],
    targets: &mut [Target],
    progress: &dyn Progress,
) -> Option<Panels> {
    let options = scene.options;
    let cut = |(number, target)| Reflectors::of(scene, target, charts.get(number));
    let mut reflectors: Vec<_> = targets.par_iter().enumerate().map(cut).collect();
    let list = reflectors.iter_mut().flat_map(|part| std::mem::take(&mut part.panels)).collect();
    let mut colours: Vec<_> =
        reflectors.iter().zip(&*targets).flat_map(|(part, target)| part.colours(&target.light)).collect();
    if options.bounce_only {
        targets.iter_mut().for_each(|target| target.light.fill(Vec3A::ZERO));
    }
    // A panel that is dark at first may be bright in a later bounce.
    let mean = colours.iter().map(|colour| colour.max_element()).sum::<f32>() / colours.len().max(1) as f32;
    let brightness = |number: usize| colours[number].max_element() + mean + f32::EPSILON;
    let mut panels = Panels::new(list, brightness, options.cut_off.bounce, &scene.space)?;

    let mut packets = 0;
    let start = |target: &Target| {
        packets += target.bundles.iter().map(|bundle| bundle.packets.len()).sum::<usize>();
        Gathering {
            keeps_links: options.bounces > 1 && packets <= KEPT_PACKETS,
            links: vec![],
            total: vec![],
        }
    };
    let mut gatherings: Vec<_> = targets.iter().map(start).collect();
    let mut shone = vec![Vec3A::ZERO; colours.len()];
    for bounce in 1..=options.bounces {
        progress.begin(&format!("bounce {bounce}"), targets.len() as u64);
        shone.iter_mut().zip(&colours).for_each(|(shone, &colour)| *shone += colour);
        panels.paint(&colours);
        let gather =
            |gatherer: &mut Gatherer,
             ((target, gathering), part): ((&Target, &mut Gathering), &Reflectors)| {
                let light = gathering.add_bounce(scene, gatherer, target, &panels);
                progress.advance(1);
                part.colours(&light).collect::<Vec<_>>()
            };
        let jobs = targets.par_iter().zip(&mut gatherings).zip(&reflectors);
        colours = jobs.map_init(|| Gatherer::new(scene), gather).collect::<Vec<_>>().concat();
        // What is left then cannot change a byte.
        let is_spent = colours.iter().all(|colour| colour.max_element() * STRENGTH < 0.01);
        if scene.is_cancelled() || is_spent {
            break;
        }
    }
    targets.par_iter_mut().zip(gatherings).for_each(|(target, mut gathering)| {
        target.soften(scene, &mut gathering.total, target.blur_width(scene, 0.0));
        target.light.iter_mut().zip(gathering.total).for_each(|(light, more)| *light += more);
    });
    panels.paint(&shone);
    Some(panels)
}

/// One target's bounced light.
struct Gathering {
    keeps_links: bool,
    /// By bundle.
    links: Vec<Box<[Link]>>,
    total: Vec<Vec3A>,
}

impl Gathering {
    /// Returns the light of this bounce alone.
    fn add_bounce(
        &mut self,
        scene: &Scene,
        gatherer: &mut Gatherer,
        target: &Target,
        panels: &Panels,
    ) -> Vec<Vec3A> {
        let mut traced = vec![];
        let mut light = target.gathered(|number, bundle, sums| {
            if number >= self.links.len() {
                trace_links(scene, gatherer, target, bundle, panels, &mut traced);
                if self.keeps_links {
                    self.links.push(traced.drain(..).collect());
                }
            }
            let links = self.links.get(number).map_or(&traced[..], |links| links);
            dispatch!(scene.simd, simd => shine(simd, links, &panels.colours, sums));
        });
        target.darken(&mut light);
        self.total.resize(light.len(), Vec3A::ZERO);
        self.total.iter_mut().zip(&light).for_each(|(total, &light)| *total += light);
        light
    }
}

fn trace_links(
    scene: &Scene,
    gatherer: &mut Gatherer,
    target: &Target,
    bundle: &Bundle,
    panels: &Panels,
    links: &mut Vec<Link>,
) {
    links.clear();
    if scene.is_cancelled() {
        return;
    }
    let taker = target.taker(scene, bundle, &[]);
    gatherer.begin(taker);
    gatherer.panels(taker, panels, |arrival, source| {
        dispatch!(scene.simd, simd => add_links(simd, arrival, source, bundle.packets.len(), links));
    });
}

#[inline(always)]
fn add_links<S: Simd>(simd: S, arrival: &Arrival, source: Source, packets: usize, links: &mut Vec<Link>) {
    const HALF_A_STEP: u32 = 1 << 15;
    for packet in 0..packets {
        if arrival.lanes[packet] != 0 {
            // A filter dims bounced light, but does not colour it.
            let light = arrival.light(simd, packet, Vec3A::splat(source.weight / 3.0));
            let (floats, mut amounts) = ((light.x + light.y + light.z).to_array(), [0; LANES]);
            for (amount, float) in amounts.iter_mut().zip(floats) {
                *amount = (float.to_bits().wrapping_add(HALF_A_STEP) >> u16::BITS) as u16;
            }
            links.push(Link { cluster: source.cluster, packet: packet as u32, amounts });
        }
    }
}

#[inline(always)]
fn shine<S: Simd>(simd: S, links: &[Link], colours: &[Vec3A], sums: &mut [Lanes3]) {
    for link in links {
        let mut floats = [0.0; LANES];
        for (float, amount) in floats.iter_mut().zip(link.amounts) {
            *float = f32::from_bits(u32::from(amount) << u16::BITS);
        }
        let sum = &mut sums[link.packet as usize];
        sum.store(
            sum.load(simd)
                + Wide3::splat(simd, colours[link.cluster as usize]) * Wide::load_array(simd, floats),
        );
    }
}
