#include "system/offloads.h"

#include <linux/ethtool.h>
#include <stdlib.h>
#include <string.h>

enum {
	BLOCK_FEATURES = 32
};

const char *const offload_names[OFFLOAD_COUNT] = {"tx-udp-segmentation", "tx-tcp-segmentation",
						  "tx-generic-segmentation"};

const char *offload_state_name(enum offload_state state)
{
	static const char *const names[] = {"unavailable", "off", "on"};

	return names[state];
}

static uint32_t count_features(const struct interfaces *interfaces, const char *name)
{
	struct ethtool_sset_info *sets = calloc(1, sizeof(*sets) + sizeof(uint32_t));
	uint32_t count = 0;

	if (!sets)
		return 0;
	sets->cmd = ETHTOOL_GSSET_INFO;
	sets->sset_mask = 1 << ETH_SS_FEATURES;
	if (interfaces_ask_driver(interfaces, name, sets) && sets->sset_mask)
		count = sets->data[0];
	free(sets);
	return count;
}

static enum offload_state state_of(const char *name, const struct ethtool_gstrings *names,
				   const struct ethtool_gfeatures *features)
{
	for (size_t i = 0; i < names->len; i++) {
		const struct ethtool_get_features_block *block =
			&features->features[i / BLOCK_FEATURES];
		uint32_t bit = 1U << i % BLOCK_FEATURES;

		if (strncmp((const char *)names->data + i * ETH_GSTRING_LEN, name,
			    ETH_GSTRING_LEN) != 0)
			continue;
		if (block->active & bit)
			return OFFLOAD_ON;
		return block->available & bit ? OFFLOAD_OFF : OFFLOAD_UNAVAILABLE;
	}
	return OFFLOAD_UNAVAILABLE;
}

/* The kernel numbers its features as it likes, so they are found by name. */
struct offloads offloads_read(const struct interfaces *interfaces,
			      const struct interface *interface)
{
	uint32_t count = count_features(interfaces, interface->name);
	uint32_t blocks = count / BLOCK_FEATURES + 1;
	struct ethtool_gstrings *names =
		calloc(1, sizeof(*names) + (size_t)count * ETH_GSTRING_LEN);
	struct ethtool_gfeatures *features =
		calloc(1, sizeof(*features) + blocks * sizeof(features->features[0]));
	struct offloads offloads = {{OFFLOAD_UNAVAILABLE}};

	if (count && names && features) {
		*names = (struct ethtool_gstrings){ETHTOOL_GSTRINGS, ETH_SS_FEATURES, count};
		*features = (struct ethtool_gfeatures){ETHTOOL_GFEATURES, blocks};
		if (interfaces_ask_driver(interfaces, interface->name, names) &&
		    interfaces_ask_driver(interfaces, interface->name, features))
			for (size_t i = 0; i < OFFLOAD_COUNT; i++)
				offloads.states[i] = state_of(offload_names[i], names, features);
	}
	free(names);
	free(features);
	return offloads;
}
