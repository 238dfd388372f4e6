#include "source/symbols.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

struct Symbols {
    const char *sysroot;
    GHashTable *binaries; /* for each a table of Symbol, by place */
};

typedef struct {
    uint64_t place; /* the key */
    int rank;       /* of aliases, the highest names the place */
    char name[];
} Symbol;

#ifdef HAVE_LIBDW

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

/* The library's own search would ask debuginfod servers, and would ignore the sysroot. */
static int find_nothing(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                        G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                        G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                        G_GNUC_UNUSED GElf_Word crc, G_GNUC_UNUSED char **found)
{
    return -1;
}

/* From the first loaded byte to the last, as lttng-ust measures a binary. */
static void measure(Elf *elf, uint64_t *low, uint64_t *high)
{
    size_t count = 0;
    elf_getphdrnum(elf, &count);
    *low = UINT64_MAX;
    *high = 0;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(elf, (int)i, &segment) && segment.p_type == PT_LOAD) {
            *low = MIN(*low, segment.p_vaddr);
            *high = MAX(*high, segment.p_vaddr + segment.p_memsz);
        }
    }
}

static bool is_the_traced(Dwfl_Module *module, Binary binary, uint64_t size)
{
    const unsigned char *bits;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &bits, &address);
    if (!binary.build_id)
        return length <= 0 && (uint32_t)size == binary.size;
    g_autoptr(GString) id = g_string_new(NULL);
    for (int i = 0; i < length; i++)
        g_string_append_printf(id, "%02x", bits[i]);
    return strcmp(id->str, binary.build_id) == 0;
}

static void add_symbol(GHashTable *table, uint64_t place, const char *name, int binding)
{
    int rank = binding == STB_GLOBAL ? 2 : binding == STB_WEAK;
    const Symbol *known = g_hash_table_lookup(table, &place);
    if (known && known->rank >= rank)
        return;
    size_t size = strlen(name) + 1;
    Symbol *symbol = g_malloc(sizeof *symbol + size);
    symbol->place = place;
    symbol->rank = rank;
    memcpy(symbol->name, name, size);
    g_hash_table_add(table, symbol);
}

static void read_module(GHashTable *table, Dwfl_Module *module, Binary binary)
{
    GElf_Addr bias;
    GElf_Ehdr header;
    Elf *elf = dwfl_module_getelf(module, &bias);
    if (!elf || !gelf_getehdr(elf, &header))
        return;
    uint64_t low, high;
    measure(elf, &low, &high);
    int count = is_the_traced(module, binary, high - low) ? dwfl_module_getsymtab(module) : 0;
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF)
            continue;
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC || GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
            add_symbol(table, symbol.st_value - (header.e_type == ET_DYN ? low : 0), name,
                       GELF_ST_BIND(symbol.st_info));
    }
}

static void read_file(GHashTable *table, const char *sysroot, const char *path, Binary binary)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing,
                                             .section_address = dwfl_offline_section_address};
    g_autofree char *whole = g_build_filename(sysroot ? sysroot : "/", path, NULL);
    int fd = g_file_test(whole, G_FILE_TEST_IS_REGULAR)
                 ? open(whole, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return;
    Dwfl *dwfl = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(dwfl, whole, whole, fd, 0, true);
    dwfl_report_end(dwfl, NULL, NULL);
    if (module)
        read_module(table, module, binary);
    else
        close(fd);
    dwfl_end(dwfl);
}

/* A stripped binary may have its symbols in a file beside it, or in one named by its build id. */
static void read_binary(GHashTable *table, const char *sysroot, Binary binary)
{
    read_file(table, sysroot, binary.path, binary);
    if (!binary.build_id || strlen(binary.build_id) <= 2)
        return;
    g_autofree char *beside = g_strconcat(binary.path, ".debug", NULL);
    g_autofree char *installed = g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug",
                                                 binary.build_id, binary.build_id + 2);
    read_file(table, sysroot, beside, binary);
    read_file(table, sysroot, installed, binary);
}

#else

static void read_binary(G_GNUC_UNUSED GHashTable *table, G_GNUC_UNUSED const char *sysroot,
                        G_GNUC_UNUSED Binary binary)
{
}

#endif

Symbols *symbols_new(const char *sysroot)
{
    Symbols *symbols = g_new(Symbols, 1);
    *symbols = (Symbols){sysroot, g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                        (GDestroyNotify)g_hash_table_unref)};
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    g_hash_table_unref(symbols->binaries);
    g_free(symbols);
}

const char *symbols_find(Symbols *symbols, Binary binary, uint64_t place)
{
    g_autofree char *key = g_strdup_printf("%s %u %s", binary.build_id ? binary.build_id : "",
                                           binary.size, binary.path);
    GHashTable *table = g_hash_table_lookup(symbols->binaries, key);
    if (!table) {
        table = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
        read_binary(table, symbols->sysroot, binary);
        g_hash_table_insert(symbols->binaries, g_steal_pointer(&key), table);
    }
    const Symbol *symbol = g_hash_table_lookup(table, &place);
    return symbol ? symbol->name : NULL;
}
