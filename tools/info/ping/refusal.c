#include "refusal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LINE_START "cci: "

enum {
	LINE_BYTES = 4096
};

static const struct {
	const char *words;
	enum cause cause;
	const char *explanation;
} refusals[] = {
	{"a peer has a key", CAUSE_KEY_MISMATCH,
	 "the peer has a key, and this device has no key_file"},
	{"a peer has no key", CAUSE_KEY_MISMATCH,
	 "the peer has no key, and this device has a key_file"},
	{"a peer has another key", CAUSE_KEY_MISMATCH,
	 "the peer has another key; give both ends the same key_file"},
	{"set any_user", CAUSE_OTHER_USER,
	 "the peer belongs to another user; set any_user at both ends"},
	{"speaks version", CAUSE_OTHER_VERSION, "the peer speaks another version of the protocol"},
	{"speaks another version", CAUSE_OTHER_VERSION,
	 "the peer speaks another version of the protocol"},
	{"not this protocol", CAUSE_OTHER_PROTOCOL, "what listens there is not a CCI endpoint"},
	{"at its max_pending", CAUSE_AT_LIMIT,
	 "the peer is at its max_pending or max_connections, or has too many pings at once"},
};

struct diverted_log refusal_divert_log(void)
{
	const char *classes = getenv("CCI_DEBUG");
	struct diverted_log log = {.is_asked_for = classes && *classes};
	const int fd = memfd_create("log", MFD_CLOEXEC);
	char text[LINE_BYTES];

	if (fd < 0)
		return log;
	log.file = fdopen(fd, "r");
	if (!log.file) {
		close(fd);
		return log;
	}
	snprintf(text, sizeof(text), "conn,peer,%s", classes ? classes : "");
	setenv("CCI_DEBUG", text, true);
	snprintf(text, sizeof(text), "/proc/self/fd/%d", fd);
	setenv("CCI_LOG_FILE", text, true);
	return log;
}

void refusal_explain(const struct diverted_log *log, struct finding *finding)
{
	char line[LINE_BYTES];

	finding_blame(finding, CAUSE_REFUSED, "the peer is there, but turned the ping away");
	if (!log->file || fseek(log->file, 0, SEEK_SET) != 0)
		return;
	while (fgets(line, sizeof(line), log->file))
		for (size_t i = 0; i < sizeof(refusals) / sizeof(*refusals); i++)
			if (strstr(line, refusals[i].words))
				finding_blame(finding, refusals[i].cause, "%s",
					      refusals[i].explanation);
}

void refusal_release_log(const struct diverted_log *log)
{
	char line[LINE_BYTES];

	if (!log->file)
		return;
	rewind(log->file);
	while (fgets(line, sizeof(line), log->file)) {
		const char *text = strstr(line, LINE_START);

		if (text && (log->is_asked_for || (!strstr(text, LINE_START "conn: ") &&
						   !strstr(text, LINE_START "peer: "))))
			fputs(text, stderr);
	}
	fclose(log->file);
}
