#include "proto/arithmetic.h"

#include <stdatomic.h>

union bits32 {
	uint32_t bits;
	float number;
};

union bits64 {
	uint64_t bits;
	double number;
};

bool arithmetic_is_defined(cci_atomic_t atomic, cci_datatype_t datatype)
{
	bool is_bitwise = atomic >= CCI_ATOMIC_AND && atomic <= CCI_ATOMIC_XOR;

	return atomic >= CCI_ATOMIC_ADD && atomic <= CCI_ATOMIC_READ && datatype >= CCI_INT32 &&
	       datatype <= CCI_DOUBLE &&
	       !(is_bitwise && (datatype == CCI_FLOAT || datatype == CCI_DOUBLE));
}

static float as_float(uint64_t bits)
{
	return (union bits32){.bits = (uint32_t)bits}.number;
}

static double as_double(uint64_t bits)
{
	return (union bits64){.bits = bits}.number;
}

static bool is_less(cci_datatype_t datatype, uint64_t a, uint64_t b)
{
	switch (datatype) {
	case CCI_INT32:
		return (int32_t)a < (int32_t)b;
	case CCI_INT64:
		return (int64_t)a < (int64_t)b;
	case CCI_FLOAT:
		return as_float(a) < as_float(b);
	case CCI_DOUBLE:
		return as_double(a) < as_double(b);
	default:
		return a < b;
	}
}

static uint64_t sum(cci_datatype_t datatype, uint64_t a, uint64_t b)
{
	if (datatype == CCI_FLOAT)
		return (union bits32){.number = as_float(a) + as_float(b)}.bits;
	if (datatype == CCI_DOUBLE)
		return (union bits64){.number = as_double(a) + as_double(b)}.bits;
	return a + b;
}

static uint64_t combine(cci_atomic_t atomic, cci_datatype_t datatype, uint64_t old,
			uint64_t operand, uint64_t compare)
{
	switch (atomic) {
	case CCI_ATOMIC_ADD:
		return sum(datatype, old, operand);
	case CCI_ATOMIC_MIN:
		return is_less(datatype, operand, old) ? operand : old;
	case CCI_ATOMIC_MAX:
		return is_less(datatype, old, operand) ? operand : old;
	case CCI_ATOMIC_AND:
		return old & operand;
	case CCI_ATOMIC_OR:
		return old | operand;
	case CCI_ATOMIC_XOR:
		return old ^ operand;
	case CCI_ATOMIC_COMPARE_SWAP:
		return old == compare ? operand : old;
	default:
		return operand;
	}
}

uint64_t arithmetic_apply(cci_atomic_t atomic, cci_datatype_t datatype, void *element,
			  uint64_t operand, uint64_t compare)
{
	if (arithmetic_width(datatype) == sizeof(uint32_t)) {
		_Atomic uint32_t *narrow = element;
		uint32_t old = atomic_load(narrow);

		while (atomic != CCI_ATOMIC_READ &&
		       !atomic_compare_exchange_weak(
			       narrow, &old,
			       (uint32_t)combine(atomic, datatype, old, operand, compare)))
			;
		return old;
	}

	_Atomic uint64_t *wide = element;
	uint64_t old = atomic_load(wide);

	while (atomic != CCI_ATOMIC_READ &&
	       !atomic_compare_exchange_weak(wide, &old,
					     combine(atomic, datatype, old, operand, compare)))
		;
	return old;
}
