//! What a set of shaders costs in each way of storing it.

use std::io;

use foldhash::HashSet;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::api::Shader;
use crate::base::compress;
use crate::base::error::Error;
use crate::base::options::Options;
use crate::packer::{PackOptions, Packer};

/// The result of a [`StorageMeter`], in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Storage {
    /// The shaders as they were given.
    pub as_given: Stored,
    /// After a trim with [`Options::compact`].
    pub compact: Stored,
    /// After a trim with [`Options::compressible`].
    pub compressible: Stored,
    /// A pack of them as they were given, without names.
    pub pack: u64,
    /// How many have the bytes of an earlier one.
    pub duplicates: usize,
    /// What those add up to.
    pub duplicate_bytes: u64,
}

/// The compressor is Brotli at quality 5. Others give other sizes, but mostly rank the encodings alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stored {
    /// Not compressed.
    pub raw: u64,
    /// Each compressed by itself.
    pub alone: u64,
    /// Compressed end to end, about 8 MiB at a time.
    pub together: u64,
}

/// Encodes and compresses any number of shaders, on the threads of the current `rayon` pool, to see what each way costs.
///
/// ```
/// let mut meter = dxtrim::StorageMeter::new(&dxtrim::Options::default());
/// meter.add(std::fs::read("testdata/dxil/rt-narrow-6-6/input.dxil")?)?;
/// let storage = meter.finish()?;
///
/// assert!(storage.compact.raw < storage.as_given.raw && storage.pack < storage.as_given.together);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct StorageMeter {
    options: Options,
    storage: Storage,
    packer: Packer<io::Sink>,
    seen: HashSet<[u8; 32]>,
    waiting: Vec<Vec<u8>>,
    waiting_size: usize,
    count: usize,
}

impl StorageMeter {
    /// The trims have these options, but for their encoding.
    pub fn new(options: &Options) -> Self {
        Self {
            options: Options { compact: false, compressible: false, single_threaded: true, ..options.clone() },
            storage: Storage::default(),
            packer: Packer::new(io::sink(), &PackOptions::default()).expect("a sink accepts every write"),
            seen: HashSet::default(),
            waiting: Vec::new(),
            waiting_size: 0,
            count: 0,
        }
    }

    /// Like shaders should be neighbours. One that cannot be trimmed counts as it is.
    pub fn add(&mut self, shader: Vec<u8>) -> Result<(), Error> {
        const TOGETHER: usize = 8 << 20;
        if !self.seen.insert(Sha256::digest(&shader).into()) {
            self.storage.duplicates += 1;
            self.storage.duplicate_bytes += shader.len() as u64;
        }
        self.count += 1;
        self.packer.add(&format!("{:07}", self.count), shader.as_slice())?;
        self.waiting_size += shader.len();
        self.waiting.push(shader);
        if self.waiting_size >= TOGETHER {
            self.measure_waiting();
        }
        Ok(())
    }

    /// Fails only if there are more shaders than a pack can hold.
    pub fn finish(mut self) -> Result<Storage, Error> {
        self.measure_waiting();
        Ok(Storage { pack: self.packer.finish()?.size_after, ..self.storage })
    }

    fn measure_waiting(&mut self) {
        let shaders = std::mem::take(&mut self.waiting);
        self.waiting_size = 0;
        let encodings =
            [Options { compact: true, ..self.options.clone() }, Options { compressible: true, ..self.options.clone() }];
        let encode = |bytes: &Vec<u8>| {
            let shader = Shader::parse(bytes).ok();
            let trimmed = |options| Some(shader.as_ref()?.trim(options).ok()?.bytes.into_owned());
            let [compact, compressible] =
                encodings.each_ref().map(|options| trimmed(options).unwrap_or_else(|| bytes.clone()));
            (compact, compressible)
        };
        let (compact, compressible): (Vec<_>, Vec<_>) = shaders.par_iter().map(encode).unzip();
        let Storage { as_given, compact: of_compact, compressible: of_compressible, .. } = &mut self.storage;
        let sets = [(as_given, shaders), (of_compact, compact), (of_compressible, compressible)];
        sets.into_par_iter().filter(|(_, shaders)| !shaders.is_empty()).for_each(|(sum, shaders)| sum.add(&shaders));
    }
}

impl Stored {
    fn add(&mut self, shaders: &[Vec<u8>]) {
        let all = shaders.concat();
        let alone: u64 = shaders.par_iter().map(|shader| compress::quickly(shader).len() as u64).sum();
        self.raw += all.len() as u64;
        self.alone += alone;
        self.together += if shaders.len() == 1 { alone } else { compress::quickly(&all).len() as u64 };
    }
}
