//! What a stroke's colour and its layer's name mean.

use flexure_geometry::Assignment;

/// Red, green and blue.
pub(crate) type Colour = [u8; 3];

pub(crate) const BLACK: Colour = [0; 3];
/// In Oriedita's style with no colours.
pub(super) const VALLEY_GREY: Colour = [0xa2; 3];

pub(super) fn is_black(colour: Colour) -> bool {
    colour.iter().all(|&channel| channel < 70)
}

/// Programs differ in the shade, so it goes by hue. None for a colour that means nothing. In Oriedita orange is a
/// guide; in ORIPA, an unassigned crease.
pub(super) fn by_hue(colour: Colour, oriedita: bool) -> Option<Assignment> {
    let [red, green, blue] = colour.map(f64::from);
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let hue =
        (3.0_f64.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees().rem_euclid(360.0);
    Some(match hue {
        _ if is_black(colour) => Assignment::Border,
        _ if most - least < 25.0 && least < 240.0 => Assignment::Flat,
        _ if most - least < 0.4 * most => return None,
        ..20.0 | 335.0.. => Assignment::Mountain,
        25.0..45.0 if !oriedita => Assignment::Unassigned,
        25.0..70.0 | 170.0..190.0 => Assignment::Flat,
        85.0..155.0 => Assignment::Border,
        200.0..260.0 => Assignment::Valley,
        290.0..325.0 => Assignment::Unassigned,
        _ => return None,
    })
}

/// The words of `Mountain_folds`, `CutLine` or `score2`, in lower case.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in name.chars() {
        spaced.extend((last.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        last = letter;
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// Unassigned stands for creases in either direction. None for a name that says nothing, or several things.
pub(crate) fn by_name(name: &str) -> Option<Assignment> {
    let words = words(name);
    let has = |stems: &[&str]| {
        let bare = words.iter().map(|word| word.trim_end_matches('s').trim_end_matches("line"));
        bare.into_iter().any(|word| stems.contains(&word))
    };
    let (mountain, valley) = (has(&["mountain", "mountainfold"]), has(&["valley", "valleyfold"]));
    let folds = mountain || valley || has(&["crease", "creasing", "fold", "score", "scoring", "bend"]);
    let cuts = has(&["cut", "cutting", "cutout", "border", "boundary"]);
    match (folds, cuts, has(&["guide", "auxiliary"])) {
        _ if has(&["pattern"]) => None,
        (true, false, false) if mountain == valley => Some(Assignment::Unassigned),
        (true, false, false) => Some(if mountain { Assignment::Mountain } else { Assignment::Valley }),
        (false, true, false) => Some(Assignment::Border),
        (false, false, true) => Some(Assignment::Flat),
        _ => None,
    }
}

#[test]
fn names_go_by_whole_words() {
    use Assignment::{Border, Flat, Mountain, Unassigned, Valley};
    let cases = [
        ("MountainLine", Some(Mountain)),
        ("valley_x5F_folds_1_", Some(Valley)),
        ("Mountains and valleys", Some(Unassigned)),
        ("SCORELINES", Some(Unassigned)),
        ("Cutting", Some(Border)),
        ("AuxiliaryLine", Some(Flat)),
        ("crease-pattern", None),
        ("cut and fold", None),
        ("shortcut folder", None),
    ];
    cases.into_iter().for_each(|(name, meaning)| assert_eq!(by_name(name), meaning, "{name}"));
}
