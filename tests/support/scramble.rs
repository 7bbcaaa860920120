//! Writes records under random abbreviations that LLVM's reader would take.

use fastrand::Rng;

use super::bits::{Node, Op, Writer};

const BLOCKINFO: u64 = 0;
const MODULE: u64 = 8;
const SET_BLOCK_ID: u64 = 1;
const CHAR6: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
/// What the test writer's eight-bit abbreviation IDs have room for, less a few for the records that must have one.
const MOST_ABBREVS: usize = 240;

pub fn write(nodes: &[Node], seed: u64) -> Vec<u8> {
    write_with(nodes, seed, true)
}

/// LLVM minds an ill-formed definition only if a record uses it.
pub fn write_with(nodes: &[Node], seed: u64, has_ill_formed: bool) -> Vec<u8> {
    let mut scrambler = Scrambler { rng: Rng::with_seed(seed), has_ill_formed, shared: Vec::new() };
    let mut writer = Writer::new();
    for node in nodes {
        scrambler.block(node, 2, &mut writer);
    }
    writer.bytes
}

struct Scrambler {
    rng: Rng,
    has_ill_formed: bool,
    /// What BLOCKINFO has defined, and for which block.
    shared: Vec<(u64, Vec<Op>)>,
}

impl Scrambler {
    fn block(&mut self, block: &Node, outer_width: u64, writer: &mut Writer) {
        let Node::Block { id, nodes } = block else { return };
        let inherited = self.shared.iter().filter(|(of, _)| of == id);
        let mut abbrevs: Vec<Vec<Op>> = inherited.map(|(_, ops)| ops.clone()).collect();
        // Anywhere before the first body.
        let first_body = nodes.iter().position(|node| matches!(node, Node::Block { id: 12, .. }));
        let block_info_at = (*id == MODULE).then(|| self.rng.usize(..=first_body.unwrap_or(0)));
        writer.block(*id, outer_width, |writer| {
            for (index, node) in nodes.iter().enumerate() {
                if block_info_at == Some(index) {
                    self.block_info(&nodes[index..], writer);
                }
                match node {
                    Node::Define(_) | Node::Block { id: BLOCKINFO, .. } => {}
                    Node::Block { .. } => self.block(node, 8, writer),
                    Node::Record { .. } => self.record(node, &mut abbrevs, writer),
                }
            }
        });
    }

    /// Shares abbreviations for some of the records that are still to come.
    fn block_info(&mut self, later: &[Node], writer: &mut Writer) {
        super::bits::visit(later, MODULE, &mut |parent, node| {
            let odds = if matches!(node, Node::Record { blob: Some(_), .. }) { 2 } else { 20 };
            let is_wanted = matches!(node, Node::Record { .. }) && self.shared.len() < 100 && self.rng.u8(..odds) == 0;
            if is_wanted && ![BLOCKINFO, MODULE].contains(&parent) && parent != 23 {
                let ops = self.abbrev_for(node);
                self.shared.push((parent, ops));
            }
        });
        writer.block(BLOCKINFO, 8, |writer| {
            for (block, ops) in &self.shared {
                writer.nodes(&[super::bits::record(SET_BLOCK_ID, &[*block])], 8);
                writer.define(ops);
            }
        });
    }

    fn record(&mut self, node: &Node, abbrevs: &mut Vec<Vec<Op>>, writer: &mut Writer) {
        let Node::Record { code, operands, blob, .. } = node else { return };
        let values = [&[*code], operands.as_slice()].concat();
        let fitting = |abbrevs: &[Vec<Op>]| abbrevs.iter().position(|ops| fits(ops, &values, blob.is_some()));
        let has_room = abbrevs.len() < MOST_ABBREVS;
        if has_room && self.has_ill_formed && self.rng.u8(..50) == 0 {
            abbrevs.push(vec![Op::Array, Op::Literal(1), Op::Blob]);
            writer.define(&abbrevs[abbrevs.len() - 1]);
        }
        if fitting(abbrevs).is_none() && (blob.is_some() || has_room && self.rng.bool()) {
            abbrevs.push(self.abbrev_for(node));
            writer.define(&abbrevs[abbrevs.len() - 1]);
        }
        match fitting(abbrevs) {
            Some(index) => write_abbreviated(index, &abbrevs[index], &values, blob.as_deref(), writer),
            None => writer.nodes(std::slice::from_ref(node), 8),
        }
    }

    fn abbrev_for(&mut self, node: &Node) -> Vec<Op> {
        let Node::Record { code, operands, blob, .. } = node else { unreachable!() };
        let scalars = match blob {
            Some(_) => operands.len(),
            None => operands.len().min(self.rng.usize(..24)),
        };
        let (head, rest) = operands.split_at(scalars);
        let mut ops: Vec<Op> = [code].into_iter().chain(head).map(|&value| self.field_for(value)).collect();
        if blob.is_some() || rest.iter().all(|&value| value < 256) && self.rng.u8(..4) == 0 {
            ops.push(Op::Blob);
        } else if !rest.is_empty() || self.rng.u8(..4) == 0 {
            ops.extend([Op::Array, self.element_for(rest)]);
        }
        ops
    }

    fn field_for(&mut self, value: u64) -> Op {
        match self.rng.u8(..3) {
            0 if value == 0 && self.rng.bool() => [Op::Fixed(0), Op::Vbr(0)][self.rng.usize(..2)],
            0 => Op::Literal(value),
            _ => self.element_for(&[value]),
        }
    }

    fn element_for(&mut self, values: &[u64]) -> Op {
        let width = u64::from(values.iter().max().unwrap_or(&0).max(&1).ilog2() + 1);
        match self.rng.u8(..3) {
            0 if values.iter().all(|&value| holds(Op::Char6, value)) => Op::Char6,
            1 if width <= 32 => Op::Fixed(width),
            _ => Op::Vbr(self.rng.u64(2..=32)),
        }
    }
}

fn holds(op: Op, value: u64) -> bool {
    match op {
        Op::Literal(literal) => value == literal,
        Op::Fixed(width) => value >> width == 0,
        Op::Vbr(width) => width > 0 || value == 0,
        Op::Char6 => CHAR6.iter().any(|&character| u64::from(character) == value),
        Op::Array | Op::Blob => false,
    }
}

fn scalar_count(ops: &[Op]) -> usize {
    ops.iter().take_while(|op| !matches!(op, Op::Array | Op::Blob)).count()
}

fn fits(ops: &[Op], values: &[u64], has_blob: bool) -> bool {
    let (scalars, tail) = ops.split_at(scalar_count(ops));
    let Some((head, rest)) = values.split_at_checked(scalars.len()) else { return false };
    let tail_fits = match tail {
        [Op::Blob] if has_blob => rest.is_empty(),
        [Op::Blob] => rest.iter().all(|&value| value < 256),
        [Op::Array, element] => !has_blob && rest.iter().all(|&value| holds(*element, value)),
        [] => !has_blob && rest.is_empty(),
        _ => false,
    };
    tail_fits && scalars.iter().zip(head).all(|(&op, &value)| holds(op, value))
}

fn write_abbreviated(index: usize, ops: &[Op], values: &[u64], blob: Option<&[u8]>, writer: &mut Writer) {
    let scalar = |writer: &mut Writer, op: Op, value: u64| match op {
        Op::Fixed(width) => writer.fixed(value, width),
        Op::Vbr(width @ 1..) => writer.vbr(value, width),
        Op::Char6 => writer.fixed(CHAR6.iter().position(|&character| u64::from(character) == value).unwrap() as u64, 6),
        _ => {}
    };
    let (scalars, tail) = ops.split_at(scalar_count(ops));
    let (head, rest) = values.split_at(scalars.len());
    writer.fixed(4 + index as u64, 8);
    scalars.iter().zip(head).for_each(|(&op, &value)| scalar(writer, op, value));
    match tail {
        [Op::Array, element] => {
            writer.vbr(rest.len() as u64, 6);
            rest.iter().for_each(|&value| scalar(writer, *element, value));
        }
        [Op::Blob] => writer.blob(&blob.map_or_else(|| rest.iter().map(|&byte| byte as u8).collect(), <[u8]>::to_vec)),
        _ => {}
    }
}
