/* An intrusive, circular, doubly linked list. A zeroed node is in no list. */
#ifndef UTIL_LIST_H
#define UTIL_LIST_H

#include <stdbool.h>
#include <stddef.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* The body may remove the node, but not the one after it. */
#define LIST_FOR_EACH(node, head)                                                                  \
	for (struct list * (node) = (head)->next, *following = (node)->next; (node) != (head);     \
	     (node) = following, following = (node)->next)

struct list {
	struct list *next, *previous;
};

static inline void list_init(struct list *head)
{
	head->next = head;
	head->previous = head;
}

static inline bool list_is_empty(const struct list *head)
{
	return head->next == head;
}

static inline bool list_is_linked(const struct list *node)
{
	return node->next != NULL;
}

static inline void list_append(struct list *head, struct list *node)
{
	node->next = head;
	node->previous = head->previous;
	head->previous->next = node;
	head->previous = node;
}

/* Does nothing to a node that is in no list. */
static inline void list_remove(struct list *node)
{
	if (!list_is_linked(node))
		return;
	node->previous->next = node->next;
	node->next->previous = node->previous;
	node->next = NULL;
	node->previous = NULL;
}

#endif
