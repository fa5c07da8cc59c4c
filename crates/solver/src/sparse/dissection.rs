//! Nested dissection by level sets.
//!
//! The vertices at one graph distance from a landmark separate those nearer from those farther.
//! Each region keeps the distances to a few landmarks, adds new ones of its own, and takes the best
//! level of any of them, which a histogram finds. Positions play no part, so a sheet that coils
//! through itself is cut as well as a flat one. On meshes this leaves about the fill of multilevel
//! partitioning, which alone takes longer than all of the set-up should.

use super::Graph;
use crate::parallel::join_if;

/// Regions this small are not cut.
const LEAF: usize = 20;
/// Landmarks that a region remembers.
const FIELDS: usize = 8;
/// Regions smaller than this make do with the landmarks that they inherit.
const SMALLEST_SURVEYED: usize = 40;
/// Bounds the recursion on graphs that have no balanced cuts.
const DEEPEST: usize = 100;

/// A region in elimination order: the first child, the second, then the separator between them.
pub(crate) struct Tree {
    /// Vertices in the whole region.
    pub size: usize,
    pub children: Option<Box<[Tree; 2]>>,
}

/// The vertices in elimination order, and the tree of separators over that order.
pub(crate) fn dissect(graph: &Graph) -> (Vec<u32>, Tree) {
    let mut order: Vec<u32> = (0..graph.len() as u32).collect();
    let tree = split(graph, Vec::new(), &mut order, 0);
    (order, tree)
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Near,
    Far,
    Separator,
}

/// Reorders `names`, which holds the original number of each vertex of `graph`.
fn split(graph: &Graph, mut fields: Vec<Vec<u32>>, names: &mut [u32], depth: usize) -> Tree {
    let size = graph.len();
    let leaf = Tree { size, children: None };
    if size <= LEAF || depth == DEEPEST {
        return leaf;
    }
    if size >= SMALLEST_SURVEYED || fields.is_empty() {
        add_landmarks(graph, &mut fields);
    }
    let cuts = fields.iter().filter_map(|field| best_level(field).map(|(cost, level)| (cost, level, field)));
    let Some((_, level, field)) = cuts.min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return leaf;
    };
    let sides = sides_of(graph, field, level);

    let members = |side| (0..size as u32).filter(|&v| sides[v as usize] == side).collect::<Vec<u32>>();
    let (near, far, mut separator) = (members(Side::Near), members(Side::Far), members(Side::Separator));
    sort_along_length(&mut separator, &fields);
    let old_names = names.to_vec();
    let mut places = vec![0; size];
    for (place, &vertex) in near.iter().chain(&far).chain(&separator).enumerate() {
        names[place] = old_names[vertex as usize];
        places[vertex as usize] = place as u32;
    }

    let descend = |members: &[u32], first: usize, names: &mut [u32]| {
        if members.len() <= LEAF {
            return Tree { size: members.len(), children: None };
        }
        let region = graph.restricted(members, |v| places[v as usize].wrapping_sub(first as u32));
        let inherited = fields.iter().map(|field| members.iter().map(|&v| field[v as usize]).collect());
        split(&region, inherited.collect(), names, depth + 1)
    };
    let (near_names, rest) = names.split_at_mut(near.len());
    let children = join_if(
        size > 500,
        || descend(&near, 0, near_names),
        || descend(&far, near.len(), &mut rest[..far.len()]),
    );
    Tree { size, children: Some(Box::new(children.into())) }
}

/// Each new landmark is the vertex farthest from the last few, which tends to be a corner.
fn add_landmarks(graph: &Graph, fields: &mut Vec<Vec<u32>>) {
    for _ in 0..if fields.is_empty() { FIELDS } else { 2 } {
        let recent = &fields[fields.len().saturating_sub(3)..];
        let remoteness = |&v: &usize| recent.iter().map(|field| f64::from(field[v]).sqrt()).sum::<f64>();
        let scored = (0..graph.len()).map(|v| (remoteness(&v), v));
        let landmark = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, v)| v);
        if fields.len() == FIELDS {
            fields.remove(0);
        }
        fields.push(graph.distances(landmark as u32));
    }
}

/// The level with the least ratio cut, separator / (near × far), and that ratio.
fn best_level(field: &[u32]) -> Option<(f64, u32)> {
    let (low, high) = (*field.iter().min()?, *field.iter().max()?);
    let mut counts = vec![0usize; (high - low) as usize + 1];
    for &distance in field {
        counts[(distance - low) as usize] += 1;
    }
    let (mut near, mut best) = (0, None);
    for (level, &count) in (low..).zip(&counts) {
        let far = field.len() - near - count;
        // The half keeps empty separators, between components, balanced too.
        let cost = (count as f64 + 0.5) / (near as f64 * far as f64);
        if near > 0 && far > 0 && best.is_none_or(|(least, _)| cost < least) {
            best = Some((cost, level));
        }
        near += count;
    }
    best
}

/// Splits at a level, and releases separator vertices that touch only one side.
fn sides_of(graph: &Graph, field: &[u32], level: u32) -> Vec<Side> {
    let side = |&distance: &u32| match distance.cmp(&level) {
        std::cmp::Ordering::Less => Side::Near,
        std::cmp::Ordering::Equal => Side::Separator,
        std::cmp::Ordering::Greater => Side::Far,
    };
    let mut sides: Vec<Side> = field.iter().map(side).collect();
    for (absent, joins) in [(Side::Far, Side::Near), (Side::Near, Side::Far)] {
        for vertex in 0..sides.len() {
            if sides[vertex] == Side::Separator
                && graph.neighbours(vertex as u32).iter().all(|&v| sides[v as usize] != absent)
            {
                sides[vertex] = joins;
            }
        }
    }
    sides
}

/// A region then borders a separator in few runs of consecutive rows, which move as whole vectors.
fn sort_along_length(separator: &mut [u32], fields: &[Vec<u32>]) {
    let spread = |field: &&Vec<u32>| {
        let distances = separator.iter().map(|&v| field[v as usize]);
        distances.clone().max().unwrap_or(0) - distances.min().unwrap_or(0)
    };
    if let Some(field) = fields.iter().max_by_key(spread) {
        separator.sort_by_key(|&v| field[v as usize]);
    }
}
