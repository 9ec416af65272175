/* TLS 1.3 on a socket, with the cipher of a keyed device. */
#ifndef BENCH_TLS_SESSION_H
#define BENCH_TLS_SESSION_H

#include <openssl/ssl.h>
#include <stdbool.h>

/* Ends the program with OpenSSL's errors unless the action is done. */
void tls_require(bool is_done, const char *action);

/* The socket must block until this returns. */
SSL *tls_secure(int fd, int (*shake_hands)(SSL *tls));

#endif
