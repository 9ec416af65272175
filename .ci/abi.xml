<abi-corpus version='2.1' architecture='elf-amd-x86_64'>
  <elf-variable-symbols>
    <elf-symbol name='CCI_2_2_cci_accept' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_arm_os_handle' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_connect' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_create_endpoint' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_create_endpoint_at' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_destroy_endpoint' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_disconnect' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_event_type_str' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_finalize' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_get_devices' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_get_event' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_get_opt' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_init' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_reject' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_return_event' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_rma' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_rma_deregister' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_rma_register' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_send' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_sendv' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_set_opt' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_2_2_cci_strerror' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_address_insert' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_address_remove' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_cancel' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_counter_arm' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_counter_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_counter_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_counter_wait' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_get_connection_stats' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_get_details' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_get_device_facts' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_get_endpoint_stats' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_get_events' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_get_settings' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_get_transports' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_group_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_group_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_group_wait' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_last_error' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_peek' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_post' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_return_events' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_rma_expose' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_rma_key' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_set_group' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_3_0_cci_wait_event' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='CCI_4_0_cci_withdraw' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_ABI_VERSION' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CONN_REQ_LEN' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_ABI_VERSION' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_LANES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_MAX_DESCRIPTORS' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_MAX_FLIGHT' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_MESSAGE_OVERHEAD' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_MIN_CREDIT' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_MIN_OUTPUT' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_NEVER' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_SEAL_BYTES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_TOKEN_BYTES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_CTP_URI_BYTES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_DEVICE_HARDWARE_RMA' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_DEVICE_KEYED' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_DEVICE_MULTICAST' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_DEVICE_ONE_COPY_RMA' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_DEVICE_SAME_HOST_ONLY' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_ECANCELED' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_ENDPOINT_ADDRESSES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_ENDPOINT_SINGLE_THREAD' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_EVENT_CLOSED' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_EVENT_COUNTER' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_EVENT_MATCH' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_EVENT_RELEASED' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_EVENT_ROOM' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_EVENT_WRITTEN' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_ALSO_EVENT' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_AT_MATCH' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_AT_REUSE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_BLOCKING' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_CLAIM' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_DATA' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_FENCE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_MORE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_NO_COPY' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_READ' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_SILENT' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_FLAG_WRITE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_NOTICE_CLOSED' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_NOTICE_ROOM' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_NOTICE_WRITTEN' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OPT_CONN_PENDING_BYTES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OPT_CONN_TRANSPORT' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OPT_CONN_UNSENT_BYTES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OPT_ENDPT_HANDLE_PAUSED' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OPT_ENDPT_LINGER' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OPT_ENDPT_NOTICES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OPT_ENDPT_POSTED_COUNT' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OPT_ENDPT_RECV_ROOM' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OPT_ENDPT_SEND_ROOM' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OPT_ENDPT_UNEXPECTED_BYTES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OP_EAGER_BYTES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OP_INLINE_BYTES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='constant_CCI_OP_MAX_PARTS' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_atomic' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_conn_attribute' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_ctp_delivery' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_ctp_haste' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_ctp_key_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_ctp_log_class' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_ctp_resource' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_ctp_step' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_ctp_verdict' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_ctp_work' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_datatype' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_endpoint_flags' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_event_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_op_kind' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_opt_name' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='enum_cci_status' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_alignment' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_connection' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_counter' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_counts' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_binding' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_connection' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_core' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_counts' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_crypto' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_endpoint' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_facts' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_key' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_keyring' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_loan' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_peer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_pin' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_report' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_request' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_rma' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_session' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_ctp_value' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_details' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_device' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_device_facts' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_endpoint' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_event_accept' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_event_connect' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_event_connect_request' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_event_endpoint_device_failed' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_event_keepalive_timedout' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_event_recv' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_event_send' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_group' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_op' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_region' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_rma_handle' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_setting' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_stats' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='struct_cci_transport' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_address_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_alignment_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_atomic_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_conn_attribute_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_connection_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_counter_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_counts_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_datatype_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_details_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_device_facts_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_device_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_endpoint_flags_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_endpoint_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_event_accept_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_event_connect_request_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_event_connect_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_event_endpoint_device_failed_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_event_keepalive_timedout_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_event_recv_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_event_send_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_event_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_event_type_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_group_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_op_kind_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_op_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_opt_handle_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_opt_name_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_os_handle_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_region_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_rma_handle_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_setting_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_stats_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_status_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='typedef_cci_transport_t' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='union_cci_ctp_address' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='union_cci_event' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='./probe.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='112' id='f01a039e'>
      <subrange length='14' type-id='f0981eeb' id='48882d96'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='768' id='53f428e8'>
      <subrange length='96' type-id='f0981eeb' id='1df62250'/>
    </array-type-def>
    <enum-decl name='cci_atomic' id='815752d7'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_ATOMIC_ADD' value='1'/>
      <enumerator name='CCI_ATOMIC_MIN' value='2'/>
      <enumerator name='CCI_ATOMIC_MAX' value='3'/>
      <enumerator name='CCI_ATOMIC_AND' value='4'/>
      <enumerator name='CCI_ATOMIC_OR' value='5'/>
      <enumerator name='CCI_ATOMIC_XOR' value='6'/>
      <enumerator name='CCI_ATOMIC_SWAP' value='7'/>
      <enumerator name='CCI_ATOMIC_COMPARE_SWAP' value='8'/>
      <enumerator name='CCI_ATOMIC_READ' value='9'/>
    </enum-decl>
    <enum-decl name='cci_conn_attribute' id='f257224b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_CONN_ATTR_RO' value='0'/>
      <enumerator name='CCI_CONN_ATTR_RU' value='1'/>
      <enumerator name='CCI_CONN_ATTR_UU' value='2'/>
      <enumerator name='CCI_CONN_ATTR_UU_MC_TX' value='3'/>
      <enumerator name='CCI_CONN_ATTR_UU_MC_RX' value='4'/>
    </enum-decl>
    <enum-decl name='cci_ctp_delivery' id='9fca9f2c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_CTP_TAKEN' value='0'/>
      <enumerator name='CCI_CTP_DUPLICATE' value='1'/>
      <enumerator name='CCI_CTP_NO_ROOM' value='2'/>
      <enumerator name='CCI_CTP_INVALID' value='3'/>
    </enum-decl>
    <enum-decl name='cci_ctp_haste' id='2e664d67'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_CTP_HASTE_NONE' value='0'/>
      <enumerator name='CCI_CTP_HASTE_POLLED' value='1'/>
      <enumerator name='CCI_CTP_HASTE_WATCHED' value='2'/>
    </enum-decl>
    <enum-decl name='cci_ctp_key_type' id='19d2e754'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_CTP_KEY_BOOLEAN' value='0'/>
      <enumerator name='CCI_CTP_KEY_NUMBER' value='1'/>
      <enumerator name='CCI_CTP_KEY_SIZE' value='2'/>
      <enumerator name='CCI_CTP_KEY_TIME' value='3'/>
      <enumerator name='CCI_CTP_KEY_ADDRESS' value='4'/>
      <enumerator name='CCI_CTP_KEY_TEXT' value='5'/>
    </enum-decl>
    <enum-decl name='cci_ctp_log_class' id='ea6537e5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_CTP_LOG_ERR' value='1'/>
      <enumerator name='CCI_CTP_LOG_WARN' value='2'/>
      <enumerator name='CCI_CTP_LOG_INFO' value='4'/>
      <enumerator name='CCI_CTP_LOG_CONN' value='8'/>
      <enumerator name='CCI_CTP_LOG_MSG' value='16'/>
      <enumerator name='CCI_CTP_LOG_PEER' value='32'/>
      <enumerator name='CCI_CTP_LOG_EP' value='64'/>
      <enumerator name='CCI_CTP_LOG_MEM' value='128'/>
      <enumerator name='CCI_CTP_LOG_CTP' value='256'/>
      <enumerator name='CCI_CTP_LOG_FUNC' value='512'/>
    </enum-decl>
    <enum-decl name='cci_ctp_resource' id='f325ac00'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_CTP_ANY_RESOURCE' value='0'/>
      <enumerator name='CCI_CTP_LOCKED_MEMORY' value='1'/>
      <enumerator name='CCI_CTP_MEMBERSHIPS' value='2'/>
      <enumerator name='CCI_CTP_THREADS' value='3'/>
      <enumerator name='CCI_CTP_WATCHES' value='4'/>
    </enum-decl>
    <enum-decl name='cci_ctp_step' id='f61582ce'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_CTP_STEP_GOING' value='0'/>
      <enumerator name='CCI_CTP_STEP_DONE' value='1'/>
      <enumerator name='CCI_CTP_STEP_FAILED' value='2'/>
    </enum-decl>
    <enum-decl name='cci_ctp_verdict' id='f75aaafd'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_CTP_GENUINE' value='0'/>
      <enumerator name='CCI_CTP_FORGED' value='1'/>
      <enumerator name='CCI_CTP_REPLAYED' value='2'/>
    </enum-decl>
    <enum-decl name='cci_ctp_work' id='900ab209'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_CTP_WORK_DATA' value='1'/>
      <enumerator name='CCI_CTP_WORK_ACK_NOW' value='2'/>
      <enumerator name='CCI_CTP_WORK_REPORT' value='4'/>
      <enumerator name='CCI_CTP_WORK_PING' value='8'/>
    </enum-decl>
    <enum-decl name='cci_datatype' id='ed4a218e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_INT32' value='1'/>
      <enumerator name='CCI_UINT32' value='2'/>
      <enumerator name='CCI_FLOAT' value='3'/>
      <enumerator name='CCI_INT64' value='4'/>
      <enumerator name='CCI_UINT64' value='5'/>
      <enumerator name='CCI_DOUBLE' value='6'/>
    </enum-decl>
    <enum-decl name='cci_endpoint_flags' id='eab18a97'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_ENDPOINT_FLAGS_NONE' value='0'/>
    </enum-decl>
    <enum-decl name='cci_event_type' id='4f162a07'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_EVENT_NONE' value='0'/>
      <enumerator name='CCI_EVENT_SEND' value='1'/>
      <enumerator name='CCI_EVENT_RECV' value='2'/>
      <enumerator name='CCI_EVENT_CONNECT' value='3'/>
      <enumerator name='CCI_EVENT_CONNECT_REQUEST' value='4'/>
      <enumerator name='CCI_EVENT_ACCEPT' value='5'/>
      <enumerator name='CCI_EVENT_KEEPALIVE_TIMEDOUT' value='6'/>
      <enumerator name='CCI_EVENT_ENDPOINT_DEVICE_FAILED' value='7'/>
    </enum-decl>
    <enum-decl name='cci_op_kind' id='589c3604'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_OP_SEND' value='1'/>
      <enumerator name='CCI_OP_RECV' value='2'/>
      <enumerator name='CCI_OP_WRITE' value='3'/>
      <enumerator name='CCI_OP_READ' value='4'/>
      <enumerator name='CCI_OP_ATOMIC' value='5'/>
      <enumerator name='CCI_OP_FLUSH' value='6'/>
    </enum-decl>
    <enum-decl name='cci_opt_name' id='0b369d7b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_OPT_ENDPT_SEND_TIMEOUT' value='0'/>
      <enumerator name='CCI_OPT_ENDPT_RECV_BUF_COUNT' value='1'/>
      <enumerator name='CCI_OPT_ENDPT_SEND_BUF_COUNT' value='2'/>
      <enumerator name='CCI_OPT_ENDPT_KEEPALIVE_TIMEOUT' value='3'/>
      <enumerator name='CCI_OPT_ENDPT_URI' value='4'/>
      <enumerator name='CCI_OPT_ENDPT_RMA_ALIGN' value='5'/>
      <enumerator name='CCI_OPT_CONN_SEND_TIMEOUT' value='6'/>
      <enumerator name='CCI_OPT_CONN_KEEPALIVE_TIMEOUT' value='7'/>
    </enum-decl>
    <enum-decl name='cci_status' id='9eb6fbf0'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CCI_SUCCESS' value='0'/>
      <enumerator name='CCI_ERROR' value='1'/>
      <enumerator name='CCI_ERR_DISCONNECTED' value='2'/>
      <enumerator name='CCI_ERR_RNR' value='3'/>
      <enumerator name='CCI_ERR_DEVICE_DEAD' value='4'/>
      <enumerator name='CCI_ERR_RMA_HANDLE' value='5'/>
      <enumerator name='CCI_ERR_RMA_OP' value='6'/>
      <enumerator name='CCI_ERR_NOT_IMPLEMENTED' value='7'/>
      <enumerator name='CCI_ERR_NOT_FOUND' value='8'/>
      <enumerator name='CCI_EINVAL' value='22'/>
      <enumerator name='CCI_ETIMEDOUT' value='110'/>
      <enumerator name='CCI_ENOMEM' value='12'/>
      <enumerator name='CCI_ENODEV' value='19'/>
      <enumerator name='CCI_ENETDOWN' value='100'/>
      <enumerator name='CCI_EBUSY' value='16'/>
      <enumerator name='CCI_ERANGE' value='34'/>
      <enumerator name='CCI_EAGAIN' value='11'/>
      <enumerator name='CCI_ENOBUFS' value='105'/>
      <enumerator name='CCI_EMSGSIZE' value='90'/>
      <enumerator name='CCI_ENOMSG' value='42'/>
      <enumerator name='CCI_EADDRNOTAVAIL' value='99'/>
      <enumerator name='CCI_ECONNREFUSED' value='111'/>
    </enum-decl>
    <enum-decl name='constant_CCI_ABI_VERSION' id='d99cf3b0'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_ABI_VERSION' value='2'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CONN_REQ_LEN' id='4a059826'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CONN_REQ_LEN' value='1024'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_ABI_VERSION' id='724c4bfe'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CTP_ABI_VERSION' value='1'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_LANES' id='f3bf7d34'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CTP_LANES' value='3'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_MAX_DESCRIPTORS' id='2142beac'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CTP_MAX_DESCRIPTORS' value='4'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_MAX_FLIGHT' id='420e4040'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CTP_MAX_FLIGHT' value='480'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_MESSAGE_OVERHEAD' id='49828c39'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CTP_MESSAGE_OVERHEAD' value='4'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_MIN_CREDIT' id='10ff34cd'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CTP_MIN_CREDIT' value='131072'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_MIN_OUTPUT' id='80b20075'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CTP_MIN_OUTPUT' value='32'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_NEVER' id='04f01e69'>
      <underlying-type type-id='94b8df49'/>
      <enumerator name='value_of_CCI_CTP_NEVER' value='-1'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_SEAL_BYTES' id='621f210c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CTP_SEAL_BYTES' value='24'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_TOKEN_BYTES' id='19827d42'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CTP_TOKEN_BYTES' value='16'/>
    </enum-decl>
    <enum-decl name='constant_CCI_CTP_URI_BYTES' id='3fbeccad'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_CTP_URI_BYTES' value='256'/>
    </enum-decl>
    <enum-decl name='constant_CCI_DEVICE_HARDWARE_RMA' id='ef6f2715'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_DEVICE_HARDWARE_RMA' value='2'/>
    </enum-decl>
    <enum-decl name='constant_CCI_DEVICE_KEYED' id='df0987c4'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_DEVICE_KEYED' value='16'/>
    </enum-decl>
    <enum-decl name='constant_CCI_DEVICE_MULTICAST' id='5c2d0350'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_DEVICE_MULTICAST' value='1'/>
    </enum-decl>
    <enum-decl name='constant_CCI_DEVICE_ONE_COPY_RMA' id='5f6d2d2d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_DEVICE_ONE_COPY_RMA' value='4'/>
    </enum-decl>
    <enum-decl name='constant_CCI_DEVICE_SAME_HOST_ONLY' id='b6376cea'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_DEVICE_SAME_HOST_ONLY' value='8'/>
    </enum-decl>
    <enum-decl name='constant_CCI_ECANCELED' id='34a88b9d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_ECANCELED' value='125'/>
    </enum-decl>
    <enum-decl name='constant_CCI_ENDPOINT_ADDRESSES' id='7116ca41'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_ENDPOINT_ADDRESSES' value='512'/>
    </enum-decl>
    <enum-decl name='constant_CCI_ENDPOINT_SINGLE_THREAD' id='f5560378'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_ENDPOINT_SINGLE_THREAD' value='256'/>
    </enum-decl>
    <enum-decl name='constant_CCI_EVENT_CLOSED' id='6083e58a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_EVENT_CLOSED' value='259'/>
    </enum-decl>
    <enum-decl name='constant_CCI_EVENT_COUNTER' id='52389fce'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_EVENT_COUNTER' value='258'/>
    </enum-decl>
    <enum-decl name='constant_CCI_EVENT_MATCH' id='5b4e5b97'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_EVENT_MATCH' value='256'/>
    </enum-decl>
    <enum-decl name='constant_CCI_EVENT_RELEASED' id='30b34799'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_EVENT_RELEASED' value='257'/>
    </enum-decl>
    <enum-decl name='constant_CCI_EVENT_ROOM' id='a0ca2755'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_EVENT_ROOM' value='260'/>
    </enum-decl>
    <enum-decl name='constant_CCI_EVENT_WRITTEN' id='497c4a45'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_EVENT_WRITTEN' value='261'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_ALSO_EVENT' id='cd49fd96'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_ALSO_EVENT' value='4096'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_AT_MATCH' id='fa742aa9'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_AT_MATCH' value='1024'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_AT_REUSE' id='e1c8b628'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_AT_REUSE' value='512'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_BLOCKING' id='eb206771'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_BLOCKING' value='1'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_CLAIM' id='4f88b7ce'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_CLAIM' value='8192'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_DATA' id='1286b872'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_DATA' value='2048'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_FENCE' id='c6bee7c3'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_FENCE' value='64'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_MORE' id='c9a9eecb'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_MORE' value='256'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_NO_COPY' id='57bed2d7'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_NO_COPY' value='2'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_READ' id='a34e540a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_READ' value='16'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_SILENT' id='c6a3e963'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_SILENT' value='8'/>
    </enum-decl>
    <enum-decl name='constant_CCI_FLAG_WRITE' id='1180e5ad'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_FLAG_WRITE' value='32'/>
    </enum-decl>
    <enum-decl name='constant_CCI_NOTICE_CLOSED' id='9f69fd60'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_NOTICE_CLOSED' value='1'/>
    </enum-decl>
    <enum-decl name='constant_CCI_NOTICE_ROOM' id='ddd0c063'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_NOTICE_ROOM' value='2'/>
    </enum-decl>
    <enum-decl name='constant_CCI_NOTICE_WRITTEN' id='942bdd1f'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_NOTICE_WRITTEN' value='4'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OPT_CONN_PENDING_BYTES' id='f74458db'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OPT_CONN_PENDING_BYTES' value='263'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OPT_CONN_TRANSPORT' id='4401ab31'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OPT_CONN_TRANSPORT' value='256'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OPT_CONN_UNSENT_BYTES' id='61e4d8a9'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OPT_CONN_UNSENT_BYTES' value='265'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OPT_ENDPT_HANDLE_PAUSED' id='d007b770'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OPT_ENDPT_HANDLE_PAUSED' value='262'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OPT_ENDPT_LINGER' id='e32f66b4'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OPT_ENDPT_LINGER' value='264'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OPT_ENDPT_NOTICES' id='52a0f124'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OPT_ENDPT_NOTICES' value='257'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OPT_ENDPT_POSTED_COUNT' id='8c07c75c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OPT_ENDPT_POSTED_COUNT' value='258'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OPT_ENDPT_RECV_ROOM' id='cfeae0df'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OPT_ENDPT_RECV_ROOM' value='261'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OPT_ENDPT_SEND_ROOM' id='7dc026d9'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OPT_ENDPT_SEND_ROOM' value='260'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OPT_ENDPT_UNEXPECTED_BYTES' id='1b1c3b14'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OPT_ENDPT_UNEXPECTED_BYTES' value='259'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OP_EAGER_BYTES' id='23ac88af'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OP_EAGER_BYTES' value='65536'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OP_INLINE_BYTES' id='fb511d58'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OP_INLINE_BYTES' value='4096'/>
    </enum-decl>
    <enum-decl name='constant_CCI_OP_MAX_PARTS' id='a06a9bf0'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_of_CCI_OP_MAX_PARTS' value='256'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <array-type-def dimensions='1' type-id='95e97e5e' size-in-bits='128' id='2020bac4'>
      <subrange length='4' type-id='f0981eeb' id='16fe7105'/>
    </array-type-def>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='cci_alignment' size-in-bits='192' is-struct='yes' visibility='default' id='af6876d4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='rma_write_local_addr' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='rma_write_remote_addr' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='rma_write_length' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='rma_read_local_addr' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='rma_read_remote_addr' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='rma_read_length' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_connection' size-in-bits='256' is-struct='yes' visibility='default' id='31a2a90b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='max_send_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='endpoint' type-id='c61ddc45' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='attribute' type-id='8904e464' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_counts' size-in-bits='128' is-struct='yes' visibility='default' id='f0d3b8fb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='successes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='errors' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp' size-in-bits='1600' is-struct='yes' visibility='default' id='770dcb4c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='abi_version' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='keys' type-id='ad85620f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='key_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='names_itself' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='232'>
        <var-decl name='takes_key' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='probe' type-id='3af155ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='open' type-id='f7e6f04a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='close' type-id='7d2e6313' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='abandon' type-id='7d2e6313' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='connect' type-id='00374f3b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='release' type-id='2596c368' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='progress' type-id='00765139' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='flush' type-id='85298f71' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='answer' type-id='c15838d8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='disconnect' type-id='2596c368' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='send' type-id='f520262a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='transmit' type-id='4e59f632' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='describe' type-id='086e1038' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='catch_up' type-id='7d2e6313' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='arm' type-id='a989605d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='glance' type-id='a989605d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='measure' type-id='3cc173b1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='pin' type-id='66c79b06' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='unpin' type-id='2579a425' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='fetch' type-id='a0418133' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='recall' type-id='2596c368' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_binding' size-in-bits='448' is-struct='yes' visibility='default' id='12d8c9fe'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='address' type-id='4c2c3a60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='interface_index' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='mtu' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='socket_buffer_bytes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='service' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='values' type-id='ec290141' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_connection' size-in-bits='1536' is-struct='yes' visibility='default' id='e2f7b8c5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='attribute' type-id='8904e464' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='max_message' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='queued' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='heard_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='stats' type-id='8a2f1c59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='peer_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='attempts' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1376'>
        <var-decl name='is_answered' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1384'>
        <var-decl name='has_requested' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1392'>
        <var-decl name='own_datagrams' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='fetch_bytes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1440'>
        <var-decl name='fetch_epoch' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='admits_rma' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_core' size-in-bits='1920' is-struct='yes' visibility='default' id='10fce272'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='log' type-id='af293c51' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='fail' type-id='1576ae35' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fail_errno' type-id='4aaba61d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fail_resource' type-id='c9785c9a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='last_error' type-id='e5f872ed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='buffers_granted' type-id='4143e2db' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='random' type-id='1dedc8af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='now_ns' type-id='1dedc8af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='requested' type-id='4ab05e8e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='reached' type-id='4e59f632' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='established' type-id='f520262a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='ended' type-id='39e5bef9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='device_failed' type-id='7d2e6313' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='peek' type-id='8f6fd81a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='whole_frames' type-id='8c0df1f4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='reported' type-id='800fe3cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='deliver' type-id='042c4ba9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='deliver_frames' type-id='6d1ee491' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='report' type-id='567af96c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='stream_accepted' type-id='91c76345' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='stream_lost' type-id='2596c368' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='stream_writable' type-id='2596c368' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='stream_output' type-id='82e07cc9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='stream_input' type-id='1c55a34c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='stream_destination' type-id='d4b53f59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='next_rma' type-id='82a657b4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='rma_done' type-id='c15838d8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='hold_stdio' type-id='953b12f8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='release_stdio' type-id='7f416e10' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='finish_for_exit' type-id='953b12f8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_counts' size-in-bits='896' is-struct='yes' visibility='default' id='8a2f1c59'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='packets_sent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='packets_received' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='bytes_sent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bytes_received' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='packets_resent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='spurious_losses' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='congestion_marks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='rnr_sent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='rnr_received' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='dropped_malformed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='dropped_duplicate' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='dropped_no_room' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='dropped_forged' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='dropped_replayed' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_crypto' size-in-bits='640' is-struct='yes' visibility='default' id='14ee72f4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='abi_version' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='open' type-id='fe57bcf5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='close' type-id='2641fb39' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='start' type-id='760b6d27' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='advance' type-id='ddf9c6c8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='end' type-id='4a80beb6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='prepare' type-id='4a80beb6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='seal' type-id='c470211d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='unseal' type-id='bd5bbeb1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='token' type-id='8a712124' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_endpoint' size-in-bits='2816' is-struct='yes' visibility='default' id='f91926c0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='port' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='80'>
        <var-decl name='uri' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2144'>
        <var-decl name='descriptor_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='descriptors' type-id='2020bac4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='deadline_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='postponed' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2376'>
        <var-decl name='watched' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2432'>
        <var-decl name='stats' type-id='7a6f6ead' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2496'>
        <var-decl name='crypto' type-id='45270681' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2560'>
        <var-decl name='keyring' type-id='952366a8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2624'>
        <var-decl name='host_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2688'>
        <var-decl name='measured_peer' type-id='383aea4d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2752'>
        <var-decl name='measured_local' type-id='6c32787f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_facts' size-in-bits='1152' is-struct='yes' visibility='default' id='d3b08c20'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='bits_per_second' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pci_domain' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='pci_bus' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pci_dev' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='pci_func' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='remark' type-id='53f428e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='capabilities' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='latency_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='bytes_per_second' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_key' size-in-bits='384' is-struct='yes' visibility='default' id='aa9d2580'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='19d2e754' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='min' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='max' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='default_value' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='help' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_loan' size-in-bits='256' is-struct='yes' visibility='default' id='61854177'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='least' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='most' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='length' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='lane' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bytes' type-id='9f7200cf' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_peer' size-in-bits='256' is-struct='yes' visibility='default' id='b13cc04d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='address' type-id='4c2c3a60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='process_id' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_pin' size-in-bits='128' is-struct='yes' visibility='default' id='87aabc88'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='remote_key' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='is_read_only' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_report' size-in-bits='128' is-struct='yes' visibility='default' id='4ac9ca67'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='consumed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='credit' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='stalled' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_request' size-in-bits='128' is-struct='yes' visibility='default' id='aa4a128e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='attribute' type-id='8904e464' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='data_len' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_rma' size-in-bits='320' is-struct='yes' visibility='default' id='3de74aff'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='is_read' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='length' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='local' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='local_pin' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='remote_address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='remote_key' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_ctp_value' size-in-bits='128' is-struct='yes' visibility='default' id='515495d6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='text' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='number' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_details' size-in-bits='768' is-struct='yes' visibility='default' id='473d769b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='endpoint' type-id='c61ddc45' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='connection' type-id='692b2e1e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='uri' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='address' type-id='81dcb6c1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='flags' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='data' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='stored' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='buffer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='tag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='claim' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='label' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='752'>
        <var-decl name='reserved' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_device' size-in-bits='576' is-struct='yes' visibility='default' id='966d3eb1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='transport' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='up' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='info' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='conf_argv' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='max_send_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='rate' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='pci' type-id='e7f43f72' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_device_facts' size-in-bits='256' is-struct='yes' visibility='default' id='31d84b49'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='capabilities' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='latency_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='bytes_per_second' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='transports' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_endpoint' size-in-bits='64' is-struct='yes' visibility='default' id='a5a9aa1e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='device' type-id='17bee748' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_event_accept' size-in-bits='192' is-struct='yes' visibility='default' id='5f5cee12'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='6a20af18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='status' type-id='b749b107' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='connection' type-id='692b2e1e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_event_connect' size-in-bits='192' is-struct='yes' visibility='default' id='34dcfa60'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='6a20af18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='status' type-id='b749b107' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='connection' type-id='692b2e1e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_event_connect_request' size-in-bits='192' is-struct='yes' visibility='default' id='b7b06a6a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='6a20af18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='data_len' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data_ptr' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='attribute' type-id='8904e464' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_event_endpoint_device_failed' size-in-bits='128' is-struct='yes' visibility='default' id='f2dcd212'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='6a20af18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='endpoint' type-id='c61ddc45' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_event_keepalive_timedout' size-in-bits='128' is-struct='yes' visibility='default' id='5d49ee94'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='6a20af18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='connection' type-id='692b2e1e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_event_recv' size-in-bits='192' is-struct='yes' visibility='default' id='623c2f36'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='6a20af18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='len' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ptr' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='connection' type-id='692b2e1e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_event_send' size-in-bits='192' is-struct='yes' visibility='default' id='170deb30'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='6a20af18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='status' type-id='b749b107' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='connection' type-id='692b2e1e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_op' size-in-bits='1152' is-struct='yes' visibility='default' id='619fc064'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='1da0f17b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='address' type-id='81dcb6c1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='connection' type-id='692b2e1e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='counter' type-id='0e68120c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='parts' type-id='2c556848' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='part_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='tag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='ignore' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='data' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='label' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='claim' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='min_room' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='atomic' type-id='6c709bd0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='992'>
        <var-decl name='datatype' type-id='50959629' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='compare' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='result' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_region' size-in-bits='320' is-struct='yes' visibility='default' id='32d7e853'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='start' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='counter' type-id='0e68120c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_rma_handle' size-in-bits='256' is-struct='yes' visibility='default' id='2154975c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='stuff' type-id='85c64d26' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_setting' size-in-bits='448' is-struct='yes' visibility='default' id='46bcd5f1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='key' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='range' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='default_value' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='value' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='origin' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='help' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_stats' size-in-bits='1280' is-struct='yes' visibility='default' id='de7e6306'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='packets_sent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='packets_received' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='bytes_sent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bytes_received' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='packets_resent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='spurious_losses' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='congestion_marks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='rnr_sent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='rnr_received' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='dropped_malformed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='dropped_stray' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='dropped_duplicate' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='dropped_no_room' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='dropped_by_host' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='send_errors' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='rtt_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='window_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='path_mtu' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='dropped_forged' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='dropped_replayed' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='cci_transport' size-in-bits='256' is-struct='yes' visibility='default' id='c4b09000'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='unavailable_reason' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='settings' type-id='ff730503' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='in6_addr' size-in-bits='128' is-struct='yes' visibility='default' id='f6ed712a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='__in6_u' type-id='ac5ab595' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='in_addr' size-in-bits='32' is-struct='yes' visibility='default' id='34f03654'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='s_addr' type-id='f8234714' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='iovec' size-in-bits='128' is-struct='yes' visibility='default' id='0f042891'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='iov_base' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='iov_len' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sockaddr' size-in-bits='128' is-struct='yes' visibility='default' id='5221b18a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='sa_family' type-id='376fda66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='sa_data' type-id='f01a039e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sockaddr_in' size-in-bits='128' is-struct='yes' visibility='default' id='ce2f4af4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='sin_family' type-id='376fda66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='sin_port' type-id='306989bc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='sin_addr' type-id='34f03654' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sin_zero' type-id='491d0410' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sockaddr_in6' size-in-bits='224' is-struct='yes' visibility='default' id='5672af66'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='sin6_family' type-id='376fda66' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='sin6_port' type-id='306989bc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='sin6_flowinfo' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sin6_addr' type-id='f6ed712a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='sin6_scope_id' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='timeval' size-in-bits='128' is-struct='yes' visibility='default' id='2a693ac3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='tv_sec' type-id='65eda9c0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tv_usec' type-id='5b102a54' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f72'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='domain' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='bus' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dev' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='func' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__suseconds_t' type-id='95e97e5f' id='5b102a54'/>
    <typedef-decl name='__time_t' type-id='95e97e5f' id='65eda9c0'/>
    <typedef-decl name='__uint16_t' type-id='f0981eed' id='253c2d2a'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='cci_address_t' type-id='8f92235e' id='81dcb6c1'/>
    <typedef-decl name='cci_alignment_t' type-id='af6876d4' id='d397c984'/>
    <typedef-decl name='cci_atomic_t' type-id='815752d7' id='6c709bd0'/>
    <typedef-decl name='cci_conn_attribute_t' type-id='f257224b' id='8904e464'/>
    <typedef-decl name='cci_connection_t' type-id='87849af6' id='7852081d'/>
    <typedef-decl name='cci_counter_t' type-id='ae33875d' id='42ed60c9'/>
    <typedef-decl name='cci_counts_t' type-id='f0d3b8fb' id='fab2af75'/>
    <typedef-decl name='cci_datatype_t' type-id='ed4a218e' id='50959629'/>
    <typedef-decl name='cci_details_t' type-id='473d769b' id='a4c4c8db'/>
    <typedef-decl name='cci_device_facts_t' type-id='31d84b49' id='b3d93d93'/>
    <typedef-decl name='cci_device_t' type-id='92b6ce54' id='eb2d28ef'/>
    <typedef-decl name='cci_endpoint_flags_t' type-id='eab18a97' id='eb4354a8'/>
    <typedef-decl name='cci_endpoint_t' type-id='8c720e57' id='936c2f54'/>
    <typedef-decl name='cci_event_accept_t' type-id='5f5cee12' id='32e95804'/>
    <typedef-decl name='cci_event_connect_request_t' type-id='b7b06a6a' id='4e30c912'/>
    <typedef-decl name='cci_event_connect_t' type-id='34dcfa60' id='2cd7e9b4'/>
    <typedef-decl name='cci_event_endpoint_device_failed_t' type-id='f2dcd212' id='e76b6af8'/>
    <typedef-decl name='cci_event_keepalive_timedout_t' type-id='5d49ee94' id='cd62d4b6'/>
    <typedef-decl name='cci_event_recv_t' type-id='623c2f36' id='b941521c'/>
    <typedef-decl name='cci_event_send_t' type-id='170deb30' id='835066ce'/>
    <typedef-decl name='cci_event_t' type-id='2c27f00e' id='9e3f6985'/>
    <typedef-decl name='cci_event_type_t' type-id='4f162a07' id='6a20af18'/>
    <typedef-decl name='cci_group_t' type-id='92265132' id='341c24be'/>
    <typedef-decl name='cci_op_kind_t' type-id='589c3604' id='1da0f17b'/>
    <typedef-decl name='cci_op_t' type-id='619fc064' id='8ea2c94e'/>
    <typedef-decl name='cci_opt_handle_t' type-id='48b5725f' id='7bb695b1'/>
    <typedef-decl name='cci_opt_name_t' type-id='0b369d7b' id='b612474c'/>
    <typedef-decl name='cci_os_handle_t' type-id='95e97e5e' id='bc8725f4'/>
    <typedef-decl name='cci_region_t' type-id='32d7e853' id='ca6deb05'/>
    <typedef-decl name='cci_rma_handle_t' type-id='23376789' id='d61aabb2'/>
    <typedef-decl name='cci_setting_t' type-id='20d7735e' id='0bbb5475'/>
    <typedef-decl name='cci_stats_t' type-id='de7e6306' id='edb5abba'/>
    <typedef-decl name='cci_status_t' type-id='9eb6fbf0' id='b749b107'/>
    <typedef-decl name='cci_transport_t' type-id='0902f497' id='ecd35034'/>
    <typedef-decl name='in_addr_t' type-id='8f92235e' id='f8234714'/>
    <typedef-decl name='in_port_t' type-id='149c6638' id='306989bc'/>
    <typedef-decl name='sa_family_t' type-id='f0981eed' id='376fda66'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='149c6638' size-in-bits='128' id='8559ca65'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='128' id='6f6d70c7'>
      <subrange length='4' type-id='f0981eeb' id='16fe7105'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='192' id='c5bff621'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='256' id='85c64d26'>
      <subrange length='4' type-id='f0981eeb' id='16fe7105'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='128' id='fa9986a5'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <union-decl name='cci_ctp_address' size-in-bits='224' visibility='default' id='4c2c3a60'>
      <data-member access='public'>
        <var-decl name='any' type-id='5221b18a' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='v4' type-id='ce2f4af4' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='v6' type-id='5672af66' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='cci_event' size-in-bits='192' visibility='default' id='9ba133ee'>
      <data-member access='public'>
        <var-decl name='type' type-id='6a20af18' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='send' type-id='835066ce' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='recv' type-id='b941521c' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='connect' type-id='2cd7e9b4' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='request' type-id='4e30c912' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='accept' type-id='32e95804' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='keepalive' type-id='cd62d4b6' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='dev_failed' type-id='e76b6af8' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__' size-in-bits='128' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='__u6_addr8' type-id='fa9986a5' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='__u6_addr16' type-id='8559ca65' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='__u6_addr32' type-id='6f6d70c7' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unnamed-enum-underlying-type-64' is-anonymous='yes' size-in-bits='64' alignment-in-bits='64' id='94b8df49'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <array-type-def dimensions='1' type-id='002ac4a6' size-in-bits='64' id='491d0410'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eed'/>
    <pointer-type-def type-id='6a434b28' size-in-bits='64' id='4e59f632'/>
    <pointer-type-def type-id='fe75b0da' size-in-bits='64' id='82a657b4'/>
    <pointer-type-def type-id='b0d2e57f' size-in-bits='64' id='a0418133'/>
    <pointer-type-def type-id='663db099' size-in-bits='64' id='a989605d'/>
    <pointer-type-def type-id='b0555335' size-in-bits='64' id='00765139'/>
    <pointer-type-def type-id='f9bc99ea' size-in-bits='64' id='8a712124'/>
    <pointer-type-def type-id='81dcb6c1' size-in-bits='64' id='421eaec0'/>
    <pointer-type-def type-id='af6876d4' size-in-bits='64' id='61bd0212'/>
    <pointer-type-def type-id='d397c984' size-in-bits='64' id='121dcbf7'/>
    <pointer-type-def type-id='815752d7' size-in-bits='64' id='3bb431e4'/>
    <pointer-type-def type-id='6c709bd0' size-in-bits='64' id='71a5fa15'/>
    <pointer-type-def type-id='f257224b' size-in-bits='64' id='0faa4600'/>
    <pointer-type-def type-id='8904e464' size-in-bits='64' id='900ff371'/>
    <pointer-type-def type-id='31a2a90b' size-in-bits='64' id='293e20eb'/>
    <pointer-type-def type-id='7852081d' size-in-bits='64' id='692b2e1e'/>
    <pointer-type-def type-id='ae33875d' size-in-bits='64' id='7f158fbd'/>
    <pointer-type-def type-id='42ed60c9' size-in-bits='64' id='0e68120c'/>
    <pointer-type-def type-id='0e68120c' size-in-bits='64' id='d3d491d2'/>
    <pointer-type-def type-id='f0d3b8fb' size-in-bits='64' id='3431d5bb'/>
    <pointer-type-def type-id='fab2af75' size-in-bits='64' id='b34dfdae'/>
    <pointer-type-def type-id='770dcb4c' size-in-bits='64' id='c868aeba'/>
    <pointer-type-def type-id='4c2c3a60' size-in-bits='64' id='6c32787f'/>
    <pointer-type-def type-id='12d8c9fe' size-in-bits='64' id='a9057d14'/>
    <pointer-type-def type-id='e2f7b8c5' size-in-bits='64' id='15449d05'/>
    <pointer-type-def type-id='6abae291' size-in-bits='64' id='91c76345'/>
    <pointer-type-def type-id='15449d05' size-in-bits='64' id='aa0370fd'/>
    <pointer-type-def type-id='10fce272' size-in-bits='64' id='d804f5e0'/>
    <pointer-type-def type-id='8a2f1c59' size-in-bits='64' id='22abcf51'/>
    <pointer-type-def type-id='14ee72f4' size-in-bits='64' id='b98beb02'/>
    <pointer-type-def type-id='9fca9f2c' size-in-bits='64' id='683f07c9'/>
    <pointer-type-def type-id='f91926c0' size-in-bits='64' id='e22ec1c6'/>
    <pointer-type-def type-id='d3b08c20' size-in-bits='64' id='26225236'/>
    <pointer-type-def type-id='2e664d67' size-in-bits='64' id='0211eeea'/>
    <pointer-type-def type-id='aa9d2580' size-in-bits='64' id='ab955a96'/>
    <pointer-type-def type-id='19d2e754' size-in-bits='64' id='c26a0ac5'/>
    <pointer-type-def type-id='ee8fae5a' size-in-bits='64' id='952366a8'/>
    <pointer-type-def type-id='952366a8' size-in-bits='64' id='48ba5ea6'/>
    <pointer-type-def type-id='61854177' size-in-bits='64' id='e885b3ff'/>
    <pointer-type-def type-id='ea6537e5' size-in-bits='64' id='13c53614'/>
    <pointer-type-def type-id='b13cc04d' size-in-bits='64' id='383aea4d'/>
    <pointer-type-def type-id='87aabc88' size-in-bits='64' id='cc7d94be'/>
    <pointer-type-def type-id='4ac9ca67' size-in-bits='64' id='3d9a980f'/>
    <pointer-type-def type-id='aa4a128e' size-in-bits='64' id='a48719e4'/>
    <pointer-type-def type-id='f325ac00' size-in-bits='64' id='6d6e8881'/>
    <pointer-type-def type-id='3de74aff' size-in-bits='64' id='75df6437'/>
    <pointer-type-def type-id='0a5ce6ab' size-in-bits='64' id='1b2f795b'/>
    <pointer-type-def type-id='5d08bb9b' size-in-bits='64' id='760b6d27'/>
    <pointer-type-def type-id='f61582ce' size-in-bits='64' id='e35b6b03'/>
    <pointer-type-def type-id='515495d6' size-in-bits='64' id='495951bc'/>
    <pointer-type-def type-id='f75aaafd' size-in-bits='64' id='c4eab930'/>
    <pointer-type-def type-id='900ab209' size-in-bits='64' id='0bd1c072'/>
    <pointer-type-def type-id='ed4a218e' size-in-bits='64' id='4d794a2b'/>
    <pointer-type-def type-id='50959629' size-in-bits='64' id='be2e735e'/>
    <pointer-type-def type-id='473d769b' size-in-bits='64' id='0693e1ab'/>
    <pointer-type-def type-id='a4c4c8db' size-in-bits='64' id='854996de'/>
    <pointer-type-def type-id='966d3eb1' size-in-bits='64' id='7c06cdc9'/>
    <pointer-type-def type-id='31d84b49' size-in-bits='64' id='b5956cf1'/>
    <pointer-type-def type-id='b3d93d93' size-in-bits='64' id='72e44e20'/>
    <pointer-type-def type-id='eb2d28ef' size-in-bits='64' id='17bee748'/>
    <qualified-type-def type-id='17bee748' const='yes' id='63072b9b'/>
    <pointer-type-def type-id='63072b9b' size-in-bits='64' id='9549c7a3'/>
    <pointer-type-def type-id='9549c7a3' size-in-bits='64' id='8c251cab'/>
    <pointer-type-def type-id='a5a9aa1e' size-in-bits='64' id='7130fe54'/>
    <pointer-type-def type-id='eab18a97' size-in-bits='64' id='013e0c98'/>
    <pointer-type-def type-id='eb4354a8' size-in-bits='64' id='9ee22459'/>
    <pointer-type-def type-id='936c2f54' size-in-bits='64' id='c61ddc45'/>
    <pointer-type-def type-id='c61ddc45' size-in-bits='64' id='500202bd'/>
    <pointer-type-def type-id='9ba133ee' size-in-bits='64' id='7a49d171'/>
    <pointer-type-def type-id='5f5cee12' size-in-bits='64' id='0330b920'/>
    <pointer-type-def type-id='32e95804' size-in-bits='64' id='3eea28d1'/>
    <pointer-type-def type-id='34dcfa60' size-in-bits='64' id='f5626e96'/>
    <pointer-type-def type-id='b7b06a6a' size-in-bits='64' id='39503ce8'/>
    <pointer-type-def type-id='4e30c912' size-in-bits='64' id='ff32e769'/>
    <pointer-type-def type-id='2cd7e9b4' size-in-bits='64' id='cbaecb4b'/>
    <pointer-type-def type-id='f2dcd212' size-in-bits='64' id='ed1ed9f0'/>
    <pointer-type-def type-id='e76b6af8' size-in-bits='64' id='aac1a4e1'/>
    <pointer-type-def type-id='5d49ee94' size-in-bits='64' id='5dc48782'/>
    <pointer-type-def type-id='cd62d4b6' size-in-bits='64' id='87ded5e7'/>
    <pointer-type-def type-id='623c2f36' size-in-bits='64' id='2bab3a8c'/>
    <pointer-type-def type-id='b941521c' size-in-bits='64' id='b79b278d'/>
    <pointer-type-def type-id='170deb30' size-in-bits='64' id='a209f5b6'/>
    <pointer-type-def type-id='835066ce' size-in-bits='64' id='3b557fab'/>
    <pointer-type-def type-id='9e3f6985' size-in-bits='64' id='e1c686a0'/>
    <qualified-type-def type-id='e1c686a0' const='yes' id='15a55bf3'/>
    <pointer-type-def type-id='15a55bf3' size-in-bits='64' id='ec4f969b'/>
    <pointer-type-def type-id='e1c686a0' size-in-bits='64' id='f585cb3e'/>
    <pointer-type-def type-id='4f162a07' size-in-bits='64' id='ab2f8070'/>
    <pointer-type-def type-id='6a20af18' size-in-bits='64' id='dbeeef61'/>
    <pointer-type-def type-id='92265132' size-in-bits='64' id='aaf7d120'/>
    <pointer-type-def type-id='341c24be' size-in-bits='64' id='210300d1'/>
    <pointer-type-def type-id='210300d1' size-in-bits='64' id='f2ba8b21'/>
    <pointer-type-def type-id='619fc064' size-in-bits='64' id='66875eb2'/>
    <pointer-type-def type-id='589c3604' size-in-bits='64' id='20f37da7'/>
    <pointer-type-def type-id='1da0f17b' size-in-bits='64' id='a2d6140a'/>
    <pointer-type-def type-id='8ea2c94e' size-in-bits='64' id='6ccddb57'/>
    <pointer-type-def type-id='7bb695b1' size-in-bits='64' id='13eac53e'/>
    <pointer-type-def type-id='0b369d7b' size-in-bits='64' id='34b20234'/>
    <pointer-type-def type-id='b612474c' size-in-bits='64' id='bf562ae5'/>
    <pointer-type-def type-id='bc8725f4' size-in-bits='64' id='462c326b'/>
    <pointer-type-def type-id='32d7e853' size-in-bits='64' id='299c8963'/>
    <pointer-type-def type-id='ca6deb05' size-in-bits='64' id='890764a6'/>
    <pointer-type-def type-id='2154975c' size-in-bits='64' id='3d29710a'/>
    <pointer-type-def type-id='d61aabb2' size-in-bits='64' id='caad77ff'/>
    <pointer-type-def type-id='caad77ff' size-in-bits='64' id='e413a44f'/>
    <pointer-type-def type-id='46bcd5f1' size-in-bits='64' id='a96fa6e9'/>
    <pointer-type-def type-id='0bbb5475' size-in-bits='64' id='9bc50728'/>
    <qualified-type-def type-id='9bc50728' const='yes' id='e4ccd4fb'/>
    <pointer-type-def type-id='e4ccd4fb' size-in-bits='64' id='ff730503'/>
    <pointer-type-def type-id='ff730503' size-in-bits='64' id='4b111f8b'/>
    <pointer-type-def type-id='de7e6306' size-in-bits='64' id='701462ec'/>
    <pointer-type-def type-id='edb5abba' size-in-bits='64' id='7a6f6ead'/>
    <pointer-type-def type-id='9eb6fbf0' size-in-bits='64' id='90a0be7d'/>
    <pointer-type-def type-id='b749b107' size-in-bits='64' id='e6dc98cc'/>
    <pointer-type-def type-id='c4b09000' size-in-bits='64' id='67b42a46'/>
    <pointer-type-def type-id='ecd35034' size-in-bits='64' id='9e1e247b'/>
    <qualified-type-def type-id='9e1e247b' const='yes' id='bd58bbf0'/>
    <pointer-type-def type-id='bd58bbf0' size-in-bits='64' id='ecafb82e'/>
    <pointer-type-def type-id='ecafb82e' size-in-bits='64' id='9c9eae4c'/>
    <qualified-type-def type-id='31a2a90b' const='yes' id='87849af6'/>
    <qualified-type-def type-id='4c2c3a60' const='yes' id='d9b5bc40'/>
    <pointer-type-def type-id='d9b5bc40' size-in-bits='64' id='23179ade'/>
    <qualified-type-def type-id='12d8c9fe' const='yes' id='8de1f4a1'/>
    <pointer-type-def type-id='8de1f4a1' size-in-bits='64' id='e5b3f6d1'/>
    <qualified-type-def type-id='10fce272' const='yes' id='b9259bcf'/>
    <pointer-type-def type-id='b9259bcf' size-in-bits='64' id='5b34697f'/>
    <qualified-type-def type-id='14ee72f4' const='yes' id='e7f73431'/>
    <pointer-type-def type-id='e7f73431' size-in-bits='64' id='45270681'/>
    <qualified-type-def type-id='aa9d2580' const='yes' id='59f25b3f'/>
    <pointer-type-def type-id='59f25b3f' size-in-bits='64' id='ad85620f'/>
    <qualified-type-def type-id='87aabc88' const='yes' id='8a2238af'/>
    <pointer-type-def type-id='8a2238af' size-in-bits='64' id='f8def95f'/>
    <qualified-type-def type-id='4ac9ca67' const='yes' id='4647881a'/>
    <pointer-type-def type-id='4647881a' size-in-bits='64' id='d29b6390'/>
    <qualified-type-def type-id='aa4a128e' const='yes' id='ac1f9de1'/>
    <pointer-type-def type-id='ac1f9de1' size-in-bits='64' id='c0c56691'/>
    <qualified-type-def type-id='515495d6' const='yes' id='19c50671'/>
    <pointer-type-def type-id='19c50671' size-in-bits='64' id='ec290141'/>
    <qualified-type-def type-id='966d3eb1' const='yes' id='92b6ce54'/>
    <qualified-type-def type-id='a5a9aa1e' const='yes' id='8c720e57'/>
    <qualified-type-def type-id='9ba133ee' const='yes' id='2c27f00e'/>
    <qualified-type-def type-id='8ea2c94e' const='yes' id='5453ccde'/>
    <pointer-type-def type-id='5453ccde' size-in-bits='64' id='b3eba41c'/>
    <qualified-type-def type-id='ca6deb05' const='yes' id='f1c41b55'/>
    <pointer-type-def type-id='f1c41b55' size-in-bits='64' id='16b748ed'/>
    <qualified-type-def type-id='2154975c' const='yes' id='23376789'/>
    <qualified-type-def type-id='46bcd5f1' const='yes' id='20d7735e'/>
    <qualified-type-def type-id='c4b09000' const='yes' id='0902f497'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='403dbc71' size-in-bits='64' id='e5f872ed'/>
    <pointer-type-def type-id='9f089e1e' size-in-bits='64' id='9ef08358'/>
    <pointer-type-def type-id='98ed163d' size-in-bits='64' id='6babbac1'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='0f042891' const='yes' id='fb4943b2'/>
    <pointer-type-def type-id='fb4943b2' size-in-bits='64' id='2c556848'/>
    <qualified-type-def type-id='2a693ac3' const='yes' id='49f1d414'/>
    <pointer-type-def type-id='49f1d414' size-in-bits='64' id='a5b11d9a'/>
    <qualified-type-def type-id='b96825af' const='yes' id='2b61797f'/>
    <pointer-type-def type-id='2b61797f' size-in-bits='64' id='9f7200cf'/>
    <pointer-type-def type-id='9f7200cf' size-in-bits='64' id='e577687f'/>
    <pointer-type-def type-id='966b024d' size-in-bits='64' id='6d1ee491'/>
    <pointer-type-def type-id='9812c415' size-in-bits='64' id='042c4ba9'/>
    <pointer-type-def type-id='0aad19de' size-in-bits='64' id='ddf9c6c8'/>
    <pointer-type-def type-id='678c720d' size-in-bits='64' id='bd5bbeb1'/>
    <pointer-type-def type-id='276427e1' size-in-bits='64' id='1db260e5'/>
    <pointer-type-def type-id='720c201a' size-in-bits='64' id='9963a7cc'/>
    <pointer-type-def type-id='d4438954' size-in-bits='64' id='6893dd8e'/>
    <pointer-type-def type-id='901e0c8c' size-in-bits='64' id='1c4c8636'/>
    <pointer-type-def type-id='35e072db' size-in-bits='64' id='168d169f'/>
    <pointer-type-def type-id='f1850701' size-in-bits='64' id='34f7be75'/>
    <pointer-type-def type-id='41c778fe' size-in-bits='64' id='d78cadd0'/>
    <pointer-type-def type-id='8e52df7a' size-in-bits='64' id='f5846a1c'/>
    <pointer-type-def type-id='e39d68c2' size-in-bits='64' id='98f6cd7c'/>
    <pointer-type-def type-id='660dd665' size-in-bits='64' id='91237869'/>
    <pointer-type-def type-id='37bfae65' size-in-bits='64' id='827039f9'/>
    <pointer-type-def type-id='06b23682' size-in-bits='64' id='a64f5d2c'/>
    <pointer-type-def type-id='16e8a674' size-in-bits='64' id='4ea56816'/>
    <pointer-type-def type-id='5727bdef' size-in-bits='64' id='63271963'/>
    <pointer-type-def type-id='44ed4977' size-in-bits='64' id='25fae20b'/>
    <pointer-type-def type-id='00402f7c' size-in-bits='64' id='1b6a1b46'/>
    <pointer-type-def type-id='17078d40' size-in-bits='64' id='ecaa9b32'/>
    <pointer-type-def type-id='115e1bb1' size-in-bits='64' id='424976cd'/>
    <pointer-type-def type-id='42b3d338' size-in-bits='64' id='f7736c3a'/>
    <pointer-type-def type-id='d4fb0a43' size-in-bits='64' id='96c88f77'/>
    <pointer-type-def type-id='12a4fcc7' size-in-bits='64' id='f7434e43'/>
    <pointer-type-def type-id='6a6efae5' size-in-bits='64' id='218f30b9'/>
    <pointer-type-def type-id='33ee8cb6' size-in-bits='64' id='36941810'/>
    <pointer-type-def type-id='eb43a139' size-in-bits='64' id='fae273cd'/>
    <pointer-type-def type-id='e8a0b847' size-in-bits='64' id='8e661b4b'/>
    <pointer-type-def type-id='d07d5143' size-in-bits='64' id='65aac93f'/>
    <pointer-type-def type-id='655bb4dc' size-in-bits='64' id='224bd94e'/>
    <pointer-type-def type-id='3a859fe0' size-in-bits='64' id='b1075b52'/>
    <pointer-type-def type-id='e3ac7c85' size-in-bits='64' id='60d3a6b9'/>
    <pointer-type-def type-id='cbfdf443' size-in-bits='64' id='36a30a87'/>
    <pointer-type-def type-id='e0b97da8' size-in-bits='64' id='476bc51a'/>
    <pointer-type-def type-id='6beb27b3' size-in-bits='64' id='8b909b27'/>
    <pointer-type-def type-id='21c07ef2' size-in-bits='64' id='86b4af3c'/>
    <pointer-type-def type-id='4e5ac09d' size-in-bits='64' id='b573a301'/>
    <pointer-type-def type-id='11afd44c' size-in-bits='64' id='830a66ee'/>
    <pointer-type-def type-id='3e370221' size-in-bits='64' id='c5f593b5'/>
    <pointer-type-def type-id='f40d7ab1' size-in-bits='64' id='941ea69d'/>
    <pointer-type-def type-id='208a57e7' size-in-bits='64' id='39298613'/>
    <pointer-type-def type-id='2259262e' size-in-bits='64' id='3dec61c8'/>
    <pointer-type-def type-id='b6287d46' size-in-bits='64' id='661eafd8'/>
    <pointer-type-def type-id='9b634486' size-in-bits='64' id='7f416e10'/>
    <pointer-type-def type-id='79d7afc9' size-in-bits='64' id='111743ad'/>
    <pointer-type-def type-id='cc9be2d7' size-in-bits='64' id='00374f3b'/>
    <pointer-type-def type-id='10691e10' size-in-bits='64' id='f7e6f04a'/>
    <pointer-type-def type-id='541cd5a4' size-in-bits='64' id='4ab05e8e'/>
    <pointer-type-def type-id='9d038a64' size-in-bits='64' id='66c79b06'/>
    <pointer-type-def type-id='41ce1b56' size-in-bits='64' id='086e1038'/>
    <pointer-type-def type-id='87fc950b' size-in-bits='64' id='3af155ff'/>
    <pointer-type-def type-id='5239cde1' size-in-bits='64' id='fe57bcf5'/>
    <pointer-type-def type-id='c0f918b9' size-in-bits='64' id='4aaba61d'/>
    <pointer-type-def type-id='ba9c5c20' size-in-bits='64' id='c9785c9a'/>
    <pointer-type-def type-id='733034a1' size-in-bits='64' id='1576ae35'/>
    <pointer-type-def type-id='6b34f348' size-in-bits='64' id='8f6fd81a'/>
    <pointer-type-def type-id='2c98b77a' size-in-bits='64' id='8c0df1f4'/>
    <pointer-type-def type-id='3eb5ea65' size-in-bits='64' id='d4b53f59'/>
    <pointer-type-def type-id='cba77c75' size-in-bits='64' id='82e07cc9'/>
    <pointer-type-def type-id='39f6e46b' size-in-bits='64' id='1dedc8af'/>
    <pointer-type-def type-id='1e0fe2bc' size-in-bits='64' id='8495876e'/>
    <pointer-type-def type-id='149c6638' size-in-bits='64' id='8a121f49'/>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='b96825af' size-in-bits='64' id='ae3e8ca6'/>
    <pointer-type-def type-id='ae3e8ca6' size-in-bits='64' id='d8774064'/>
    <pointer-type-def type-id='ee076206' size-in-bits='64' id='953b12f8'/>
    <pointer-type-def type-id='c32ebf2e' size-in-bits='64' id='2596c368'/>
    <pointer-type-def type-id='856fd09e' size-in-bits='64' id='c15838d8'/>
    <pointer-type-def type-id='6296150a' size-in-bits='64' id='1c55a34c'/>
    <pointer-type-def type-id='adf1b8a5' size-in-bits='64' id='39e5bef9'/>
    <pointer-type-def type-id='db9832a8' size-in-bits='64' id='f520262a'/>
    <pointer-type-def type-id='7089d1f2' size-in-bits='64' id='567af96c'/>
    <pointer-type-def type-id='e933105b' size-in-bits='64' id='800fe3cf'/>
    <pointer-type-def type-id='76d35caf' size-in-bits='64' id='7d2e6313'/>
    <pointer-type-def type-id='de1be9c5' size-in-bits='64' id='3cc173b1'/>
    <pointer-type-def type-id='9a1e7a51' size-in-bits='64' id='2579a425'/>
    <pointer-type-def type-id='88dab167' size-in-bits='64' id='4143e2db'/>
    <pointer-type-def type-id='78be980d' size-in-bits='64' id='85298f71'/>
    <pointer-type-def type-id='0035c8ad' size-in-bits='64' id='2641fb39'/>
    <pointer-type-def type-id='279bbebc' size-in-bits='64' id='4a80beb6'/>
    <pointer-type-def type-id='1c8b59f9' size-in-bits='64' id='c470211d'/>
    <pointer-type-def type-id='2670279d' size-in-bits='64' id='af293c51'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='cci_counter' is-struct='yes' visibility='default' is-declaration-only='yes' id='ae33875d'/>
    <class-decl name='cci_ctp_keyring' is-struct='yes' visibility='default' is-declaration-only='yes' id='ee8fae5a'/>
    <class-decl name='cci_ctp_session' is-struct='yes' visibility='default' is-declaration-only='yes' id='0a5ce6ab'/>
    <class-decl name='cci_group' is-struct='yes' visibility='default' is-declaration-only='yes' id='92265132'/>
    <type-decl name='variadic parameter type' id='2c1145c5'/>
    <type-decl name='void' id='48b5725f'/>
    <var-decl name='CCI_2_2_cci_accept' type-id='830a66ee' mangled-name='CCI_2_2_cci_accept' visibility='default' elf-symbol-id='CCI_2_2_cci_accept'/>
    <var-decl name='CCI_3_0_cci_address_insert' type-id='65aac93f' mangled-name='CCI_3_0_cci_address_insert' visibility='default' elf-symbol-id='CCI_3_0_cci_address_insert'/>
    <var-decl name='CCI_3_0_cci_address_remove' type-id='60d3a6b9' mangled-name='CCI_3_0_cci_address_remove' visibility='default' elf-symbol-id='CCI_3_0_cci_address_remove'/>
    <var-decl name='CCI_2_2_cci_arm_os_handle' type-id='b1075b52' mangled-name='CCI_2_2_cci_arm_os_handle' visibility='default' elf-symbol-id='CCI_2_2_cci_arm_os_handle'/>
    <var-decl name='CCI_3_0_cci_cancel' type-id='36a30a87' mangled-name='CCI_3_0_cci_cancel' visibility='default' elf-symbol-id='CCI_3_0_cci_cancel'/>
    <var-decl name='CCI_2_2_cci_connect' type-id='224bd94e' mangled-name='CCI_2_2_cci_connect' visibility='default' elf-symbol-id='CCI_2_2_cci_connect'/>
    <var-decl name='CCI_3_0_cci_counter_arm' type-id='98f6cd7c' mangled-name='CCI_3_0_cci_counter_arm' visibility='default' elf-symbol-id='CCI_3_0_cci_counter_arm'/>
    <var-decl name='CCI_3_0_cci_counter_close' type-id='d78cadd0' mangled-name='CCI_3_0_cci_counter_close' visibility='default' elf-symbol-id='CCI_3_0_cci_counter_close'/>
    <var-decl name='CCI_3_0_cci_counter_open' type-id='1b6a1b46' mangled-name='CCI_3_0_cci_counter_open' visibility='default' elf-symbol-id='CCI_3_0_cci_counter_open'/>
    <var-decl name='CCI_3_0_cci_counter_wait' type-id='f5846a1c' mangled-name='CCI_3_0_cci_counter_wait' visibility='default' elf-symbol-id='CCI_3_0_cci_counter_wait'/>
    <var-decl name='CCI_2_2_cci_create_endpoint' type-id='63271963' mangled-name='CCI_2_2_cci_create_endpoint' visibility='default' elf-symbol-id='CCI_2_2_cci_create_endpoint'/>
    <var-decl name='CCI_2_2_cci_create_endpoint_at' type-id='4ea56816' mangled-name='CCI_2_2_cci_create_endpoint_at' visibility='default' elf-symbol-id='CCI_2_2_cci_create_endpoint_at'/>
    <var-decl name='CCI_2_2_cci_destroy_endpoint' type-id='25fae20b' mangled-name='CCI_2_2_cci_destroy_endpoint' visibility='default' elf-symbol-id='CCI_2_2_cci_destroy_endpoint'/>
    <var-decl name='CCI_2_2_cci_disconnect' type-id='9963a7cc' mangled-name='CCI_2_2_cci_disconnect' visibility='default' elf-symbol-id='CCI_2_2_cci_disconnect'/>
    <var-decl name='CCI_2_2_cci_event_type_str' type-id='6babbac1' mangled-name='CCI_2_2_cci_event_type_str' visibility='default' elf-symbol-id='CCI_2_2_cci_event_type_str'/>
    <var-decl name='CCI_2_2_cci_finalize' type-id='1db260e5' mangled-name='CCI_2_2_cci_finalize' visibility='default' elf-symbol-id='CCI_2_2_cci_finalize'/>
    <var-decl name='CCI_3_0_cci_get_connection_stats' type-id='6893dd8e' mangled-name='CCI_3_0_cci_get_connection_stats' visibility='default' elf-symbol-id='CCI_3_0_cci_get_connection_stats'/>
    <var-decl name='CCI_3_0_cci_get_details' type-id='b573a301' mangled-name='CCI_3_0_cci_get_details' visibility='default' elf-symbol-id='CCI_3_0_cci_get_details'/>
    <var-decl name='CCI_3_0_cci_get_device_facts' type-id='827039f9' mangled-name='CCI_3_0_cci_get_device_facts' visibility='default' elf-symbol-id='CCI_3_0_cci_get_device_facts'/>
    <var-decl name='CCI_2_2_cci_get_devices' type-id='91237869' mangled-name='CCI_2_2_cci_get_devices' visibility='default' elf-symbol-id='CCI_2_2_cci_get_devices'/>
    <var-decl name='CCI_3_0_cci_get_endpoint_stats' type-id='218f30b9' mangled-name='CCI_3_0_cci_get_endpoint_stats' visibility='default' elf-symbol-id='CCI_3_0_cci_get_endpoint_stats'/>
    <var-decl name='CCI_2_2_cci_get_event' type-id='ecaa9b32' mangled-name='CCI_2_2_cci_get_event' visibility='default' elf-symbol-id='CCI_2_2_cci_get_event'/>
    <var-decl name='CCI_3_0_cci_get_events' type-id='f7736c3a' mangled-name='CCI_3_0_cci_get_events' visibility='default' elf-symbol-id='CCI_3_0_cci_get_events'/>
    <var-decl name='CCI_2_2_cci_get_opt' type-id='3dec61c8' mangled-name='CCI_2_2_cci_get_opt' visibility='default' elf-symbol-id='CCI_2_2_cci_get_opt'/>
    <var-decl name='CCI_3_0_cci_get_settings' type-id='a64f5d2c' mangled-name='CCI_3_0_cci_get_settings' visibility='default' elf-symbol-id='CCI_3_0_cci_get_settings'/>
    <var-decl name='CCI_3_0_cci_get_transports' type-id='661eafd8' mangled-name='CCI_3_0_cci_get_transports' visibility='default' elf-symbol-id='CCI_3_0_cci_get_transports'/>
    <var-decl name='CCI_3_0_cci_group_close' type-id='c5f593b5' mangled-name='CCI_3_0_cci_group_close' visibility='default' elf-symbol-id='CCI_3_0_cci_group_close'/>
    <var-decl name='CCI_3_0_cci_group_open' type-id='941ea69d' mangled-name='CCI_3_0_cci_group_open' visibility='default' elf-symbol-id='CCI_3_0_cci_group_open'/>
    <var-decl name='CCI_3_0_cci_group_wait' type-id='39298613' mangled-name='CCI_3_0_cci_group_wait' visibility='default' elf-symbol-id='CCI_3_0_cci_group_wait'/>
    <var-decl name='CCI_2_2_cci_init' type-id='111743ad' mangled-name='CCI_2_2_cci_init' visibility='default' elf-symbol-id='CCI_2_2_cci_init'/>
    <var-decl name='CCI_3_0_cci_last_error' type-id='e5f872ed' mangled-name='CCI_3_0_cci_last_error' visibility='default' elf-symbol-id='CCI_3_0_cci_last_error'/>
    <var-decl name='CCI_3_0_cci_peek' type-id='fae273cd' mangled-name='CCI_3_0_cci_peek' visibility='default' elf-symbol-id='CCI_3_0_cci_peek'/>
    <var-decl name='CCI_3_0_cci_post' type-id='36941810' mangled-name='CCI_3_0_cci_post' visibility='default' elf-symbol-id='CCI_3_0_cci_post'/>
    <var-decl name='CCI_2_2_cci_reject' type-id='86b4af3c' mangled-name='CCI_2_2_cci_reject' visibility='default' elf-symbol-id='CCI_2_2_cci_reject'/>
    <var-decl name='CCI_2_2_cci_return_event' type-id='86b4af3c' mangled-name='CCI_2_2_cci_return_event' visibility='default' elf-symbol-id='CCI_2_2_cci_return_event'/>
    <var-decl name='CCI_3_0_cci_return_events' type-id='8b909b27' mangled-name='CCI_3_0_cci_return_events' visibility='default' elf-symbol-id='CCI_3_0_cci_return_events'/>
    <var-decl name='CCI_2_2_cci_rma' type-id='168d169f' mangled-name='CCI_2_2_cci_rma' visibility='default' elf-symbol-id='CCI_2_2_cci_rma'/>
    <var-decl name='CCI_2_2_cci_rma_deregister' type-id='f7434e43' mangled-name='CCI_2_2_cci_rma_deregister' visibility='default' elf-symbol-id='CCI_2_2_cci_rma_deregister'/>
    <var-decl name='CCI_3_0_cci_rma_expose' type-id='8e661b4b' mangled-name='CCI_3_0_cci_rma_expose' visibility='default' elf-symbol-id='CCI_3_0_cci_rma_expose'/>
    <var-decl name='CCI_3_0_cci_rma_key' type-id='8495876e' mangled-name='CCI_3_0_cci_rma_key' visibility='default' elf-symbol-id='CCI_3_0_cci_rma_key'/>
    <var-decl name='CCI_2_2_cci_rma_register' type-id='476bc51a' mangled-name='CCI_2_2_cci_rma_register' visibility='default' elf-symbol-id='CCI_2_2_cci_rma_register'/>
    <var-decl name='CCI_2_2_cci_send' type-id='34f7be75' mangled-name='CCI_2_2_cci_send' visibility='default' elf-symbol-id='CCI_2_2_cci_send'/>
    <var-decl name='CCI_2_2_cci_sendv' type-id='1c4c8636' mangled-name='CCI_2_2_cci_sendv' visibility='default' elf-symbol-id='CCI_2_2_cci_sendv'/>
    <var-decl name='CCI_3_0_cci_set_group' type-id='96c88f77' mangled-name='CCI_3_0_cci_set_group' visibility='default' elf-symbol-id='CCI_3_0_cci_set_group'/>
    <var-decl name='CCI_2_2_cci_set_opt' type-id='3dec61c8' mangled-name='CCI_2_2_cci_set_opt' visibility='default' elf-symbol-id='CCI_2_2_cci_set_opt'/>
    <var-decl name='CCI_2_2_cci_strerror' type-id='9ef08358' mangled-name='CCI_2_2_cci_strerror' visibility='default' elf-symbol-id='CCI_2_2_cci_strerror'/>
    <var-decl name='CCI_3_0_cci_wait_event' type-id='424976cd' mangled-name='CCI_3_0_cci_wait_event' visibility='default' elf-symbol-id='CCI_3_0_cci_wait_event'/>
    <var-decl name='CCI_4_0_cci_withdraw' type-id='36a30a87' mangled-name='CCI_4_0_cci_withdraw' visibility='default' elf-symbol-id='CCI_4_0_cci_withdraw'/>
    <var-decl name='enum_cci_atomic' type-id='3bb431e4' mangled-name='enum_cci_atomic' visibility='default' elf-symbol-id='enum_cci_atomic'/>
    <var-decl name='enum_cci_conn_attribute' type-id='0faa4600' mangled-name='enum_cci_conn_attribute' visibility='default' elf-symbol-id='enum_cci_conn_attribute'/>
    <var-decl name='enum_cci_ctp_delivery' type-id='683f07c9' mangled-name='enum_cci_ctp_delivery' visibility='default' elf-symbol-id='enum_cci_ctp_delivery'/>
    <var-decl name='enum_cci_ctp_haste' type-id='0211eeea' mangled-name='enum_cci_ctp_haste' visibility='default' elf-symbol-id='enum_cci_ctp_haste'/>
    <var-decl name='enum_cci_ctp_key_type' type-id='c26a0ac5' mangled-name='enum_cci_ctp_key_type' visibility='default' elf-symbol-id='enum_cci_ctp_key_type'/>
    <var-decl name='enum_cci_ctp_log_class' type-id='13c53614' mangled-name='enum_cci_ctp_log_class' visibility='default' elf-symbol-id='enum_cci_ctp_log_class'/>
    <var-decl name='enum_cci_ctp_resource' type-id='6d6e8881' mangled-name='enum_cci_ctp_resource' visibility='default' elf-symbol-id='enum_cci_ctp_resource'/>
    <var-decl name='enum_cci_ctp_step' type-id='e35b6b03' mangled-name='enum_cci_ctp_step' visibility='default' elf-symbol-id='enum_cci_ctp_step'/>
    <var-decl name='enum_cci_ctp_verdict' type-id='c4eab930' mangled-name='enum_cci_ctp_verdict' visibility='default' elf-symbol-id='enum_cci_ctp_verdict'/>
    <var-decl name='enum_cci_ctp_work' type-id='0bd1c072' mangled-name='enum_cci_ctp_work' visibility='default' elf-symbol-id='enum_cci_ctp_work'/>
    <var-decl name='enum_cci_datatype' type-id='4d794a2b' mangled-name='enum_cci_datatype' visibility='default' elf-symbol-id='enum_cci_datatype'/>
    <var-decl name='enum_cci_endpoint_flags' type-id='013e0c98' mangled-name='enum_cci_endpoint_flags' visibility='default' elf-symbol-id='enum_cci_endpoint_flags'/>
    <var-decl name='enum_cci_event_type' type-id='ab2f8070' mangled-name='enum_cci_event_type' visibility='default' elf-symbol-id='enum_cci_event_type'/>
    <var-decl name='enum_cci_op_kind' type-id='20f37da7' mangled-name='enum_cci_op_kind' visibility='default' elf-symbol-id='enum_cci_op_kind'/>
    <var-decl name='enum_cci_opt_name' type-id='34b20234' mangled-name='enum_cci_opt_name' visibility='default' elf-symbol-id='enum_cci_opt_name'/>
    <var-decl name='enum_cci_status' type-id='90a0be7d' mangled-name='enum_cci_status' visibility='default' elf-symbol-id='enum_cci_status'/>
    <var-decl name='struct_cci_alignment' type-id='61bd0212' mangled-name='struct_cci_alignment' visibility='default' elf-symbol-id='struct_cci_alignment'/>
    <var-decl name='struct_cci_connection' type-id='293e20eb' mangled-name='struct_cci_connection' visibility='default' elf-symbol-id='struct_cci_connection'/>
    <var-decl name='struct_cci_counter' type-id='7f158fbd' mangled-name='struct_cci_counter' visibility='default' elf-symbol-id='struct_cci_counter'/>
    <var-decl name='struct_cci_counts' type-id='3431d5bb' mangled-name='struct_cci_counts' visibility='default' elf-symbol-id='struct_cci_counts'/>
    <var-decl name='struct_cci_ctp' type-id='c868aeba' mangled-name='struct_cci_ctp' visibility='default' elf-symbol-id='struct_cci_ctp'/>
    <var-decl name='struct_cci_ctp_binding' type-id='a9057d14' mangled-name='struct_cci_ctp_binding' visibility='default' elf-symbol-id='struct_cci_ctp_binding'/>
    <var-decl name='struct_cci_ctp_connection' type-id='15449d05' mangled-name='struct_cci_ctp_connection' visibility='default' elf-symbol-id='struct_cci_ctp_connection'/>
    <var-decl name='struct_cci_ctp_core' type-id='d804f5e0' mangled-name='struct_cci_ctp_core' visibility='default' elf-symbol-id='struct_cci_ctp_core'/>
    <var-decl name='struct_cci_ctp_counts' type-id='22abcf51' mangled-name='struct_cci_ctp_counts' visibility='default' elf-symbol-id='struct_cci_ctp_counts'/>
    <var-decl name='struct_cci_ctp_crypto' type-id='b98beb02' mangled-name='struct_cci_ctp_crypto' visibility='default' elf-symbol-id='struct_cci_ctp_crypto'/>
    <var-decl name='struct_cci_ctp_endpoint' type-id='e22ec1c6' mangled-name='struct_cci_ctp_endpoint' visibility='default' elf-symbol-id='struct_cci_ctp_endpoint'/>
    <var-decl name='struct_cci_ctp_facts' type-id='26225236' mangled-name='struct_cci_ctp_facts' visibility='default' elf-symbol-id='struct_cci_ctp_facts'/>
    <var-decl name='struct_cci_ctp_key' type-id='ab955a96' mangled-name='struct_cci_ctp_key' visibility='default' elf-symbol-id='struct_cci_ctp_key'/>
    <var-decl name='struct_cci_ctp_keyring' type-id='952366a8' mangled-name='struct_cci_ctp_keyring' visibility='default' elf-symbol-id='struct_cci_ctp_keyring'/>
    <var-decl name='struct_cci_ctp_loan' type-id='e885b3ff' mangled-name='struct_cci_ctp_loan' visibility='default' elf-symbol-id='struct_cci_ctp_loan'/>
    <var-decl name='struct_cci_ctp_peer' type-id='383aea4d' mangled-name='struct_cci_ctp_peer' visibility='default' elf-symbol-id='struct_cci_ctp_peer'/>
    <var-decl name='struct_cci_ctp_pin' type-id='cc7d94be' mangled-name='struct_cci_ctp_pin' visibility='default' elf-symbol-id='struct_cci_ctp_pin'/>
    <var-decl name='struct_cci_ctp_report' type-id='3d9a980f' mangled-name='struct_cci_ctp_report' visibility='default' elf-symbol-id='struct_cci_ctp_report'/>
    <var-decl name='struct_cci_ctp_request' type-id='a48719e4' mangled-name='struct_cci_ctp_request' visibility='default' elf-symbol-id='struct_cci_ctp_request'/>
    <var-decl name='struct_cci_ctp_rma' type-id='75df6437' mangled-name='struct_cci_ctp_rma' visibility='default' elf-symbol-id='struct_cci_ctp_rma'/>
    <var-decl name='struct_cci_ctp_session' type-id='1b2f795b' mangled-name='struct_cci_ctp_session' visibility='default' elf-symbol-id='struct_cci_ctp_session'/>
    <var-decl name='struct_cci_ctp_value' type-id='495951bc' mangled-name='struct_cci_ctp_value' visibility='default' elf-symbol-id='struct_cci_ctp_value'/>
    <var-decl name='struct_cci_details' type-id='0693e1ab' mangled-name='struct_cci_details' visibility='default' elf-symbol-id='struct_cci_details'/>
    <var-decl name='struct_cci_device' type-id='7c06cdc9' mangled-name='struct_cci_device' visibility='default' elf-symbol-id='struct_cci_device'/>
    <var-decl name='struct_cci_device_facts' type-id='b5956cf1' mangled-name='struct_cci_device_facts' visibility='default' elf-symbol-id='struct_cci_device_facts'/>
    <var-decl name='struct_cci_endpoint' type-id='7130fe54' mangled-name='struct_cci_endpoint' visibility='default' elf-symbol-id='struct_cci_endpoint'/>
    <var-decl name='struct_cci_event_accept' type-id='0330b920' mangled-name='struct_cci_event_accept' visibility='default' elf-symbol-id='struct_cci_event_accept'/>
    <var-decl name='struct_cci_event_connect' type-id='f5626e96' mangled-name='struct_cci_event_connect' visibility='default' elf-symbol-id='struct_cci_event_connect'/>
    <var-decl name='struct_cci_event_connect_request' type-id='39503ce8' mangled-name='struct_cci_event_connect_request' visibility='default' elf-symbol-id='struct_cci_event_connect_request'/>
    <var-decl name='struct_cci_event_endpoint_device_failed' type-id='ed1ed9f0' mangled-name='struct_cci_event_endpoint_device_failed' visibility='default' elf-symbol-id='struct_cci_event_endpoint_device_failed'/>
    <var-decl name='struct_cci_event_keepalive_timedout' type-id='5dc48782' mangled-name='struct_cci_event_keepalive_timedout' visibility='default' elf-symbol-id='struct_cci_event_keepalive_timedout'/>
    <var-decl name='struct_cci_event_recv' type-id='2bab3a8c' mangled-name='struct_cci_event_recv' visibility='default' elf-symbol-id='struct_cci_event_recv'/>
    <var-decl name='struct_cci_event_send' type-id='a209f5b6' mangled-name='struct_cci_event_send' visibility='default' elf-symbol-id='struct_cci_event_send'/>
    <var-decl name='struct_cci_group' type-id='aaf7d120' mangled-name='struct_cci_group' visibility='default' elf-symbol-id='struct_cci_group'/>
    <var-decl name='struct_cci_op' type-id='66875eb2' mangled-name='struct_cci_op' visibility='default' elf-symbol-id='struct_cci_op'/>
    <var-decl name='struct_cci_region' type-id='299c8963' mangled-name='struct_cci_region' visibility='default' elf-symbol-id='struct_cci_region'/>
    <var-decl name='struct_cci_rma_handle' type-id='3d29710a' mangled-name='struct_cci_rma_handle' visibility='default' elf-symbol-id='struct_cci_rma_handle'/>
    <var-decl name='struct_cci_setting' type-id='a96fa6e9' mangled-name='struct_cci_setting' visibility='default' elf-symbol-id='struct_cci_setting'/>
    <var-decl name='struct_cci_stats' type-id='701462ec' mangled-name='struct_cci_stats' visibility='default' elf-symbol-id='struct_cci_stats'/>
    <var-decl name='struct_cci_transport' type-id='67b42a46' mangled-name='struct_cci_transport' visibility='default' elf-symbol-id='struct_cci_transport'/>
    <var-decl name='union_cci_ctp_address' type-id='6c32787f' mangled-name='union_cci_ctp_address' visibility='default' elf-symbol-id='union_cci_ctp_address'/>
    <var-decl name='union_cci_event' type-id='7a49d171' mangled-name='union_cci_event' visibility='default' elf-symbol-id='union_cci_event'/>
    <var-decl name='typedef_cci_address_t' type-id='421eaec0' mangled-name='typedef_cci_address_t' visibility='default' elf-symbol-id='typedef_cci_address_t'/>
    <var-decl name='typedef_cci_alignment_t' type-id='121dcbf7' mangled-name='typedef_cci_alignment_t' visibility='default' elf-symbol-id='typedef_cci_alignment_t'/>
    <var-decl name='typedef_cci_atomic_t' type-id='71a5fa15' mangled-name='typedef_cci_atomic_t' visibility='default' elf-symbol-id='typedef_cci_atomic_t'/>
    <var-decl name='typedef_cci_conn_attribute_t' type-id='900ff371' mangled-name='typedef_cci_conn_attribute_t' visibility='default' elf-symbol-id='typedef_cci_conn_attribute_t'/>
    <var-decl name='typedef_cci_connection_t' type-id='692b2e1e' mangled-name='typedef_cci_connection_t' visibility='default' elf-symbol-id='typedef_cci_connection_t'/>
    <var-decl name='typedef_cci_counter_t' type-id='0e68120c' mangled-name='typedef_cci_counter_t' visibility='default' elf-symbol-id='typedef_cci_counter_t'/>
    <var-decl name='typedef_cci_counts_t' type-id='b34dfdae' mangled-name='typedef_cci_counts_t' visibility='default' elf-symbol-id='typedef_cci_counts_t'/>
    <var-decl name='typedef_cci_datatype_t' type-id='be2e735e' mangled-name='typedef_cci_datatype_t' visibility='default' elf-symbol-id='typedef_cci_datatype_t'/>
    <var-decl name='typedef_cci_details_t' type-id='854996de' mangled-name='typedef_cci_details_t' visibility='default' elf-symbol-id='typedef_cci_details_t'/>
    <var-decl name='typedef_cci_device_facts_t' type-id='72e44e20' mangled-name='typedef_cci_device_facts_t' visibility='default' elf-symbol-id='typedef_cci_device_facts_t'/>
    <var-decl name='typedef_cci_device_t' type-id='17bee748' mangled-name='typedef_cci_device_t' visibility='default' elf-symbol-id='typedef_cci_device_t'/>
    <var-decl name='typedef_cci_endpoint_flags_t' type-id='9ee22459' mangled-name='typedef_cci_endpoint_flags_t' visibility='default' elf-symbol-id='typedef_cci_endpoint_flags_t'/>
    <var-decl name='typedef_cci_endpoint_t' type-id='c61ddc45' mangled-name='typedef_cci_endpoint_t' visibility='default' elf-symbol-id='typedef_cci_endpoint_t'/>
    <var-decl name='typedef_cci_event_accept_t' type-id='3eea28d1' mangled-name='typedef_cci_event_accept_t' visibility='default' elf-symbol-id='typedef_cci_event_accept_t'/>
    <var-decl name='typedef_cci_event_connect_request_t' type-id='ff32e769' mangled-name='typedef_cci_event_connect_request_t' visibility='default' elf-symbol-id='typedef_cci_event_connect_request_t'/>
    <var-decl name='typedef_cci_event_connect_t' type-id='cbaecb4b' mangled-name='typedef_cci_event_connect_t' visibility='default' elf-symbol-id='typedef_cci_event_connect_t'/>
    <var-decl name='typedef_cci_event_endpoint_device_failed_t' type-id='aac1a4e1' mangled-name='typedef_cci_event_endpoint_device_failed_t' visibility='default' elf-symbol-id='typedef_cci_event_endpoint_device_failed_t'/>
    <var-decl name='typedef_cci_event_keepalive_timedout_t' type-id='87ded5e7' mangled-name='typedef_cci_event_keepalive_timedout_t' visibility='default' elf-symbol-id='typedef_cci_event_keepalive_timedout_t'/>
    <var-decl name='typedef_cci_event_recv_t' type-id='b79b278d' mangled-name='typedef_cci_event_recv_t' visibility='default' elf-symbol-id='typedef_cci_event_recv_t'/>
    <var-decl name='typedef_cci_event_send_t' type-id='3b557fab' mangled-name='typedef_cci_event_send_t' visibility='default' elf-symbol-id='typedef_cci_event_send_t'/>
    <var-decl name='typedef_cci_event_t' type-id='e1c686a0' mangled-name='typedef_cci_event_t' visibility='default' elf-symbol-id='typedef_cci_event_t'/>
    <var-decl name='typedef_cci_event_type_t' type-id='dbeeef61' mangled-name='typedef_cci_event_type_t' visibility='default' elf-symbol-id='typedef_cci_event_type_t'/>
    <var-decl name='typedef_cci_group_t' type-id='210300d1' mangled-name='typedef_cci_group_t' visibility='default' elf-symbol-id='typedef_cci_group_t'/>
    <var-decl name='typedef_cci_op_kind_t' type-id='a2d6140a' mangled-name='typedef_cci_op_kind_t' visibility='default' elf-symbol-id='typedef_cci_op_kind_t'/>
    <var-decl name='typedef_cci_op_t' type-id='6ccddb57' mangled-name='typedef_cci_op_t' visibility='default' elf-symbol-id='typedef_cci_op_t'/>
    <var-decl name='typedef_cci_opt_handle_t' type-id='13eac53e' mangled-name='typedef_cci_opt_handle_t' visibility='default' elf-symbol-id='typedef_cci_opt_handle_t'/>
    <var-decl name='typedef_cci_opt_name_t' type-id='bf562ae5' mangled-name='typedef_cci_opt_name_t' visibility='default' elf-symbol-id='typedef_cci_opt_name_t'/>
    <var-decl name='typedef_cci_os_handle_t' type-id='462c326b' mangled-name='typedef_cci_os_handle_t' visibility='default' elf-symbol-id='typedef_cci_os_handle_t'/>
    <var-decl name='typedef_cci_region_t' type-id='890764a6' mangled-name='typedef_cci_region_t' visibility='default' elf-symbol-id='typedef_cci_region_t'/>
    <var-decl name='typedef_cci_rma_handle_t' type-id='caad77ff' mangled-name='typedef_cci_rma_handle_t' visibility='default' elf-symbol-id='typedef_cci_rma_handle_t'/>
    <var-decl name='typedef_cci_setting_t' type-id='9bc50728' mangled-name='typedef_cci_setting_t' visibility='default' elf-symbol-id='typedef_cci_setting_t'/>
    <var-decl name='typedef_cci_stats_t' type-id='7a6f6ead' mangled-name='typedef_cci_stats_t' visibility='default' elf-symbol-id='typedef_cci_stats_t'/>
    <var-decl name='typedef_cci_status_t' type-id='e6dc98cc' mangled-name='typedef_cci_status_t' visibility='default' elf-symbol-id='typedef_cci_status_t'/>
    <var-decl name='typedef_cci_transport_t' type-id='9e1e247b' mangled-name='typedef_cci_transport_t' visibility='default' elf-symbol-id='typedef_cci_transport_t'/>
    <var-decl name='constant_CCI_ABI_VERSION' type-id='d99cf3b0' mangled-name='constant_CCI_ABI_VERSION' visibility='default' elf-symbol-id='constant_CCI_ABI_VERSION'/>
    <var-decl name='constant_CCI_CONN_REQ_LEN' type-id='4a059826' mangled-name='constant_CCI_CONN_REQ_LEN' visibility='default' elf-symbol-id='constant_CCI_CONN_REQ_LEN'/>
    <var-decl name='constant_CCI_CTP_ABI_VERSION' type-id='724c4bfe' mangled-name='constant_CCI_CTP_ABI_VERSION' visibility='default' elf-symbol-id='constant_CCI_CTP_ABI_VERSION'/>
    <var-decl name='constant_CCI_CTP_LANES' type-id='f3bf7d34' mangled-name='constant_CCI_CTP_LANES' visibility='default' elf-symbol-id='constant_CCI_CTP_LANES'/>
    <var-decl name='constant_CCI_CTP_MAX_DESCRIPTORS' type-id='2142beac' mangled-name='constant_CCI_CTP_MAX_DESCRIPTORS' visibility='default' elf-symbol-id='constant_CCI_CTP_MAX_DESCRIPTORS'/>
    <var-decl name='constant_CCI_CTP_MAX_FLIGHT' type-id='420e4040' mangled-name='constant_CCI_CTP_MAX_FLIGHT' visibility='default' elf-symbol-id='constant_CCI_CTP_MAX_FLIGHT'/>
    <var-decl name='constant_CCI_CTP_MESSAGE_OVERHEAD' type-id='49828c39' mangled-name='constant_CCI_CTP_MESSAGE_OVERHEAD' visibility='default' elf-symbol-id='constant_CCI_CTP_MESSAGE_OVERHEAD'/>
    <var-decl name='constant_CCI_CTP_MIN_CREDIT' type-id='10ff34cd' mangled-name='constant_CCI_CTP_MIN_CREDIT' visibility='default' elf-symbol-id='constant_CCI_CTP_MIN_CREDIT'/>
    <var-decl name='constant_CCI_CTP_MIN_OUTPUT' type-id='80b20075' mangled-name='constant_CCI_CTP_MIN_OUTPUT' visibility='default' elf-symbol-id='constant_CCI_CTP_MIN_OUTPUT'/>
    <var-decl name='constant_CCI_CTP_NEVER' type-id='04f01e69' mangled-name='constant_CCI_CTP_NEVER' visibility='default' elf-symbol-id='constant_CCI_CTP_NEVER'/>
    <var-decl name='constant_CCI_CTP_SEAL_BYTES' type-id='621f210c' mangled-name='constant_CCI_CTP_SEAL_BYTES' visibility='default' elf-symbol-id='constant_CCI_CTP_SEAL_BYTES'/>
    <var-decl name='constant_CCI_CTP_TOKEN_BYTES' type-id='19827d42' mangled-name='constant_CCI_CTP_TOKEN_BYTES' visibility='default' elf-symbol-id='constant_CCI_CTP_TOKEN_BYTES'/>
    <var-decl name='constant_CCI_CTP_URI_BYTES' type-id='3fbeccad' mangled-name='constant_CCI_CTP_URI_BYTES' visibility='default' elf-symbol-id='constant_CCI_CTP_URI_BYTES'/>
    <var-decl name='constant_CCI_DEVICE_HARDWARE_RMA' type-id='ef6f2715' mangled-name='constant_CCI_DEVICE_HARDWARE_RMA' visibility='default' elf-symbol-id='constant_CCI_DEVICE_HARDWARE_RMA'/>
    <var-decl name='constant_CCI_DEVICE_KEYED' type-id='df0987c4' mangled-name='constant_CCI_DEVICE_KEYED' visibility='default' elf-symbol-id='constant_CCI_DEVICE_KEYED'/>
    <var-decl name='constant_CCI_DEVICE_MULTICAST' type-id='5c2d0350' mangled-name='constant_CCI_DEVICE_MULTICAST' visibility='default' elf-symbol-id='constant_CCI_DEVICE_MULTICAST'/>
    <var-decl name='constant_CCI_DEVICE_ONE_COPY_RMA' type-id='5f6d2d2d' mangled-name='constant_CCI_DEVICE_ONE_COPY_RMA' visibility='default' elf-symbol-id='constant_CCI_DEVICE_ONE_COPY_RMA'/>
    <var-decl name='constant_CCI_DEVICE_SAME_HOST_ONLY' type-id='b6376cea' mangled-name='constant_CCI_DEVICE_SAME_HOST_ONLY' visibility='default' elf-symbol-id='constant_CCI_DEVICE_SAME_HOST_ONLY'/>
    <var-decl name='constant_CCI_ECANCELED' type-id='34a88b9d' mangled-name='constant_CCI_ECANCELED' visibility='default' elf-symbol-id='constant_CCI_ECANCELED'/>
    <var-decl name='constant_CCI_ENDPOINT_ADDRESSES' type-id='7116ca41' mangled-name='constant_CCI_ENDPOINT_ADDRESSES' visibility='default' elf-symbol-id='constant_CCI_ENDPOINT_ADDRESSES'/>
    <var-decl name='constant_CCI_ENDPOINT_SINGLE_THREAD' type-id='f5560378' mangled-name='constant_CCI_ENDPOINT_SINGLE_THREAD' visibility='default' elf-symbol-id='constant_CCI_ENDPOINT_SINGLE_THREAD'/>
    <var-decl name='constant_CCI_EVENT_CLOSED' type-id='6083e58a' mangled-name='constant_CCI_EVENT_CLOSED' visibility='default' elf-symbol-id='constant_CCI_EVENT_CLOSED'/>
    <var-decl name='constant_CCI_EVENT_COUNTER' type-id='52389fce' mangled-name='constant_CCI_EVENT_COUNTER' visibility='default' elf-symbol-id='constant_CCI_EVENT_COUNTER'/>
    <var-decl name='constant_CCI_EVENT_MATCH' type-id='5b4e5b97' mangled-name='constant_CCI_EVENT_MATCH' visibility='default' elf-symbol-id='constant_CCI_EVENT_MATCH'/>
    <var-decl name='constant_CCI_EVENT_RELEASED' type-id='30b34799' mangled-name='constant_CCI_EVENT_RELEASED' visibility='default' elf-symbol-id='constant_CCI_EVENT_RELEASED'/>
    <var-decl name='constant_CCI_EVENT_ROOM' type-id='a0ca2755' mangled-name='constant_CCI_EVENT_ROOM' visibility='default' elf-symbol-id='constant_CCI_EVENT_ROOM'/>
    <var-decl name='constant_CCI_EVENT_WRITTEN' type-id='497c4a45' mangled-name='constant_CCI_EVENT_WRITTEN' visibility='default' elf-symbol-id='constant_CCI_EVENT_WRITTEN'/>
    <var-decl name='constant_CCI_FLAG_ALSO_EVENT' type-id='cd49fd96' mangled-name='constant_CCI_FLAG_ALSO_EVENT' visibility='default' elf-symbol-id='constant_CCI_FLAG_ALSO_EVENT'/>
    <var-decl name='constant_CCI_FLAG_AT_MATCH' type-id='fa742aa9' mangled-name='constant_CCI_FLAG_AT_MATCH' visibility='default' elf-symbol-id='constant_CCI_FLAG_AT_MATCH'/>
    <var-decl name='constant_CCI_FLAG_AT_REUSE' type-id='e1c8b628' mangled-name='constant_CCI_FLAG_AT_REUSE' visibility='default' elf-symbol-id='constant_CCI_FLAG_AT_REUSE'/>
    <var-decl name='constant_CCI_FLAG_BLOCKING' type-id='eb206771' mangled-name='constant_CCI_FLAG_BLOCKING' visibility='default' elf-symbol-id='constant_CCI_FLAG_BLOCKING'/>
    <var-decl name='constant_CCI_FLAG_CLAIM' type-id='4f88b7ce' mangled-name='constant_CCI_FLAG_CLAIM' visibility='default' elf-symbol-id='constant_CCI_FLAG_CLAIM'/>
    <var-decl name='constant_CCI_FLAG_DATA' type-id='1286b872' mangled-name='constant_CCI_FLAG_DATA' visibility='default' elf-symbol-id='constant_CCI_FLAG_DATA'/>
    <var-decl name='constant_CCI_FLAG_FENCE' type-id='c6bee7c3' mangled-name='constant_CCI_FLAG_FENCE' visibility='default' elf-symbol-id='constant_CCI_FLAG_FENCE'/>
    <var-decl name='constant_CCI_FLAG_MORE' type-id='c9a9eecb' mangled-name='constant_CCI_FLAG_MORE' visibility='default' elf-symbol-id='constant_CCI_FLAG_MORE'/>
    <var-decl name='constant_CCI_FLAG_NO_COPY' type-id='57bed2d7' mangled-name='constant_CCI_FLAG_NO_COPY' visibility='default' elf-symbol-id='constant_CCI_FLAG_NO_COPY'/>
    <var-decl name='constant_CCI_FLAG_READ' type-id='a34e540a' mangled-name='constant_CCI_FLAG_READ' visibility='default' elf-symbol-id='constant_CCI_FLAG_READ'/>
    <var-decl name='constant_CCI_FLAG_SILENT' type-id='c6a3e963' mangled-name='constant_CCI_FLAG_SILENT' visibility='default' elf-symbol-id='constant_CCI_FLAG_SILENT'/>
    <var-decl name='constant_CCI_FLAG_WRITE' type-id='1180e5ad' mangled-name='constant_CCI_FLAG_WRITE' visibility='default' elf-symbol-id='constant_CCI_FLAG_WRITE'/>
    <var-decl name='constant_CCI_NOTICE_CLOSED' type-id='9f69fd60' mangled-name='constant_CCI_NOTICE_CLOSED' visibility='default' elf-symbol-id='constant_CCI_NOTICE_CLOSED'/>
    <var-decl name='constant_CCI_NOTICE_ROOM' type-id='ddd0c063' mangled-name='constant_CCI_NOTICE_ROOM' visibility='default' elf-symbol-id='constant_CCI_NOTICE_ROOM'/>
    <var-decl name='constant_CCI_NOTICE_WRITTEN' type-id='942bdd1f' mangled-name='constant_CCI_NOTICE_WRITTEN' visibility='default' elf-symbol-id='constant_CCI_NOTICE_WRITTEN'/>
    <var-decl name='constant_CCI_OPT_CONN_PENDING_BYTES' type-id='f74458db' mangled-name='constant_CCI_OPT_CONN_PENDING_BYTES' visibility='default' elf-symbol-id='constant_CCI_OPT_CONN_PENDING_BYTES'/>
    <var-decl name='constant_CCI_OPT_CONN_TRANSPORT' type-id='4401ab31' mangled-name='constant_CCI_OPT_CONN_TRANSPORT' visibility='default' elf-symbol-id='constant_CCI_OPT_CONN_TRANSPORT'/>
    <var-decl name='constant_CCI_OPT_CONN_UNSENT_BYTES' type-id='61e4d8a9' mangled-name='constant_CCI_OPT_CONN_UNSENT_BYTES' visibility='default' elf-symbol-id='constant_CCI_OPT_CONN_UNSENT_BYTES'/>
    <var-decl name='constant_CCI_OPT_ENDPT_HANDLE_PAUSED' type-id='d007b770' mangled-name='constant_CCI_OPT_ENDPT_HANDLE_PAUSED' visibility='default' elf-symbol-id='constant_CCI_OPT_ENDPT_HANDLE_PAUSED'/>
    <var-decl name='constant_CCI_OPT_ENDPT_LINGER' type-id='e32f66b4' mangled-name='constant_CCI_OPT_ENDPT_LINGER' visibility='default' elf-symbol-id='constant_CCI_OPT_ENDPT_LINGER'/>
    <var-decl name='constant_CCI_OPT_ENDPT_NOTICES' type-id='52a0f124' mangled-name='constant_CCI_OPT_ENDPT_NOTICES' visibility='default' elf-symbol-id='constant_CCI_OPT_ENDPT_NOTICES'/>
    <var-decl name='constant_CCI_OPT_ENDPT_POSTED_COUNT' type-id='8c07c75c' mangled-name='constant_CCI_OPT_ENDPT_POSTED_COUNT' visibility='default' elf-symbol-id='constant_CCI_OPT_ENDPT_POSTED_COUNT'/>
    <var-decl name='constant_CCI_OPT_ENDPT_RECV_ROOM' type-id='cfeae0df' mangled-name='constant_CCI_OPT_ENDPT_RECV_ROOM' visibility='default' elf-symbol-id='constant_CCI_OPT_ENDPT_RECV_ROOM'/>
    <var-decl name='constant_CCI_OPT_ENDPT_SEND_ROOM' type-id='7dc026d9' mangled-name='constant_CCI_OPT_ENDPT_SEND_ROOM' visibility='default' elf-symbol-id='constant_CCI_OPT_ENDPT_SEND_ROOM'/>
    <var-decl name='constant_CCI_OPT_ENDPT_UNEXPECTED_BYTES' type-id='1b1c3b14' mangled-name='constant_CCI_OPT_ENDPT_UNEXPECTED_BYTES' visibility='default' elf-symbol-id='constant_CCI_OPT_ENDPT_UNEXPECTED_BYTES'/>
    <var-decl name='constant_CCI_OP_EAGER_BYTES' type-id='23ac88af' mangled-name='constant_CCI_OP_EAGER_BYTES' visibility='default' elf-symbol-id='constant_CCI_OP_EAGER_BYTES'/>
    <var-decl name='constant_CCI_OP_INLINE_BYTES' type-id='fb511d58' mangled-name='constant_CCI_OP_INLINE_BYTES' visibility='default' elf-symbol-id='constant_CCI_OP_INLINE_BYTES'/>
    <var-decl name='constant_CCI_OP_MAX_PARTS' type-id='a06a9bf0' mangled-name='constant_CCI_OP_MAX_PARTS' visibility='default' elf-symbol-id='constant_CCI_OP_MAX_PARTS'/>
    <function-type size-in-bits='64' id='6a434b28'>
      <parameter type-id='15449d05'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='fe75b0da'>
      <parameter type-id='15449d05'/>
      <parameter type-id='75df6437'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='b0d2e57f'>
      <parameter type-id='15449d05'/>
      <parameter type-id='ae3e8ca6'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='663db099'>
      <parameter type-id='e22ec1c6'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='b0555335'>
      <parameter type-id='e22ec1c6'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='2e664d67'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='f9bc99ea'>
      <parameter type-id='952366a8'/>
      <parameter type-id='9f7200cf'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ae3e8ca6'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='6abae291'>
      <parameter type-id='e22ec1c6'/>
      <return type-id='15449d05'/>
    </function-type>
    <function-type size-in-bits='64' id='5d08bb9b'>
      <parameter type-id='952366a8'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='1b2f795b'/>
    </function-type>
    <function-type size-in-bits='64' id='403dbc71'>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='9f089e1e'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='9eb6fbf0'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='98ed163d'>
      <parameter type-id='6a20af18'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='966b024d'>
      <parameter type-id='15449d05'/>
      <parameter type-id='9f7200cf'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='9fca9f2c'/>
    </function-type>
    <function-type size-in-bits='64' id='9812c415'>
      <parameter type-id='15449d05'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9f7200cf'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='9fca9f2c'/>
    </function-type>
    <function-type size-in-bits='64' id='0aad19de'>
      <parameter type-id='1b2f795b'/>
      <parameter type-id='9f7200cf'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ae3e8ca6'/>
      <parameter type-id='8a121f49'/>
      <return type-id='f61582ce'/>
    </function-type>
    <function-type size-in-bits='64' id='678c720d'>
      <parameter type-id='1b2f795b'/>
      <parameter type-id='9f7200cf'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ae3e8ca6'/>
      <return type-id='f75aaafd'/>
    </function-type>
    <function-type size-in-bits='64' id='cc9be2d7'>
      <parameter type-id='e22ec1c6'/>
      <parameter type-id='15449d05'/>
      <parameter type-id='23179ade'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='b749b107'/>
    </function-type>
    <function-type size-in-bits='64' id='10691e10'>
      <parameter type-id='e22ec1c6'/>
      <parameter type-id='e5b3f6d1'/>
      <return type-id='b749b107'/>
    </function-type>
    <function-type size-in-bits='64' id='541cd5a4'>
      <parameter type-id='e22ec1c6'/>
      <parameter type-id='c0c56691'/>
      <parameter type-id='aa0370fd'/>
      <return type-id='b749b107'/>
    </function-type>
    <function-type size-in-bits='64' id='9d038a64'>
      <parameter type-id='e22ec1c6'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='cc7d94be'/>
      <return type-id='b749b107'/>
    </function-type>
    <function-type size-in-bits='64' id='41ce1b56'>
      <parameter type-id='e5b3f6d1'/>
      <parameter type-id='26225236'/>
      <return type-id='b749b107'/>
    </function-type>
    <function-type size-in-bits='64' id='87fc950b'>
      <parameter type-id='5b34697f'/>
      <return type-id='b749b107'/>
    </function-type>
    <function-type size-in-bits='64' id='5239cde1'>
      <parameter type-id='5b34697f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='48ba5ea6'/>
      <return type-id='b749b107'/>
    </function-type>
    <function-type size-in-bits='64' id='733034a1'>
      <parameter type-id='b749b107'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='b749b107'/>
    </function-type>
    <function-type size-in-bits='64' id='c0f918b9'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='b749b107'/>
    </function-type>
    <function-type size-in-bits='64' id='ba9c5c20'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f325ac00'/>
      <parameter type-id='80f4b756'/>
      <return type-id='b749b107'/>
    </function-type>
    <function-type size-in-bits='64' id='276427e1'>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='720c201a'>
      <parameter type-id='692b2e1e'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d4438954'>
      <parameter type-id='692b2e1e'/>
      <parameter type-id='7a6f6ead'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='901e0c8c'>
      <parameter type-id='692b2e1e'/>
      <parameter type-id='2c556848'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='35e072db'>
      <parameter type-id='692b2e1e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='caad77ff'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='caad77ff'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='f1850701'>
      <parameter type-id='692b2e1e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='41c778fe'>
      <parameter type-id='0e68120c'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='8e52df7a'>
      <parameter type-id='0e68120c'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='a5b11d9a'/>
      <parameter type-id='b34dfdae'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e39d68c2'>
      <parameter type-id='0e68120c'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='660dd665'>
      <parameter type-id='8c251cab'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='37bfae65'>
      <parameter type-id='17bee748'/>
      <parameter type-id='72e44e20'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='06b23682'>
      <parameter type-id='17bee748'/>
      <parameter type-id='4b111f8b'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='16e8a674'>
      <parameter type-id='17bee748'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='500202bd'/>
      <parameter type-id='462c326b'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='5727bdef'>
      <parameter type-id='17bee748'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='500202bd'/>
      <parameter type-id='462c326b'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='44ed4977'>
      <parameter type-id='c61ddc45'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='00402f7c'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='d3d491d2'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='17078d40'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='f585cb3e'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='115e1bb1'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='f585cb3e'/>
      <parameter type-id='a5b11d9a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='42b3d338'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='f585cb3e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d4fb0a43'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='210300d1'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='12a4fcc7'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='caad77ff'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='6a6efae5'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='7a6f6ead'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='33ee8cb6'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='b3eba41c'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='eb43a139'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='b3eba41c'/>
      <parameter type-id='854996de'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e8a0b847'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='16b748ed'/>
      <parameter type-id='e413a44f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d07d5143'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='421eaec0'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='655bb4dc'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8904e464'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='a5b11d9a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3a859fe0'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e3ac7c85'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='81dcb6c1'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='cbfdf443'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e0b97da8'>
      <parameter type-id='c61ddc45'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='e413a44f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='6beb27b3'>
      <parameter type-id='ec4f969b'/>
      <parameter type-id='8f92235e'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='21c07ef2'>
      <parameter type-id='e1c686a0'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='4e5ac09d'>
      <parameter type-id='e1c686a0'/>
      <parameter type-id='854996de'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='11afd44c'>
      <parameter type-id='e1c686a0'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3e370221'>
      <parameter type-id='210300d1'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='f40d7ab1'>
      <parameter type-id='f2ba8b21'/>
      <parameter type-id='462c326b'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='208a57e7'>
      <parameter type-id='210300d1'/>
      <parameter type-id='f585cb3e'/>
      <parameter type-id='a5b11d9a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='2259262e'>
      <parameter type-id='13eac53e'/>
      <parameter type-id='b612474c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b6287d46'>
      <parameter type-id='9c9eae4c'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='9b634486'>
      <parameter type-id='95e97e5e'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='79d7afc9'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3eb5ea65'>
      <parameter type-id='15449d05'/>
      <parameter type-id='d8774064'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='cba77c75'>
      <parameter type-id='15449d05'/>
      <parameter type-id='ae3e8ca6'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='e885b3ff'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='2c98b77a'>
      <parameter type-id='15449d05'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='6b34f348'>
      <parameter type-id='15449d05'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='e577687f'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='39f6e46b'>
      <parameter type-id='e22ec1c6'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='1e0fe2bc'>
      <parameter type-id='caad77ff'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='ee076206'>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c32ebf2e'>
      <parameter type-id='15449d05'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='856fd09e'>
      <parameter type-id='15449d05'/>
      <parameter type-id='c894953d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='6296150a'>
      <parameter type-id='15449d05'/>
      <parameter type-id='9f7200cf'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='adf1b8a5'>
      <parameter type-id='15449d05'/>
      <parameter type-id='b749b107'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='db9832a8'>
      <parameter type-id='15449d05'/>
      <parameter type-id='8f92235e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='7089d1f2'>
      <parameter type-id='15449d05'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3d9a980f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e933105b'>
      <parameter type-id='15449d05'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d29b6390'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='76d35caf'>
      <parameter type-id='e22ec1c6'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='de1be9c5'>
      <parameter type-id='e22ec1c6'/>
      <parameter type-id='15449d05'/>
      <parameter type-id='7a6f6ead'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='9a1e7a51'>
      <parameter type-id='e22ec1c6'/>
      <parameter type-id='f8def95f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='78be980d'>
      <parameter type-id='e22ec1c6'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c894953d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='88dab167'>
      <parameter type-id='e22ec1c6'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='0035c8ad'>
      <parameter type-id='952366a8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='279bbebc'>
      <parameter type-id='1b2f795b'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='1c8b59f9'>
      <parameter type-id='1b2f795b'/>
      <parameter type-id='ae3e8ca6'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='2670279d'>
      <parameter type-id='ea6537e5'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
