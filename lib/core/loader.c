#include "core/loader.h"

#include "core/auto/settings.h"
#include "sys/error.h"
#include "sys/log.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FILE_PREFIX "cci_ctp_"
#define FILE_SUFFIX ".so"
#define PROGRESS_FILE "cci_progress.so"
#define CRYPTO_FILE "cci_crypto.so"

enum {
	MAX_NAME_LENGTH = 32
};

static char library_directory[PATH_MAX];

/* At load time, because the name may be relative and the program may change directory. */
__attribute__((constructor)) static void find_library_directory(void)
{
	int saved_errno = errno;
	char *slash = NULL;
	Dl_info library;

	if (dladdr(library_directory, &library) && library.dli_fname &&
	    realpath(library.dli_fname, library_directory))
		slash = strrchr(library_directory, '/');
	*(slash ? slash : library_directory) = '\0';
	errno = saved_errno;
}

static bool is_directory(const char *path)
{
	struct stat facts;

	return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* The directory beside the library, as installed or else as in the build tree. */
static const char *own_directory(struct arena *arena)
{
	const char *installed = arena_printf(arena, "%s/cci", library_directory);
	const char *built = arena_printf(arena, "%s/../plugins", library_directory);

	if (!library_directory[0])
		return "";
	return !is_directory(installed) && is_directory(built) ? built : installed;
}

/* auto is first, which makes it the default among discovered devices. */
static bool comes_before(const char *name, const char *other)
{
	return strcmp(other, AUTO_NAME) != 0 &&
	       (strcmp(name, AUTO_NAME) == 0 || strcmp(name, other) < 0);
}

static struct plugin *find_or_add(struct loader *loader, const char *name)
{
	struct plugin **link = &loader->plugins;
	struct plugin *plugin;

	while (*link && comes_before((*link)->public.name, name))
		link = &(*link)->next;
	if (*link && strcmp((*link)->public.name, name) == 0)
		return *link;
	plugin = arena_alloc(loader->arena, 1, sizeof(*plugin));
	if (!plugin)
		return NULL;
	plugin->public.name = name;
	plugin->next = *link;
	*link = plugin;
	return plugin;
}

/* Returns NULL unless the file is cci_ctp_NAME.so. */
static const char *transport_in_file(struct arena *arena, const char *file)
{
	size_t length;

	if (strncmp(file, FILE_PREFIX, strlen(FILE_PREFIX)) != 0)
		return NULL;
	file += strlen(FILE_PREFIX);
	length = strspn(file, NAME_CHARACTERS);
	if (length == 0 || length > MAX_NAME_LENGTH || strcmp(file + length, FILE_SUFFIX) != 0)
		return NULL;
	return arena_printf(arena, "%.*s", (int)length, file);
}

/* Notes the plugins of a directory, except those that an earlier one had. */
static cci_status_t scan(struct loader *loader, const char *given, const char **progress_path)
{
	char path[PATH_MAX];
	DIR *directory = realpath(given, path) ? opendir(path) : NULL;

	if (!directory) {
		if (errno == ENOMEM)
			return CCI_ENOMEM;
		if (errno == EMFILE || errno == ENFILE) {
			error_set_errno(errno, "cannot search for plugins");
			return CCI_ERROR;
		}
		log_write(CCI_CTP_LOG_INFO, "no plugins in %s: %s", given, strerror(errno));
		return CCI_SUCCESS;
	}
	for (const struct dirent *file = readdir(directory); file; file = readdir(directory)) {
		const char *name = transport_in_file(loader->arena, file->d_name);
		struct plugin *plugin =
			name && strcmp(name, AUTO_NAME) != 0 ? find_or_add(loader, name) : NULL;

		if (plugin && !plugin->public.path)
			plugin->public.path =
				arena_printf(loader->arena, "%s/%s", path, file->d_name);
		if (!loader->crypto_path && strcmp(file->d_name, CRYPTO_FILE) == 0)
			loader->crypto_path =
				arena_printf(loader->arena, "%s/%s", path, file->d_name);
		if (!*progress_path && strcmp(file->d_name, PROGRESS_FILE) == 0)
			*progress_path = arena_printf(loader->arena, "%s/%s", path, file->d_name);
	}
	closedir(directory);
	return CCI_SUCCESS;
}

static cci_status_t scan_search_path(struct loader *loader, const char **progress_path)
{
	const char *extra = secure_getenv("CCI_PLUGIN_PATH");
	cci_status_t status = CCI_SUCCESS;

	loader->search_path = own_directory(loader->arena);
	if (extra && *extra)
		loader->search_path =
			arena_printf(loader->arena, "%s:%s", extra, loader->search_path);
	while (extra && *extra && status == CCI_SUCCESS) {
		size_t length = strcspn(extra, ":");

		/* An empty element is not the current directory, as it would be in PATH. */
		if (length > 0)
			status = scan(loader,
				      arena_printf(loader->arena, "%.*s", (int)length, extra),
				      progress_path);
		extra += length + strspn(extra + length, ":");
	}
	if (status == CCI_SUCCESS)
		status = scan(loader, own_directory(loader->arena), progress_path);
	return loader->arena->exhausted ? CCI_ENOMEM : status;
}

/* Returns the symbol, a struct that begins with its ABI version; or NULL, with a sentence. */
static const void *open_plugin(const char *path, const char *symbol, uint32_t abi_version,
			       void **handle)
{
	const uint32_t *found;
	struct stat facts;

	if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) {
		error_set(CCI_ERROR, "it is not a regular file, nor a link to one");
		return NULL;
	}
	*handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!*handle) {
		error_set(CCI_ERROR, "it cannot be loaded: %s", dlerror());
		return NULL;
	}
	found = dlsym(*handle, symbol);
	if (!found)
		error_set(CCI_ERROR, "it has no symbol %s; rebuild it for this library", symbol);
	else if (*found != abi_version)
		error_set(CCI_ERROR,
			  "it has plugin ABI version %u, not %u; rebuild it for this library",
			  *found, abi_version);
	return found && *found == abi_version ? found : NULL;
}

const struct cci_ctp_crypto *loader_crypto(struct loader *loader)
{
	if (!loader->crypto_path) {
		(void)error_set(CCI_ERR_NOT_IMPLEMENTED,
				"this build has no OpenSSL: there is no %s in %s", CRYPTO_FILE,
				loader->search_path);
		return NULL;
	}
	if (!loader->crypto)
		loader->crypto = open_plugin(loader->crypto_path, "cci_crypto_plugin",
					     CCI_CTP_ABI_VERSION, &loader->crypto_handle);
	if (!loader->crypto)
		(void)error_set(CCI_ERR_NOT_IMPLEMENTED, "cannot use %s: %s", loader->crypto_path,
				error_last());
	return loader->crypto;
}

static cci_status_t load_progress(struct loader *loader, const char *path)
{
	const struct progress_plugin *progress;

	if (!path)
		return error_set(CCI_ERR_NOT_FOUND,
				 "there is no %s in %s; name its directory in CCI_PLUGIN_PATH",
				 PROGRESS_FILE, loader->search_path);
	progress = open_plugin(path, "cci_progress_plugin", PROGRESS_ABI_VERSION,
			       &loader->progress_handle);
	if (!progress)
		return error_set(CCI_ERROR, "cannot use %s: %s", path, error_last());
	if (!progress->start || !progress->stop || !progress->abandon || !progress->set_alarm ||
	    !progress->listen)
		return error_set(CCI_ERROR, "cannot use %s: it lacks an operation; reinstall it",
				 path);
	loader->progress = progress;
	return CCI_SUCCESS;
}

static const char *missing_operation(const struct cci_ctp *transport)
{
	bool is_stream = transport->transmit;
	const struct {
		const char *name;
		bool present;
	} operations[] = {
		{"probe", transport->probe},
		{"open", transport->open},
		{"close", transport->close},
		{"abandon", transport->abandon},
		{"connect", transport->connect},
		{"release", transport->release},
		{"progress", transport->progress},
		{"flush", is_stream || transport->flush},
		{"answer", is_stream || transport->answer},
		{"disconnect", is_stream || transport->disconnect},
		{"send", is_stream || transport->send},
		{"transmit", is_stream || !transport->pin},
		{"unpin", !transport->pin || transport->unpin},
		{"recall", !transport->fetch || transport->recall},
	};

	for (size_t i = 0; i < sizeof(operations) / sizeof(operations[0]); i++)
		if (!operations[i].present)
			return operations[i].name;
	return NULL;
}

static cci_status_t check_transport(const struct cci_ctp *transport, const char *name)
{
	if (!transport->name || strcmp(transport->name, name) != 0)
		return error_set(CCI_ERROR, "it calls itself \"%.80s\"; name the file to match",
				 transport->name ? transport->name : "");
	if (missing_operation(transport))
		return error_set(CCI_ERROR, "it lacks the operation %s",
				 missing_operation(transport));
	return keys_check(transport);
}

static cci_status_t list_settings(struct loader *loader, struct plugin *plugin,
				  const struct cci_ctp *transport)
{
	struct config defaults;

	if (config_start(loader->arena, transport, &defaults) == CCI_SUCCESS)
		plugin->public.settings = config_settings(&defaults);
	return plugin->public.settings ? CCI_SUCCESS : CCI_ENOMEM;
}

/* Only a faulty plugin is worth a warning. Hosts often lack a transport's library or hardware. */
static void skip(struct loader *loader, struct plugin *plugin, enum cci_ctp_log_class log_class)
{
	plugin->public.unavailable_reason = arena_printf(loader->arena, "%s", error_last());
	log_write(log_class, "skipping %s: %s", plugin->public.path, error_last());
}

static cci_status_t load_transport(struct loader *loader, struct plugin *plugin,
				   const struct cci_ctp_core *core)
{
	const struct cci_ctp *transport = open_plugin(plugin->public.path, "cci_ctp_plugin",
						      CCI_CTP_ABI_VERSION, &plugin->handle);
	cci_status_t status;

	if (!transport || check_transport(transport, plugin->public.name) != CCI_SUCCESS) {
		skip(loader, plugin, plugin->handle ? CCI_CTP_LOG_WARN : CCI_CTP_LOG_INFO);
		return list_settings(loader, plugin, NULL);
	}
	error_set(CCI_ERROR, "its probe failed and gave no reason");
	status = transport->probe(core);
	if (status == CCI_ENOMEM)
		return status;
	if (status == CCI_SUCCESS) {
		plugin->transport = transport;
		log_write(CCI_CTP_LOG_INFO, "loaded %s", plugin->public.path);
	} else {
		skip(loader, plugin, CCI_CTP_LOG_INFO);
	}
	return list_settings(loader, plugin, transport);
}

/* Gives the next name of a comma list, or NULL at its end. */
static const char *next_name(struct arena *arena, const char **list)
{
	const char *name = *list + strspn(*list, ", ^");
	size_t length = strcspn(name, ", ");

	*list = name + length;
	return length > 0 ? config_transport_name(arena, name, length) : NULL;
}

static bool is_skip_list(const char *list)
{
	return list[strspn(list, " ")] == '^';
}

static bool is_selected(struct arena *arena, const char *list, const char *wanted)
{
	bool skips = is_skip_list(list);
	const char *name = next_name(arena, &list);

	/* auto alone would have nothing to choose from. */
	if (!name || (!skips && strcmp(name, AUTO_NAME) == 0 && !list[strspn(list, ", ")]))
		return true;
	while (name && strcmp(name, wanted) != 0)
		name = next_name(arena, &list);
	return (name != NULL) != skips;
}

static cci_status_t leave_out(struct loader *loader, struct plugin *plugin, const char *selection)
{
	plugin->public.unavailable_reason =
		arena_printf(loader->arena, "CCI_CTP=%s leaves it out", selection);
	return list_settings(loader, plugin, NULL);
}

/* It is built in, from the transports that were loaded. */
static cci_status_t load_auto(struct loader *loader, const char *selection)
{
	struct plugin *plugin = find_or_add(loader, AUTO_NAME);

	if (!plugin)
		return CCI_ENOMEM;
	if (!is_selected(loader->arena, selection, AUTO_NAME))
		return leave_out(loader, plugin, selection);

	cci_status_t status = auto_make_transport(loader, &plugin->transport);

	if (status == CCI_ENOMEM)
		return status;
	if (status != CCI_SUCCESS)
		plugin->public.unavailable_reason = arena_printf(loader->arena, "%s", error_last());
	return list_settings(loader, plugin, plugin->transport);
}

static cci_status_t require_selected(struct loader *loader, const char *list)
{
	if (is_skip_list(list))
		return CCI_SUCCESS;
	if (strchr(list, '^'))
		return error_set(CCI_EINVAL,
				 "CCI_CTP=%.80s: ^ must come first, and then skips the whole list",
				 list);
	for (const char *name = next_name(loader->arena, &list); name;
	     name = next_name(loader->arena, &list)) {
		const struct plugin *plugin = loader_require(loader, name);

		if (!plugin)
			return CCI_ENOMEM;
		if (!plugin->transport)
			log_write(CCI_CTP_LOG_WARN, "CCI_CTP: transport %.80s is unavailable: %s",
				  name, plugin->public.unavailable_reason);
	}
	return CCI_SUCCESS;
}

cci_status_t loader_load(struct loader *loader, struct arena *arena,
			 const struct cci_ctp_core *core)
{
	const char *selection = secure_getenv("CCI_CTP");
	const char *progress_path = NULL;
	cci_status_t status;

	*loader = (struct loader){.core = core, .arena = arena};
	if (!selection)
		selection = "";
	status = scan_search_path(loader, &progress_path);
	if (status == CCI_SUCCESS)
		status = load_progress(loader, progress_path);
	for (struct plugin *plugin = loader->plugins; plugin && status == CCI_SUCCESS;
	     plugin = plugin->next)
		status = is_selected(arena, selection, plugin->public.name)
				 ? load_transport(loader, plugin, core)
				 : leave_out(loader, plugin, selection);
	if (status == CCI_SUCCESS)
		status = load_auto(loader, selection);
	return status == CCI_SUCCESS ? require_selected(loader, selection) : status;
}

void loader_unload(struct loader *loader)
{
	if (loader->crypto_handle)
		(void)dlclose(loader->crypto_handle);
	for (const struct plugin *plugin = loader->plugins; plugin; plugin = plugin->next)
		if (plugin->handle)
			dlclose(plugin->handle);
	if (loader->progress_handle)
		dlclose(loader->progress_handle);
}

const struct plugin *loader_require(struct loader *loader, const char *name)
{
	struct plugin *plugin = find_or_add(loader, name);

	if (!plugin || plugin->public.settings)
		return plugin;
	plugin->public.unavailable_reason =
		arena_printf(loader->arena,
			     "there is no " FILE_PREFIX "%.80s" FILE_SUFFIX
			     " in %s; check the name, or add its directory to CCI_PLUGIN_PATH",
			     name, loader->search_path);
	return list_settings(loader, plugin, NULL) == CCI_SUCCESS ? plugin : NULL;
}
