/* Statuses, event types and failures as text. */
#include "api/handles.h"

#define NAME_OF(constant)                                                                          \
	case constant:                                                                             \
		return #constant

CCI_EXPORT const char *cci_strerror(cci_endpoint_t *endpoint, enum cci_status status)
{
	(void)endpoint;
	if (status == CCI_ECANCELED)
		return "CCI_ECANCELED";
	switch (status) {
		NAME_OF(CCI_SUCCESS);
		NAME_OF(CCI_ERROR);
		NAME_OF(CCI_ERR_DISCONNECTED);
		NAME_OF(CCI_ERR_RNR);
		NAME_OF(CCI_ERR_DEVICE_DEAD);
		NAME_OF(CCI_ERR_RMA_HANDLE);
		NAME_OF(CCI_ERR_RMA_OP);
		NAME_OF(CCI_ERR_NOT_IMPLEMENTED);
		NAME_OF(CCI_ERR_NOT_FOUND);
		NAME_OF(CCI_EINVAL);
		NAME_OF(CCI_ETIMEDOUT);
		NAME_OF(CCI_ENOMEM);
		NAME_OF(CCI_ENODEV);
		NAME_OF(CCI_ENETDOWN);
		NAME_OF(CCI_EBUSY);
		NAME_OF(CCI_ERANGE);
		NAME_OF(CCI_EAGAIN);
		NAME_OF(CCI_ENOBUFS);
		NAME_OF(CCI_EMSGSIZE);
		NAME_OF(CCI_ENOMSG);
		NAME_OF(CCI_EADDRNOTAVAIL);
		NAME_OF(CCI_ECONNREFUSED);
	}
	return "unknown status";
}

CCI_EXPORT const char *cci_event_type_str(cci_event_type_t type)
{
	switch ((int)type) {
		NAME_OF(CCI_EVENT_MATCH);
		NAME_OF(CCI_EVENT_RELEASED);
		NAME_OF(CCI_EVENT_COUNTER);
		NAME_OF(CCI_EVENT_CLOSED);
		NAME_OF(CCI_EVENT_ROOM);
		NAME_OF(CCI_EVENT_WRITTEN);
		NAME_OF(CCI_EVENT_NONE);
		NAME_OF(CCI_EVENT_SEND);
		NAME_OF(CCI_EVENT_RECV);
		NAME_OF(CCI_EVENT_CONNECT);
		NAME_OF(CCI_EVENT_CONNECT_REQUEST);
		NAME_OF(CCI_EVENT_ACCEPT);
		NAME_OF(CCI_EVENT_KEEPALIVE_TIMEDOUT);
		NAME_OF(CCI_EVENT_ENDPOINT_DEVICE_FAILED);
	default:
		return "unknown event type";
	}
}

CCI_EXPORT const char *cci_last_error(void)
{
	return error_last();
}
