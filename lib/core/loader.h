/* Finds, loads and checks the plugins. */
#ifndef CORE_LOADER_H
#define CORE_LOADER_H

#include "core/progress.h"
#include "util/arena.h"

struct plugin {
	struct cci_transport public;
	struct plugin *next;
	const struct cci_ctp *transport; /* NULL if it is unavailable */
	void *handle;
};

struct loader {
	struct arena *arena;
	const char *search_path; /* directories with colons between them */
	struct plugin *plugins;	 /* auto, then by name */
	const struct progress_plugin *progress;
	void *progress_handle;
	const char *crypto_path; /* NULL if there is none */
	const struct cci_ctp_crypto *crypto;
	void *crypto_handle;
	const struct cci_ctp_core *core;
};

/* A transport that cannot be used is listed with the reason. Unload after a failure too. */
cci_status_t loader_load(struct loader *loader, struct arena *arena,
			 const struct cci_ctp_core *core);
void loader_unload(struct loader *loader);

/* Loads it at the first need. NULL, with a sentence, if that cannot be done. */
const struct cci_ctp_crypto *loader_crypto(struct loader *loader);

/* Lists a name that has no plugin as unavailable. Returns NULL only if memory ran out. */
const struct plugin *loader_require(struct loader *loader, const char *name);

#endif
