/* An event's fields as text, safe for a terminal: `fd = 3, filename = "a"`. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>

/* How to print the fields of one class; worked out once. */
typedef struct FieldPrinter FieldPrinter;

FieldPrinter *field_printer_new(const bt_field_class *class);
void field_printer_free(FieldPrinter *printer);

/* Appends the members of a structure, after a comma unless `out` is empty. */
void field_printer_append(const FieldPrinter *printer, const bt_field *structure, GString *out);

/* Appends a string field's value. */
void field_append_quoted(GString *out, const char *text);
