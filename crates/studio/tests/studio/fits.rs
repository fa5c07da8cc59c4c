//! Fitting a tessellation to a surface.

use flexure::{DVec3, Spot};

use crate::user::{User, farthest, folding, last};

/// A quarter of a cylinder, 100 mm long.
fn trough() -> String {
    let ends = (0..=12)
        .map(|i| (f64::from(i) * 7.5 - 45.0).to_radians().sin_cos())
        .map(|(sine, cosine)| format!("v {0} 0 {1}\nv {0} 0.1 {1}\n", 0.1 * sine, 0.1 * cosine));
    let strips = (0..12).map(|i| format!("f {} {} {} {}\n", 2 * i + 1, 2 * i + 3, 2 * i + 4, 2 * i + 2));
    ends.chain(strips).collect()
}

fn small_dome() -> String {
    folding("design = { kind = 'waterbomb', surface = 'dome', rows = 3, columns = 3 }").replace("0.5", "1.0")
}

#[test]
fn a_surface_is_fitted_folded_and_written_for_a_printer() {
    let mut user = User::with(&small_dome());
    user.meanwhile(|user| {
        user.choose("Surface", "saddle");
        user.choose("Tessellation", "miura");
        ["Rows", "Columns"].into_iter().for_each(|count| user.enter(count, 0, "6"));
        assert!(user.sees("not known yet"));
    });
    let results = user.run();
    let fit = results.summary.fit.as_ref().unwrap();
    assert!([fit.rows, fit.columns] == [6, 6] && user.sees("ridges within") && user.sees("Converged"));
    let (shown, fitted) = (user.all(Spot::Vertex), results.fitted_positions().unwrap());
    let spans = |own: &[DVec3]| Vec::from_iter(own.iter().map(|point| DVec3::X * point.distance(own[0])));
    assert!(farthest(&shown, &last(&results)) < 1e-7 && farthest(&spans(&shown), &spans(fitted)) < 1e-4);
    let print = std::fs::read(user.write("Export…", "saddle.print.stl")).unwrap();
    assert_eq!(print, results.export("saddle.print.stl").unwrap()[0].1);
}

#[test]
fn a_mesh_that_is_open_is_fitted_and_its_scene_finds_it_again() {
    let mut user = User::new();
    user.drop_file("meshes/trough.obj", trough());
    user.meanwhile(|user| {
        user.press("Fit a pattern to it");
        ["Rows", "Columns"].into_iter().for_each(|count| user.enter(count, 0, "3"));
    });
    assert!(user.chosen("Surface") == "trough.obj" && user.sees("Converged"));
    assert_eq!(user.repeat("fit.toml").summary.fit.unwrap().rows, 3);
    assert!(user.text().contains("surface = \"meshes"));
}

#[test]
fn a_pin_stays_on_the_surface_through_a_fit_that_fails() {
    let mut user = User::with(&small_dome());
    let pinned = |user: &User| {
        let scene = user.scene();
        let all = flexure::still(&scene).unwrap().fitted_positions().unwrap().to_vec();
        (all[scene.stages[1].supports[0].vertices.as_ref().unwrap()[0] as usize], all)
    };
    let vertex = user.all(Spot::Vertex).len() as u32 - 1;
    user.press("Pin");
    user.click(Spot::Vertex(vertex));
    let before = pinned(&user).0;
    user.enter("Rows", 0, "0");
    assert!(user.sees("Undo that"));
    user.enter("Rows", 0, "4");
    let (after, all) = pinned(&user);
    assert!(
        all.len() > vertex as usize + 1
            && all.iter().all(|own| own.distance(before) >= after.distance(before))
    );
    assert!(user.sees("Converged"));
}
