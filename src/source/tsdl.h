/* Splits CTF 1.8 metadata into statements and members. What it does not know stays opaque. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A stretch of the text. */
typedef struct {
    const char *begin, *end;
} Span;

#define SPAN_PRINTF(span) (int)((span).end - (span).begin), (span).begin

bool span_is(Span span, const char *text);
char *span_copy(Span span);

/* Takes the next statement, without its semicolon, off the front of `rest`. */
bool tsdl_next(Span *rest, Span *statement);

/* The first word: "event", "typealias", or the left side of an assignment, dots included. */
Span tsdl_keyword(Span statement);

/* What is between the outermost braces; begin is NULL when there are none. */
Span tsdl_body(Span statement);

/* The right side of `key = ...` or `key := ...` in a body, without quotes; NULL likewise. */
Span tsdl_value(Span body, const char *key);
int64_t tsdl_number(Span body, const char *key, int64_t otherwise);

typedef struct {
    uint64_t size, alignment; /* in bits; the size is 0 for all but integers */
    char order;               /* 'l', 'b', or 0 for the trace's */
    bool text;
} TsdlInteger;

typedef struct {
    Span type, name;
    TsdlInteger integer;
    bool array;
    uint64_t length; /* 1 for a scalar, 0 for an array whose length is not a number */
} TsdlMember;

/* Declarations by name: `aliases` holds a Span of the type for each typealias and named struct. */
GHashTable *tsdl_aliases_new(void);
void tsdl_declare(GHashTable *aliases, Span statement);
Span tsdl_resolve(GHashTable *aliases, Span type);

TsdlMember tsdl_member(GHashTable *aliases, Span statement);
