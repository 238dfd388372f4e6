#include "source/fields.h"

#include "base/text.h"
#include "source/access.h"

struct FieldPrinter {
    bt_field_class_type type;
    unsigned base;
    uint64_t mask;       /* the bits of an integer */
    char *label;         /* "fd = ", for a member */
    Access pair;         /* for a member that is a name in two integers */
    uint64_t index;      /* of a member */
    GPtrArray *children; /* members, options, or the one element */
};

static bool is_a(const FieldPrinter *printer, bt_field_class_type type)
{
    return bt_field_class_type_is(printer->type, type);
}

static void add_members(FieldPrinter *printer, const bt_field_class *structure)
{
    for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(structure); i++) {
        g_autofree char *name = access_member_name(structure, i);
        if (!name || (*name == '_' && g_str_has_suffix(name, "_length")))
            continue; /* the array that follows shows its length */
        FieldPrinter *member =
            field_printer_new(bt_field_class_structure_member_borrow_field_class_const(
                bt_field_class_structure_borrow_member_by_index_const(structure, i)));
        g_autofree char *safe = text_safe(name);
        member->label = g_strconcat(safe, " = ", NULL);
        member->pair = access_find(structure, name);
        member->index = i;
        g_ptr_array_add(printer->children, member);
    }
}

FieldPrinter *field_printer_new(const bt_field_class *class)
{
    FieldPrinter *printer = g_new0(FieldPrinter, 1);
    printer->children = g_ptr_array_new_with_free_func((GDestroyNotify)field_printer_free);
    if (!class)
        return printer;
    printer->type = bt_field_class_get_type(class);
    if (is_a(printer, BT_FIELD_CLASS_TYPE_INTEGER)) {
        printer->base = bt_field_class_integer_get_preferred_display_base(class);
        printer->mask = UINT64_MAX >> (64 - bt_field_class_integer_get_field_value_range(class));
    } else if (is_a(printer, BT_FIELD_CLASS_TYPE_STRUCTURE)) {
        add_members(printer, class);
    } else if (is_a(printer, BT_FIELD_CLASS_TYPE_ARRAY)) {
        g_ptr_array_add(
            printer->children,
            field_printer_new(bt_field_class_array_borrow_element_field_class_const(class)));
    } else if (is_a(printer, BT_FIELD_CLASS_TYPE_OPTION)) {
        g_ptr_array_add(printer->children,
                        field_printer_new(bt_field_class_option_borrow_field_class_const(class)));
    } else if (is_a(printer, BT_FIELD_CLASS_TYPE_VARIANT)) {
        for (uint64_t i = 0; i < bt_field_class_variant_get_option_count(class); i++)
            g_ptr_array_add(
                printer->children,
                field_printer_new(bt_field_class_variant_option_borrow_field_class_const(
                    bt_field_class_variant_borrow_option_by_index_const(class, i))));
    }
    return printer;
}

void field_printer_free(FieldPrinter *printer)
{
    g_ptr_array_unref(printer->children);
    g_free(printer->label);
    g_free(printer);
}

/* In base 2, 8 or 16. */
static void append_bits(GString *out, uint64_t value, unsigned base)
{
    char digits[66];
    char *end = digits + sizeof digits, *at = end;
    for (int shift = __builtin_ctz(base); value || at == end; value >>= shift)
        *--at = "0123456789abcdef"[value & (base - 1)];
    if (base != 8)
        *--at = base == 16 ? 'x' : 'b';
    if (*at != '0')
        *--at = '0';
    text_append_bytes(out, at, end - at);
}

void field_append_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *special; (special = strpbrk(text, "\"\\")); text = special + 1) {
        g_autofree char *before = g_strndup(text, special - text);
        text_append_safe(out, before);
        g_string_append_c(out, '\\');
        g_string_append_c(out, *special);
    }
    text_append_safe(out, text);
    g_string_append_c(out, '"');
}

static void append_integer(const FieldPrinter *printer, const bt_field *field, GString *out)
{
    bool has_sign = is_a(printer, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);
    uint64_t value = has_sign ? (uint64_t)bt_field_integer_signed_get_value(field)
                              : bt_field_integer_unsigned_get_value(field);
    if (printer->base != 10)
        append_bits(out, value & printer->mask, printer->base);
    else if (has_sign || value <= INT64_MAX)
        text_append_number(out, (int64_t)value, 0, ' ');
    else
        g_string_append_printf(out, "%" G_GUINT64_FORMAT, value);

    bt_field_class_enumeration_mapping_label_array labels;
    uint64_t count = 0;
    if (!is_a(printer, BT_FIELD_CLASS_TYPE_ENUMERATION) ||
        (has_sign ? bt_field_enumeration_signed_get_mapping_labels
                  : bt_field_enumeration_unsigned_get_mapping_labels)(field, &labels, &count) != 0)
        return;
    for (uint64_t i = 0; i < count; i++) {
        text_append(out, i ? "|" : " (");
        text_append_safe(out, labels[i]);
    }
    text_append(out, count ? ")" : "");
}

static void append_value(const FieldPrinter *printer, const bt_field *field, GString *out);

static void append_members(const FieldPrinter *printer, const bt_field *structure, GString *out,
                           const char *separator)
{
    for (guint i = 0; i < printer->children->len; i++) {
        const FieldPrinter *member = printer->children->pdata[i];
        char buffer[sizeof(Comm) + 1];
        text_append(out, i ? ", " : separator);
        text_append(out, member->label);
        if (member->pair.kind == ACCESS_PAIR)
            field_append_quoted(out, access_text(structure, member->pair, buffer));
        else
            append_value(
                member,
                bt_field_structure_borrow_member_field_by_index_const(structure, member->index),
                out);
    }
}

static void append_array(const FieldPrinter *element, const bt_field *array, GString *out)
{
    g_string_append_c(out, '[');
    for (uint64_t i = 0; i < bt_field_array_get_length(array) && out->len < RECORD_MAX_SIZE; i++) {
        text_append(out, i ? ", " : "");
        append_value(element, bt_field_array_borrow_element_field_by_index_const(array, i), out);
    }
    g_string_append_c(out, ']');
}

static void append_value(const FieldPrinter *printer, const bt_field *field, GString *out)
{
    FieldPrinter **children = (FieldPrinter **)printer->children->pdata;
    if (!field) {
        text_append(out, "none");
    } else if (is_a(printer, BT_FIELD_CLASS_TYPE_INTEGER)) {
        append_integer(printer, field, out);
    } else if (printer->type == BT_FIELD_CLASS_TYPE_STRING) {
        field_append_quoted(out, string_of(field));
    } else if (printer->type == BT_FIELD_CLASS_TYPE_STRUCTURE) {
        g_string_append_c(out, '{');
        append_members(printer, field, out, "");
        g_string_append_c(out, '}');
    } else if (is_a(printer, BT_FIELD_CLASS_TYPE_ARRAY)) {
        append_array(children[0], field, out);
    } else if (is_a(printer, BT_FIELD_CLASS_TYPE_VARIANT)) {
        append_value(children[bt_field_variant_get_selected_option_index(field)],
                     bt_field_variant_borrow_selected_option_field_const(field), out);
    } else if (is_a(printer, BT_FIELD_CLASS_TYPE_OPTION)) {
        append_value(children[0], bt_field_option_borrow_field_const(field), out);
    } else if (printer->type == BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL) {
        g_string_append_printf(out, "%.7g", bt_field_real_single_precision_get_value(field));
    } else if (printer->type == BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL) {
        g_string_append_printf(out, "%.15g", bt_field_real_double_precision_get_value(field));
    } else if (printer->type == BT_FIELD_CLASS_TYPE_BOOL) {
        text_append(out, bt_field_bool_get_value(field) ? "true" : "false");
    } else if (printer->type == BT_FIELD_CLASS_TYPE_BIT_ARRAY) {
        append_bits(out, bt_field_bit_array_get_value_as_integer(field), 16);
#ifdef HAVE_BABELTRACE_2_1
    } else if (is_a(printer, BT_FIELD_CLASS_TYPE_BLOB)) {
        const uint8_t *bytes = bt_field_blob_get_data_const(field);
        for (uint64_t i = 0; i < MIN(bt_field_blob_get_length(field), RECORD_MAX_SIZE); i++)
            g_string_append_printf(out, "%02x", bytes[i]);
#endif
    }
}

void field_printer_append(const FieldPrinter *printer, const bt_field *structure, GString *out)
{
    append_members(printer, structure, out, out->len ? ", " : "");
}
