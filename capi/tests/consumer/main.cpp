// usage: in_cpp LIBRARY PACK NAME NARROWED UNPACKED EXPORTS
// Narrows a library and reads one file of a pack, on several threads that share the handles.

#include <dxtrim.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

template <class T> using Handle = std::unique_ptr<T, void (*)(T *)>;

void require(bool holds, const char *why) {
    if (!holds) throw std::runtime_error(why);
}

void check(DxtrimError *error) {
    Handle<DxtrimError> owner(error, dxtrim_error_free);
    require(!error, dxtrim_error_message(error));
}

std::string load(const char *path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

std::string copy_of(DxtrimBytes bytes) { return {bytes.data, bytes.data + bytes.size}; }

std::string narrow(const std::string &library, const DxtrimOptions *options) {
    DxtrimTrimmed *trimmed;
    check(dxtrim_trim(library.data(), library.size(), options, &trimmed));
    return copy_of(dxtrim_trimmed_bytes(Handle<DxtrimTrimmed>(trimmed, dxtrim_trimmed_free).get()));
}

std::string unpack(const DxtrimPack *pack, const char *name) {
    DxtrimFile *file;
    check(dxtrim_pack_get(pack, name, &file));
    return copy_of(dxtrim_file_bytes(Handle<DxtrimFile>(file, dxtrim_file_free).get()));
}

void require_one_thread() {
#ifdef __linux__
    require(std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}) == 1, "a thread was started");
#endif
}

} // namespace

int main(int count, char **arguments) {
    require(count == 7, "six arguments are needed");
    const std::string library = load(arguments[1]), packed = load(arguments[2]);
    Handle<DxtrimOptions> options(dxtrim_options_new(), dxtrim_options_free);
    check(dxtrim_options_add_exports(options.get(), arguments[6]));
    DxtrimPack *opened;
    check(dxtrim_pack_open(packed.data(), packed.size(), 1 << 20, &opened));
    Handle<DxtrimPack> pack(opened, dxtrim_pack_free);

    auto job = [&] { return std::pair(narrow(library, options.get()), unpack(pack.get(), arguments[3])); };
    const auto alone = job();
    require_one_thread();
    std::ofstream(arguments[4], std::ios::binary) << alone.first;
    std::ofstream(arguments[5], std::ios::binary) << alone.second;

    for (uint32_t threads : {1, 3}) {
        check(dxtrim_options_set_threads(options.get(), threads));
        std::vector<std::future<decltype(job())>> jobs;
        while (jobs.size() < 4) jobs.push_back(std::async(std::launch::async, job));
        for (auto &each : jobs) require(each.get() == alone, "threads change the result");
    }
}
