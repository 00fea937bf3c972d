//! The map's entities, each with what a finding about it needs: its class, place and line.

use crate::classes::{GameCode, GameMode, Role, spawnflags};
use crate::finding::{Finding, Seriousness};
use crate::source::Matched;
use crate::survey::Survey;
use brushwork_common::level::is_volume;
use brushwork_common::math::Bounds;
use brushwork_common::{Entity, Game};
use glam::DVec3;

pub(super) struct Roster<'a> {
    pub game: &'static Game,
    pub code: &'static GameCode,
    /// As in the BSP.
    pub members: Vec<Member<'a>>,
    /// Groups and detail, which only the source has.
    pub groups: Vec<Member<'a>>,
    /// Whether a class is not known. Then the map is for a mod, which may also have changed those that are.
    pub is_for_a_mod: bool,
    /// The member that has each model.
    owners: Vec<Option<usize>>,
}

pub(super) struct Member<'a> {
    pub entity: &'a Entity,
    pub code: &'static GameCode,
    /// `None` for a mod's class.
    pub role: Option<Role>,
    /// The box around its brushes, in the world. Worldspawn has none.
    pub bounds: Option<Bounds>,
    /// The middle of its brushes, or else its origin.
    pub place: Option<DVec3>,
    /// 0 without the source.
    pub line: u32,
}

impl<'a> Roster<'a> {
    pub fn new(survey: &'a Survey, source: Option<&'a Matched>) -> Self {
        let (game, code) = (survey.level.game, GameCode::of(survey.level.game));
        let (mut members, mut owners) = (vec![], vec![None; survey.models.len()]);
        for (number, entity) in survey.entities.iter().enumerate() {
            let model = entity.model().filter(|&model| model < survey.models.len());
            if let Some(model) = model {
                owners[model].get_or_insert(number);
            }
            let origin = entity.vector("origin").unwrap_or_default();
            let bounds = model.filter(|&model| model != 0).map(|model| {
                let Bounds { min, max } = survey.models[model].bounds;
                Bounds { min: min + origin, max: max + origin }
            });
            members.push(Member::new(
                code,
                entity,
                bounds,
                source.map_or(0, |source| source.entity_line(number)),
            ));
        }
        let groups = source.iter().flat_map(|source| source.groups());
        let groups = groups.map(|(entity, bounds)| Member::new(code, entity, *bounds, entity.line)).collect();
        let is_unknown = |member: &Member| member.role.is_none() && !member.entity.classname().is_empty();
        Self { game, code, is_for_a_mod: members.iter().any(is_unknown), members, groups, owners }
    }

    pub fn owner(&self, model: usize) -> Option<&Member<'a>> {
        Some(&self.members[self.owners[model]?])
    }

    /// Whether the game draws a model. Mods name their triggers as Quake does.
    pub fn shows(&self, model: usize) -> bool {
        self.owner(model).is_some_and(|owner| !is_volume(owner.entity))
    }

    pub fn of_class(&self, class: &'static str) -> impl Iterator<Item = &Member<'a>> {
        self.members.iter().filter(move |member| member.is(class))
    }
}

impl<'a> Member<'a> {
    fn new(code: &'static GameCode, entity: &'a Entity, bounds: Option<Bounds>, line: u32) -> Self {
        let place = bounds.map(|bounds| bounds.centre()).or(entity.vector("origin"));
        Self { entity, code, role: code.class(entity).map(|class| class.role), bounds, place, line }
    }

    pub fn spawns_in(&self, mode: GameMode) -> bool {
        self.code.spawns(self.entity, mode)
    }

    /// The spawnflags that mean something to its class.
    pub fn own_flags(&self) -> u32 {
        spawnflags(self.entity) & !self.code.filter_flags()
    }

    /// Mods name their starts as Quake does.
    pub fn is_start(&self) -> bool {
        let class = self.entity.classname();
        self.role == Some(Role::PlayerStart)
            || (class.starts_with(b"info_player_") && !class.ends_with(b"intermission"))
    }

    pub fn is(&self, class: &str) -> bool {
        self.entity.classname() == class
    }

    /// `detail` tells this finding from others of its kind about the same entity. It may be empty.
    pub fn finding(
        &self,
        seriousness: Seriousness,
        kind: &'static str,
        detail: &str,
        message: String,
    ) -> Finding {
        let subject = format!("{} {detail}", self.entity.classname());
        let finding = Finding::new(seriousness, kind, message).about(subject.trim());
        finding.at(self.place).anchored(self.place).at_line(self.line)
    }

    pub fn error(&self, kind: &'static str, detail: &str, message: String) -> Finding {
        self.finding(Seriousness::Error, kind, detail, message)
    }

    pub fn warning(&self, kind: &'static str, detail: &str, message: String) -> Finding {
        self.finding(Seriousness::Warning, kind, detail, message)
    }
}
