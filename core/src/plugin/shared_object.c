#include "plugin/shared_object.h"

#include "util/file.h"
#include "util/temporary.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* dlopen maps the segments without comparing them to the file's size, and dies on a short file. */
static bool is_truncated(const char *path) {
    int file = open_regular_file(path);
    if (file < 0) {
        return false;
    }
    uint64_t size = (uint64_t)lseek(file, 0, SEEK_END);
    bool truncated = false;
    ElfW(Ehdr) header;
    if (pread(file, &header, sizeof header, 0) == sizeof header &&
        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_phentsize == sizeof(ElfW(Phdr))) {
        for (size_t i = 0; i < header.e_phnum && !truncated; i++) {
            ElfW(Phdr) segment;
            off_t at = (off_t)(header.e_phoff + i * sizeof segment);
            truncated = pread(file, &segment, sizeof segment, at) != sizeof segment ||
                        segment.p_offset + segment.p_filesz > size;
        }
    }
    (void)close(file);
    return truncated;
}

/* Frees `reason`. */
static bool refuse_with(mane_registrar *registrar, char *reason) {
    registrar->refuse(registrar, reason);
    free(reason);
    return false;
}

/* The dynamic linker has a lock of its own, but the thread sanitizer cannot see that one. */
static void close_library(void *library) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    (void)pthread_mutex_lock(&lock);
    (void)dlclose(library);
    (void)pthread_mutex_unlock(&lock);
}

/* dlopen matches loaded libraries by path, so a second engine would get the old code of a rebuilt
 * plugin. With a new spelling of the path, such as dir/././x.so, it compares inodes instead. */
static void *open_library(const char *path) {
    static atomic_uint spellings;
    void *loaded = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (!loaded) {
        return dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    const char *name = path_file_name(path);
    text spelling = {0};
    text_add_bytes(&spelling, path, (size_t)(name - path));
    for (unsigned bits = ++spellings; bits; bits >>= 1) {
        text_add(&spelling, bits & 1 ? "./" : ".//");
    }
    text_add(&spelling, name);
    close_library(loaded);
    void *library = dlopen(spelling.chars, RTLD_NOW | RTLD_LOCAL);
    free(spelling.chars);
    return library;
}

bool load_shared_object(mane_registrar *registrar, const char *path, void *unused) {
    (void)unused;
    if (is_truncated(path)) {
        return registrar->refuse(registrar, "the file is truncated");
    }
    void *library = open_library(path);
    if (!library) {
        return refuse_with(registrar,
                           string_format("it does not load as a shared object (%s)", dlerror()));
    }
    registrar->on_unload(registrar, close_library, library);
    const mane_plugin_entry *entry = dlsym(library, "mane_plugin");
    if (!entry) {
        return registrar->refuse(registrar, "it exports no `mane_plugin` symbol");
    }
    if (entry->abi_version > MANE_ABI_VERSION) {
        return refuse_with(
            registrar, string_format("it needs ABI version %u and this Mane has %d; update Mane",
                                     entry->abi_version, MANE_ABI_VERSION));
    }
    const size_t first_size =
        offsetof(mane_plugin_entry, register_all) + sizeof entry->register_all;
    if (entry->abi_version == 0 || entry->struct_size < first_size || !entry->register_all) {
        return registrar->refuse(registrar, "its `mane_plugin` is malformed; use MANE_PLUGIN()");
    }
    return entry->register_all(registrar);
}

bool load_copy_of_shared_object(mane_registrar *registrar, const char *path, void *unused) {
    text bytes = {0};
    char *copy = NULL;
    int file = read_file(path, SIZE_MAX, &bytes) == 0 ? create_temporary_beside(path, &copy) : -1;
    bool copied = file >= 0 && write_fully(file, bytes.chars, bytes.length) == 0;
    copied = file >= 0 && close(file) == 0 && copied;
    free(bytes.chars);
    bool loaded = load_shared_object(registrar, copied ? copy : path, unused);
    if (copy) {
        (void)unlink(copy);
    }
    free(copy);
    return loaded;
}
