#include "live.h"

#include "sys/clock.h"
#include "table.h"
#include "terminal.h"

#include <stdio.h>

static void obey(struct view *view, enum key key)
{
	size_t step = key == KEY_UP || key == KEY_DOWN ? 1 : view->line_count;

	if (key == KEY_UP || key == KEY_PAGE_UP)
		view->first_line -= min_u64(view->first_line, step);
	else if (key == KEY_DOWN || key == KEY_PAGE_DOWN)
		view->first_line += step;
	else if (key == KEY_FIRST || key == KEY_LAST)
		view->first_line = key == KEY_FIRST ? 0 : SIZE_MAX;
	else if (key == KEY_CONNECTIONS)
		view->hides_connections = !view->hides_connections;
}

/* False if the terminal has gone. */
static bool draw(const struct snapshot *snapshot, struct view *view)
{
	const struct terminal_size size = terminal_size();
	const size_t all = table_line_count(snapshot, view);

	view->columns = size.columns;
	view->line_count = size.lines - min_u64(size.lines, TABLE_HEADING_LINES);
	view->first_line = min_u64(view->first_line, all - min_u64(all, view->line_count));
	fputs(TERMINAL_HOME, stdout);
	table_write(snapshot, view);
	if (all < view->line_count)
		fputs(TERMINAL_CLEAR_BELOW, stdout);
	return fflush(stdout) == 0;
}

/* False if the user has had enough. */
static bool show(const struct snapshot *snapshot, struct view *view, uint64_t end_ns)
{
	for (;;) {
		if (!draw(snapshot, view))
			return false;

		enum key key = terminal_wait(end_ns - min_u64(end_ns, clock_now_ns()));

		obey(view, key);
		if (key == KEY_QUIT || clock_now_ns() >= end_ns)
			return key != KEY_QUIT;
	}
}

bool live_run(uint32_t process_id, uint64_t interval_ns)
{
	/* A whole screen in one write does not flicker. */
	static char screen[64 << 10];
	static char messages[BUFSIZ];
	struct view view = {.hint = "    q quits, c folds, arrows scroll",
			    .line_start = TERMINAL_NEXT_LINE};
	struct snapshot shown = {0};
	struct snapshot next;
	bool is_well = true;

	setvbuf(stdout, screen, _IOFBF, sizeof(screen));
	/* What is written to the other screen vanishes with it. */
	setvbuf(stderr, messages, _IOFBF, sizeof(messages));
	terminal_enter();
	do {
		is_well = snapshot_take(&next, process_id);
		snapshot_add_rates(&next, &shown);
		snapshot_free(&shown);
		shown = next;
	} while (is_well && show(&shown, &view, clock_now_ns() + interval_ns));
	terminal_leave();
	snapshot_free(&shown);
	return is_well;
}
