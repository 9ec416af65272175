/* Names and values come from files and other processes, and can hold any bytes. */
#ifndef OUTPUT_UTF8_H
#define OUTPUT_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UTF8_INVALID UINT32_MAX

/* Returns the bytes of the text's first character. A byte that starts none is UTF8_INVALID. */
size_t utf8_decode(const char *text, uint32_t *code_point);

bool utf8_is_control(uint32_t code_point);

#endif
