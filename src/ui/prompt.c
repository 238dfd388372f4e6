#include "ui/prompt.h"

#include "ui/screen.h"

void prompt_open(Ui *ui, const PromptType *type, const char *initial)
{
    initial = initial ? initial : "";
    ui->prompt = (Prompt){type, g_string_new(initial), g_strdup(initial), strlen(initial)};
}

void prompt_close(Prompt *prompt)
{
    if (prompt->type)
        g_string_free(prompt->text, true);
    g_free(prompt->initial);
    *prompt = (Prompt){0};
}

static size_t previous_character(const Prompt *prompt)
{
    const char *text = prompt->text->str;
    const char *previous = g_utf8_find_prev_char(text, text + prompt->caret);
    return previous ? (size_t)(previous - text) : 0;
}

static size_t previous_word(const Prompt *prompt)
{
    size_t at = prompt->caret;
    while (at && prompt->text->str[at - 1] == ' ')
        at--;
    while (at && prompt->text->str[at - 1] != ' ')
        at--;
    return at;
}

static void erase_back_to(Prompt *prompt, size_t start)
{
    g_string_erase(prompt->text, (gssize)start, (gssize)(prompt->caret - start));
    prompt->caret = start;
}

static void edit(Prompt *prompt, const Input *input)
{
    const char *key = input->key, *text = prompt->text->str;
    if (*input->typed) {
        g_string_insert(prompt->text, (gssize)prompt->caret, input->typed);
        prompt->caret += strlen(input->typed);
    } else if (g_str_equal(key, "Backspace")) {
        erase_back_to(prompt, previous_character(prompt));
    } else if (g_str_equal(key, "Ctrl-W")) {
        erase_back_to(prompt, previous_word(prompt));
    } else if (g_str_equal(key, "Ctrl-U")) {
        erase_back_to(prompt, 0);
    } else if (g_str_equal(key, "Left")) {
        prompt->caret = previous_character(prompt);
    } else if (g_str_equal(key, "Right") && text[prompt->caret]) {
        prompt->caret = g_utf8_find_next_char(text + prompt->caret, NULL) - text;
    } else if (g_str_equal(key, "Home") || g_str_equal(key, "Ctrl-A")) {
        prompt->caret = 0;
    } else if (g_str_equal(key, "End") || g_str_equal(key, "Ctrl-E")) {
        prompt->caret = prompt->text->len;
    }
}

void prompt_take_key(Ui *ui, const Input *input)
{
    Prompt *prompt = &ui->prompt;
    const PromptType *type = prompt->type;
    if (g_str_equal(input->key, "Esc") || g_str_equal(input->key, "Ctrl-C")) {
        if (type->change)
            type->change(ui, prompt->initial);
        prompt_close(prompt);
    } else if (g_str_equal(input->key, "Enter")) {
        g_autoptr(GError) error = NULL;
        if (!type->accept || type->accept(ui, prompt->text->str, &error))
            prompt_close(prompt);
        else
            ui_warn(ui, "%s", error->message);
    } else {
        size_t length = prompt->text->len;
        edit(prompt, input);
        if (type->change && prompt->text->len != length)
            type->change(ui, prompt->text->str);
    }
}

void prompt_draw(const Prompt *prompt, Pen *pen)
{
    pen_printf(pen, STYLE_ACCENT, " %s: ", prompt->type->label);
    g_autofree char *start = g_strndup(prompt->text->str, prompt->caret);
    g_autofree char *before = text_safe(start);
    g_autofree char *after = text_safe(prompt->text->str + prompt->caret);
    pen_fitted(pen, STYLE_PLAIN, before, MIN(text_width(before), pen_room(pen) - 1), FIT_PATH);
    Pen rest = *pen;
    pen_text(&rest, STYLE_PLAIN, after);
}
