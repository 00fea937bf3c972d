//! Pairing the entities of two builds, whatever their order, and saying how each pair differs.

use crate::Finding;
use crate::survey::Survey;
use brushwork_common::Entity;
use glam::DVec3;
use std::collections::BTreeMap;

/// Numbers in values that differ by less than this are the same.
const SAME_NUMBER: f64 = 0.001;

/// Each changed entity is sought among at most this many of its class.
const MOST_CANDIDATES: usize = 1000;

type Keys<'a> = BTreeMap<&'a [u8], &'a [u8]>;

struct Described<'a> {
    entity: &'a Entity,
    /// Without the model's number, which is the compiler's choice.
    keys: Keys<'a>,
    model: Option<usize>,
    place: Option<DVec3>,
}

pub(super) struct Pairing<'a> {
    /// New, then reference.
    pairs: Vec<[Described<'a>; 2]>,
    added: Vec<Described<'a>>,
    removed: Vec<Described<'a>>,
}

impl<'a> Pairing<'a> {
    /// Entities that are the same pair up first. The rest pair with the likest of their class.
    pub fn new(new: &'a Survey, reference: &'a Survey) -> Self {
        let mut same = BTreeMap::<_, Vec<_>>::new();
        for old in describe(reference).rev() {
            same.entry(old.identity()).or_default().push(old);
        }
        let (mut pairs, mut changed, mut added) = (vec![], vec![], vec![]);
        for ours in describe(new) {
            match same.get_mut(&ours.identity()).and_then(Vec::pop) {
                Some(theirs) => pairs.push([ours, theirs]),
                None => changed.push(ours),
            }
        }
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for old in same.into_values().flatten() {
            classes.entry(old.entity.classname()).or_default().push(old);
        }
        // The closest pairs choose first, so that an added entity takes no partner from a changed one.
        let likest = |ours: &Described, class: &[Described]| {
            let costs = class.iter().take(MOST_CANDIDATES).map(|theirs| ours.unlikeness(theirs));
            costs.enumerate().min_by_key(|&(_, cost)| cost)
        };
        changed.sort_by_cached_key(|ours| Some(likest(ours, classes.get(ours.entity.classname())?)?.1));
        for ours in changed {
            let class = classes.entry(ours.entity.classname()).or_default();
            match likest(&ours, class) {
                Some((at, _)) => pairs.push([ours, class.remove(at)]),
                None => added.push(ours),
            }
        }
        Self { pairs, added, removed: classes.into_values().flatten().collect() }
    }

    /// The world, then the brush models whose entities are paired.
    pub fn models(&self) -> Vec<[usize; 2]> {
        let paired = self.pairs.iter().filter_map(|[ours, theirs]| Some([ours.model?, theirs.model?]));
        [[0, 0]].into_iter().chain(paired).collect()
    }

    pub fn changes(&self) -> Vec<Finding> {
        let lone = |kind, verb, one: &Described| {
            let class = one.entity.classname().to_string();
            Finding::error(kind, format!("this {class} was {verb}"))
                .at(one.place)
                .about(class)
                .anchored(one.place)
        };
        let changed = self.pairs.iter().filter_map(|[ours, theirs]| {
            let changes: Vec<_> = ours.changed_keys(theirs).map(|key| change(key, ours, theirs)).collect();
            let message = format!("{}: {}", ours.entity.classname(), changes.join("; "));
            (!changes.is_empty()).then(|| {
                Finding::error("changed-entity", &message).at(ours.place).about(message).anchored(ours.place)
            })
        });
        let added = self.added.iter().map(|ours| lone("added-entity", "added", ours));
        changed
            .chain(added)
            .chain(self.removed.iter().map(|theirs| lone("removed-entity", "removed", theirs)))
            .collect()
    }
}

fn describe<'a>(survey: &'a Survey) -> impl DoubleEndedIterator<Item = Described<'a>> {
    survey.entities.iter().map(|entity| {
        let model = entity.model().filter(|model| (1..survey.models.len()).contains(model));
        let mut keys: BTreeMap<_, _> =
            entity.pairs.iter().map(|(key, value)| (&key[..], &value[..])).collect();
        if model.is_some() {
            keys.insert(b"model", b"*");
        }
        let middle = |model: usize| survey.bsp.models[model].bounds.centre() + survey.models[model].origin;
        Described { entity, keys, model, place: model.map(middle).or(entity.vector("origin")) }
    })
}

impl<'a> Described<'a> {
    fn identity(&self) -> (Keys<'a>, Option<[i64; 3]>) {
        (self.keys.clone(), self.place.map(|place| place.round().as_i64vec3().to_array()))
    }

    fn changed_keys<'b>(&'b self, other: &'b Self) -> impl Iterator<Item = &'a [u8]> + 'b {
        let keys = self.keys.keys().chain(other.keys.keys().filter(|key| !self.keys.contains_key(*key)));
        keys.copied()
            .filter(|key| !self.keys.get(key).zip(other.keys.get(key)).is_some_and(|(a, b)| same_value(a, b)))
    }

    /// A changed key counts as much as a move of 64 units.
    fn unlikeness(&self, other: &Self) -> u64 {
        let moved = self.place.zip(other.place).map_or(0.0, |(a, b)| a.distance(b));
        (moved + 64.0 * self.changed_keys(other).count() as f64) as u64
    }
}

fn same_value(a: &[u8], b: &[u8]) -> bool {
    let numbers = |text| -> Option<Vec<f64>> {
        str::from_utf8(text).ok()?.split_ascii_whitespace().map(|word| word.parse().ok()).collect()
    };
    let close = |(a, b): (Vec<f64>, Vec<f64>)| {
        a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| (a - b).abs() < SAME_NUMBER)
    };
    a == b || numbers(a).zip(numbers(b)).is_some_and(close)
}

fn change(key: &[u8], ours: &Described, theirs: &Described) -> String {
    let value = |one: &Described| {
        one.keys.get(key).map_or("unset".into(), |value| format!("\"{}\"", String::from_utf8_lossy(value)))
    };
    format!("{} was {}, is {}", String::from_utf8_lossy(key), value(theirs), value(ours))
}
