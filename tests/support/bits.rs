//! A plain reader and writer of LLVM's bitstream that share nothing with dxtrim's, and that show abbreviations.

use bitstream_reader::{BitBuffer, BitStream, LittleEndian};

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Record { code: u64, operands: Vec<u64>, blob: Option<Vec<u8>>, abbrev: Option<Vec<Op>> },
    Define(Vec<Op>),
    Block { id: u64, nodes: Vec<Node> },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Literal(u64),
    Fixed(u64),
    Vbr(u64),
    Array,
    Char6,
    Blob,
}

pub fn record(code: u64, operands: &[u64]) -> Node {
    Node::Record { code, operands: operands.to_vec(), blob: None, abbrev: None }
}

/// The nodes of the first block with this ID, at any depth.
pub fn block_mut(nodes: &mut [Node], wanted: u64) -> Option<&mut Vec<Node>> {
    nodes.iter_mut().find_map(|node| match node {
        Node::Block { id, nodes } => {
            if *id == wanted {
                Some(nodes)
            } else {
                block_mut(nodes, wanted)
            }
        }
        _ => None,
    })
}

/// Calls `see` with every node and the ID of the block that it is in.
pub fn visit<'n>(nodes: &'n [Node], parent: u64, see: &mut impl FnMut(u64, &'n Node)) {
    for node in nodes {
        see(parent, node);
        if let Node::Block { id, nodes } = node {
            visit(nodes, *id, see);
        }
    }
}

/// Reads valid bitcode, with or without a wrapper.
pub fn read(file: &[u8]) -> Vec<Node> {
    let start = if file.starts_with(b"BC") { 4 } else { 24 };
    let bits = BitStream::new(BitBuffer::new(file[start..].to_vec(), LittleEndian));
    let mut reader = Reader { bits, shared: Vec::new() };
    let mut nodes = Vec::new();
    while reader.bits.bits_left() > 64 && reader.fixed(2) == 1 {
        nodes.push(reader.block());
    }
    nodes
}

struct Reader {
    bits: BitStream<LittleEndian>,
    shared: Vec<(u64, Vec<Op>)>,
}

impl Reader {
    fn fixed(&mut self, width: u64) -> u64 {
        self.bits.read_int(width as usize).unwrap()
    }

    fn vbr(&mut self, width: u64) -> u64 {
        if width == 0 {
            return 0;
        }
        let low = self.fixed(width - 1);
        if self.fixed(1) == 1 { low | self.vbr(width) << (width - 1) } else { low }
    }

    fn align(&mut self) {
        self.bits.set_pos(self.bits.pos().next_multiple_of(32)).unwrap();
    }

    fn block(&mut self) -> Node {
        let (id, width) = (self.vbr(8), self.vbr(4));
        self.align();
        let end = self.fixed(32) as usize * 32 + self.bits.pos();
        let mut abbrevs: Vec<Vec<Op>> =
            self.shared.iter().filter(|(of, _)| *of == id).map(|(_, ops)| ops.clone()).collect();
        let (mut nodes, mut served) = (Vec::new(), 0);
        loop {
            nodes.push(match self.fixed(width) {
                0 => break,
                1 => self.block(),
                2 => {
                    let ops: Vec<Op> = (0..self.vbr(5)).map(|_| self.op()).collect();
                    if id == 0 {
                        self.shared.push((served, ops.clone()))
                    } else {
                        abbrevs.push(ops.clone())
                    }
                    Node::Define(ops)
                }
                3 => {
                    let code = self.vbr(6);
                    let operands: Vec<u64> = (0..self.vbr(6)).map(|_| self.vbr(6)).collect();
                    served = operands.first().copied().unwrap_or(0);
                    record(code, &operands)
                }
                other => self.abbreviated(&abbrevs[other as usize - 4]),
            });
        }
        self.align();
        assert_eq!(self.bits.pos(), end, "block {id} has the wrong length");
        Node::Block { id, nodes }
    }

    fn op(&mut self) -> Op {
        if self.fixed(1) == 1 {
            return Op::Literal(self.vbr(8));
        }
        match self.fixed(3) {
            1 => Op::Fixed(self.vbr(5)),
            2 => Op::Vbr(self.vbr(5)),
            3 => Op::Array,
            4 => Op::Char6,
            _ => Op::Blob,
        }
    }

    fn scalar(&mut self, op: Op) -> u64 {
        match op {
            Op::Literal(value) => value,
            Op::Fixed(width) => self.fixed(width),
            Op::Vbr(width) => self.vbr(width),
            _ => b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[self.fixed(6) as usize].into(),
        }
    }

    fn abbreviated(&mut self, ops: &[Op]) -> Node {
        let (mut values, mut blob) = (Vec::new(), None);
        for (index, &op) in ops.iter().enumerate() {
            match op {
                Op::Array => {
                    (0..self.vbr(6)).for_each(|_| values.push(self.scalar(ops[index + 1])));
                    break;
                }
                Op::Blob => {
                    let length = self.vbr(6);
                    self.align();
                    blob = Some((0..length).map(|_| self.fixed(8) as u8).collect());
                    self.align();
                }
                _ => values.push(self.scalar(op)),
            }
        }
        Node::Record { code: values.remove(0), operands: values, blob, abbrev: Some(ops.to_vec()) }
    }
}

/// Writes the records unabbreviated, but for blobs, and without BLOCKINFO.
pub fn write(nodes: &[Node]) -> Vec<u8> {
    let mut writer = Writer::new();
    writer.nodes(nodes, 2);
    writer.bytes
}

pub struct Writer {
    pub bytes: Vec<u8>,
    bit: usize,
}

impl Writer {
    pub fn new() -> Self {
        Self { bytes: b"BC\xc0\xde".to_vec(), bit: 32 }
    }

    pub fn fixed(&mut self, value: u64, width: u64) {
        self.bytes.resize((self.bit + width as usize).div_ceil(8), 0);
        for place in 0..width {
            self.bytes[self.bit / 8] |= ((value >> place & 1) as u8) << (self.bit % 8);
            self.bit += 1;
        }
    }

    pub fn vbr(&mut self, value: u64, width: u64) {
        let rest = value >> (width - 1);
        self.fixed(value, width - 1);
        self.fixed((rest != 0).into(), 1);
        if rest != 0 {
            self.vbr(rest, width);
        }
    }

    fn align(&mut self) {
        self.fixed(0, (self.bit.next_multiple_of(32) - self.bit) as u64);
    }

    pub fn blob(&mut self, bytes: &[u8]) {
        self.vbr(bytes.len() as u64, 6);
        self.align();
        bytes.iter().for_each(|&byte| self.fixed(byte.into(), 8));
        self.align();
    }

    /// Writes a block whose abbreviation IDs are 8 bits wide.
    pub fn block(&mut self, id: u64, outer_width: u64, contents: impl FnOnce(&mut Self)) {
        self.fixed(1, outer_width);
        self.vbr(id, 8);
        self.vbr(8, 4);
        self.align();
        self.fixed(0, 32);
        let start = self.bytes.len();
        contents(self);
        self.fixed(0, 8);
        self.align();
        let words = (self.bytes.len() - start) as u32 / 4;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }

    pub fn define(&mut self, ops: &[Op]) {
        self.fixed(2, 8);
        self.vbr(ops.len() as u64, 5);
        for op in ops {
            let (encoding, argument) = match *op {
                Op::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value, 8);
                    continue;
                }
                Op::Fixed(width) => (1, Some(width)),
                Op::Vbr(width) => (2, Some(width)),
                Op::Array => (3, None),
                Op::Char6 => (4, None),
                Op::Blob => (5, None),
            };
            self.fixed(encoding << 1, 4);
            argument.into_iter().for_each(|width| self.vbr(width, 5));
        }
    }

    pub fn nodes(&mut self, nodes: &[Node], width: u64) {
        let mut next_abbrev = 4;
        for node in nodes {
            match node {
                Node::Define(_) | Node::Block { id: 0, .. } => {}
                Node::Block { id, nodes } => self.block(*id, width, |writer| writer.nodes(nodes, 8)),
                Node::Record { code, operands, blob: None, .. } => {
                    self.fixed(3, width);
                    [*code, operands.len() as u64].iter().chain(operands).for_each(|&value| self.vbr(value, 6));
                }
                Node::Record { code, operands, blob: Some(blob), .. } => {
                    self.define(&[vec![Op::Literal(*code)], vec![Op::Vbr(6); operands.len()], vec![Op::Blob]].concat());
                    self.fixed(next_abbrev, width);
                    next_abbrev += 1;
                    operands.iter().for_each(|&value| self.vbr(value, 6));
                    self.blob(blob);
                }
            }
        }
    }
}
