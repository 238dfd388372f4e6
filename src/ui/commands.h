/* What keys do. The table in actions.c names each and gives its argument. */
#pragma once

#include "ui/view.h"

/* Cursors that stand for the ends of a list, even of one that is not all at hand. */
enum { FIRST_ITEM = INT_MIN / 2, LAST_ITEM = INT_MAX / 2 };

/* commands_view.c */
void command_tab(Ui *ui, int position);
void command_next_tab(Ui *ui, int direction);
void command_open(Ui *ui, int unused);
void command_back(Ui *ui, int unused);
void command_details(Ui *ui, int unused);
void command_why(Ui *ui, int unused);
void command_latency(Ui *ui, int of_row);
void command_timeline(Ui *ui, int unused);
void command_events(Ui *ui, int unused);
void command_flame(Ui *ui, int unused);
void command_help(Ui *ui, int unused);
void command_info(Ui *ui, int unused);
void command_columns(Ui *ui, int unused);

/* commands_rows.c */
void command_move(Ui *ui, int lines);
void command_page(Ui *ui, int pages);
void command_jump(Ui *ui, int cursor);
void command_shift(Ui *ui, int direction);
void command_sort(Ui *ui, int direction);
void command_group(Ui *ui, int grouping);
void command_tree(Ui *ui, int unused);
void command_inner_ids(Ui *ui, int unused);
void command_mark(Ui *ui, int unused);
void command_unmark_all(Ui *ui, int unused);
void command_search(Ui *ui, int unused);
void command_search_again(Ui *ui, int direction);
void command_filter(Ui *ui, int unused);
void command_scope(Ui *ui, int unused);
void command_only(Ui *ui, int unused);
void command_next_host(Ui *ui, int unused);

/* commands_time.c */
void command_step(Ui *ui, int direction);
void command_zoom(Ui *ui, int direction);
void command_whole(Ui *ui, int unused);
void command_play(Ui *ui, int unused);
void command_present(Ui *ui, int unused);
void command_go_to(Ui *ui, int unused);
void command_cursor(Ui *ui, int direction);
void command_marker(Ui *ui, int which);
void command_between_markers(Ui *ui, int unused);
void command_clear_markers(Ui *ui, int unused);
void command_baseline(Ui *ui, int unused);

/* Shows a moment: by the cursor where the view has one, and otherwise in an interval from it. */
void go_to_time(Ui *ui, Time time);

/* Takes the next step of playing, if it is due. */
void play_on(Ui *ui);

/* commands_program.c */
void command_export(Ui *ui, int unused);
void command_save_view(Ui *ui, int unused);
void command_tracing(Ui *ui, int unused);
void command_snapshot(Ui *ui, int unused);
void command_repaint(Ui *ui, int unused);
void command_suspend(Ui *ui, int unused);
void command_quit(Ui *ui, int unused);
