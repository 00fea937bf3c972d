//! Sums of light, kept apart by style and by what they count.

use crate::styles::Style;
use glam::Vec3A;
use serde::{Deserialize, Serialize};

/// What a layer adds up.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Term {
    Light,
    /// What negative lights take away.
    Negative,
    /// The part of `Light` that does not bounce.
    Unbounced,
    /// Directions to the lights, weighted by their strength.
    Direction,
    /// How much of a luxel sees the lamp of this identity, which is a local minlight.
    Minlight(u64),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Layer<T> {
    pub style: Style,
    pub term: Term,
    /// One for each packet or luxel.
    pub values: Vec<T>,
}

/// Layers in the order in which they first came.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Layers<T>(pub Vec<Layer<T>>);

impl<T: Clone + Default> Layers<T> {
    #[inline(always)]
    fn position(&self, style: Style, term: Term) -> Option<usize> {
        self.0.iter().position(|layer| layer.style == style && layer.term == term)
    }

    pub fn get(&self, style: Style, term: Term) -> Option<&[T]> {
        Some(&self.0[self.position(style, term)?].values)
    }

    /// Takes a layer's values out; none if there is no such layer.
    pub fn remove(&mut self, style: Style, term: Term) -> Vec<T> {
        self.position(style, term).map_or(vec![], |index| self.0.remove(index).values)
    }

    /// A layer's values, which start as `length` zeros.
    pub fn entry(&mut self, style: Style, term: Term, length: usize) -> &mut [T] {
        self.entry_near(&mut 0, style, term, length)
    }

    /// The same, but the layer at `guess` is tried first, and `guess` is left at the layer that was found.
    #[inline(always)]
    pub fn entry_near(&mut self, guess: &mut usize, style: Style, term: Term, length: usize) -> &mut [T] {
        if !self.0.get(*guess).is_some_and(|layer| layer.style == style && layer.term == term) {
            *guess = self.position(style, term).unwrap_or_else(|| self.start(style, term, length));
        }
        &mut self.0[*guess].values
    }

    #[inline(never)]
    fn start(&mut self, style: Style, term: Term, length: usize) -> usize {
        self.0.push(Layer { style, term, values: vec![T::default(); length] });
        self.0.len() - 1
    }
}

impl<T: Copy> Layers<T> {
    /// The same layers with their values in another type.
    pub fn converted<U: From<T>>(&self) -> Layers<U> {
        let convert = |&Layer { style, term, ref values }: &Layer<T>| Layer {
            style,
            term,
            values: values.iter().map(|&value| value.into()).collect(),
        };
        Layers(self.0.iter().map(convert).collect())
    }
}

impl Layers<Vec3A> {
    pub fn add(&mut self, more: Layer<Vec3A>) {
        let Some(index) = self.position(more.style, more.term) else {
            return self.0.push(more);
        };
        for (sum, value) in self.0[index].values.iter_mut().zip(more.values) {
            *sum += value;
        }
    }

    pub fn add_all(&mut self, more: Self) {
        for layer in more.0 {
            self.add(layer);
        }
    }
}
