/* Pins the values and layouts that programs compiled for CCI 2.2 depend on. */
#include <cci/ext.h>
#include <stddef.h>

#define VALUE(name, value) _Static_assert((name) == (value), #name " has changed")
#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type " has changed size")
#define AT(type, member, offset)                                                                   \
	_Static_assert(offsetof(type, member) == (offset), #type "." #member " has moved")

VALUE(CCI_ABI_VERSION, 2);
VALUE(CCI_CONN_REQ_LEN, 1024);

VALUE(CCI_FLAG_BLOCKING, 1);
VALUE(CCI_FLAG_NO_COPY, 2);
VALUE(CCI_FLAG_SILENT, 8);
VALUE(CCI_FLAG_READ, 16);
VALUE(CCI_FLAG_WRITE, 32);
VALUE(CCI_FLAG_FENCE, 64);
VALUE(CCI_FLAG_MORE, 256);

VALUE(CCI_SUCCESS, 0);
VALUE(CCI_ERROR, 1);
VALUE(CCI_ERR_DISCONNECTED, 2);
VALUE(CCI_ERR_RNR, 3);
VALUE(CCI_ERR_DEVICE_DEAD, 4);
VALUE(CCI_ERR_RMA_HANDLE, 5);
VALUE(CCI_ERR_RMA_OP, 6);
VALUE(CCI_ERR_NOT_IMPLEMENTED, 7);
VALUE(CCI_ERR_NOT_FOUND, 8);

VALUE(CCI_CONN_ATTR_RO, 0);
VALUE(CCI_CONN_ATTR_RU, 1);
VALUE(CCI_CONN_ATTR_UU, 2);
VALUE(CCI_CONN_ATTR_UU_MC_TX, 3);
VALUE(CCI_CONN_ATTR_UU_MC_RX, 4);

VALUE(CCI_EVENT_NONE, 0);
VALUE(CCI_EVENT_SEND, 1);
VALUE(CCI_EVENT_RECV, 2);
VALUE(CCI_EVENT_CONNECT, 3);
VALUE(CCI_EVENT_CONNECT_REQUEST, 4);
VALUE(CCI_EVENT_ACCEPT, 5);
VALUE(CCI_EVENT_KEEPALIVE_TIMEDOUT, 6);
VALUE(CCI_EVENT_ENDPOINT_DEVICE_FAILED, 7);

VALUE(CCI_OPT_ENDPT_SEND_TIMEOUT, 0);
VALUE(CCI_OPT_ENDPT_RECV_BUF_COUNT, 1);
VALUE(CCI_OPT_ENDPT_SEND_BUF_COUNT, 2);
VALUE(CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT, 3);
VALUE(CCI_OPT_ENDPT_URI, 4);
VALUE(CCI_OPT_ENDPT_RMA_ALIGN, 5);
VALUE(CCI_OPT_CONN_SEND_TIMEOUT, 6);
VALUE(CCI_OPT_CONN_KEEPALIVE_TIMEOUT, 7);

VALUE(CCI_EINVAL, EINVAL);
VALUE(CCI_ETIMEDOUT, ETIMEDOUT);
VALUE(CCI_ENOMEM, ENOMEM);
VALUE(CCI_ENODEV, ENODEV);
VALUE(CCI_ENETDOWN, ENETDOWN);
VALUE(CCI_EBUSY, EBUSY);
VALUE(CCI_ERANGE, ERANGE);
VALUE(CCI_EAGAIN, EAGAIN);
VALUE(CCI_ENOBUFS, ENOBUFS);
VALUE(CCI_EMSGSIZE, EMSGSIZE);
VALUE(CCI_ENOMSG, ENOMSG);
VALUE(CCI_EADDRNOTAVAIL, EADDRNOTAVAIL);
VALUE(CCI_ECONNREFUSED, ECONNREFUSED);

#ifdef __LP64__
SIZE(cci_device_t, 72);
AT(cci_device_t, name, 0);
AT(cci_device_t, transport, 8);
AT(cci_device_t, up, 16);
AT(cci_device_t, info, 24);
AT(cci_device_t, conf_argv, 32);
AT(cci_device_t, max_send_size, 40);
AT(cci_device_t, rate, 48);
AT(cci_device_t, pci.domain, 56);
AT(cci_device_t, pci.bus, 60);
AT(cci_device_t, pci.dev, 64);
AT(cci_device_t, pci.func, 68);
SIZE(cci_endpoint_t, 8);
AT(cci_endpoint_t, device, 0);
SIZE(cci_connection_t, 32);
AT(cci_connection_t, max_send_size, 0);
AT(cci_connection_t, endpoint, 8);
AT(cci_connection_t, attribute, 16);
AT(cci_connection_t, context, 24);
SIZE(cci_rma_handle_t, 32);
SIZE(cci_alignment_t, 24);
AT(cci_alignment_t, rma_write_local_addr, 0);
AT(cci_alignment_t, rma_write_remote_addr, 4);
AT(cci_alignment_t, rma_write_length, 8);
AT(cci_alignment_t, rma_read_local_addr, 12);
AT(cci_alignment_t, rma_read_remote_addr, 16);
AT(cci_alignment_t, rma_read_length, 20);
SIZE(cci_event_send_t, 24);
AT(cci_event_send_t, status, 4);
AT(cci_event_send_t, connection, 8);
AT(cci_event_send_t, context, 16);
SIZE(cci_event_recv_t, 24);
AT(cci_event_recv_t, len, 4);
AT(cci_event_recv_t, ptr, 8);
AT(cci_event_recv_t, connection, 16);
SIZE(cci_event_connect_t, 24);
AT(cci_event_connect_t, status, 4);
AT(cci_event_connect_t, context, 8);
AT(cci_event_connect_t, connection, 16);
SIZE(cci_event_accept_t, 24);
AT(cci_event_accept_t, status, 4);
AT(cci_event_accept_t, context, 8);
AT(cci_event_accept_t, connection, 16);
SIZE(cci_event_connect_request_t, 24);
AT(cci_event_connect_request_t, data_len, 4);
AT(cci_event_connect_request_t, data_ptr, 8);
AT(cci_event_connect_request_t, attribute, 16);
SIZE(cci_event_keepalive_timedout_t, 16);
AT(cci_event_keepalive_timedout_t, connection, 8);
SIZE(cci_event_endpoint_device_failed_t, 16);
AT(cci_event_endpoint_device_failed_t, endpoint, 8);
SIZE(cci_event_t, 24);
#endif
