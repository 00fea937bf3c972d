//! Which entity of the reference each of the new build's is, whatever their order, and so which light style.

use super::keys::{self, Keys, SWITCH_KEYS};
use super::settings;
use super::textures::texture_name;
use crate::survey::{Survey, polygon};
use brushwork_common::Entity;
use glam::DVec3;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// Each entity is sought among at most this many that are like it.
const MOST_CANDIDATES: usize = 1000;

/// A changed key makes two entities as unlike as a move of this many units.
const KEY_COST: f64 = 64.0;

/// No face is likely to be turned this way, or to be the mirror image of another in it.
const ASKEW: DVec3 = DVec3::new(0.27, 0.53, 0.8);

pub(super) struct Described<'a> {
    pub entity: &'a Entity,
    /// Its place in the BSP.
    pub number: usize,
    pub keys: Keys<'a>,
    /// Its brush model. Worldspawn has none here.
    pub model: Option<usize>,
    /// Its origin, or the middle of its model.
    pub place: Option<DVec3>,
    /// These two tell apart models with the same keys and the same middle, such as crossed sheets.
    textures: BTreeSet<String>,
    area_seen_askew: f64,
}

pub(super) struct Pairing<'a> {
    /// New, then reference.
    pub pairs: Vec<[Described<'a>; 2]>,
    pub added: Vec<Described<'a>>,
    pub removed: Vec<Described<'a>>,
    /// For each switched style of the new build, the reference's style for the same switch.
    styles: BTreeMap<u8, Option<u8>>,
}

impl<'a> Pairing<'a> {
    /// Entities that are the same pair up first. The rest pair with the likest of their class.
    pub fn new(new: &'a Survey, reference: &'a Survey) -> Self {
        let style_is_mappers = [new, reference].iter().all(|build| settings::is_recorded(build.bsp));
        let mut twins = BTreeMap::<_, VecDeque<_>>::new();
        for theirs in describe(reference, style_is_mappers) {
            twins.entry(theirs.identity()).or_default().push_back(theirs);
        }
        let mut pairing = Self { pairs: vec![], added: vec![], removed: vec![], styles: BTreeMap::new() };
        let mut changed = vec![];
        for ours in describe(new, style_is_mappers) {
            match twins.get_mut(&ours.identity()).and_then(|twins| ours.take_twin(twins)) {
                Some(theirs) => pairing.pairs.push([ours, theirs]),
                None => changed.push(ours),
            }
        }
        pairing.pair_by_likeness(changed, twins.into_values().flatten());
        pairing.pair_by_place();
        pairing.pair_styles();
        pairing
    }

    fn pair_by_likeness(
        &mut self,
        mut ours: Vec<Described<'a>>,
        theirs: impl Iterator<Item = Described<'a>>,
    ) {
        let mut classes = BTreeMap::<_, VecDeque<_>>::new();
        for old in theirs {
            classes.entry(old.entity.classname()).or_default().push_back(old);
        }
        // The closest pairs choose first, so that an added entity takes no partner from a changed one.
        ours.sort_by_cached_key(|one| Some(one.likest(classes.get(one.entity.classname())?)?.1));
        for one in ours {
            let class = classes.entry(one.entity.classname()).or_default();
            match one.likest(class).and_then(|(at, _)| class.remove(at)) {
                Some(old) => self.pairs.push([one, old]),
                None => self.added.push(one),
            }
        }
        self.removed.extend(classes.into_values().flatten());
    }

    /// An entity that stands exactly where a removed one stood is that one, with another class.
    fn pair_by_place(&mut self) {
        let mut gone = BTreeMap::<_, Vec<_>>::new();
        for old in std::mem::take(&mut self.removed) {
            gone.entry(old.rounded_place()).or_default().push(old);
        }
        for one in std::mem::take(&mut self.added) {
            match gone.get_mut(&one.rounded_place()).and_then(Vec::pop) {
                Some(old) => self.pairs.push([one, old]),
                None => self.added.push(one),
            }
        }
        self.removed.extend(gone.into_values().flatten());
    }

    /// Styles pair one to one. An entity that breaks that, as by joining another switch, gets its number
    /// back, so that it counts as changed.
    fn pair_styles(&mut self) {
        let mut taken = BTreeSet::new();
        for pair in &mut self.pairs {
            for key in SWITCH_KEYS {
                let [Some(new), Some(old)] = pair.each_ref().map(|one| keys::switched_style(one.entity, key))
                else {
                    continue;
                };
                if !self.styles.contains_key(&new) && taken.insert(old) {
                    self.styles.insert(new, Some(old));
                }
                if self.styles.get(&new) != Some(&Some(old)) {
                    pair[0].keys.insert(key.as_bytes(), new.to_string().into_bytes().into());
                    pair[1].keys.insert(key.as_bytes(), old.to_string().into_bytes().into());
                }
            }
        }
        for ours in self.pairs.iter().map(|[ours, _]| ours).chain(&self.added) {
            for style in SWITCH_KEYS.iter().filter_map(|key| keys::switched_style(ours.entity, key)) {
                self.styles.entry(style).or_insert(None);
            }
        }
    }

    /// The reference's number for a light style of the new build, unless its switch is new.
    pub fn reference_style(&self, style: u8) -> Option<u8> {
        self.styles.get(&style).copied().unwrap_or(Some(style))
    }
}

fn describe<'a>(survey: &'a Survey, style_is_mappers: bool) -> Vec<Described<'a>> {
    let mut all = vec![];
    for (number, entity) in survey.entities.iter().enumerate() {
        // A group's brushes have joined the world. Some compilers leave its keys behind.
        let class = entity.classname();
        if (class == "func_group" || class.starts_with(b"func_detail")) && entity.model().is_none() {
            continue;
        }
        let mut one = Described {
            entity,
            number,
            keys: keys::meaningful(entity, style_is_mappers),
            model: entity.model().filter(|model| (1..survey.models.len()).contains(model)),
            place: entity.vector("origin"),
            textures: BTreeSet::new(),
            area_seen_askew: 0.0,
        };
        if let Some(model) = one.model {
            one.place = Some(survey.bsp.models[model].bounds.centre() + survey.models[model].origin);
            for face in survey.models[model].faces.clone() {
                let facet = &survey.faces[face];
                one.area_seen_askew += polygon::area(&facet.polygon) * facet.plane.normal.dot(ASKEW).abs();
                one.textures.insert(texture_name(survey, face).to_ascii_lowercase());
            }
        }
        all.push(one);
    }
    all
}

impl<'a> Described<'a> {
    fn identity(&self) -> (Keys<'a>, Option<[i64; 3]>) {
        (self.keys.clone(), self.rounded_place())
    }

    fn rounded_place(&self) -> Option<[i64; 3]> {
        self.place.map(|place| place.round().as_i64vec3().to_array())
    }

    /// Takes the one with the likest model from entities that have the same identity.
    fn take_twin(&self, twins: &mut VecDeque<Self>) -> Option<Self> {
        if self.model.is_none() {
            return twins.pop_front();
        }
        let unlikeness = |twin: &Self| {
            (twin.textures != self.textures, (twin.area_seen_askew - self.area_seen_askew).abs() as u64)
        };
        let (at, _) =
            twins.iter().take(MOST_CANDIDATES).enumerate().min_by_key(|(_, twin)| unlikeness(twin))?;
        twins.remove(at)
    }

    /// The place of the likest among some entities, and how unlike it is.
    fn likest(&self, others: &VecDeque<Self>) -> Option<(usize, u64)> {
        let unlikeness = |other: &Self| {
            let moved = self.place.zip(other.place).map_or(0.0, |(ours, theirs)| ours.distance(theirs));
            (moved + KEY_COST * keys::changed(&self.keys, &other.keys).len() as f64) as u64
        };
        others.iter().take(MOST_CANDIDATES).map(unlikeness).enumerate().min_by_key(|&(_, cost)| cost)
    }
}
