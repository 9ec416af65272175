#include "sys/error.h"

#include "sys/limit.h"
#include "sys/log.h"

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
	log_write(CCI_CTP_LOG_FUNC, "status %d: %s", (int)status, sentence);
	return status;
}

cci_status_t error_set_resource(int error, enum cci_ctp_resource resource, const char *what)
{
	bool exhausted = error == ENOMEM || error == ENOBUFS || error == EMFILE || error == EAGAIN;
	char limit[LIMIT_SENTENCE_BYTES];
	int saved_errno = errno;
	bool has_limit = limit_explain(error, resource, limit);

	errno = saved_errno;
	if (has_limit)
		return error_set(CCI_ENOMEM, "%s: %s; %s", what, strerror(error), limit);
	return error_set(exhausted ? CCI_ENOMEM : CCI_ERROR, "%s: %s", what, strerror(error));
}

cci_status_t error_set_errno(int error, const char *what)
{
	return error_set_resource(error, CCI_CTP_ANY_RESOURCE, what);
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
