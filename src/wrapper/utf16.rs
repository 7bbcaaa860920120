//! Source that is saved as UTF-16, with a byte-order mark. Its one member is the same text as UTF-8.

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use super::{Contents, Format, Member, Name, Opened, Wrapper, c};
use crate::base::error::Result;
use crate::base::options::Sources;

pub(super) const FORMAT: Format = Format { may_start, open: |file, _| Ok(open(file)), magic_numbers: &[] };

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    LittleEndian,
    BigEndian,
}

/// The text with its mark. `None` unless the file is UTF-16 that encodes to the same bytes again.
pub(crate) fn decode(file: &[u8]) -> Option<(Order, String)> {
    let encoding = encoding_of(file)?;
    let text = encoding.decode_without_bom_handling_and_without_replacement(file)?;
    Some((if encoding == UTF_16BE { Order::BigEndian } else { Order::LittleEndian }, text.into_owned()))
}

pub(crate) fn encode(text: &[u8], order: Order) -> Vec<u8> {
    let bytes = if order == Order::BigEndian { u16::to_be_bytes } else { u16::to_le_bytes };
    String::from_utf8_lossy(text).encode_utf16().map(bytes).collect::<Vec<_>>().into_flattened()
}

fn encoding_of(file: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(file).map(|(encoding, _)| encoding).filter(|&encoding| encoding != UTF_8)
}

fn may_start(start: &[u8], sources: Sources) -> bool {
    encoding_of(start).is_some_and(|encoding| (c::FORMAT.may_start)(encoding.decode(start).0.as_bytes(), sources))
}

fn open(file: &[u8]) -> Option<Opened> {
    let (order, text) = decode(file)?;
    let member = Member { name: Name::Fallback(""), contents: Contents::Decoded(text.into_bytes()) };
    Some(Opened { members: vec![member], wrapper: Box::new(order) })
}

impl Wrapper for Order {
    fn rebuild(&self, old: &[u8], new: &[Option<Vec<u8>>]) -> Result<Vec<u8>> {
        Ok(new[0].as_ref().map_or_else(|| old.to_vec(), |text| encode(text, *self)))
    }
}
