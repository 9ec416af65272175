/* Passing a descriptor over a Unix socket. Each gives -1 if it fails. */
#ifndef PRELOAD_SUPPORT_PASSING_H
#define PRELOAD_SUPPORT_PASSING_H

int pass_with_byte(int channel, int fd, char byte);
int pass_descriptor(int channel, int fd);
int take_descriptor(int channel);
int pass_to_self(int fd);

#endif
