//! The same module in another legal encoding trims to the same records.

use crate::support::bits::{self, Node};
use crate::support::{container, good_cases, scramble};
use dxtrim::{Options, Strip};

const MODULE: u64 = 8;
const FUNCTION: u64 = 12;
const MODULE_HASH: u64 = 17;

/// Each record's block, code and operands, with a blob as its bytes.
fn records(bitcode: &[u8]) -> Vec<(u64, u64, Vec<u64>)> {
    let mut found = Vec::new();
    bits::visit(&bits::read(bitcode), 0, &mut |block, node| {
        // BLOCKINFO is part of the encoding, and the hash is one of the bits.
        if let Node::Record { code, operands, blob, .. } = node
            && block != 0
            && (block, *code) != (MODULE, MODULE_HASH)
        {
            let bytes = blob.iter().flatten().map(|&byte| u64::from(byte));
            found.push((block, *code, operands.iter().copied().chain(bytes).collect()));
        }
    });
    found
}

/// The program of `input` after a trim, with `bitcode` in the place of its own.
fn trimmed_with(input: &[u8], bitcode: &[u8], options: &Options) -> Vec<u8> {
    let input = match input.starts_with(b"DXBC") {
        true => {
            let program = container::with_bitcode(&container::part(input, b"DXIL").unwrap(), bitcode);
            container::with_part(input, b"DXIL", &program)
        }
        false => bitcode.to_vec(),
    };
    container::modules(&dxtrim::trim(&input, options).unwrap().bytes).remove(0)
}

#[test]
fn random_abbreviations_change_no_record() {
    for (case, number) in good_cases().zip(0..) {
        let program = container::modules(&case.input).remove(0);
        for round in 0..4 {
            let seed = 4 * number + round;
            let mut options = case.options();
            options.compact = round == 3;
            options.strip.extend([Strip::Names, Strip::Debug].iter().filter(|_| round == 2));
            let scrambled = scramble::write(&bits::read(&program), seed);
            assert!(records(&scrambled) == records(&program), "{} is scrambled wrongly by seed {seed}", case.name);

            let [expected, found] =
                [&program, &scrambled].map(|bitcode| records(&trimmed_with(&case.input, bitcode, &options)));
            let difference = expected.iter().zip(&found).find(|(expected, found)| expected != found);
            assert_eq!((difference, expected.len()), (None, found.len()), "{} with seed {seed}", case.name);
        }
    }
}

/// Gives instructions the layouts from before LLVM 3.7, which DXC and LLVM still read. Returns how many.
fn make_older(nodes: &mut [Node], block: u64) -> usize {
    const EXPLICIT_TYPE: u64 = 1 << 15;
    let mut changed = 0;
    for node in nodes {
        let (code, operands) = match node {
            Node::Block { id, nodes } => {
                changed += make_older(nodes, *id);
                continue;
            }
            Node::Record { code, operands, .. } if block == FUNCTION => (code, operands),
            _ => continue,
        };
        // These lengths are those without a forward reference, whose type would follow it.
        (*code, *operands) = match (*code, operands.as_slice()) {
            (28, all) => (9, all.to_vec()),
            (29, all @ [_, _, _]) => (5, all.to_vec()),
            (44, all @ [_, _, _, _]) => (24, all.to_vec()),
            (46, all) if all.len() == 8 => (37, all.to_vec()),
            (43, [is_inbounds, _, rest @ ..]) => (if *is_inbounds == 1 { 30 } else { 4 }, rest.to_vec()),
            (20, &[pointer, _, alignment, volatile]) => (20, vec![pointer, alignment, volatile]),
            (34, [attributes, flags, _, rest @ ..]) => (34, [&[*attributes, flags & !EXPLICIT_TYPE], rest].concat()),
            _ => continue,
        };
        changed += 1;
    }
    changed
}

#[test]
fn older_instruction_layouts_are_renumbered_like_today_s() {
    let mut changed = 0;
    for case in good_cases().filter(|case| case.name.starts_with("dxil")) {
        let program = container::modules(&case.input).remove(0);
        let mut older = bits::read(&program);
        changed += make_older(&mut older, 0);
        let mut expected = bits::read(&trimmed_with(&case.input, &program, &case.options()));
        make_older(&mut expected, 0);

        let found = trimmed_with(&case.input, &bits::write(&older), &case.options());
        assert!(records(&found) == records(&bits::write(&expected)), "{}", case.name);
    }
    assert!(changed > 500, "{changed}");
}
