use std::collections::HashMap;
use std::f64::consts::PI;

use flexure_design::{Brief, Fit, Print, Shape, Slab, Target, Tessellation};
use flexure_geometry::{Assignment, Crease, Mesh, Net, NetError, Role, Surface};
use flexure_pattern::Generator;
use glam::{DVec2, DVec3, dvec3};

use crate::{cube, generated, miura, tube};

const SLAB: Slab = Slab { thickness: 0.002, film: 0.0002 };

fn area(surface: &Surface) -> f64 {
    (0..surface.triangles.len()).map(|own| surface.area(own)).sum()
}

/// The pattern that fits a vase at some place.
fn vase(place: DVec3) -> Net {
    let (positions, triangles) = Shape::Vase.mesh();
    let target = Target::new(positions.iter().map(|own| own + place).collect(), triangles).unwrap();
    let brief =
        Brief { kind: Tessellation::Waterbomb, rows: None, columns: None, depth: None, folds_flat: false };
    Fit::new(&brief, target).unwrap().net
}

/// Its volume, if each edge is run along once each way as a file would have it.
#[track_caller]
fn closed_volume(Print { positions, triangles, .. }: &Print) -> f64 {
    let mut runs = HashMap::new();
    let corners = triangles.iter().map(|own| own.map(|vertex| positions[vertex as usize]));
    for [a, b, c] in
        corners.clone().map(|own| own.map(|corner| (1e3 * corner).as_vec3().to_array().map(f32::to_bits)))
    {
        [[a, b], [b, c], [c, a]].into_iter().for_each(|side| *runs.entry(side).or_insert(0) += 1);
    }
    assert!(runs.iter().all(|(&[a, b], &count)| count == 1 && runs.contains_key(&[b, a])));
    corners.map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum()
}

#[test]
fn a_folded_sheet_is_cut_only_where_it_must_be() {
    let tube = tube();
    for (shape, seams) in [(miura(4, 3, 70.0), 0..=0), (tube, 3..=6), (cube(), 7..=7)] {
        let net = Net::new(&shape).unwrap();
        assert!(
            seams.contains(&net.seams.len()) && net.surface.front().unwrap().z > 0.999,
            "{}",
            net.seams.len()
        );
        for side in 0..3 * shape.triangles.len() as u32 {
            let [own, due] = [&net.surface, &shape].map(|surface| surface.edges[surface.edge_of(side)]);
            assert!((own.length(&net.surface.positions) / due.length(&shape.positions) - 1.0).abs() < 1e-9);
            assert!(
                own.wings.is_none()
                    || (own.role.full_angle() - due.fold_angle(&shape.positions)).abs() < 1e-9
            );
        }
        let tabbed = net.with_tabs(0.004);
        assert_eq!(tabbed.triangles.len(), shape.triangles.len() + 2 * net.seams.len());
        assert!(tabbed.front().is_some() && tabbed.creases().count() == shape.creases().count());
    }
}

#[test]
fn a_tubes_tabs_lie_in_its_pattern_wherever_it_stands() {
    let sheet = vase(DVec3::new(1.0, 2.0, 3.0));
    assert!(!sheet.seams.is_empty() && sheet.with_tabs(0.01).front().is_some());
}

#[test]
fn a_sheet_with_too_much_paper_has_no_net() {
    let rim =
        (0..12).map(|i| DVec2::from_angle(f64::from(i) * PI / 6.0).extend(0.4 * f64::from(i % 2 * 2 - 1)));
    let faces = (0..12).map(|i| [12, i, (i + 1) % 12]).collect();
    let ruff =
        Surface::new(&Mesh { positions: rim.chain([DVec3::ZERO]).collect(), faces, ..Mesh::default() }, 0.1)
            .unwrap()
            .0;
    assert!(matches!(Net::new(&ruff), Err(NetError::Overlaps(_))));
}

#[test]
fn panels_touch_at_their_creases_angle() {
    for degrees in [-100.0, -30.0, 60.0, 140.0, 179.0_f64] {
        let (angle, height) = (degrees.to_radians(), SLAB.thickness / 2.0);
        let role = Role { magnitude: Some(angle.abs()), ..Assignment::of_angle(angle, 0.0).into() };
        let mesh = Mesh {
            positions: (0..6).map(|i| 0.02 * dvec3(f64::from(i % 3 - 1), f64::from(i / 3), 0.0)).collect(),
            faces: [[0, 1, 4, 3], [1, 2, 5, 4]].iter().collect(),
            creases: vec![Crease { ends: [1, 4], role }],
            ..Mesh::default()
        };
        let print = Print::new(&Net::new(&Surface::new(&mesh, 0.1).unwrap().0).unwrap(), SLAB);
        assert!(closed_volume(&print) > 0.8 * 0.04 * 0.02 * SLAB.thickness);
        // The right panel in the plane across the crease, with the side that closes up. The bare film bends in an arc.
        let right = print
            .positions
            .iter()
            .filter(|own| own.x > 0.0)
            .map(|own| DVec2::new(own.x, (own.z - height) * angle.signum()));
        let (foot, half) = (right.clone().map(|own| own.x).fold(1.0, f64::min), angle.abs() / 2.0);
        let centre = DVec2::new(foot, foot / half);
        let gap = right.map(|own| DVec2::from_angle(half).rotate(own - centre).x).fold(1.0, f64::min);
        assert!(gap.abs() < 1e-9, "{degrees}: {gap}");
    }
}

#[test]
fn every_pattern_prints_as_one_watertight_solid() {
    let nets = Generator::KINDS.map(|kind| Net::new(&generated(kind.default)).unwrap());
    for net in nets.into_iter().chain([vase(DVec3::Z), Net::new(&miura(3, 3, 50.0).refined()).unwrap()]) {
        let print = Print::new(&net, SLAB);
        let share = closed_volume(&print) / (area(&net.surface) * SLAB.thickness);
        assert!((0.2..1.0).contains(&share) && 2 * print.too_small.len() < print.panels, "{share}");
    }
}

#[test]
fn a_panel_with_no_room_is_named_and_left_as_film() {
    let mut sheet = miura(3, 1, 0.0);
    [1, 5].into_iter().for_each(|vertex| sheet.positions[vertex].x = sheet.positions[vertex + 1].x - 0.002);
    let print = Print::new(&Net::new(&sheet).unwrap(), SLAB);
    assert!(closed_volume(&print) > 0.0);
    assert_eq!(Vec::from_iter(print.too_small.iter().map(|own| own / 2)), [1]);
}
