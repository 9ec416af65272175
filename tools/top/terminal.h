/* Takes over the terminal, and gives it back however the program is ended or suspended. */
#ifndef TOP_TERMINAL_H
#define TOP_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TERMINAL_HOME "\033[H\033[K"
#define TERMINAL_NEXT_LINE "\n\033[K"
#define TERMINAL_CLEAR_BELOW "\n\033[J"

enum key {
	KEY_NONE, /* the time is up, or the screen needs drawing again */
	KEY_QUIT,
	KEY_UP,
	KEY_DOWN,
	KEY_PAGE_UP,
	KEY_PAGE_DOWN,
	KEY_FIRST,
	KEY_LAST,
	KEY_CONNECTIONS
};

struct terminal_size {
	size_t lines, columns;
};

bool terminal_is_usable(void);
void terminal_enter(void);
void terminal_leave(void);
struct terminal_size terminal_size(void);
enum key terminal_wait(uint64_t duration_ns);

#endif
