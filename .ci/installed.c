/* Built as C99 and as C++ against an installed library: an endpoint sends itself a request. */
#include <cci/ext.h>
#include <stdlib.h>

static void check(int status)
{
	if (status == CCI_SUCCESS)
		return;
	fprintf(stderr, "%s: %s\n", cci_strerror(NULL, (cci_status_t)status), cci_last_error());
	exit(EXIT_FAILURE);
}

int main(void)
{
	const struct timeval patience = {30, 0};
	cci_endpoint_t *endpoint = NULL;
	cci_event_t *request = NULL;
	uint32_t caps = 0;
	char *uri = NULL;

	check(cci_init(CCI_ABI_VERSION, 0, &caps));
	check(cci_create_endpoint(NULL, 0, &endpoint, NULL));
	check(cci_get_opt(endpoint, CCI_OPT_ENDPT_URI, &uri));
	check(cci_connect(endpoint, uri, NULL, 0, CCI_CONN_ATTR_RO, NULL, 0, NULL));
	check(cci_wait_event(endpoint, &request, &patience));
	check(cci_reject(request));
	check(cci_return_event(request));
	printf("The installed library works at %s\n", uri);
	free(uri);
	check(cci_finalize());
	return EXIT_SUCCESS;
}
