/* The part of a link that differs between libraries with tagged messages and posted receives. */
#ifndef MATRIX_TAGGER_H
#define MATRIX_TAGGER_H

#include "link.h"

struct tagger;

struct request {
	void *library[8]; /* comes first, for libfabric */
	bool is_busy;	  /* the tagger clears it, at once if the operation is done at once */
	uint64_t tag;	  /* these two of a receive, once that is done */
	size_t length;
};

struct tagger *tagger_open(const struct link_spec *spec, struct link_name *name);
void tagger_join(struct tagger *tagger, uint32_t peer, const struct link_name *name);

/* These say whether there was room. A receive takes any tag from any peer. */
bool tagger_send(struct tagger *tagger, uint32_t peer, uint64_t tag, const void *data,
		 size_t length, struct request *request);
bool tagger_receive(struct tagger *tagger, void *buffer, size_t length, struct request *request);

/* One step. The request, which may be NULL, is the one that the caller waits for. */
void tagger_progress(struct tagger *tagger, struct request *awaited, bool sleeps);

#endif
