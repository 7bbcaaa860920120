// dxtrim: removes dead code from DXIL shaders and LLVM bitcode, shrinks the rest, and reads packs.
//
// - A function that can fail returns NULL when it has not, and else an error to free. Its handle is then NULL.
// - Each handle is freed by its own function, which also takes NULL. What is got from a handle lives as long as that.
// - Arguments are borrowed for the call alone, except the bytes of a pack. Text is UTF-8 and ends with a zero.
// - A pointer is NULL, or valid for its type and size. NULL is an error, or gives an empty answer, and never a crash.
// - Threads can share any handle, while none of them changes or frees it. No thread is started unless asked for.
//
// This file is generated from capi/src. `BLESS=1 cargo test -p dxtrim-c` writes it again.

#ifndef DXTRIM_H
#define DXTRIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Exports that are not shader entries are not roots.
#define DXTRIM_SHADERS_ONLY (1 << 0)

// Re-encode smallest, for shaders that are stored raw or each compressed alone.
#define DXTRIM_COMPACT (1 << 1)

// Instead, re-encode on byte boundaries, for shaders that are compressed together.
#define DXTRIM_COMPRESSIBLE (1 << 2)

// Give a container the retail digest, whatever digest it had. This does not validate it.
#define DXTRIM_SIGN (1 << 3)

// Leave the HASH part as it is even if the program changes.
#define DXTRIM_KEEP_HASH (1 << 4)

// A name that matches nothing is no error. This is for one list of names over many inputs.
#define DXTRIM_ALLOW_UNMATCHED_NAMES (1 << 5)

// The broad cause of an error. Later versions may add more.
typedef enum DxtrimErrorKind {
    // There is no error.
    DXTRIM_ERROR_KIND_NONE,
    // The input is no shader, or no pack.
    DXTRIM_ERROR_KIND_NOT_BITCODE,
    // The input is damaged or cut short.
    DXTRIM_ERROR_KIND_MALFORMED,
    // The input holds something that dxtrim does not know, and so cannot safely rewrite.
    DXTRIM_ERROR_KIND_UNSUPPORTED,
    // The input is past one of the documented limits.
    DXTRIM_ERROR_KIND_TOO_LARGE,
    // The container's digest does not match its contents.
    DXTRIM_ERROR_KIND_DIGEST,
    // A name is ill-formed or matches nothing.
    DXTRIM_ERROR_KIND_NAME,
    // The exports are ambiguous, or nothing valid would remain.
    DXTRIM_ERROR_KIND_ROOTS,
    // An argument is NULL or ill-formed, or the options contradict each other.
    DXTRIM_ERROR_KIND_ARGUMENT,
    // A fault in dxtrim, or threads that cannot be started.
    DXTRIM_ERROR_KIND_INTERNAL,
} DxtrimErrorKind;

// Why a call has failed.
typedef struct DxtrimError DxtrimError;

// The contents of one file of a pack. It can outlive the pack.
typedef struct DxtrimFile DxtrimFile;

// What to do besides removing what is dead.
typedef struct DxtrimOptions DxtrimOptions;

// An archive that `dxtrim pack` has made. It need not be trusted.
typedef struct DxtrimPack DxtrimPack;

// The result of a trim.
typedef struct DxtrimTrimmed DxtrimTrimmed;

// Bytes that belong to a handle.
typedef struct DxtrimBytes {
    const uint8_t *data;
    size_t size;
} DxtrimBytes;

// Something in a program that has a name.
typedef struct DxtrimSymbol {
    // "function", "declaration", "variable", "alias", "resource" or "subobject".
    const char *kind;
    // Still mangled, with `\XX` for each byte that is not printable.
    const char *name;
} DxtrimSymbol;

// What a trim did. For a header or a blob with several shaders, it is their sum and has no hashes.
//
// Later versions may add fields at its end.
typedef struct DxtrimReport {
    // Whether the output differs from the input.
    bool changed;
    // Each is what its step adds to those before it, so one can be negative.
    int64_t saved_by_trimming;
    int64_t saved_by_stripping;
    int64_t saved_by_encoding;
    const struct DxtrimSymbol *removed;
    size_t removed_count;
    const struct DxtrimSymbol *made_internal;
    size_t made_internal_count;
    // The words of what was to be stripped, and was there.
    const char *const *stripped;
    size_t stripped_count;
    // Results that may not be what was meant.
    const char *const *warnings;
    size_t warning_count;
    // Why an option had nothing to do.
    const char *const *notes;
    size_t note_count;
    // The HASH part of the input and of the output, and the output's digest. Each is 16 bytes, or NULL.
    const uint8_t *old_hash;
    const uint8_t *new_hash;
    const uint8_t *digest;
    // The name that the input and the output give for their PDB, or NULL.
    const char *old_debug_name;
    const char *debug_name;
} DxtrimReport;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Such as "0.1.0".
const char *dxtrim_version(void);

// Its broad cause.
enum DxtrimErrorKind dxtrim_error_kind(const struct DxtrimError *error);

// Its cause, for people. This is never NULL.
const char *dxtrim_error_message(const struct DxtrimError *error);

void dxtrim_error_free(struct DxtrimError *error);

// Options that ask for nothing.
struct DxtrimOptions *dxtrim_options_new(void);

// Only these entries and exports are roots: names, globs or hit groups, with `,` or `;` between.
struct DxtrimError *dxtrim_options_add_exports(struct DxtrimOptions *options, const char *list);

// Further roots, named the same way.
struct DxtrimError *dxtrim_options_add_keep(struct DxtrimOptions *options, const char *list);

// These are no roots, named the same way.
struct DxtrimError *dxtrim_options_add_exclude(struct DxtrimOptions *options, const char *list);

// What to leave out, with `,` between: reflection, debug, debug-name, root-signature, private, names.
struct DxtrimError *dxtrim_options_add_strip(struct DxtrimOptions *options, const char *list);

// `flags` are DXTRIM_COMPACT and its like, with `|` between. Those that are not given are turned off.
struct DxtrimError *dxtrim_options_set_flags(struct DxtrimOptions *options, uint32_t flags);

// Each trim starts and ends this many threads, which pays from about a megabyte. 0 is one for each core. With 1, the
// default, the caller's thread does it all. The output is the same.
struct DxtrimError *dxtrim_options_set_threads(struct DxtrimOptions *options, uint32_t count);

void dxtrim_options_free(struct DxtrimOptions *options);

// Reads the index, and no block. THE BYTES ARE NOT COPIED: keep them as they are until the pack is freed.
//
// Decoded blocks are kept until their files add up to `cache_size` bytes, and take about twice that. With 0, only the last is.
struct DxtrimError *dxtrim_pack_open(const void *data,
                                     size_t size,
                                     size_t cache_size,
                                     struct DxtrimPack **pack);

// How many files it has.
size_t dxtrim_pack_count(const struct DxtrimPack *pack);

// A file's name, with `/` between its steps, or NULL past the last. They are sorted.
const char *dxtrim_pack_name(const struct DxtrimPack *pack, size_t index);

// A file's size once it is unpacked, or 0 past the last.
uint64_t dxtrim_pack_size(const struct DxtrimPack *pack, size_t index);

// Gives the very bytes that were packed under this name, or else an error. Only their block is decoded.
struct DxtrimError *dxtrim_pack_get(const struct DxtrimPack *pack, const char *name, struct DxtrimFile **file);

void dxtrim_pack_free(struct DxtrimPack *pack);

struct DxtrimBytes dxtrim_file_bytes(const struct DxtrimFile *file);

void dxtrim_file_free(struct DxtrimFile *file);

// Trims a DXContainer, a bare DXIL program, LLVM bitcode, or a header or blob that holds those. NULL options ask for nothing.
struct DxtrimError *dxtrim_trim(const void *data,
                                size_t size,
                                const struct DxtrimOptions *options,
                                struct DxtrimTrimmed **trimmed);

// The same for one shader that has a separate PDB, which debuggers would reject once the shader's hash is another.
struct DxtrimError *dxtrim_trim_with_pdb(const void *data,
                                         size_t size,
                                         const void *pdb,
                                         size_t pdb_size,
                                         const struct DxtrimOptions *options,
                                         struct DxtrimTrimmed **trimmed);

// The output.
struct DxtrimBytes dxtrim_trimmed_bytes(const struct DxtrimTrimmed *trimmed);

// The output's PDB, or no bytes if the old one still fits. Name it by the report's `new_hash`, in lower-case hex, with ".pdb".
struct DxtrimBytes dxtrim_trimmed_pdb(const struct DxtrimTrimmed *trimmed);

// What was done.
const struct DxtrimReport *dxtrim_trimmed_report(const struct DxtrimTrimmed *trimmed);

void dxtrim_trimmed_free(struct DxtrimTrimmed *trimmed);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DXTRIM_H */
