#include "sys/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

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

cci_status_t error_set_errno(int error, const char *what)
{
	bool exhausted = error == ENOMEM || error == EMFILE || error == ENFILE || error == EAGAIN;

	return error_set(exhausted ? CCI_ENOMEM : CCI_ERROR, "%s: %s", what, strerror(error));
}

const char *error_last(void)
{
	return last_sentence;
}

struct error_memo error_save(void)
{
	struct error_memo memo;

	memcpy(memo.sentence, last_sentence, sizeof(last_sentence));
	return memo;
}

void error_restore(const struct error_memo *memo)
{
	memcpy(last_sentence, memo->sentence, sizeof(last_sentence));
}
