//! The definitions that code generation reaches by name alone, so that no record shows the use.
//!
//! LLVM's LTO spares the same two kinds: see `Builder::addSymbol` in its `IRSymtab.cpp`.

use foldhash::HashSet;

use super::{Reason, Root};
use crate::base::text;
use crate::module::{Global, Linkage, Module};

/// The definitions that the module's own assembly text names.
pub(crate) fn named_by_assembly(module: &Module) -> Vec<Root> {
    if module.assembly.is_empty() {
        return Vec::new();
    }
    let mut names = AssemblyNames::default();
    names.add(&module.assembly);
    definitions(module, Reason::Assembly, |name, _| names.contains(name))
}

/// The visible definitions that LLVM may add calls to, as it calls `memcpy` to copy a struct.
pub(crate) fn runtime_library(module: &Module) -> Vec<Root> {
    definitions(module, Reason::RuntimeCall, |name, global| global.is_visible() && is_runtime_call(name))
}

fn definitions(module: &Module, reason: Reason, is_wanted: impl Fn(&[u8], &Global) -> bool) -> Vec<Root> {
    let found = module.select(|id, global| {
        global.is_definition && global.linkage != Linkage::AvailableExternally && is_wanted(module.name(id), global)
    });
    Root::all(found, reason)
}

/// Every word of some assembly text that could be a symbol. Without an assembler, mnemonics count too.
#[derive(Default)]
pub(crate) struct AssemblyNames(HashSet<Vec<u8>>);

impl AssemblyNames {
    pub fn add(&mut self, assembly: &[u8]) {
        // Only at the start of a line do all targets agree on what a comment is.
        let is_comment = |line: &[u8]| line.starts_with(b"#") || line.starts_with(b"//");
        for line in assembly.split(|&byte| byte == b'\n').filter(|line| !is_comment(line.trim_ascii_start())) {
            let quoted = line.split(|&byte| byte == b'"').skip(1).step_by(2);
            let words =
                line.split(|&byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_.$?@".contains(&byte));
            for word in quoted.chain(words) {
                self.add_word(word);
                // As in `handler@PLT`, but not in a name that Microsoft's scheme has mangled.
                word.split(|&byte| byte == b'@').for_each(|piece| self.add_word(piece));
            }
        }
    }

    fn add_word(&mut self, word: &[u8]) {
        // What targets put before a symbol: an immediate's mark, a private label's, and C's underscore.
        let mut rest = word;
        for prefix in ["", "$", ".L", "L", "_"] {
            rest = rest.strip_prefix(prefix.as_bytes()).unwrap_or(rest);
            if !rest.is_empty() && !self.0.contains(rest) {
                self.0.insert(rest.to_vec());
            }
        }
    }

    pub fn contains(&self, symbol: &[u8]) -> bool {
        self.0.contains(text::unmarked(symbol))
    }
}

/// C's mathematical functions, each of which also comes with the endings of [`PRECISIONS`].
const MATHEMATICS: &str = "acos asin atan atan2 cbrt ceil copysign cos cosh exp exp10 exp2 fdim floor fma fmax \
    fmaximum fmaximum_num fmin fminimum fminimum_num fmod frexp ldexp llrint llround log log10 log2 lrint lround modf \
    nan nearbyint nexttoward pow remainder remquo rint round roundeven scalbln scalbn sin sincos sinh sqrt tan tanh \
    tgamma trunc";
const PRECISIONS: [&str; 4] = ["", "f", "l", "f128"];

/// The rest of the C library that the code generator or the optimizer calls, and the targets' lone helpers.
const OTHERS: &str = "bcmp bzero calloc free malloc memchr memcmp memcpy memmove memset memset_pattern4 \
    memset_pattern8 memset_pattern16 stpcpy strchr strcpy strlen wcslen fputc fputs fwrite putchar puts getc_unlocked \
    getchar_unlocked putc_unlocked putchar_unlocked fegetenv fegetmode fesetenv fesetmode vec_calloc vec_free \
    vec_malloc vec_realloc emscripten_return_address hexagon_memcpy_forward_vp4cp4n2 .div .rem .udiv .umul .urem \
    _alldiv _allmul _alloca _allrem _aulldiv _aullrem _chkstk _fltused _tls_index";

/// The same, less the two underscores that start them.
const RESERVED: &str = "bzero chkstk clear_cache cxa_end_cleanup dtoi64 dtou64 exp10 exp10f gnu_f2h_ieee gnu_h2f_ieee \
    guard_local i64tod i64tos memcpy_chk memmove_chk memset_chk riscv_flush_icache safestack_pointer_address \
    security_check_cookie security_cookie sincos_stret sincosf_stret sincospi sincospif small_fprintf small_printf \
    small_sprintf ssp_canary_word stack_chk_fail stack_chk_guard stack_smash_handler stoi64 stou64 tls_get_addr \
    u64tod u64tos emutls_get_address";

/// How the names of whole families of helpers start.
const FAMILIES: &str = "___ __aarch64_ __aeabi_ __arm_ __atomic_ __gcc_ __hexagon_ __llvm_ __mips16_ __mspabi_ __rt_ \
    __sync_ _Q_ _Qp_ _Unwind_ objc_";

/// GCC's names for the sizes of numbers, which end those of the helpers for arithmetic, as in `__udivti3`.
const MODES: [&str; 12] = ["qi", "hi", "si", "di", "ti", "hf", "bf", "sf", "df", "xf", "tf", "kf"];

/// Whether any target's code generator may call a function of this name. `scripts/check_builds.py` holds this
/// against LLVM's LTO.
pub(crate) fn is_runtime_call(symbol: &[u8]) -> bool {
    let Ok(name) = str::from_utf8(text::unmarked(symbol)) else { return false };
    // Arm64EC has a second name for each.
    let name = name.trim_start_matches('#').trim_end_matches("_arm64ec");
    let is_in = |list: &str, name: &str| list.split(' ').any(|listed| listed == name);
    let is_mathematics = |name: &str| {
        PRECISIONS.iter().any(|precision| name.strip_suffix(precision).is_some_and(|base| is_in(MATHEMATICS, base)))
    };
    // Most symbols are mangled, and the lists are long.
    if name.starts_with("_Z") || name.starts_with('?') {
        return false;
    }
    if FAMILIES.split(' ').any(|family| name.starts_with(family)) {
        return true;
    }
    match name.strip_prefix("__") {
        Some(name) => {
            is_in(RESERVED, name) || name.strip_suffix("_finite").is_some_and(is_mathematics) || is_arithmetic(name)
        }
        None => is_in(OTHERS, name) || is_mathematics(name),
    }
}

fn is_arithmetic(name: &str) -> bool {
    let operation = name.trim_end_matches("vfp").trim_end_matches(|last: char| last.is_ascii_digit());
    operation.bytes().all(|byte| byte.is_ascii_lowercase()) && MODES.iter().any(|mode| operation.ends_with(mode))
}

#[cfg(test)]
mod tests {
    use super::{AssemblyNames, is_runtime_call};

    #[test]
    fn runtime_calls_are_told_from_a_program_s_own_functions() {
        for name in ["memcpy", "powf", "__udivti3", "__truncdfsf2", "__exp_finite", "__aeabi_idiv", "__chkstk"] {
            assert!(is_runtime_call(name.as_bytes()), "{name}");
        }
        for name in ["main", "memcpy2", "power", "read", "__my_helper", "_Z3powff", ""] {
            assert!(!is_runtime_call(name.as_bytes()), "{name}");
        }
    }

    #[test]
    fn symbols_are_found_as_each_target_spells_them() {
        let mut names = AssemblyNames::default();
        names.add(b"go: jmp elf@PLT\n bl _darwin; push $_win32@4\n # remark\n call \"two words\"\n call ?f@@YAXXZ");
        for symbol in ["elf", "darwin", "win32", "two words", "\u{1}?f@@YAXXZ"] {
            assert!(names.contains(symbol.as_bytes()), "{symbol}");
        }
        for symbol in ["remark", "el", ""] {
            assert!(!names.contains(symbol.as_bytes()), "{symbol}");
        }
    }
}
