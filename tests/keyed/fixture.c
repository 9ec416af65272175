#include "fixture.h"

#include <sys/mman.h>

const struct device_spec devices[TRANSPORTS] = {[SOCK] = {"sock", "127.0.0.1"},
						[TCP] = {"tcp", "127.0.0.1"},
						[AUTO] = {"auto", "127.0.0.1"}};

static char log_path[32];

struct key_file device_add(const char *name, enum transport transport, const char *keys)
{
	struct key_file file = keys ? key_file_create(keys) : (struct key_file){.descriptor = -1};

	config_add(name, &devices[transport], file.setting);
	return file;
}

struct node node_open_on(const char *device_name)
{
	cci_device_t *const *device = NULL;

	EXPECT_OK(cci_get_devices(&device));
	while (*device && strcmp((*device)->name, device_name) != 0)
		device++;
	REQUIRE(*device, "there is no device %s", device_name);
	return node_open_at(*device, NULL);
}

const char *text_of(const char *path)
{
	static char *text;
	static size_t room;
	FILE *file = fopen(path, "re");

	REQUIRE(file, "%s: %s", path, strerror(errno));
	ssize_t length = getdelim(&text, &room, '\0', file);

	fclose(file);
	return length > 0 ? text : "";
}

const char *log_text(void)
{
	return text_of(log_path);
}

void setup_log(void)
{
	int log = memfd_create("log", MFD_CLOEXEC);

	EXPECT_SYSCALL(log);
	snprintf(log_path, sizeof(log_path), "/proc/self/fd/%d", log);
	EXPECT_SYSCALL(setenv("CCI_LOG_FILE", log_path, 1));
	EXPECT_SYSCALL(setenv("CCI_DEBUG", "all", 1));
}

void teardown_library(void)
{
	EXPECT_OK(cci_finalize());
}
