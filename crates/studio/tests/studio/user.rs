//! A user at a window, who can also hold up its solver, so that edits meet a solve at a known point.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use eframe::egui::{DroppedFile, Event, Key, Modifiers, Pos2, Role, Shape, Ui};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use flexure::{DVec3, Example, Results, Scene, Spot};
use flexure_studio::{Died, Engine, Link, Reply, Request, Store, Studio};

/// Three panels, 150 mm by 100 mm in all.
pub const PLEATS: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="150mm" height="100mm" viewBox="0 0 150 100" fill="none">
    <rect width="150" height="100" stroke="black"/><path d="M50 0V100" stroke="red"/><path d="M100 0V100" stroke="blue"/></svg>"#;

/// A cantilever of four nodes.
pub const ROD: &str =
    "support = [{ nodes = [0] }]\nstatic = {}\n[frame]\nnodes = [[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0]]
beams = [[0, 1], [1, 2], [2, 3]]\nsection.circle = 0.05\n";

pub fn bar() -> String {
    let corners = (0..8).map(|i| {
        format!("v {} {} {}\n", f64::from(i & 1), f64::from(i >> 1 & 1) / 10.0, f64::from(i >> 2) / 10.0)
    });
    corners.collect::<String>() + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"
}

/// A sheet, folded half way as the gallery folds one.
pub fn folding(source: &str) -> String {
    format!("sheet.{source}\nsheet.panels = 'hinges'\nfold = {{ amount = 0.5, strain = 0.005, steps = 4 }}\n")
}

pub fn miura(side: usize) -> String {
    folding(&format!("miura = {{ rows = {side}, columns = {side} }}"))
}

pub fn drawn(svg: &str) -> String {
    folding(&format!("svg = '''{svg}'''"))
}

pub fn example(name: &str) -> &'static str {
    Example::named(name).unwrap().text
}

pub fn last(results: &Results) -> Vec<DVec3> {
    results.positions(results.end()).unwrap()
}

pub fn farthest(one: &[DVec3], other: &[DVec3]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max)
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Solver {
    Working,
    /// It is in the middle of a step, for as long as it is left so.
    Busy,
    Dying,
}

/// An engine on the test's own thread.
struct Inline {
    engine: Engine,
    request: Option<Request>,
    solver: Rc<Cell<Solver>>,
    is_dead: bool,
}

impl Link for Inline {
    fn send(&mut self, request: Request) {
        self.request = Some(request);
    }

    fn receive(&mut self) -> Result<Option<Reply>, Died> {
        self.is_dead |= self.request.is_some() && self.solver.get() == Solver::Dying;
        let request = self.request.take_if(|_| self.solver.get() == Solver::Working);
        if self.is_dead { Err(Died) } else { Ok(request.map(|request| self.engine.serve(request))) }
    }
}

pub struct User {
    pub window: Harness<'static, Option<Studio>>,
    pub folder: Rc<tempfile::TempDir>,
    pub solver: Rc<Cell<Solver>>,
}

impl User {
    pub fn new() -> Self {
        Self::at([1360.0, 1100.0], tempfile::tempdir().unwrap().into(), false)
    }

    /// One whose engines run on threads, as the program's do.
    pub fn threaded() -> Self {
        Self::at([1360.0, 1100.0], tempfile::tempdir().unwrap().into(), true)
    }

    pub fn on_a_phone() -> Self {
        Self::at([390.0, 780.0], tempfile::tempdir().unwrap().into(), false)
    }

    pub fn with(scene: &str) -> Self {
        let mut user = Self::new();
        user.drop_file("scene.toml", scene);
        user
    }

    /// The same user after a crash.
    pub fn restarted(self) -> Self {
        Self::at([1360.0, 1100.0], self.folder, false)
    }

    fn at(size: [f32; 2], folder: Rc<tempfile::TempDir>, has_threads: bool) -> Self {
        let (solver, drafts) = (Rc::new(Cell::new(Solver::Working)), folder.path().join("drafts"));
        let shared = solver.clone();
        let show = move |ui: &mut Ui, studio: &mut Option<Studio>| {
            let (context, solver) = (ui.ctx().clone(), shared.clone());
            let connect = move || match has_threads {
                true => flexure_studio::connect(&context),
                false => Box::new(Inline {
                    engine: Engine::default(),
                    request: None,
                    solver: solver.clone(),
                    is_dead: false,
                }),
            };
            studio.get_or_insert_with(|| Studio::with(ui.ctx(), connect, Store(drafts.clone()))).show(ui);
        };
        let window = Harness::builder().with_size(size).with_step_dt(0.02).build_ui_state(show, None);
        let mut user = Self { window, folder, solver };
        user.wait();
        user
    }

    pub fn studio(&self) -> &Studio {
        self.window.state().as_ref().unwrap()
    }

    pub fn text(&self) -> String {
        self.studio().text().unwrap().into()
    }

    pub fn scene(&self) -> Scene {
        Scene::parse(&self.text(), Some(&self.folder.path().join("scene.toml"))).unwrap()
    }

    /// What the command would make of the scene as it stands.
    pub fn run(&self) -> Results {
        flexure::run(&self.scene()).unwrap_or_else(|error| panic!("{error}\n{}", self.text()))
    }

    pub fn frames(&mut self, count: usize) {
        self.window.run_steps(count);
    }

    /// Waits for long enough that the next click is no double click, and for the solver unless that is held up.
    pub fn wait(&mut self) {
        self.frames(17);
        let rested = (0..200_000).any(|_| {
            self.frames(1);
            std::thread::yield_now();
            self.studio().is_idle() || self.solver.get() == Solver::Busy
        });
        assert!(rested, "the studio never came to rest");
        self.frames(2);
    }

    /// Does some things while a solve is under way that does not end until they are done.
    pub fn meanwhile(&mut self, things: impl FnOnce(&mut Self)) {
        self.solver.set(Solver::Busy);
        things(self);
        assert!(!self.studio().is_idle());
        self.solver.set(Solver::Working);
        self.wait();
    }

    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn drop_file(&mut self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.put(name, bytes);
        self.window.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.wait();
    }

    pub fn press(&mut self, label: &str) {
        self.window.get_all_by_label(label).last().unwrap().click();
        self.wait();
    }

    pub fn key(&mut self, key: Key) {
        self.window.key_press(key);
        self.wait();
    }

    pub fn choose(&mut self, label: &str, option: &str) {
        self.window.get_by_role_and_label(Role::ComboBox, label).click();
        self.frames(3);
        self.press(option);
    }

    pub fn chosen(&self, label: &str) -> String {
        self.window.get_by_role_and_label(Role::ComboBox, label).value().unwrap()
    }

    pub fn tick(&mut self, label: &str) {
        self.window.get_by_role_and_label(Role::CheckBox, label).click();
        self.wait();
    }

    /// One of a row's numbers.
    pub fn field<'a>(&'a self, label: &'a str, nth: usize) -> Node<'a> {
        let row = self.window.get_all_by_role_and_label(Role::Label, label).next().unwrap().rect();
        let fields = self.window.get_all_by_role(Role::SpinButton);
        let is_in_row =
            |own: &Node| own.rect().y_range().contains(row.center().y) && own.rect().left() > row.left();
        fields.filter(is_in_row).nth(nth).unwrap()
    }

    pub fn enter(&mut self, label: &str, nth: usize, text: &str) {
        self.field(label, nth).click();
        self.frames(2);
        self.replace_text(text);
        self.key(Key::Enter);
    }

    /// That of whatever has the keys.
    pub fn replace_text(&mut self, text: &str) {
        self.window.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.window.event(Event::Text(text.into()));
        self.frames(3);
    }

    pub fn sees(&self, text: &str) -> bool {
        self.window.query_all_by_label_contains(text).next().is_some()
    }

    /// Each text that is painted, as far as it is not cut short, and where.
    pub fn painted(&self) -> Vec<(String, Pos2)> {
        let texts = self.window.output().shapes.iter().filter_map(|own| match &own.shape {
            Shape::Text(text) => {
                Some((Vec::from_iter(text.galley.rows.iter().map(|row| row.text())).join("\n"), text.pos))
            }
            _ => None,
        });
        texts.collect()
    }

    pub fn paints(&self, text: &str) -> bool {
        self.painted().iter().any(|own| own.0.contains(text))
    }

    pub fn position(&self, spot: Spot) -> DVec3 {
        self.studio().locate(spot).unwrap().0
    }

    /// Where all of one kind of point are shown.
    pub fn all(&self, kind: fn(u32) -> Spot) -> Vec<DVec3> {
        (0..).map_while(|index| Some(self.studio().locate(kind(index))?.0)).collect()
    }

    pub fn on_screen(&self, spot: Spot) -> Pos2 {
        self.studio().locate(spot).unwrap().1
    }

    /// A point of the flat pattern, in millimetres.
    pub fn flat(&self, x: f64, y: f64) -> Pos2 {
        self.studio().locate_flat([x / 1e3, y / 1e3]).unwrap()
    }

    /// Presses, and moves along without letting go.
    pub fn pull(&mut self, from: Pos2, to: Pos2) {
        self.window.hover_at(from);
        self.window.drag_at(from);
        for i in (1..=10_u8).filter(|_| from != to) {
            self.window.hover_at(from.lerp(to, f32::from(i) / 10.0));
            self.frames(6);
        }
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.pull(from, to);
        self.window.drop_at(to);
        self.wait();
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.drag(at, at);
    }

    pub fn double_click_at(&mut self, at: Pos2) {
        self.pull(at, at);
        self.window.drop_at(at);
        self.click_at(at);
    }

    pub fn click(&mut self, spot: Spot) {
        self.click_at(self.on_screen(spot));
    }

    pub fn click_flat(&mut self, x: f64, y: f64) {
        self.click_at(self.flat(x, y));
    }

    /// Answers a button's dialog with a file's name.
    pub fn write(&mut self, button: &str, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        self.press(button);
        self.window.get_by_role_and_label(Role::TextInput, "File").focus();
        self.replace_text(&path.to_string_lossy());
        self.press("Write");
        path
    }

    /// Saves the scene, and runs it as the command would.
    pub fn repeat(&mut self, name: &str) -> Results {
        flexure::run(&Scene::load(self.write("Save as…", name)).unwrap()).unwrap()
    }
}
