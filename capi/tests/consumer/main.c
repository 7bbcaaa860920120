// usage: in_c LIBRARY PACK NAME NARROWED UNPACKED
// Narrows a library and reads one file of a pack, and then tries null, empty and damaged input.

#include <dxtrim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #holds), exit(1)))
#define SUCCEEDS(call) CHECK(kind_of(call) == DXTRIM_ERROR_KIND_NONE)
#define FAILS(call, kind) CHECK(kind_of(call) == DXTRIM_ERROR_KIND_##kind)

typedef struct {
    uint8_t *data;
    size_t size;
} Buffer;

static DxtrimErrorKind kind_of(DxtrimError *error) {
    DxtrimErrorKind kind = dxtrim_error_kind(error);
    CHECK((strlen(dxtrim_error_message(error)) > 0) == (error != NULL));
    dxtrim_error_free(error);
    return kind;
}

static Buffer load(const char *path) {
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    Buffer buffer = {NULL, (size_t)ftell(file)};
    rewind(file);
    buffer.data = malloc(buffer.size);
    CHECK(fread(buffer.data, 1, buffer.size, file) == buffer.size && fclose(file) == 0);
    return buffer;
}

static void save(const char *path, DxtrimBytes bytes) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
}

static void narrow(Buffer library, const char *path) {
    DxtrimOptions *options = dxtrim_options_new();
    DxtrimTrimmed *trimmed;
    SUCCEEDS(dxtrim_options_add_exports(options, "camera,sky,wood"));
    SUCCEEDS(dxtrim_options_add_exclude(options, "wood"));
    SUCCEEDS(dxtrim_options_add_keep(options, "marble"));
    SUCCEEDS(dxtrim_options_add_strip(options, "reflection,debug"));
    SUCCEEDS(dxtrim_options_set_flags(options, DXTRIM_COMPACT | DXTRIM_SIGN));
    SUCCEEDS(dxtrim_trim(library.data, library.size, options, &trimmed));
    dxtrim_options_free(options);

    DxtrimBytes bytes = dxtrim_trimmed_bytes(trimmed);
    const DxtrimReport *report = dxtrim_trimmed_report(trimmed);
    int64_t saved = report->saved_by_trimming + report->saved_by_stripping + report->saved_by_encoding;
    CHECK(report->changed && saved == (int64_t)(library.size - bytes.size));
    CHECK(report->removed_count > 2 && !strcmp(report->removed[0].kind, "function") && strstr(report->removed[0].name, "wood"));
    CHECK(report->stripped_count == 1 && !strcmp(report->stripped[0], "reflection"));
    CHECK(!memcmp(report->digest, bytes.data + 4, 16) && memcmp(report->old_hash, report->new_hash, 16));
    CHECK(report->debug_name == NULL && dxtrim_trimmed_pdb(trimmed).size == 0);
    save(path, bytes);
    dxtrim_trimmed_free(trimmed);
}

static void unpack(Buffer bytes, const char *name, const char *path) {
    DxtrimPack *pack;
    DxtrimFile *file;
    SUCCEEDS(dxtrim_pack_open(bytes.data, bytes.size, 0, &pack));
    size_t index = 0, count = dxtrim_pack_count(pack);
    while (index < count && strcmp(dxtrim_pack_name(pack, index), name)) index++;
    CHECK(dxtrim_pack_name(pack, count) == NULL && dxtrim_pack_size(pack, count) == 0);
    FAILS(dxtrim_pack_get(pack, "absent", &file), NAME);
    FAILS(dxtrim_pack_get(pack, NULL, &file), ARGUMENT);
    FAILS(dxtrim_pack_get(pack, "\xff", &file), ARGUMENT);
    SUCCEEDS(dxtrim_pack_get(pack, name, &file));
    CHECK(dxtrim_pack_size(pack, index) == dxtrim_file_bytes(file).size);
    dxtrim_pack_free(pack);
    save(path, dxtrim_file_bytes(file));
    dxtrim_file_free(file);
}

static void try_nulls(Buffer library) {
    DxtrimOptions *options = dxtrim_options_new();
    DxtrimTrimmed *trimmed;
    DxtrimPack *pack;
    DxtrimFile *file;
    FAILS(dxtrim_trim(NULL, 0, NULL, &trimmed), NOT_BITCODE);
    FAILS(dxtrim_trim(NULL, 8, NULL, &trimmed), ARGUMENT);
    FAILS(dxtrim_trim(library.data, (size_t)-1, NULL, &trimmed), ARGUMENT);
    FAILS(dxtrim_trim(library.data, library.size, NULL, NULL), ARGUMENT);
    FAILS(dxtrim_trim_with_pdb(library.data, library.size, NULL, 8, NULL, &trimmed), ARGUMENT);
    CHECK(kind_of(dxtrim_pack_open(NULL, 0, 0, &pack)) != DXTRIM_ERROR_KIND_NONE);
    FAILS(dxtrim_pack_get(NULL, "a", &file), ARGUMENT);
    CHECK(trimmed == NULL && pack == NULL && file == NULL);
    FAILS(dxtrim_options_add_exports(NULL, "a"), ARGUMENT);
    FAILS(dxtrim_options_add_keep(options, NULL), ARGUMENT);
    FAILS(dxtrim_options_add_strip(options, "everything"), NAME);
    FAILS(dxtrim_options_set_flags(options, 1u << 31), ARGUMENT);
    FAILS(dxtrim_options_set_threads(NULL, 2), ARGUMENT);
    SUCCEEDS(dxtrim_options_set_flags(options, DXTRIM_COMPACT | DXTRIM_COMPRESSIBLE));
    FAILS(dxtrim_trim(library.data, library.size, options, &trimmed), ARGUMENT);
    CHECK(dxtrim_trimmed_bytes(NULL).size + dxtrim_trimmed_pdb(NULL).size + dxtrim_file_bytes(NULL).size == 0);
    CHECK(!dxtrim_trimmed_report(NULL) && !dxtrim_pack_name(NULL, 0) && dxtrim_pack_count(NULL) + dxtrim_pack_size(NULL, 0) == 0);
    dxtrim_options_free(options);
    dxtrim_options_free(NULL);
    dxtrim_trimmed_free(NULL);
    dxtrim_pack_free(NULL);
    dxtrim_file_free(NULL);
}

// Each cut is a block of its own, so that reading past it is seen.
static void try_damage(Buffer sound, const char *name) {
    DxtrimOptions *options = dxtrim_options_new();
    SUCCEEDS(dxtrim_options_set_flags(options, DXTRIM_COMPACT | DXTRIM_SIGN));
    for (size_t place = 1; place < 2 * sound.size; place += sound.size / 150 + 1) {
        size_t size = place < sound.size ? place : sound.size;
        uint8_t *data = memcpy(malloc(size), sound.data, size);
        data[place % size] ^= place < sound.size ? 0 : 0x55;
        DxtrimTrimmed *trimmed;
        DxtrimPack *pack;
        DxtrimFile *file;
        CHECK(kind_of(dxtrim_trim(data, size, options, &trimmed)) != DXTRIM_ERROR_KIND_INTERNAL);
        CHECK(kind_of(dxtrim_pack_open(data, size, 0, &pack)) != DXTRIM_ERROR_KIND_INTERNAL);
        CHECK(kind_of(dxtrim_pack_get(pack, name, &file)) != DXTRIM_ERROR_KIND_INTERNAL);
        CHECK(size == sound.size || (!trimmed && !pack));
        dxtrim_trimmed_free(trimmed);
        dxtrim_file_free(file);
        dxtrim_pack_free(pack);
        free(data);
    }
    dxtrim_options_free(options);
}

int main(int count, char **arguments) {
    CHECK(count == 6 && strlen(dxtrim_version()) >= 5);
    Buffer library = load(arguments[1]), pack = load(arguments[2]);
    narrow(library, arguments[4]);
    unpack(pack, arguments[3], arguments[5]);
    try_nulls(library);
    try_damage(library, arguments[3]);
    try_damage(pack, arguments[3]);
    free(library.data);
    free(pack.data);
    return 0;
}
