//! The inspector's rows that hold, move and load a point, a side or a box.

use eframe::egui::Ui;
use flexure::{DVec3, Spot};

use crate::document::{parent, tidied, vector};
use crate::edits::Place;
use crate::protocol::LAST;
use crate::ui::Workspace;
use crate::ui::controls::{action, choice, components, fact, short};
use crate::ui::selection::Selected;
use crate::ui::toolbar::Tool;

const SIDES: [&str; 6] = ["side -x", "side +x", "side -y", "side +y", "side -z", "side +z"];

impl Workspace {
    pub(super) fn selection(&mut self, ui: &mut Ui) {
        let present = self.selected.as_ref().map_or("nothing".into(), |own| own.place().to_string());
        let tip = "Click a point, drag a box, or choose a side here, by the axes in the corner of the view";
        if let Some((_, side)) =
            choice(ui, "Selected", tip, &present, &SIDES).and_then(|own| own.split_once(' '))
        {
            self.selected = Some(Selected::Region(Place::Side(side.into())));
        }
        if let Some(Selected::Region(Place::Box(corners))) = self.selected {
            self.corner_rows(ui, corners);
        }
        let Some(selected) = self.selected.clone() else { return };
        self.support_rows(ui, &selected);
        self.load_rows(ui, &selected, ("force", "Force, N"), 1.0);
        if self.session.model.sheet.is_none() || matches!(selected, Selected::Point(Spot::Node(_))) {
            self.load_rows(ui, &selected, ("couple", "Couple, N·m"), self.camera.size);
        }
        if let Selected::Point(Spot::Node(node)) = selected {
            self.joint_rows(ui, node);
            if self.tool == Tool::Skeleton
                && action(ui, "Delete node", "Joins its two neighbours, if it has two (Delete)")
            {
                self.delete_node();
            }
        }
    }

    /// The tables that select the box change with it.
    fn corner_rows(&mut self, ui: &mut Ui, corners: [DVec3; 2]) {
        let (mut new, scale) = (corners, 1e3 * self.camera.size);
        for (corner, label) in new.iter_mut().zip(["From, mm", "To, mm"]) {
            *corner = components(ui, label, "A corner of the box", 1e3 * *corner, scale)
                .map_or(*corner, |own| tidied(own / 1e3));
        }
        if new != corners {
            let document = &mut self.session.document;
            for table in [document.acting("support"), document.acting("load")].concat() {
                (document.place(&table) == Place::Box(corners))
                    .then(|| document.set_place(&table, &Place::Box(new)));
            }
            self.selected = Some(Selected::Region(Place::Box(new)));
        }
    }

    /// Says so if a table acts on more than the selection.
    pub(super) fn sharing(&self, ui: &mut Ui, table: &str, selected: &Selected) {
        let place = self.session.document.place(table);
        if matches!(selected, Selected::Point(_)) && self.spots_in(&place).len() > 1 {
            fact(ui, "", format!("as one of {place}"));
        }
    }

    fn support_rows(&mut self, ui: &mut Ui, selected: &Selected) {
        let (holder, document) = (self.holder(selected), &self.session.document);
        let present = match holder
            .as_ref()
            .map(|key| (key.contains("support"), document.get(&format!("{key}.hold"))))
        {
            None if self.pins.iter().any(|pin| *selected == Selected::Point(pin.spot)) => "waiting",
            None => "free",
            Some((false, _)) => "hinged",
            Some((true, hold)) => hold.map_or("fixed", |hold| hold.as_str().unwrap_or("some axes")),
        };
        let can_turn = present == "fixed" && !matches!(selected, Selected::Point(Spot::Vertex(_)));
        let tip = "Fixed holds its place and its direction; hinged only its place";
        match choice(ui, "Support", tip, present, &["free", "fixed", "hinged"]) {
            Some("free") => _ = self.release(selected),
            Some(hold) => self.hold(selected, hold),
            None => {}
        }
        let holder = self.holder(selected);
        holder.iter().for_each(|key| self.sharing(ui, key, selected));
        let kinds = [
            ("move", "Move, mm", "How far it is moved by the end", 1e3, self.camera.size),
            ("turn", "Turn, °", "How far it is turned by the end", 1.0, 90.0),
        ];
        for (name, label, tip, worth, scale) in kinds.into_iter().take(1 + usize::from(can_turn)) {
            let value =
                holder.as_ref().and_then(|key| self.session.document.vector(&format!("{key}.{name}")));
            if let Some(new) = components(ui, label, tip, worth * value.unwrap_or_default(), worth * scale) {
                self.session.document.loaded_stage();
                let support = self.support_for(selected);
                self.mind_forces();
                self.session.seek(LAST);
                self.set_vector(&format!("{support}.{name}"), new / worth);
                self.follow(&support, name);
            }
        }
        let place = holder.map(|key| self.session.document.place(&key)).filter(|_| !self.session.is_behind());
        let mark = self.session.shot.supports.iter().find(|mark| Some(&mark.place) == place.as_ref());
        let reaction = mark.and_then(|mark| mark.reaction).filter(|_| self.shows_reactions);
        for (own, label) in reaction.into_iter().flatten().zip(["Reaction, N", "and N·m"]) {
            fact(ui, label, tidied(own).to_array().map(short).join(", "));
        }
    }

    fn load_rows(&mut self, ui: &mut Ui, selected: &Selected, (kind, label): (&'static str, &str), arm: f64) {
        let (scale, document) = (self.newtons() * arm, &self.session.document);
        let loads = document.acting("load").into_iter().filter(|own| document.has(&format!("{own}.{kind}")));
        let Some(key) = self.table_on(loads.collect(), selected).map(|own| format!("{own}.{kind}")) else {
            if action(ui, &format!("Add {kind}"), "Then type it, or drag its handle in the view") {
                // A force points down, and a couple's ring faces the eye.
                let facing = self.camera.rotation().transpose() * DVec3::Z;
                let direction = if kind == "force" { -self.camera.up } else { facing };
                self.newtons = Some(scale / arm);
                let (place, document) = (self.place_for(selected), &mut self.session.document);
                let load = document.add_at("load", &place);
                document.set(&format!("{load}.{kind}"), vector(direction * (0.6 * scale)));
                document.ask_for_forces();
                self.follow(&load, kind);
                self.session.seek(LAST);
            }
            return;
        };
        let value = document.vector(&key).unwrap_or_default();
        if let Some(new) = components(ui, label, "The total, fixed in direction", value, scale) {
            self.session.seek(LAST);
            self.set_vector(&key, new);
            self.follow(parent(&key), kind);
            // A typed load may be far larger or smaller than the arrows were drawn for.
            self.newtons.take_if(|_| !self.session.is_in_gesture);
        }
        self.sharing(ui, parent(&key), selected);
        if action(ui, &format!("Remove {kind}"), "From every point that it acts on") {
            self.session.document.unload(&key);
        }
    }
}
