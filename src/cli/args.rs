//! The command line. Help, completions and the man page all come from this one definition.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueHint};
use dxtrim::{Options, Strip};

const EXAMPLES: &str = "\
Examples:
  dxtrim shader.dxil -o out.dxil
  dxtrim rt.dxil --exports camera,'wood*' -o pc.dxil
  dxtrim shaders/ --out-dir ship/ --strip reflection,debug --compact
  dxtrim shaders/ --check
  dxtrim why WoodMap rt.dxil
  dxtrim size rt.dxil
  dxtrim diff old/ new/ --max-growth 2%
  dxtrim pack ship/ -o shaders.dxpack

@FILE stands for the arguments in FILE.
Exit status: 0 done, 1 --check or --max-growth failed, 2 any error.";

/// Removes dead code from DXIL shaders and LLVM bitcode, and shrinks the rest
#[derive(Parser)]
#[command(
    name = "dxtrim",
    version,
    after_help = EXAMPLES,
    override_usage = "dxtrim [OPTIONS] <INPUT>... <DESTINATION>\n       dxtrim <COMMAND>",
    arg_required_else_help = true,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    disable_help_subcommand = true,
    max_term_width = 100
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub trim: TrimArguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show a shortest chain from a root to a symbol
    #[command(after_help = "Examples:\n  dxtrim why WoodMap rt.dxil\n  dxtrim why 'Sky*' rt.dxil --exports camera")]
    Why(WhyArguments),
    /// Show where the bytes are, and what each option would save
    #[command(after_help = "Examples:\n  dxtrim size rt.dxil\n  dxtrim size shaders/ --json")]
    Size(SizeArguments),
    /// Show what has grown and shrunk between two builds
    #[command(
        after_help = "Examples:\n  dxtrim diff old/ new/\n  dxtrim diff sizes.json ship/ --markdown --max-growth 2%"
    )]
    Diff(DiffArguments),
    /// Put files in a lossless archive that understands shaders
    #[command(
        after_help = "Examples:\n  dxtrim pack ship/ -o shaders.dxpack\n  dxtrim pack ship/ -o game.dxpack --block-size 256K"
    )]
    Pack(PackArguments),
    /// Take files out of a pack, list them or check them
    #[command(
        after_help = "Examples:\n  dxtrim unpack shaders.dxpack --out-dir ship/\n  dxtrim unpack shaders.dxpack 'sky/*' --list"
    )]
    Unpack(UnpackArguments),
    /// Print a shell's completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

#[derive(Args)]
pub struct TrimArguments {
    /// Shaders, bitcode, or folders of them; - is standard input
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub destination: Destination,
    #[command(flatten)]
    pub roots: Roots,

    /// Leave out: reflection, debug, debug-name, root-signature, private (or their FourCCs), names
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Output")]
    pub strip: Vec<Strip>,
    /// Re-encode smallest, for shaders that are stored raw or each compressed alone
    #[arg(long, help_heading = "Output")]
    pub compact: bool,
    /// Re-encode on byte boundaries, for shaders that are compressed together
    #[arg(long, conflicts_with = "compact", help_heading = "Output")]
    pub compressible: bool,
    /// Sign containers, whatever their digest; does not validate
    #[arg(long, help_heading = "Output")]
    pub sign: bool,
    /// Leave the HASH part as it is
    #[arg(long, help_heading = "Output")]
    pub keep_hash: bool,
    /// Look here too for the PDB of a shader whose HASH changes
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Output")]
    pub pdb_dir: Vec<PathBuf>,

    /// Print one JSON report on standard output
    #[arg(long, help_heading = "Reporting")]
    pub json: bool,
    /// List each file, each removal, and what is skipped
    #[arg(short, long, help_heading = "Reporting")]
    pub verbose: bool,
    /// Print only errors, warnings, and what --exports leaves whole
    #[arg(short, long, conflicts_with = "verbose", help_heading = "Reporting")]
    pub quiet: bool,
    #[command(flatten)]
    pub threads: Threads,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
#[command(next_help_heading = "Destination (exactly one)")]
pub struct Destination {
    /// Write the one input here; - is standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,
    /// Write the shaders, and only those, here, in the same subfolders
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out_dir: Option<PathBuf>,
    /// Replace each input that changes
    #[arg(long)]
    pub in_place: bool,
    /// Write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Write nothing, and exit with 1 if any input would change
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Roots (what must stay)")]
pub struct Roots {
    /// Only these entries and exports are roots: names, globs or hit groups, with , or ; between
    #[arg(long, value_name = "LIST", value_parser = NonEmptyStringValueParser::new())]
    exports: Vec<String>,
    /// Exports that are not shader entries are not roots
    #[arg(long)]
    shaders_only: bool,
    /// Further roots, named the same way
    #[arg(long, value_name = "LIST", value_parser = NonEmptyStringValueParser::new())]
    keep: Vec<String>,
    /// Take these out of the roots; named the same way
    #[arg(long, value_name = "LIST", value_parser = NonEmptyStringValueParser::new())]
    exclude: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Speed")]
pub struct Threads {
    /// Use this many threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct WhyArguments {
    /// A name, a glob or a hit group, or a list of them
    pub name: String,
    /// A shader or bitcode; - is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub roots: Roots,
}

#[derive(Args)]
pub struct SizeArguments {
    /// Shaders, bitcode, or folders or packs of them; - is standard input
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Leave out the compressed sizes, which take most of the time
    #[arg(long)]
    pub raw_only: bool,
    /// List every row, not just the largest, and what is skipped
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub roots: Roots,
}

#[derive(Args)]
pub struct DiffArguments {
    /// A file, a folder, a pack, or a saved report of `size --json`; - is standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    pub old: PathBuf,
    /// The same, for the later build
    #[arg(value_hint = ValueHint::AnyPath)]
    pub new: PathBuf,
    /// Exit with 1 if the total has grown by more than this: a size such as 40K, or a percentage
    #[arg(long, value_name = "LIMIT", value_parser = growth)]
    pub max_growth: Option<Growth>,
    /// Print Markdown, for a comment or a job summary
    #[arg(long)]
    pub markdown: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "markdown")]
    pub json: bool,
    /// List every change, not just the largest, and what is skipped
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub threads: Threads,
}

#[derive(Clone, Copy)]
pub enum Growth {
    Bytes(u64),
    Percent(f64),
}

#[derive(Args)]
pub struct PackArguments {
    /// Files of any kind, or folders of them
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// Write the pack here; - is standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: PathBuf,
    /// Compress this much together, up to 32M; less makes the pack larger, and one file quicker to get [default: 8M]
    #[arg(long, value_name = "SIZE", value_parser = block_size)]
    pub block_size: Option<usize>,
    /// Print one JSON report on standard output
    #[arg(long)]
    pub json: bool,
    /// List all that is left out, and each module that is kept as plain bytes
    #[arg(short, long)]
    pub verbose: bool,
    /// Print only errors and warnings
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    #[command(flatten)]
    pub threads: Threads,
}

#[derive(Args)]
pub struct UnpackArguments {
    /// A pack; - is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// Only these files, folders or wildcards of it
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// Print one JSON report on standard output
    #[arg(long)]
    pub json: bool,
    /// List sizes too
    #[arg(short, long)]
    pub verbose: bool,
    /// Print only errors
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    #[command(flatten)]
    pub job: UnpackJob,
    #[command(flatten)]
    pub threads: Threads,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
#[command(next_help_heading = "What to do (exactly one)")]
pub struct UnpackJob {
    /// Write the files below this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out_dir: Option<PathBuf>,
    /// Print their names
    #[arg(long)]
    pub list: bool,
    /// Write nothing, and fail unless each matches its checksum
    #[arg(long)]
    pub check: bool,
}

/// K, M and G are powers of 1024.
fn byte_count(text: &str) -> Result<u64, String> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .map_err(|_| "expected a size such as 256K or 4M".to_owned())
}

fn growth(text: &str) -> Result<Growth, String> {
    let percent =
        |number: &str| number.trim().parse().ok().filter(|percent: &f64| (0.0..f64::INFINITY).contains(percent));
    let growth = match text.strip_suffix('%') {
        Some(number) => percent(number).map(Growth::Percent),
        None => byte_count(text).ok().map(Growth::Bytes),
    };
    growth.ok_or_else(|| "expected a size such as 40K, or a percentage such as 2%".to_owned())
}

fn block_size(text: &str) -> Result<usize, String> {
    match byte_count(text)? {
        0 => Err("a block cannot be empty".to_owned()),
        size => Ok(size.try_into().unwrap_or(usize::MAX)),
    }
}

impl Arguments {
    /// Prints the help, or what is wrong with `words`, and exits unless there is work to do.
    pub fn read(words: &[OsString]) -> Self {
        let arguments = Self::parse_from(words);
        if let Some(message) = broken_list(words, &arguments.trim.inputs) {
            Self::command().error(ErrorKind::InvalidValue, message).exit();
        }
        arguments
    }

    /// Whether `word` is an option that the next word completes.
    pub fn wants_value(word: &str) -> bool {
        let is_named = |option: &clap::Arg| match word.strip_prefix("--") {
            Some(long) => option.get_long() == Some(long),
            None => option.get_short().is_some_and(|short| word.ends_with(short)),
        };
        if !word.starts_with('-') {
            return false;
        }
        let command = Self::command();
        let commands = command.get_subcommands().chain([&command]);
        commands
            .flat_map(clap::Command::get_arguments)
            .any(|option| is_named(option) && option.get_action().takes_values())
    }
}

/// In `--exports camera, sky` the second name has become an input, and a folder of that name may well exist.
fn broken_list(words: &[OsString], inputs: &[PathBuf]) -> Option<String> {
    let is_input = |word: &OsString| inputs.iter().any(|input| input.as_os_str() == word);
    let is_open_list = |word: &OsString| word.as_encoded_bytes().ends_with(b",") && !is_input(word);
    let [list, next] = words.array_windows().find(|[list, next]| is_open_list(list) && is_input(next))?;
    let (list, next) = (dxtrim::printable(list.as_encoded_bytes()), dxtrim::printable(next.as_encoded_bytes()));
    (inputs.len() > 1)
        .then(|| format!("'{next}' would be an input, not a part of '{list}'; remove the space or the comma"))
}

impl Destination {
    pub fn is_standard_output(&self) -> bool {
        self.output.as_ref().is_some_and(|path| path.as_os_str() == "-")
    }

    pub fn writes(&self) -> bool {
        !self.dry_run && !self.check
    }
}

impl Roots {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.exports.clone_from(&self.exports);
        options.shaders_only = self.shaders_only;
        options.keep.clone_from(&self.keep);
        options.exclude.clone_from(&self.exclude);
        options
    }
}

impl TrimArguments {
    pub fn options(&self) -> Options {
        let mut options = self.roots.options();
        options.strip.clone_from(&self.strip);
        options.compact = self.compact;
        options.compressible = self.compressible;
        options.sign = self.sign;
        options.keep_hash = self.keep_hash;
        options
    }
}
