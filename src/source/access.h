/* Fields of Babeltrace's events, looked up by name once and then read by position. */
#pragma once

#include "base/record.h"

#include <babeltrace2/babeltrace.h>

typedef enum {
    ACCESS_CONSTANT, /* UNKNOWN where the field is absent */
    ACCESS_SIGNED,
    ACCESS_UNSIGNED,
    ACCESS_STRING,
    ACCESS_PAIR, /* a name that our copy of the metadata declares as two integers */
} AccessKind;

enum { ELEMENT_LAST = -1, ELEMENT_NONE = -2 };

typedef struct {
    uint8_t kind;
    int8_t element; /* of an array */
    uint16_t member;
    int64_t constant;
} Access;

/* `choices` is one word of a Rule, such as "fd|args.0". The structure may be NULL. */
Access access_find(const bt_field_class *structure, const char *choices);

static inline bool access_exists(Access access)
{
    return access.kind != ACCESS_CONSTANT;
}

/* The name of a structure's member as the trace has it; NULL for what our metadata added. */
char *access_member_name(const bt_field_class *structure, uint64_t member);

int64_t access_element(const bt_field *array, Access access);

static inline int64_t access_number(const bt_field *structure, Access access)
{
    if (access.kind != ACCESS_SIGNED && access.kind != ACCESS_UNSIGNED)
        return access.constant;
    const bt_field *field =
        bt_field_structure_borrow_member_field_by_index_const(structure, access.member);
    if (G_UNLIKELY(access.element != ELEMENT_NONE))
        return access_element(field, access);
    return access.kind == ACCESS_SIGNED ? bt_field_integer_signed_get_value(field)
                                        : (int64_t)bt_field_integer_unsigned_get_value(field);
}

/* Padded with NULs. */
Comm access_comm(const bt_field *structure, Access access);

/* Babeltrace 2.0 reuses fields, and leaves an earlier event's text in one that is now empty. */
static inline const char *string_of(const bt_field *field)
{
    return bt_field_string_get_length(field) ? bt_field_string_get_value(field) : "";
}

/* `buffer` may hold the result. */
const char *access_text(const bt_field *structure, Access access, char buffer[sizeof(Comm) + 1]);
