/* A small message costs less than the calls between the files that it passes through. */
#ifndef UTIL_INLINING_H
#define UTIL_INLINING_H

/* The top of a message's path: all that it calls is inlined, as far as the compiler can see it. */
#define FLAT __attribute__((flatten))
/* Where that stops. */
#define APART __attribute__((noinline))

#endif
