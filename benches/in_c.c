// Times each kind of trim through the C interface, on one input. `scripts/bench.py` builds and runs this.
//
// usage: in_c FILE EXPORTS

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "dxtrim.h"

enum { MOST_RUNS = 1000, LARGEST_INPUT = 256 << 20, WORTH_THREADS = 1 << 20 };

static void check(DxtrimError *error) {
    if (error) {
        fprintf(stderr, "%s\n", dxtrim_error_message(error));
        exit(1);
    }
}

static double milliseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static int ascending(const void *first, const void *second) {
    double difference = *(const double *)first - *(const double *)second;
    return (difference > 0) - (difference < 0);
}

// Prints the median time of a trim. `exports` and `strip` may be null.
static void time_trim(const char *feature, DxtrimBytes input, const char *exports, const char *strip, uint32_t flags) {
    DxtrimOptions *options = dxtrim_options_new();
    check(exports ? dxtrim_options_add_exports(options, exports) : NULL);
    check(strip ? dxtrim_options_add_strip(options, strip) : NULL);
    check(dxtrim_options_set_flags(options, flags));
    check(dxtrim_options_set_threads(options, input.size >= WORTH_THREADS ? 0 : 1));

    double times[MOST_RUNS], start = milliseconds();
    size_t runs = 0;
    while (runs < 5 || (runs < MOST_RUNS && milliseconds() - start < 500)) {
        double before = milliseconds();
        DxtrimTrimmed *trimmed;
        check(dxtrim_trim(input.data, input.size, options, &trimmed));
        dxtrim_trimmed_free(trimmed);
        times[runs++] = milliseconds() - before;
    }
    qsort(times, runs, sizeof *times, ascending);
    printf("%s\t%.4f\n", feature, times[runs / 2]);
    dxtrim_options_free(options);
}

int main(int count, char **arguments) {
    FILE *file = count == 3 ? fopen(arguments[1], "rb") : NULL;
    uint8_t *bytes = malloc(LARGEST_INPUT);
    if (!file || !bytes) {
        fputs("usage: in_c FILE EXPORTS\n", stderr);
        return 2;
    }
    DxtrimBytes input = {bytes, fread(bytes, 1, LARGEST_INPUT, file)};
    time_trim("trim", input, NULL, NULL, 0);
    time_trim("narrow", input, arguments[2], NULL, 0);
    time_trim("strip", input, NULL, "reflection,debug", 0);
    time_trim("names", input, NULL, "names", 0);
    time_trim("compact", input, NULL, NULL, DXTRIM_COMPACT);
    time_trim("compressible", input, NULL, NULL, DXTRIM_COMPRESSIBLE);
    return 0;
}
