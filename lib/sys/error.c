#include "sys/error.h"

#include <stdarg.h>
#include <string.h>

enum {
	SENTENCE_BYTES = 1024
};

static _Thread_local char last_sentence[SENTENCE_BYTES];

cci_status_t error_set(cci_status_t status, const char *format, ...)
{
	char sentence[SENTENCE_BYTES] = "";
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(sentence, sizeof(sentence), format, arguments);
	va_end(arguments);
	memcpy(last_sentence, sentence, sizeof(sentence));
	return status;
}

const char *error_last(void)
{
	return last_sentence;
}
