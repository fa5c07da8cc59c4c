//! Analyses, and the order in which a scene runs them.

use serde::Deserialize;

use super::{Cavity, Cord, Crease, Geometry, Hand, Integrator, Load, Obstacle, Scene, Seam, Support};

/// How many modes the mesh of a motion resolves.
const LOW_MODES: usize = 3;

/// Motion in time, from rest.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dynamic {
    /// Default: second order.
    pub integrator: Integrator,
    /// Default: 1/30 s.
    pub time_step: f64,
    /// Default: 90.
    pub steps: usize,
    /// Per second: each step scales velocity by exp(−damping × time_step). Default: 0.
    pub damping: f64,
    /// Keeps a frame every this many steps, and the last. Default: 1.
    pub save_every: usize,
}

impl Default for Dynamic {
    fn default() -> Self {
        Self {
            integrator: Integrator::default(),
            time_step: 1.0 / 30.0,
            steps: 90,
            damping: 0.0,
            save_every: 1,
        }
    }
}

/// Equilibrium as the loads and moves come on. Time runs from 0 to the last keyframe's, or to 1.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Static {
    /// Frames to save after the start; the solver takes as many load steps as it needs. Default: 10.
    pub steps: usize,
    /// Default: exact.
    pub geometry: Geometry,
}

impl Default for Static {
    fn default() -> Self {
        Self { steps: 10, geometry: Geometry::default() }
    }
}

/// The lowest modes of vibration or of buckling.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spectrum {
    /// How many. Default: 6 of vibration, or 1 of buckling.
    pub count: Option<usize>,
}

/// Folding: each crease's target moves steadily to a share of its angle.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fold {
    /// That share, for the creases with no `amount` of their own. Default: 1, unless some have one; then
    /// the others stay.
    pub amount: Option<f64>,
    /// Frames to save after the start. Default: 20.
    pub steps: usize,
    /// In place of its material's resistance to stretching, gives the sheet just enough that no edge is
    /// strained by more than this. That is quicker, and stands in for the crumpling that a coarse mesh cannot show.
    pub strain: Option<f64>,
    /// Which order of its layers it ends in, counted from 1. Default: 1.
    pub state: u64,
}

impl Fold {
    /// The `strain` of [`Scene::folding`].
    pub const QUICK_STRAIN: f64 = 0.005;
}

impl Default for Fold {
    fn default() -> Self {
        Self { amount: None, steps: 20, strain: None, state: 1 }
    }
}

/// Equilibrium followed by arc length, through snaps and unstable states, until the loads and moves are whole.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Curve {
    /// The points on a straight curve; one that winds gets more. Default: 50.
    pub steps: usize,
}

impl Default for Curve {
    fn default() -> Self {
        Self { steps: 50 }
    }
}

/// One of several analyses. It starts where the one before ended, and adds its tables to the scene's own.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs, reason = "they are as in a scene")]
pub struct Stage {
    #[serde(rename = "support")]
    pub supports: Vec<Support>,
    #[serde(rename = "load")]
    pub loads: Vec<Load>,
    #[serde(rename = "obstacle")]
    pub obstacles: Vec<Obstacle>,
    #[serde(rename = "cord")]
    pub cords: Vec<Cord>,
    #[serde(rename = "hand")]
    pub hands: Vec<Hand>,
    #[serde(rename = "crease")]
    pub creases: Vec<Crease>,
    #[serde(rename = "seam")]
    pub seams: Vec<Seam>,
    pub cavity: Option<Cavity>,
    pub fold: Option<Fold>,
    pub curve: Option<Curve>,
    pub dynamic: Option<Dynamic>,
    pub r#static: Option<Static>,
    pub modes: Option<Spectrum>,
    pub buckling: Option<Spectrum>,
    /// Makes the shape at its end the rest shape.
    pub rest: bool,
}

/// One thing to do to a model.
#[derive(Clone, Debug)]
pub(crate) enum Analysis {
    Fold(Fold),
    /// Closing seams, as in a fold.
    Close(Vec<Keyed<Seam>>, Fold),
    Rest,
    Curve(Curve),
    Dynamic(Dynamic),
    Static(Static),
    Modes(usize),
    Buckling(usize),
}

impl Analysis {
    /// Its key in a scene.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Fold(_) => "fold",
            Self::Close(..) => "seam",
            Self::Rest => "rest",
            Self::Curve(_) => "curve",
            Self::Dynamic(_) => "dynamic",
            Self::Static(_) => "static",
            Self::Modes(_) => "modes",
            Self::Buckling(_) => "buckling",
        }
    }

    pub fn steps(&self) -> usize {
        match *self {
            Self::Fold(Fold { steps, .. })
            | Self::Close(_, Fold { steps, .. })
            | Self::Curve(Curve { steps })
            | Self::Dynamic(Dynamic { steps, .. })
            | Self::Static(Static { steps, .. }) => steps,
            Self::Rest | Self::Modes(_) | Self::Buckling(_) => 0,
        }
    }

    pub fn geometry(&self) -> Geometry {
        if let Self::Static(table) = self { table.geometry } else { Geometry::Exact }
    }

    /// Whether gravity and loads act in it.
    pub fn is_loaded(&self) -> bool {
        !matches!(self, Self::Fold(_) | Self::Close(..) | Self::Rest)
    }
}

/// A table, and where it is in the scene.
#[derive(Clone, Debug)]
pub(crate) struct Keyed<T> {
    pub key: String,
    pub table: T,
    /// Whether it is the scene's own, and so selects by the positions at the start.
    pub shared: bool,
}

/// An analysis with all that acts in it.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// Its place among the scene's stages, if that has any.
    pub stage: Option<usize>,
    pub analysis: Analysis,
    pub loads: Vec<Keyed<Load>>,
    pub creases: Vec<Keyed<Crease>>,
    /// Each with its place among all of the scene's.
    pub supports: Vec<(usize, Keyed<Support>)>,
    pub obstacles: Vec<(usize, Keyed<Obstacle>)>,
    pub cords: Vec<(usize, Keyed<Cord>)>,
    pub hands: Vec<Keyed<Hand>>,
    /// The stage's, or else the scene's.
    pub cavity: Option<Keyed<Cavity>>,
    /// Whether gravity and the scene's own loads are on already.
    pub carried: bool,
}

impl Plan {
    /// Whether it finds a material's own forces, and not only a shape.
    pub fn is_physical(&self) -> bool {
        !matches!(
            self.analysis,
            Analysis::Rest
                | Analysis::Fold(Fold { strain: Some(_), .. })
                | Analysis::Close(_, Fold { strain: Some(_), .. })
        )
    }

    /// The full path of a key in its stage.
    pub fn key(&self, name: &str) -> String {
        prefix(self.stage) + name
    }
}

fn prefix(stage: Option<usize>) -> String {
    stage.map_or(String::new(), |i| format!("stage.{i}."))
}

fn keyed<T: Clone>(prefix: &str, name: &str, tables: &[T]) -> Vec<Keyed<T>> {
    let key = |(i, table): (usize, &T)| Keyed {
        key: format!("{prefix}{name}.{i}"),
        table: table.clone(),
        shared: prefix.is_empty(),
    };
    tables.iter().enumerate().map(key).collect()
}

/// The scene's own tables and then a stage's, the first of which is `next` among all.
fn numbered<T: Clone>(
    prefix: &str,
    name: &str,
    [shared, own]: [&[T]; 2],
    next: usize,
) -> Vec<(usize, Keyed<T>)> {
    (0..).zip(keyed("", name, shared)).chain((next..).zip(keyed(prefix, name, own))).collect()
}

impl Stage {
    pub(super) fn analyses(&self) -> impl Iterator<Item = Analysis> + use<> {
        let tables = [
            self.fold.map(Analysis::Fold),
            self.dynamic.map(Analysis::Dynamic),
            self.r#static.map(Analysis::Static),
            self.curve.map(Analysis::Curve),
            self.modes.map(|table| Analysis::Modes(table.count.unwrap_or(6))),
            self.buckling.map(|table| Analysis::Buckling(table.count.unwrap_or(1))),
        ];
        tables.into_iter().flatten()
    }
}

impl Scene {
    /// Its own analysis, as a stage that adds nothing.
    pub(super) fn own_stage(&self) -> Stage {
        let Self { fold, curve, dynamic, r#static, modes, buckling, .. } = *self;
        Stage { fold, curve, dynamic, r#static, modes, buckling, ..Stage::default() }
    }

    /// All that it does, in order. A stage's seams close after its fold, and before any other analysis.
    pub(crate) fn plans(&self) -> Vec<Plan> {
        let own = [self.own_stage()];
        let (mut plans, mut carried, mut next) =
            (Vec::new(), false, [self.obstacles.len(), self.cords.len(), self.supports.len()]);
        for (i, stage) in if self.stages.is_empty() { &own[..] } else { &self.stages }.iter().enumerate() {
            let number = (!self.stages.is_empty()).then_some(i);
            let prefix = prefix(number);
            let seams = [
                keyed("", "seam", if i == 0 { &self.seams } else { &[] }),
                keyed(&prefix, "seam", &stage.seams),
            ]
            .concat();
            let mut analyses = Vec::from_iter(stage.analyses());
            if !seams.is_empty() {
                let closing = Fold {
                    steps: stage.fold.unwrap_or_default().steps.div_ceil(2),
                    ..stage.fold.unwrap_or_default()
                };
                analyses.insert(usize::from(stage.fold.is_some()), Analysis::Close(seams, closing));
            }
            for analysis in analyses.into_iter().chain(stage.rest.then_some(Analysis::Rest)) {
                let mut plan = Plan {
                    supports: numbered(&prefix, "support", [&self.supports, &stage.supports], next[2]),
                    loads: [keyed("", "load", &self.loads), keyed(&prefix, "load", &stage.loads)].concat(),
                    creases: [
                        keyed("", "crease", if i == 0 { &self.creases } else { &[] }),
                        keyed(&prefix, "crease", &stage.creases),
                    ]
                    .concat(),
                    obstacles: numbered(&prefix, "obstacle", [&self.obstacles, &stage.obstacles], next[0]),
                    cords: numbered(&prefix, "cord", [&self.cords, &stage.cords], next[1]),
                    hands: [keyed("", "hand", &self.hands), keyed(&prefix, "hand", &stage.hands)].concat(),
                    cavity: [(&prefix[..], &stage.cavity), ("", &self.cavity)].into_iter().find_map(
                        |(prefix, table)| {
                            Some(Keyed {
                                key: format!("{prefix}cavity"),
                                table: table.clone()?,
                                shared: prefix.is_empty(),
                            })
                        },
                    ),
                    stage: number,
                    carried,
                    analysis,
                };
                if matches!(plan.analysis, Analysis::Close(..) | Analysis::Rest) {
                    plan.supports
                        .iter_mut()
                        .for_each(|(_, own)| (own.table.r#move, own.table.turn) = (None, None));
                    plan.creases.clear();
                    plan.obstacles.retain(|(_, obstacle)| obstacle.shared && obstacle.table.is_still());
                    plan.cords.retain(|(_, cord)| cord.shared && cord.table.pull.is_none());
                }
                carried = plan.analysis.is_loaded();
                plan.loads.retain(|_| carried);
                plan.hands.retain(|_| carried);
                plan.cavity.take_if(|_| !carried);
                plans.push(plan);
            }
            next = [
                next[0] + stage.obstacles.len(),
                next[1] + stage.cords.len(),
                next[2] + stage.supports.len(),
            ];
        }
        // No analysis follows these, so they would change nothing.
        while plans.len() > 1 && plans.pop_if(|plan| matches!(plan.analysis, Analysis::Rest)).is_some() {}
        plans
    }

    /// Whether any stage folds.
    pub(crate) fn folds(&self) -> bool {
        self.fold.is_some() || self.stages.iter().any(|stage| stage.fold.is_some())
    }

    /// What is run to choose a sheet's mesh. In place of the first motion and all after it, that finds the lowest modes
    /// of the sheet as it is held then.
    pub(crate) fn rehearsal(&self) -> Self {
        let (mut scene, modes) = (self.clone(), Some(Spectrum { count: Some(LOW_MODES) }));
        let still = |supports: &[Support]| {
            supports.iter().map(|own| Support { r#move: None, turn: None, ..own.clone() }).collect()
        };
        if self.dynamic.is_some() {
            let Self { contact, sheet, frame, creases, seams, rigid, panels, source, supports, .. } = scene;
            let supports = still(&supports);
            return Self {
                contact,
                sheet,
                frame,
                creases,
                seams,
                rigid,
                panels,
                source,
                supports,
                modes,
                ..Self::default()
            };
        }
        if let Some(first) = self.stages.iter().position(|stage| stage.dynamic.is_some()) {
            let Stage { supports, seams, .. } = scene.stages.drain(first..).next().unwrap_or_default();
            scene.stages.push(Stage { supports: still(&supports), seams, modes, ..Stage::default() });
            if !scene.plans().iter().rev().skip(1).any(|plan| plan.analysis.is_loaded()) {
                (scene.gravity, scene.loads, scene.cavity) = Default::default();
            }
        }
        scene
    }

    /// Its first plan, or else one that only shows its supports and loads.
    pub(crate) fn first_plan(&self) -> Plan {
        let shown = || {
            Self { r#static: Some(Static::default()), stages: Vec::new(), ..self.clone() }.plans().remove(0)
        };
        self.plans().into_iter().next().unwrap_or_else(shown)
    }
}
