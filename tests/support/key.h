/* Key files. They are in memory, so that they vanish with the process that made them. */
#ifndef SUPPORT_KEY_H
#define SUPPORT_KEY_H

#define FIRST_KEY "6b1f0c9e52d7a3481be09f6c2d75a8e4c3917b05fa2e68d1940c7be35a8f21d6"
#define SECOND_KEY "d40a97e1c85b36f27e19a4c0b3d86f5291ec07a6483bd5f90c2e71a8b6f4d359"

struct key_file {
	int descriptor;
	char path[48];
	char setting[64]; /* its line for a config file */
};

/* Only its owner may read it. The path works in child processes too. */
struct key_file key_file_create(const char *text);
void key_file_rewrite(const struct key_file *file, const char *text);

#endif
