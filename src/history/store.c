#include "history/store.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#define ZSTD_STATIC_LINKING_ONLY /* for the name of one parameter */
#include <zstd.h>

enum { PADDING = 64, CHECK_BYTES = 256 * 1024, LARGE_BYTES = 4 << 20 };

typedef struct {
    Section root;
    uint64_t checksum; /* of all that precedes it, and of the label */
} Trailer;

struct Store {
    int fd;
    bool failed; /* the disk has refused something */
    uint64_t end;
    GHashTable *overflow; /* what is in memory, by offset */
    XXH3_state_t *checksum;
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    GByteArray *packed, *raw;
};

Store *store_new(int fd)
{
    Store *store = g_new(Store, 1);
    *store = (Store){.fd = fd,
                     .overflow = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
                     .checksum = XXH3_createState(),
                     .compressor = ZSTD_createCCtx(),
                     .decompressor = ZSTD_createDCtx(),
                     .packed = g_byte_array_new(),
                     .raw = g_byte_array_new()};
    XXH3_64bits_reset(store->checksum);
    ZSTD_CCtx_setParameter(store->compressor, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(store->compressor, ZSTD_c_literalCompressionMode, 1); /* always */
    return store;
}

void store_free(Store *store)
{
    if (store->fd >= 0)
        close(store->fd);
    g_hash_table_unref(store->overflow);
    XXH3_freeState(store->checksum);
    ZSTD_freeCCtx(store->compressor);
    ZSTD_freeDCtx(store->decompressor);
    g_byte_array_unref(store->packed);
    g_byte_array_unref(store->raw);
    g_free(store);
}

static bool append(Store *store, const void *bytes, size_t size)
{
    if (store->fd < 0 && !store->failed) {
        g_autofree char *path = NULL;
        store->fd = g_file_open_tmp("lttngtop-XXXXXX", &path, NULL);
        if (path)
            unlink(path);
    }
    store->failed =
        store->failed || pwrite(store->fd, bytes, size, (off_t)store->end) != (ssize_t)size;
    store->end += size;
    XXH3_64bits_update(store->checksum, bytes, size);
    return !store->failed;
}

static Section put_plain(Store *store, const void *bytes, size_t size)
{
    Section section = {store->end, size, size};
    if (size && !append(store, bytes, size))
        g_hash_table_insert(store->overflow, g_memdup2(&section.offset, sizeof section.offset),
                            g_memdup2(bytes, size));
    return section;
}

Section store_put(Store *store, const void *bytes, size_t size, Packing packing)
{
    enum { LONG_STRIDE = 1024 };
    if (packing == PACK_NOTHING || !size)
        return put_plain(store, bytes, size);
    ZSTD_CCtx_setParameter(store->compressor, ZSTD_c_targetLength,
                           packing == PACK_BYTES ? LONG_STRIDE : 0);
    GByteArray *packed = g_byte_array_set_size(store->packed, ZSTD_compressBound(size));
    size_t length = ZSTD_compress2(store->compressor, packed->data, packed->len, bytes, size);
    Section section = put_plain(store, length < size ? packed->data : bytes, MIN(length, size));
    section.raw_size = size;
    return section;
}

const uint8_t *store_get(Store *store, Section section)
{
    if (store->raw->len > LARGE_BYTES) { /* the catalog's sections are large, and read once */
        g_free(g_byte_array_steal(store->raw, NULL));
        g_free(g_byte_array_steal(store->packed, NULL));
    }
    bool plain = section.size == section.raw_size, whole = true;
    uint8_t *raw = g_byte_array_set_size(store->raw, section.raw_size + PADDING)->data;
    uint8_t *stored = plain ? raw : g_byte_array_set_size(store->packed, section.size)->data;
    const void *in_memory = g_hash_table_lookup(store->overflow, &section.offset);
    if (in_memory)
        memcpy(stored, in_memory, section.size);
    else if (section.size)
        whole = pread(store->fd, stored, section.size, (off_t)section.offset) == section.size;
    if (!whole || (!plain && ZSTD_decompressDCtx(store->decompressor, raw, section.raw_size, stored,
                                                 section.size) != section.raw_size))
        g_error("the history's file has changed under us");
    memset(raw + section.raw_size, 0, PADDING);
    return raw;
}

void store_drop(Store *store, uint64_t offset, uint64_t size)
{
    GHashTableIter kept;
    g_hash_table_iter_init(&kept, store->overflow);
    for (const uint64_t *at; g_hash_table_iter_next(&kept, (gpointer *)&at, NULL);) {
        if (*at >= offset && *at - offset < size)
            g_hash_table_iter_remove(&kept);
    }
    (void)fallocate(store->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                    (off_t)size);
}

uint64_t store_end(const Store *store)
{
    return store->end;
}

static uint64_t checksum_with(XXH3_state_t *state, const char *label)
{
    XXH3_64bits_update(state, label, strlen(label));
    return XXH3_64bits_digest(state);
}

bool store_seal(Store *store, Section root, const char *label)
{
    append(store, &root, sizeof root);
    uint64_t checksum = checksum_with(store->checksum, label);
    return append(store, &checksum, sizeof checksum);
}

static bool is_whole(Store *store, const char *label, Trailer *trailer)
{
    struct stat status;
    if (fstat(store->fd, &status) != 0 || status.st_uid != geteuid() ||
        (size_t)status.st_size < sizeof *trailer ||
        pread(store->fd, trailer, sizeof *trailer, status.st_size - (off_t)sizeof *trailer) !=
            sizeof *trailer)
        return false;
    uint8_t *block = g_byte_array_set_size(store->packed, CHECK_BYTES)->data;
    off_t end = status.st_size - (off_t)sizeof trailer->checksum;
    for (off_t at = 0, length; at < end; at += length) {
        if ((length = pread(store->fd, block, MIN(end - at, CHECK_BYTES), at)) <= 0)
            return false;
        XXH3_64bits_update(store->checksum, block, length);
    }
    return checksum_with(store->checksum, label) == trailer->checksum;
}

Store *store_reopen(int fd, const char *label, Section *root)
{
    Store *store = store_new(fd);
    Trailer trailer;
    if (!is_whole(store, label, &trailer)) {
        store_free(store);
        return NULL;
    }
    *root = trailer.root;
    return store;
}
