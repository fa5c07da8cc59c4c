//! Makes random scenes, with stiffness ratios up to 1e8 and large steps.

use fastrand::Rng;
use flexure::DVec3;

/// Of the sheets that go through two stages, in metres.
const SIZE: f64 = 0.15;

pub struct Dice(pub Rng);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// From 10^low to 10^high, evenly in the logarithm.
    fn power(&mut self, low: f64, high: f64) -> f64 {
        10.0_f64.powf(self.between(low, high))
    }

    fn vector(&mut self, size: f64) -> [f64; 3] {
        [(); 3].map(|()| self.between(-size, size))
    }

    fn one_of(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.0.usize(..choices.len())]
    }

    fn motion(&mut self) -> String {
        let (step, integrator) = (self.power(-3.0, 0.5), self.one_of(&["tr-bdf2", "implicit-euler"]));
        format!("dynamic = {{ steps = 4, time_step = {step:e}, integrator = '{integrator}' }}")
    }

    fn pattern(&mut self, angle: f64) -> String {
        let (rows, columns) = (self.0.u8(1..4), self.0.u8(2..4));
        let grid = format!("rows = {rows}, columns = {columns}");
        match self.0.u8(..if angle > 0.0 { 2 } else { 6 }) {
            0 => format!("miura = {{ {grid}, angle = {angle:e}, acute = {:e} }}", self.between(40.0, 85.0)),
            1 => format!("waterbomb = {{ {grid}, angle = {:e} }}", angle / 3.0),
            2 => format!("yoshimura = {{ {grid} }}"),
            3 => format!("kresling.sides = {}", rows + 3),
            4 => "resch.rings = 1".into(),
            _ => format!("square-twist.twist = {:e}", self.between(15.0, 45.0)),
        }
    }

    /// A folded sheet that is held by a side, and perhaps lies on the ground.
    fn held_sheet(&mut self, force: f64) -> String {
        let (angle, side) = (self.between(5.0, 70.0), self.one_of(&["-x", "+y"]));
        format!(
            "sheet.{}\ngravity = {:?}\ncontact = {}\n{}\nsupport = [{{ side = '{side}' }}]
             load = [{{ near = {:?}, force = {:?} }}]",
            self.pattern(angle),
            self.vector(10.0),
            self.0.bool(),
            self.one_of(&["", "", "", "obstacle = [{ ground = {} }]"]),
            self.vector(0.2),
            self.vector(force)
        )
    }

    pub fn springs(&mut self) -> String {
        let (stretch, mass) = (self.power(1.0, 7.0), self.power(-3.0, -1.0));
        let bending = stretch * self.power(-8.0, 0.0);
        let (sheet, motion) = (self.held_sheet(10.0 * mass), self.motion());
        format!(
            "{sheet}\n{motion}\nsheet.springs = {{ mass = {mass:e}, stretch = {stretch:e}, bending = {bending:e} }}"
        )
    }

    fn material(&mut self) -> String {
        // Stretching over bending is 12 (edge / thickness)², so up to 1e8.
        let (young, thickness) = (self.power(7.0, 11.3), self.power(-5.0, -3.3));
        let panels = self.one_of(&["plates", "hinges", "rigid"]);
        format!(
            "sheet.material = {{ young = {young:e}, thickness = {thickness:e} }}\nsheet.panels = '{panels}'"
        )
    }

    pub fn paper(&mut self) -> String {
        let (motion, force) = (self.motion(), self.power(-4.0, 0.0));
        let analysis =
            [&motion, "static.steps = 1", "static.steps = 3", "modes.count = 3"][self.0.usize(..4)];
        format!("{}\n{}\n{analysis}", self.held_sheet(force), self.material())
    }

    pub fn fold(&mut self) -> String {
        let (amount, steps) = (self.between(-0.9, 0.9), self.0.u8(1..4));
        let strain = self.one_of(&["", ", strain = 0.005"]);
        format!(
            "sheet.{}\n{}\nfold = {{ amount = {amount:e}, steps = {steps}{strain} }}",
            self.pattern(0.0),
            self.material()
        )
    }

    pub fn frame(&mut self) -> String {
        let count = self.0.u32(2..8);
        let nodes = Vec::from_iter((0..count).map(|_| self.vector(1.0)));
        let mut beams = Vec::from_iter((1..count).map(|node| [self.0.u32(..node), node]));
        beams.extend(Some([0, count - 1]).filter(|last| self.0.bool() && !beams.contains(last)));
        let youngs = Vec::from_iter(beams.iter().map(|_| self.power(4.0, 12.0)));
        let materials =
            Vec::from_iter(youngs.iter().map(|young| format!("{{ young = {young:e} }}"))).join(", ");
        let (radius, motion) = (self.power(-2.5, -1.0), self.motion());
        // From slight loads to ten times what bends the softest beam by a radian.
        let force = youngs.into_iter().fold(f64::INFINITY, f64::min) * radius.powi(4) * self.power(-3.0, 1.0);
        let analyses = [&motion, "static.steps = 1", "curve.steps = 5", "modes.count = 3", "buckling = {}"];
        format!(
            "frame = {{ nodes = {nodes:?}, beams = {beams:?}, section.circle = {radius:e}, material = [{materials}] }}
             support = [{{ nodes = [0], hold = '{}' }}]\nload = [{{ nodes = [{}], force = {:?} }}]\n{}",
            self.one_of(&["fixed", "fixed", "fixed", "fixed", "hinged"]),
            count - 1,
            self.vector(force),
            analyses[self.0.usize(..5)]
        )
    }

    /// A steel frame of any named sections, with a joint and a load along one beam, that is fixed at both its ends.
    pub fn structure(&mut self) -> String {
        let count = self.0.u32(3..7);
        let (nodes, beams) = (
            Vec::from_iter((0..count).map(|_| self.vector(1.0))),
            Vec::from_iter((1..count).map(|node| [node - 1, node])),
        );
        let sections = [
            "circle = 0.01",
            "tube = [0.02, 0.002]",
            "rectangle = [0.01, 0.04]",
            "i = [0.03, 0.05, 0.003, 0.004]",
            "channel = [0.02, 0.04, 0.003, 0.003]",
            "angle = [0.03, 0.04, 0.004]",
            "box = [0.02, 0.03, 0.002]",
        ];
        let sections =
            Vec::from_iter(beams.iter().map(|_| format!("{{ {} }}", self.one_of(&sections)))).join(", ");
        let frees = [
            "'ball'",
            "['ry']",
            "['x', 'rz'], stiffness = [1e4, 10]",
            "'slider', axis = [1, 2, 0], limits = [-0.01, 0.01]",
            "'ball', limits = [-1, 2]",
        ];
        let (motion, loaded, force) = (self.motion(), self.0.usize(1..nodes.len()), self.power(0.0, 3.5));
        format!(
            "frame = {{ nodes = {nodes:?}, beams = {beams:?}, section = [{sections}], material = {{ young = 2e11, density = 7850 }} }}
             support = [{{ nodes = [0, {}] }}]\njoint = [{{ nodes = [{}], free = {} }}]\ngravity = [0, 0, -9.81]
             load = [{{ line = {:?}, force = {:?} }}]\n{}",
            count - 1,
            self.0.u32(1..count - 1),
            self.one_of(&frees),
            &nodes[loaded - 1..=loaded],
            self.vector(force),
            [&motion, "static.steps = 2", "curve.steps = 5", "modes.count = 3", "buckling = {}"][self.0.usize(..5)]
        )
    }

    pub fn skin(&mut self) -> String {
        let (shape, size) = (self.one_of(&["bar", "elbow", "ring"]), self.power(-3.0, 3.0));
        format!(
            "skin = {{ shape = '{shape}', size = {size:e} }}\nframe.material.young = {:e}\nstatic.steps = 1
             support = [{{ side = '-x' }}, {{ side = '+x', move = {:?}, turn = {:?} }}]",
            self.power(4.0, 12.0),
            self.vector(0.4 * size),
            self.vector(90.0)
        )
    }

    /// A sheet that is folded, or else loaded, and then loaded, squeezed, pulled, inflated, dropped or sounded.
    pub fn stages(&mut self) -> String {
        let (preset, bending) = [("paper", 2.7e-4), ("card", 1e-2), ("pet", 7.6e-4)][self.0.usize(..3)];
        // What bends a sheet of this size by about a radian.
        let force = bending / SIZE;
        let (angle, first) = match self.0.u8(..5) {
            0 => (self.between(10.0, 70.0), self.loading(force)),
            _ => {
                let (amount, strain) = (self.between(0.15, 0.9), self.one_of(&["", ", strain = 0.005"]));
                (
                    0.0,
                    format!("fold = {{ amount = {amount:e}, steps = 2{strain} }}\nrest = {}", self.0.bool()),
                )
            }
        };
        format!(
            "sheet.{}\nsheet.size = {SIZE}\nsheet.material = '{preset}'\nsheet.panels = '{}'\ngravity = {}
             [[stage]]\n{first}\n[[stage]]\n{}",
            self.pattern(angle),
            self.one_of(&["plates", "plates", "hinges"]),
            self.one_of(&["[0, 0, 0]", "[0, 0, -9.81]"]),
            self.loading(force)
        )
    }

    /// The tables of a stage, with loads from a tenth of a `force` to thirty times that.
    fn loading(&mut self, force: f64) -> String {
        let force = force * self.power(-1.0, 1.5);
        let axis = self.0.usize(..2);
        let (side, other) = [("-x", "+x"), ("-y", "+y")][axis];
        let held = format!("{{ side = '{side}', hold = '{}' }}", self.one_of(&["fixed", "hinged"]));
        let (kind, near) = (self.0.u8(..6), self.vector(2.0 * SIZE));
        let tables = match kind {
            0 => format!(
                "support = [{held}]\nload = [{{ near = {near:?}, force = {:?} }}]",
                self.vector(force)
            ),
            1 => format!("support = [{held}]\nload = [{{ pressure = {:e} }}]", force / (SIZE * SIZE)),
            2 => format!(
                "support = [{held}, {{ side = '{other}', hold = ['{}'], move = {:?} }}]",
                &side[1..],
                (DVec3::AXES[axis] * self.between(-0.15, 0.02) * SIZE).to_array()
            ),
            3 => format!(
                "obstacle = [{{ ground = {{}} }}, {{ plate.normal = [0, 0, -1], move = [0, 0, {:e}] }}]",
                -SIZE * self.between(0.002, 0.03)
            ),
            4 => format!(
                "support = [{held}]\ncord = [{{ through = [{{ near = {near:?} }}, {{ anchor = [0, 0, {}] }}], pull = {:e}, stiffness = 10 }}]",
                3.0 * SIZE,
                SIZE * self.between(0.01, 0.1)
            ),
            _ => "obstacle = [{ ground = {} }]".into(),
        };
        let motion = format!("dynamic = {{ steps = 6, time_step = {:e} }}", self.power(-2.5, -1.3));
        let analyses = [&motion, "static.steps = 1", "static.steps = 4", "curve.steps = 10"];
        format!("{tables}\n{}", analyses[self.0.usize(..if kind == 5 { 3 } else { 4 })])
    }
}
