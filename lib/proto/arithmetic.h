/* Atomic operations on one element of memory. Values are bit patterns, zero-extended. */
#ifndef PROTO_ARITHMETIC_H
#define PROTO_ARITHMETIC_H

#include <cci/ext.h>
#include <stdbool.h>

static inline uint32_t arithmetic_width(cci_datatype_t datatype)
{
	return datatype < CCI_INT64 ? sizeof(uint32_t) : sizeof(uint64_t);
}

/* Whether both exist, and go together. */
bool arithmetic_is_defined(cci_atomic_t atomic, cci_datatype_t datatype);

/* The element is aligned. Returns its old value. */
uint64_t arithmetic_apply(cci_atomic_t atomic, cci_datatype_t datatype, void *element,
			  uint64_t operand, uint64_t compare);

#endif
