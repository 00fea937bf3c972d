//! Which sources the integrator would try on a bundle, told without adding any light.

use super::cut::Chosen;
use super::integrator::Integrator;
use super::receiver::Receiver;
use crate::samples::Bundle;
use crate::sources::emitters::EmitterTree;
use fearless_simd::dispatch;

impl Integrator<'_> {
    /// Places in the list of lamps.
    pub fn candidate_lamps(&mut self, receiver: Receiver, bundle: &Bundle) -> &[usize] {
        self.receiver = receiver;
        let mut near = std::mem::take(&mut self.near_lamps);
        dispatch!(self.context.settings.simd, simd => self.find_lamps(simd, bundle, &mut near));
        self.near_lamps = near;
        &self.near_lamps
    }

    pub fn candidate_clusters(
        &mut self,
        receiver: Receiver,
        bundle: &Bundle,
        tree: &EmitterTree,
    ) -> &[Chosen] {
        self.receiver = receiver;
        self.choose_clusters(bundle, tree);
        &self.cut.chosen
    }
}
