/* MPI, with the server as rank 0 and the client as rank 1. Its errors end the job by default. */
#include <mpi.h>

#include "tagger.h"

struct tagger {
	int other_rank;
};

static void finalize(int status, void *unused)
{
	(void)unused;
	if (status == EXIT_SUCCESS)
		MPI_Finalize();
}

struct tagger *tagger_open(const struct link_spec *spec, struct link_name *name)
{
	static struct tagger tagger;

	(void)name;
	if (spec->sleeps || spec->peers > 1 || spec->number)
		errx(EXIT_FAILURE, "MPI polls, and has one link");
	MPI_Init(NULL, NULL);
	on_exit(finalize, NULL);
	tagger.other_rank = spec->serves;
	return &tagger;
}

void tagger_join(struct tagger *tagger, uint32_t peer, const struct link_name *name)
{
	(void)tagger;
	(void)peer;
	(void)name;
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow a request between calls */
static MPI_Request *handle_of(struct request *request)
{
	return (MPI_Request *)request->library;
}

bool tagger_send(struct tagger *tagger, uint32_t peer, uint64_t tag, const void *data,
		 size_t length, struct request *request)
{
	(void)peer;
	MPI_Isend(data, (int)length, MPI_BYTE, tagger->other_rank, (int)tag, MPI_COMM_WORLD,
		  handle_of(request));
	return true;
}

bool tagger_receive(struct tagger *tagger, void *buffer, size_t length, struct request *request)
{
	MPI_Irecv(buffer, (int)length, MPI_BYTE, tagger->other_rank, MPI_ANY_TAG, MPI_COMM_WORLD,
		  handle_of(request));
	return true;
}

void tagger_progress(struct tagger *tagger, struct request *awaited, bool sleeps)
{
	MPI_Status status;
	int count = 0;

	(void)sleeps;
	if (!awaited) {
		MPI_Iprobe(tagger->other_rank, MPI_ANY_TAG, MPI_COMM_WORLD, &count, &status);
		return;
	}
	MPI_Wait(handle_of(awaited), &status);
	MPI_Get_count(&status, MPI_BYTE, &count);
	*awaited = (struct request){.tag = (uint64_t)status.MPI_TAG, .length = (size_t)count};
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
