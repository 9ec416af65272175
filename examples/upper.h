/*
 * What upper-server and upper-client agree on. The one procedure turns a text into upper case where
 * it lies. The request only says where that is, and the reply is a status in four big-endian bytes.
 */
#ifndef UPPER_H
#define UPPER_H

#include <cci/ext.h>
#include <endian.h>
#include <string.h>

#include "example.h"

#define TEXT_BYTES_MAX ((size_t)16 << 20)

struct request {
	struct cci_rma_handle text;
	uint64_t length_big_endian;
};

#endif
