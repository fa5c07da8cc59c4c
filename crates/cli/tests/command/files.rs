//! Files as their authors meant them. Each in `files/` stands for a kind that programs really write.

use crate::Folder;

/// A folder that also has one of those.
fn with(name: &str) -> Folder {
    let folder = Folder::new();
    std::fs::copy(format!("{}/tests/command/files/{name}", env!("CARGO_MANIFEST_DIR")), folder.path(name))
        .unwrap();
    folder
}

/// In a page of 100 mm, with its outline.
fn drawn(body: &str) -> Folder {
    let (folder, size) = (Folder::new(), "width='100mm' height='100mm' viewBox='0 0 100 100'");
    folder
        .write("a.svg", &format!("<svg {size} stroke='black'><rect width='100' height='100'/>{body}</svg>"));
    folder
}

impl Folder {
    /// Faces, mountains and valleys.
    fn counts(&self, name: &str) -> [u64; 3] {
        let summary = self.summary(&format!("info {name}"));
        ["faces", "mountains", "valleys"].map(|key| summary[key].as_u64().unwrap())
    }

    /// In mm², seen from +z.
    fn area(&self, name: &str) -> f64 {
        self.summary(&format!("info {name} -o area.npz"));
        let (positions, corners) =
            (self.array::<f64>("area.npz", "positions").1, self.array::<i64>("area.npz", "triangles").1);
        let twice = |corners: &[i64]| {
            let [a, b, c] = [0, 1, 2].map(|i| &positions[3 * corners[i] as usize..]);
            (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        };
        5e5 * corners.chunks(3).map(twice).sum::<f64>()
    }
}

#[test]
fn what_a_browser_draws_is_read() {
    let names = "symbol-ai symbol-stroke invisible-op0 invisible-group css-custom figma-p3 svgedit-null css-transform switch";
    for name in names.split(' ').map(|name| format!("{name}.svg")) {
        let folder = with(&name);
        assert_eq!(folder.counts(&name), [3, 1, 1], "{name}");
        folder.summary(&format!("info {name} -o a.dxf"));
        assert!(folder.text("a.dxf").contains("Mountain\n10\n30\n"), "{name}");
    }
}

#[test]
fn patterns_have_their_faces_and_creases() {
    let cases = [
        ("layer-named-crease-pattern.svg", [6, 4, 1]),
        ("clip-outline.svg", [6, 4, 3]),
        ("solid-mountains.svg", [3, 1, 1]),
        ("dieline-green.svg", [5, 0, 0]),
        ("drawn-dashes.svg", [2, 0, 1]),
        ("hole-face.fold", [4, 2, 2]),
        ("guide-on-crease.fold", [2, 1, 0]),
        ("faces-edges.fold", [2, 0, 1]),
        ("fine-pleat.cp", [4, 2, 1]),
        ("nan-line.opx", [2, 0, 1]),
        ("plain.dxf", [2, 0, 1]),
    ];
    cases.into_iter().for_each(|(name, counts)| assert_eq!(with(name).counts(name), counts, "{name}"));
    let areas = [
        ("clip-outline.svg", 1e4),
        ("par-none.svg", 2e4),
        ("dieline-green.svg", 4800.0),
        ("hole-on-bend.svg", 5686.0),
    ];
    areas
        .into_iter()
        .for_each(|(name, area)| assert!((with(name).area(name) / area - 1.0).abs() < 1e-3, "{name}"));
}

#[test]
fn what_cannot_be_used_says_why() {
    let cases = [
        ("fold", "all-black.svg", "no creases to fold"),
        ("fold", "all-black.svg", "pieces that the sheet falls into"),
        ("fold", "hidden-layers.svg", "all its lines are hidden"),
        ("run", "decimal-comma.toml", "decimal comma"),
    ];
    for (command, name, cause) in cases {
        let (status, _, message) = with(name).call(&format!("{command} {name}"));
        assert!(status == 2 && message.contains(cause), "{message}");
    }
    let (_, _, message) = drawn("<path d='M50 0V100' stroke='red' visibility='hidden'/>").call("fold a.svg");
    assert!(message.contains("because they are hidden: 1"), "{message}");
}

#[test]
fn solid_black_beside_dashed_black_folds_unless_it_is_a_cut() {
    let (valley, solid) = ("<path d='M30 0V100' stroke-dasharray='2'/>", "<path d='M60 0V100'/>");
    let folder = drawn(&format!("{valley}{solid}<rect x='70' y='10' width='10' height='10'/>"));
    assert_eq!((folder.counts("a.svg"), folder.area("a.svg").round()), ([3, 1, 1], 9900.0));
    let solid = "<path d='M60 20V80'/>";
    assert_eq!(drawn(&format!("{valley}<g id='cut'>{solid}</g>")).counts("a.svg"), [2, 0, 1]);
    assert_eq!(drawn(&format!("<g id='fold'>{valley}</g>{solid}")).counts("a.svg"), [2, 0, 1]);
}

#[test]
fn rows_of_dashes_cross_and_reach_the_outline_but_slits_stay() {
    let row = |dash: f64, period: f64, form: &str| {
        let starts = (0..).map(|nth| 2.0 + period * f64::from(nth)).take_while(|start| start + dash < 99.0);
        String::from_iter(
            starts.map(|start| form.replace('@', &start.to_string()).replace('#', &dash.to_string())),
        )
    };
    let (across, down) = (row(3.0, 6.0, "M@ 48h#"), row(3.0, 6.0, "M48 @v#"));
    assert_eq!(
        drawn(&format!("<path d='{across}' stroke='red'/><path d='{down}' stroke='blue'/>")).counts("a.svg"),
        [4, 2, 2]
    );
    assert_eq!(drawn(&format!("<path d='{across}'/>")).counts("a.svg"), [2, 0, 1]);
    assert_eq!(drawn(&format!("<path d='{}'/>", row(8.0, 9.0, "M@ 48h#"))).counts("a.svg"), [1, 0, 0]);
}

#[test]
fn a_given_tolerance_merges_what_would_be_kept() {
    assert_eq!(
        with("fine-pleat.cp").summary("fold fine-pleat.cp --tolerance 0.001 --amount 0.1")["faces"],
        3
    );
}

#[test]
fn a_fold_file_is_mended_by_its_edges() {
    let folder = Folder::new();
    let text = r#"{"frame_unit": "mm", "vertices_coords": [[0,0],[3,0],[3,3],[0,3],[1,1],[2,1],[2,2],[1,2]],
        "edges_vertices": [[0,1],[1,2],[2,3],[3,0],[4,5],[5,6],[6,7],[7,4],[0,4],[1,5],[2,6],[3,7]],
        "edges_assignment": ["B","B","B","B","V","V","V","V","M","M","M","M"],
        "faces_vertices": [[0,1,5,4],[1,2,6,5],[2,3,7,6],[3,0,4,7]]}"#;
    folder.write("gap.fold", text);
    assert_eq!((folder.counts("gap.fold"), folder.area("gap.fold").round()), ([5, 4, 4], 9.0));
    folder.write("oripa.fold", &text.replace("]]}", r#"],[4,5,6,7]], "file_creator": "ORIPA"}"#));
    assert_eq!(folder.area("oripa.fold").round(), -9.0);
}

#[test]
fn a_dxf_reads_back_with_its_size_and_angles() {
    let folder = drawn("<path d='M30 0V100' stroke='red' opacity='0.25'/><path d='M60 20V80'/>");
    folder.summary("info a.svg -o a.dxf");
    assert_eq!(folder.summary("info a.dxf -o a.npz")["size"], 0.1);
    assert_eq!(folder.array::<f64>("a.npz", "target_angles").1, [-45.0]);
    assert!(folder.text("a.dxf").contains("LINE\n8\nCut\n"));
}

#[test]
fn text_ply_is_read_by_rows_and_with_long_integers() {
    for (name, triangles) in [("long-rows.ply", 4), ("int64.ply", 12)] {
        let folder = with(name);
        folder.summary(&format!("info {name} -o a.npz"));
        assert_eq!(folder.array::<i64>("a.npz", "skin_triangles").0, [triangles, 3]);
    }
}

#[test]
fn a_sheet_keeps_its_texture_however_finely_it_is_cut() {
    let folder = Folder::new();
    let sheet = "usemtl print\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
    folder.write("sheet.obj", sheet);
    folder.summary("run scene.toml -o same.obj");
    assert!(folder.text("same.obj").ends_with(&sheet[sheet.find("vt").unwrap()..]));

    folder.write("fine.toml", "sheet = { file = 'sheet.obj', refine = 2, size = 1 }");
    folder.summary("info fine.toml -o fine.obj");
    let text = folder.text("fine.obj");
    let rows = |kind| Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix(kind)));
    let place = |row: &str| Vec::from_iter(row.split(' ').take(2).map(|own| own.parse::<f64>().unwrap()));
    assert_eq!((rows("f ").len(), rows("usemtl ")), (32, vec!["print"]));
    for corner in rows("f ").iter().flat_map(|face| face.split(' ')) {
        let [vertex, uv] =
            <[&str; 2]>::from(corner.split_once('/').unwrap()).map(|own| own.parse::<usize>().unwrap() - 1);
        assert_eq!(place(rows("v ")[vertex]), place(rows("vt ")[uv]));
    }
}
