//! Adding, moving, splitting and deleting nodes.

use flexure::{DVec3, Spot};

use super::workspace::{Tool, Workspace};

/// Each beam's ends, and the beam that it was made from.
type Beams = Vec<([u32; 2], usize)>;

impl Workspace {
    fn edit_skeleton(&mut self, edit: impl FnOnce(&mut Vec<DVec3>, &mut Beams) -> Option<u32>) {
        // The indices are those of what is shown, which must be of the scene as it stands.
        if self.session.is_provisional() {
            return;
        }
        let model = &self.session.model;
        let (mut nodes, mut beams) =
            (model.nodes.clone(), Vec::from_iter(model.beams.iter().copied().zip(0..)));
        self.point = edit(&mut nodes, &mut beams).map(Spot::Node);
        self.session.document.set_skeleton(&nodes, &beams);
    }

    pub(super) fn move_node(&mut self, node: u32, to: DVec3) {
        self.edit_skeleton(|nodes, _| {
            nodes[node as usize] = to;
            Some(node)
        });
    }

    /// Grows a beam from a node to a new one.
    pub(super) fn add_node(&mut self, from: u32, at: DVec3) {
        self.edit_skeleton(|nodes, beams| {
            let like = beams.iter().position(|(ends, _)| ends.contains(&from)).unwrap_or(0);
            beams.push(([from, nodes.len() as u32], like));
            nodes.push(at);
            Some(nodes.len() as u32 - 1)
        });
    }

    pub(super) fn split_beam(&mut self, beam: usize, share: f64) {
        self.edit_skeleton(|nodes, beams| {
            let ([start, end], new) = (beams[beam].0, nodes.len() as u32);
            nodes.push(nodes[start as usize].lerp(nodes[end as usize], share));
            beams[beam].0 = [start, new];
            beams.push(([new, end], beam));
            Some(new)
        });
    }

    /// The selected node's neighbours are joined to the first of them, so that the frame stays in one piece.
    pub(super) fn delete_node(&mut self) {
        let is_possible = self.tool == Tool::Skeleton
            && self.session.model.beams.len() > 1
            && !self.session.is_provisional();
        let Some(Spot::Node(node)) = self.point.filter(|_| is_possible) else { return };
        self.edit_skeleton(|nodes, beams| {
            let first = beams.iter().position(|(ends, _)| ends.contains(&node))?;
            let heir = beams.remove(first).0.into_iter().find(|&end| end != node)?;
            for end in beams.iter_mut().flat_map(|(ends, _)| ends) {
                let own = if *end == node { heir } else { *end };
                *end = own - u32::from(own > node);
            }
            beams.retain(|([start, end], _)| start != end);
            nodes.remove(node as usize);
            None
        });
        self.session.document.forget_node(node);
    }
}
