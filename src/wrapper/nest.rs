//! Follows wrappers into one another, down to the shaders, and builds them again from the inside out.

use foldhash::HashMap;

use super::{Contents, FORMATS, Format, Member, Name, Opened, Wrapper, starts_bare};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::options::Sources;

/// A wrapper and all that is in it. It borrows nothing, so each method is given the bytes that were opened.
pub(crate) struct Nest {
    wrapper: Box<dyn Wrapper>,
    members: Vec<(Contents, Inside)>,
}

enum Inside {
    Shader {
        name: String,
    },
    Wrapper {
        name: String,
        nest: Nest,
    },
    /// Such as SPIR-V.
    Other,
}

impl Nest {
    /// `None` unless the file holds a shader, for whatever back end.
    pub fn open(file: &[u8], sources: Sources) -> Result<Option<Self>> {
        Opener { sources, uses: HashMap::default(), count: 0 }.open(file, "", &FORMATS)
    }

    /// Shows `see` the name and bytes of each container or module, in order.
    pub fn each_shader<'n>(&'n self, file: &'n [u8], see: &mut impl FnMut(&'n str, &'n [u8])) {
        for (contents, inside) in &self.members {
            match inside {
                Inside::Shader { name } => see(name, contents.bytes(file)),
                Inside::Wrapper { nest, .. } => nest.each_shader(contents.bytes(file), see),
                Inside::Other => {}
            }
        }
    }

    /// Takes one of `shaders` for each of its own. `None` if they are all as they were.
    pub fn rebuild(&self, file: &[u8], shaders: &mut dyn Iterator<Item = &[u8]>) -> Result<Option<Vec<u8>>> {
        let mut new = Vec::with_capacity(self.members.len());
        for (contents, inside) in &self.members {
            let old = contents.bytes(file);
            new.push(match inside {
                Inside::Shader { .. } => shaders.next().filter(|&new| new != old).map(<[u8]>::to_vec),
                Inside::Wrapper { name, nest } => nest.rebuild(old, shaders).map_err(|error| naming(name, error))?,
                Inside::Other => None,
            });
        }
        new.iter().any(Option::is_some).then(|| self.wrapper.rebuild(file, &new)).transpose()
    }
}

impl Contents {
    fn bytes<'c>(&'c self, file: &'c [u8]) -> &'c [u8] {
        match self {
            Self::Within(range) => &file[range.clone()],
            Self::Decoded(bytes) => bytes,
        }
    }
}

struct Opener {
    sources: Sources,
    /// How many shaders have had each name.
    uses: HashMap<String, usize>,
    count: usize,
}

impl Opener {
    fn open(&mut self, file: &[u8], name: &str, mut formats: &[Format]) -> Result<Option<Nest>> {
        while let Some(format) = formats.split_off_first() {
            if (format.may_start)(&file[..file.len().min(limits::START_SIZE)], Sources::All)
                && let Some(opened) = (format.open)(file, self.sources).map_err(|error| naming(name, error))?
            {
                let nest = self.descend(file, name, opened, formats)?;
                if format.is_shader() || nest.members.iter().any(|(_, inside)| !matches!(inside, Inside::Other)) {
                    return Ok(Some(nest));
                }
            }
        }
        Ok(None)
    }

    fn descend(&mut self, file: &[u8], outer: &str, opened: Opened, formats: &[Format]) -> Result<Nest> {
        self.count = limits::MEMBERS.check(self.count + opened.members.len())?;
        let mut members = Vec::with_capacity(opened.members.len());
        for Member { name, contents } in opened.members {
            let name = match (name, outer) {
                (Name::Own(own), "") => own,
                (Name::Own(own), _) => format!("{outer}:{own}"),
                (Name::Fallback(fallback), "") => fallback.to_owned(),
                (Name::Fallback(_), _) => outer.to_owned(),
            };
            let inside = match contents.bytes(file) {
                bytes if starts_bare(bytes) => Inside::Shader { name: self.unique(name) },
                bytes => self.open(bytes, &name, formats)?.map_or(Inside::Other, |nest| Inside::Wrapper { name, nest }),
            };
            members.push((contents, inside));
        }
        Ok(Nest { wrapper: opened.wrapper, members })
    }

    /// Arrays in two functions can have one name.
    fn unique(&mut self, name: String) -> String {
        let uses = self.uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        if *uses == 1 { name } else { format!("{name}#{uses}") }
    }
}

fn naming(name: &str, error: Error) -> Error {
    if name.is_empty() { error } else { error.within(name) }
}
