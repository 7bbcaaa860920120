//! The first phase: takes an input apart. Nothing here depends on the options, so any number of jobs can share it.

use std::sync::OnceLock;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::threads::Threads;
use crate::bitstream::Stream;
use crate::container::{Container, Part, ProgramPart, Signing, Tag};
use crate::dxil::subobjects::Directory;
use crate::dxil::{self, Dxil, RuntimeData};
use crate::live::{self, Interface, Selection};
use crate::module::Module;
use crate::names::NameCheck;
use crate::schema::ValueId;

pub(crate) enum Opened<'a> {
    WithProgram(Box<Input<'a>>),
    /// Such as fxc's output, or a root signature.
    WithoutProgram(Container<'a>),
}

/// Opens a container, a bare program part or bare bitcode.
///
/// With `ahead`, a job is likely to rewrite the copies of the program, so they are read meanwhile.
pub(crate) fn open(bytes: &[u8], ahead: Threads) -> Result<Opened<'_>> {
    let input = match Container::starts(bytes).then(|| Container::open(bytes)).transpose()? {
        Some(container) => match container.find(Tag::PROGRAM) {
            Some(part) => Input::in_container(bytes, container, part, ahead)?,
            None => return Ok(Opened::WithoutProgram(container)),
        },
        None => Input::new(bytes, None, Program::bare(bytes)?, RuntimeData::Absent)?,
    };
    Ok(Opened::WithProgram(Box::new(input)))
}

pub(crate) struct Input<'a> {
    pub bytes: &'a [u8],
    pub container: Option<Container<'a>>,
    pub program: Program<'a>,
    pub runtime_data: RuntimeData<'a>,
    pub interface: Interface,
    /// Many jobs need none of these, so they are worked out on request.
    reflection: OnceLock<Result<Program<'a>>>,
    debug: OnceLock<Result<Program<'a>>>,
    signing: OnceLock<Option<Signing>>,
}

impl<'a> Input<'a> {
    fn in_container(bytes: &'a [u8], container: Container<'a>, part: Part<'a>, ahead: Threads) -> Result<Self> {
        let reflection = container.find(Tag::REFLECTION).filter(|copy| copy.is_copy() && ahead.worth(bytes.len()));
        let others = || {
            let runtime_data = RuntimeData::open(container.part(Tag::RUNTIME_DATA), part.data.len());
            (runtime_data, reflection.map(Program::in_part))
        };
        let (program, (runtime_data, reflection)) = ahead.join(bytes.len(), || Program::in_part(part), others);
        let mut input = Self::new(bytes, Some(container), program?, runtime_data)?;
        input.reflection = reflection.map_or_else(OnceLock::new, OnceLock::from);
        Ok(input)
    }

    fn new(
        bytes: &'a [u8],
        container: Option<Container<'a>>,
        program: Program<'a>,
        runtime_data: RuntimeData<'a>,
    ) -> Result<Self> {
        let module = &program.module;
        let interface = match &program.kind {
            Kind::Finished(dxil) => dxil.interface(module, runtime_data.readable())?,
            Kind::FrontEnd { entries } => Interface::of_front_end(module, entries.clone())?,
            Kind::HighLevel | Kind::Plain => Interface::of_plain(module),
        };
        let (reflection, debug, signing) = Default::default();
        Ok(Self { bytes, container, program, runtime_data, interface, reflection, debug, signing })
    }

    /// Empty outside a container.
    pub fn parts(&self) -> &[Part<'a>] {
        self.container.as_ref().map_or(&[], |container| &container.parts)
    }

    pub fn part(&self, tag: Tag) -> Option<&'a [u8]> {
        self.container.as_ref()?.part(tag)
    }

    /// The module in one of [`Self::parts`], if that is another copy of the program.
    pub fn copy_in(&self, part: Part<'a>) -> Result<Option<&Program<'a>>> {
        let parsed = match part.tag {
            _ if !part.is_copy() => return Ok(None),
            Tag::REFLECTION => &self.reflection,
            _ => &self.debug,
        };
        parsed.get_or_init(|| Program::in_part(part)).as_ref().map(Some).map_err(Error::clone)
    }

    /// `None` unless this is finished DXIL with an RDAT that could be read.
    pub fn directory(&self, selection: &Selection) -> Option<Directory<'_>> {
        let rdat = self.runtime_data.readable().filter(|_| self.program.dxil().is_some())?;
        Some(Directory::new(&self.program.module, rdat, selection))
    }

    /// Fails if a name has matched nothing, but may be that of a subobject that cannot be read.
    pub fn check_all_names_are_known(&self, names: &NameCheck) -> Result<()> {
        if names.is_satisfied() { Ok(()) } else { self.runtime_data.required().map(drop) }
    }

    /// The class of a container's digest. A wrong digest is an error: the container was damaged after it was signed.
    pub fn signing(&self) -> Result<Signing> {
        let detect = || self.container.as_ref().map_or(Some(Signing::Unsigned), Container::signing);
        self.signing.get_or_init(detect).ok_or_else(Error::wrong_digest)
    }
}

/// A module, with what it is and where.
pub(crate) struct Program<'a> {
    pub module: Module<'a>,
    pub kind: Kind,
    pub bitcode: &'a [u8],
    /// `None` for bare bitcode.
    pub header: Option<ProgramPart<'a>>,
    origin: Origin,
}

/// How far a module is on its way to being a shader.
pub(crate) enum Kind {
    /// DXIL: a finished shader or a library.
    Finished(Dxil),
    /// HLSL from clang, before the back end.
    FrontEnd { entries: Vec<ValueId> },
    /// The output of `dxc -fcgl`.
    HighLevel,
    /// No shader at all.
    Plain,
}

/// Where some bytes are in the file.
#[derive(Clone, Copy, Default)]
struct Origin {
    part: Option<Tag>,
    offset: usize,
}

impl Origin {
    fn after(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// An error about the program as a whole, such as a name that it lacks, has no place.
    fn locate(self, error: Error) -> Error {
        match self.part {
            Some(tag) if error.offset().is_some() || tag != Tag::PROGRAM => error.after(self.offset).in_part(tag),
            _ => error.after(self.offset),
        }
    }
}

impl<'a> Program<'a> {
    pub fn in_part(part: Part<'a>) -> Result<Self> {
        Self::after_header(part.data, Origin { part: Some(part.tag), offset: part.offset })
    }

    fn bare(bytes: &'a [u8]) -> Result<Self> {
        match Stream::starts(bytes) {
            true => Self::scan(bytes, None, Origin::default()),
            false => Self::after_header(bytes, Origin::default()),
        }
    }

    fn after_header(bytes: &'a [u8], origin: Origin) -> Result<Self> {
        let header = ProgramPart::open(bytes).map_err(|error| origin.locate(error))?;
        Self::scan(header.bitcode, Some(header), origin.after(header.bitcode_offset()))
    }

    fn scan(bitcode: &'a [u8], header: Option<ProgramPart<'a>>, origin: Origin) -> Result<Self> {
        let origin = origin.after(Stream::start_in(bitcode));
        let module = Module::scan(bitcode).map_err(|error| origin.locate(error))?;
        let kind = Kind::of(&module).map_err(|error| origin.locate(error))?;
        Ok(Self { module, kind, bitcode, header, origin })
    }

    /// The part that it is in. A bare program has the tag that it would have in a container.
    pub fn tag(&self) -> Tag {
        self.origin.part.unwrap_or(Tag::PROGRAM)
    }

    pub fn dxil(&self) -> Option<&Dxil> {
        if let Kind::Finished(dxil) = &self.kind { Some(dxil) } else { None }
    }

    /// Runs one job on the module, and gives an error from it its part and its offset in the file.
    pub fn work<T>(&self, job: impl FnOnce() -> Result<T>) -> Result<T> {
        self.module.effort.renew();
        job().map_err(|error| match (error.kind(), self.module.check_known()) {
            // What follows unknown content may only look damaged.
            (ErrorKind::Malformed, Err(unknown)) => self.origin.locate(unknown),
            _ => self.origin.locate(error),
        })
    }
}

impl Kind {
    fn of(module: &Module) -> Result<Self> {
        Ok(if let Some(dxil) = Dxil::read(module)? {
            Self::Finished(dxil)
        } else if dxil::is_high_level(module) {
            Self::HighLevel
        } else if let Some(entries) = live::front_end_entries(module)? {
            Self::FrontEnd { entries }
        } else {
            Self::Plain
        })
    }
}
