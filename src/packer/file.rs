//! Turns a file into lines of a script. Whatever is not understood is kept as it is.

use memchr::memmem;

use super::builder::Builder;
use super::module;
use super::text::{self, KeyedText, Source, SpeltList};
use crate::base::error::{Error, Result};
use crate::bitstream::Stream;
use crate::container::{self, Container, Hash, Part, ProgramPart, Tag};
use crate::module::Module;
use crate::pack::limits::MAX_WORDS;
use crate::pack::play::{Player, SIGNINGS, numbers};
use crate::pack::script::{Action, Head};

/// What is kept free for the lines that frame the rest of a block.
const MOST_MODULE_WORDS: usize = MAX_WORDS / 4 * 3;

#[derive(Default)]
pub(super) struct Transcriber {
    pub builder: Builder,
    pub modelled_modules: usize,
    /// Why each of the other modules is kept as bytes.
    pub plain_modules: Vec<Error>,
}

impl Transcriber {
    pub fn file(&mut self, bytes: &[u8]) {
        self.builder.bare_line(Head::new(Action::File, 0));
        let Some(Source { text, order, lists }) = Source::open(bytes) else { return self.binary(bytes) };
        let mut done = 0;
        for SpeltList { place, layout, bytes } in lists {
            if self.has_room() {
                self.text(&text[done..place.start]);
                self.builder.text_line(Head::new(Action::Numbers, 0), &numbers::store(&layout));
                self.binary(&bytes);
                self.builder.bare_line(Head::new(Action::EndNumbers, 0));
                done = place.end;
            }
        }
        self.text(&text[done..]);
        if let Some(code) = numbers::ORDERS.iter().position(|&listed| order == Some(listed)) {
            self.builder.bare_line(Head::new(Action::Utf16, code as u32));
        }
    }

    fn text(&mut self, text: &[u8]) {
        let mut done = 0;
        for KeyedText { end, key, with_zeros } in text::keyed(text) {
            if !self.has_room() {
                break;
            }
            self.builder.text_line(Head::new(Action::Key, 0), key);
            self.builder.text_line(Head::new(Action::Keyed, 0), &with_zeros);
            done = end;
        }
        self.containers_within(&text[done..]);
    }

    fn has_room(&self) -> bool {
        self.builder.script.counts().words() < MOST_MODULE_WORDS
    }

    fn binary(&mut self, bytes: &[u8]) {
        if Stream::starts(bytes) {
            return self.bitcode(bytes);
        }
        let Ok(program) = ProgramPart::open(bytes) else { return self.containers_within(bytes) };
        let (header, rest) = bytes.split_at(program.bitcode_offset());
        self.builder.bytes(header);
        self.bitcode(rest);
    }

    pub fn plain_file(&mut self, bytes: &[u8]) {
        self.builder.bare_line(Head::new(Action::File, 0));
        self.builder.bytes(bytes);
    }

    /// A container can be anywhere: in an engine's blob, an executable or a PDB.
    fn containers_within(&mut self, bytes: &[u8]) {
        let mut done = 0;
        for start in memmem::find_iter(bytes, container::MAGIC) {
            if start >= done
                && self.has_room()
                && let Some(container) = Container::open(&bytes[start..]).ok().filter(Container::is_gapless)
            {
                self.builder.bytes(&bytes[done..start]);
                self.container(&container);
                done = start + container.size();
            }
        }
        self.builder.bytes(&bytes[done..]);
    }

    fn container(&mut self, container: &Container) {
        let mut header = container.identity();
        let signing = SIGNINGS.iter().position(|&signing| container.signing() == Some(signing));
        if signing.is_some() {
            header[container::DIGEST].fill(0);
        }
        let head = Head::new(Action::Container, signing.unwrap_or(SIGNINGS.len()) as u32);
        self.builder.text_line(Head { layout: container.parts.len() as u32, ..head }, &header);

        let program = container.find(Tag::PROGRAM).and_then(|part| usual_program(&part));
        let hash = program.map(|program| container::hash_of(program.bitcode));
        for part in &container.parts {
            let code = u32::from_le_bytes(part.tag.0);
            match usual_program(part) {
                Some(program) => {
                    self.builder.text_line(Head::new(Action::Program, code), &program.sizeless_header());
                    self.bitcode(program.bitcode);
                }
                None => self.part(Head::new(Action::Part, code), part.data, hash),
            }
        }
        self.builder.bare_line(Head::new(Action::EndContainer, 0));
    }

    /// HASH holds the program's hash, and ILDN spells it out.
    fn part(&mut self, head: Head, data: &[u8], hash: Option<Hash>) {
        let find =
            |action: Action, needle: &[u8]| memmem::find(data, needle).map(|start| (action, start, needle.len()));
        let found = hash.and_then(|hash| {
            find(Action::Hash, &hash).or_else(|| find(Action::HashText, container::hash_text(hash).as_bytes()))
        });
        let Some((action, start, length)) = found else { return self.builder.text_line(head, data) };
        self.builder.text_line(head, &data[..start]);
        self.builder.bare_line(Head::new(action, 0));
        self.builder.bytes(&data[start + length..]);
    }

    fn bitcode(&mut self, bytes: &[u8]) {
        let modelled = Module::scan(bytes).and_then(|module| {
            self.try_module(bytes, &module, true).or_else(|_| self.try_module(bytes, &module, false))
        });
        match modelled {
            Ok(()) => self.modelled_modules += 1,
            Err(why) => {
                self.plain_modules.push(why);
                self.builder.bytes(bytes);
            }
        }
    }

    /// Adds nothing unless the lines give `bytes` again.
    fn try_module(&mut self, bytes: &[u8], module: &Module, pools: bool) -> Result<()> {
        let (mark, start) = (self.builder.mark(), Stream::start_in(bytes));
        self.builder.bytes(&bytes[..start]);
        let tried = module::transcribe(&mut self.builder, module, pools, MOST_MODULE_WORDS).and_then(|end| {
            self.builder.bytes(&bytes[start + end..]);
            let script = &self.builder.script;
            let played = Player::new(&script.book)
                .play(&script.excerpt(&script.book, mark.counts.lines..script.lines.len()), bytes.len());
            let differs = || Error::unsupported("the module spells something in an unusual way");
            played.ok().filter(|played| played == bytes).map(drop).ok_or_else(differs)
        });
        tried.inspect_err(|_| self.builder.go_back(mark))
    }
}

/// A part that holds a program, and whose header says nothing that its size does not.
fn usual_program<'a>(part: &Part<'a>) -> Option<ProgramPart<'a>> {
    ProgramPart::open(part.data).ok().filter(|program| program.is_usual(part.data.len()))
}
