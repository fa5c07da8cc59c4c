//! Adding, moving, splitting and deleting nodes.

use flexure::{DVec3, Skeleton, Spot};

use super::Place;
use crate::document::{Document, indices, list, tidied, vector};

/// Each beam's ends, and the beam that it takes its section, its material and its joints from.
pub type Beams = Vec<([u32; 2], usize)>;

fn beams_of(skeleton: &Skeleton) -> Beams {
    skeleton.beams.iter().copied().zip(0..).collect()
}

impl Document {
    /// The skeleton that it lists, if it lists one that hangs together. Its sheet has these `vertices`.
    pub fn skeleton(&self, vertices: &[DVec3]) -> Option<Skeleton> {
        let mut nodes = self.points("frame.nodes");
        nodes.extend(self.indices("frame.vertices").iter().map_while(|&own| vertices.get(own as usize)));
        let beams = self.indices("frame.beams").as_chunks().0.to_vec();
        let is_sound =
            !beams.is_empty() && beams.as_flattened().iter().all(|&end| (end as usize) < nodes.len());
        is_sound.then_some(Skeleton { nodes, beams })
    }

    /// Lists its skeleton as an edit leaves it, so that the nodes keep their numbers from then on.
    pub fn edit_skeleton<T>(
        &mut self,
        old: &Skeleton,
        edit: impl FnOnce(&mut Vec<DVec3>, &mut Beams) -> T,
    ) -> T {
        for table in ["support", "load", "joint"].map(|kind| self.all(kind)).concat() {
            let place = self.place(&table);
            if let Some(node) = old.nodes.iter().position(|&node| place == Place::Near(tidied(node))) {
                self.set_place(&table, &Spot::Node(node as u32).into());
            }
        }
        let (mut nodes, mut beams) = (old.nodes.clone(), beams_of(old));
        let outcome = edit(&mut nodes, &mut beams);
        self.remove_all("frame.", &["file", "detail", "vertices"]);
        self.set("frame.nodes", list(nodes.iter().map(|&node| vector(node))));
        self.set("frame.beams", list(beams.iter().map(|&(ends, _)| indices(ends))));
        for key in ["frame.section", "frame.material", "frame.up"] {
            let own = |&(_, like): &(_, usize)| {
                let value = self.get(&format!("{key}.{like}"))?.clone().into_value().ok();
                value.filter(|value| value.is_array() || value.is_inline_table())
            };
            if let Some(each) = beams.iter().map(own).collect::<Option<Vec<_>>>() {
                self.set(key, list(each));
            }
        }
        // Of a beam's parts, a joint keeps that which reaches it.
        for joint in self.each("joint").into_iter().rev() {
            let (key, at) = (format!("{joint}.beams"), self.indices(&format!("{joint}.nodes")));
            let at = Vec::from_iter(at.iter().filter_map(|&node| old.nodes.get(node as usize)));
            let misses = |ends: [u32; 2]| !ends.iter().any(|&end| at.contains(&&nodes[end as usize]));
            let heir = |beam: u32| {
                let parts = (0..).zip(&beams).filter(|own| own.1.1 == beam as usize);
                parts.min_by_key(|own| misses(own.1.0)).map(|own| own.0)
            };
            match &Vec::from_iter(self.indices(&key).into_iter().filter_map(heir))[..] {
                _ if !self.has(&key) => {}
                [] => _ = self.remove(&joint),
                heirs => self.set(&key, indices(heirs.iter().copied())),
            }
        }
        outcome
    }

    /// Grows a beam from a node to a new one, and gives that.
    pub fn add_node(&mut self, old: &Skeleton, from: u32, at: DVec3) -> u32 {
        self.edit_skeleton(old, |nodes, beams| {
            let like = beams.iter().position(|(ends, _)| ends.contains(&from)).unwrap_or(0);
            beams.push(([from, nodes.len() as u32], like));
            nodes.push(at);
            nodes.len() as u32 - 1
        })
    }

    /// Gives the new node.
    pub fn split_beam(&mut self, old: &Skeleton, beam: usize, share: f64) -> u32 {
        self.edit_skeleton(old, |nodes, beams| {
            let ([start, end], new) = (beams[beam].0, nodes.len() as u32);
            nodes.push(nodes[start as usize].lerp(nodes[end as usize], share));
            beams[beam].0 = [start, new];
            beams.push(([new, end], beam));
            new
        })
    }

    /// Its neighbours are joined to the first of them, so that the frame stays in one piece.
    pub fn delete_node(&mut self, old: &Skeleton, node: u32) {
        let moved_up = |other: u32| other - u32::from(other > node);
        self.edit_skeleton(old, |nodes, beams| {
            let heir = old.beams.iter().find(|ends| ends.contains(&node)).map_or(node, |[a, b]| a + b - node);
            for end in beams.iter_mut().flat_map(|(ends, _)| ends) {
                *end = moved_up(if *end == node { heir } else { *end });
            }
            beams.retain(|([start, end], _)| start != end);
            nodes.remove(node as usize);
        });
        self.rename(&["nodes", "node"], &|own| (own[0] != node).then(|| vec![moved_up(own[0])]));
    }
}
