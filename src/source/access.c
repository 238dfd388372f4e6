#include "source/access.h"

static const bt_field_class_structure_member *member_at(const bt_field_class *structure,
                                                        uint64_t index)
{
    return bt_field_class_structure_borrow_member_by_index_const(structure, index);
}

static AccessKind kind_of(const bt_field_class *class)
{
    bt_field_class_type type = bt_field_class_get_type(class);
    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
        return ACCESS_SIGNED;
    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
        return ACCESS_UNSIGNED;
    return type == BT_FIELD_CLASS_TYPE_STRING ? ACCESS_STRING : ACCESS_CONSTANT;
}

static bool is_pair(const bt_field_class *structure, uint64_t index)
{
    if (index + 1 >= bt_field_class_structure_get_member_count(structure))
        return false;
    for (int half = 0; half < 2; half++) {
        const bt_field_class_structure_member *member = member_at(structure, index + half);
        if (!g_str_has_suffix(bt_field_class_structure_member_get_name(member),
                              half ? "__hi" : "__lo") ||
            kind_of(bt_field_class_structure_member_borrow_field_class_const(member)) !=
                ACCESS_UNSIGNED)
            return false;
    }
    return true;
}

char *access_member_name(const bt_field_class *structure, uint64_t member)
{
    const char *name = bt_field_class_structure_member_get_name(member_at(structure, member));
    if (g_str_has_prefix(name, "unread__") || (member && is_pair(structure, member - 1)))
        return NULL;
    return g_strndup(name, strlen(name) - (is_pair(structure, member) ? strlen("__lo") : 0));
}

static bool find_one(const bt_field_class *structure, const char *wanted, Access *access)
{
    if (*wanted == '=') {
        access->constant = g_ascii_strtoll(wanted + 1, NULL, 10);
        return true;
    }
    size_t length = strcspn(wanted, ".");
    uint64_t count = structure ? bt_field_class_structure_get_member_count(structure) : 0;
    for (uint64_t i = 0; i < MIN(count, G_MAXUINT16); i++) {
        const bt_field_class_structure_member *member = member_at(structure, i);
        const char *name = bt_field_class_structure_member_get_name(member);
        if (strncmp(name, wanted, length) != 0)
            continue;
        bool pair = strcmp(name + length, "__lo") == 0 && is_pair(structure, i);
        if (name[length] && !pair)
            continue;
        const bt_field_class *class =
            bt_field_class_structure_member_borrow_field_class_const(member);
        bool array =
            bt_field_class_type_is(bt_field_class_get_type(class), BT_FIELD_CLASS_TYPE_ARRAY);
        if (array != (wanted[length] == '.'))
            return false;
        if (array) {
            class = bt_field_class_array_borrow_element_field_class_const(class);
            access->element = (int8_t)g_ascii_strtoll(wanted + length + 1, NULL, 10);
        }
        access->member = i;
        access->kind = pair ? ACCESS_PAIR : kind_of(class);
        if (array && access->kind == ACCESS_STRING)
            access->kind = ACCESS_CONSTANT;
        return true;
    }
    return false;
}

Access access_find(const bt_field_class *structure, const char *choices)
{
    Access access = {.element = ELEMENT_NONE, .constant = UNKNOWN};
    g_auto(GStrv) names = g_strsplit(choices ? choices + (*choices == '$') : "", "|", -1);
    for (char **name = names; *name && !find_one(structure, *name, &access); name++)
        continue;
    return access;
}

int64_t access_element(const bt_field *array, Access access)
{
    uint64_t length = bt_field_array_get_length(array);
    uint64_t index = access.element == ELEMENT_LAST ? length - 1 : (uint64_t)access.element;
    if (index >= length)
        return UNKNOWN;
    const bt_field *field = bt_field_array_borrow_element_field_by_index_const(array, index);
    return access.kind == ACCESS_SIGNED ? bt_field_integer_signed_get_value(field)
                                        : (int64_t)bt_field_integer_unsigned_get_value(field);
}

static const bt_field *field_at(const bt_field *structure, uint64_t member)
{
    return bt_field_structure_borrow_member_field_by_index_const(structure, member);
}

/* Keeps the bytes of a little-endian word that come before its first NUL. */
static uint64_t before_nul(uint64_t word, bool *ended)
{
    uint64_t nuls = (word - UINT64_C(0x0101010101010101)) & ~word & UINT64_C(0x8080808080808080);
    word = *ended ? 0 : word & (((nuls & -nuls) >> 7) - 1);
    *ended |= nuls != 0;
    return GUINT64_TO_LE(word);
}

Comm access_comm(const bt_field *structure, Access access)
{
    Comm comm = {0};
    if (access.kind == ACCESS_PAIR) {
        bool ended = false;
        for (int half = 0; half < 2; half++) {
            uint64_t word = before_nul(
                bt_field_integer_unsigned_get_value(field_at(structure, access.member + half)),
                &ended);
            memcpy(comm.bytes + half * sizeof word, &word, sizeof word);
        }
    } else if (access.kind == ACCESS_STRING) {
        const char *text = string_of(field_at(structure, access.member));
        memcpy(comm.bytes, text, strnlen(text, sizeof comm));
    }
    return comm;
}

const char *access_text(const bt_field *structure, Access access, char buffer[sizeof(Comm) + 1])
{
    if (access.kind == ACCESS_STRING)
        return string_of(field_at(structure, access.member));
    memcpy(buffer, access_comm(structure, access).bytes, sizeof(Comm));
    buffer[sizeof(Comm)] = '\0';
    return buffer;
}
