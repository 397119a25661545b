/* The head node's orders for one node: settings and a hold. They travel in the node's Extra, under
 * one JSON key, beside whatever the site keeps there:
 *
 *   {"rack": 4, "slurm-yield": {"format": 1, "hold": true | UNTIL, "set": {KEY: VALUE...}}}
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "common/settings/layers.h"

#define ORDERS_FORMAT 1
#define MAX_ORDERS 16384
#define DIGEST_SIZE 9

/* The orders in an Extra, which may be NULL, without their "format": an empty object if there are
 * none, and JSON's null if they are damaged, too long or of a later format. */
json_t *orders_read(const char *extra);
/* That Extra with these orders in place of any others, and the site's text byte for byte. NULL if
 * they would take more than MAX_ORDERS. */
char *orders_write(const char *extra, const json_t *orders);

/* Replaces the head node's layer. The orders are not trusted: what that layer may not set, or is
 * not valid, is left out, and the last such fault is told in *error. */
int orders_apply(const json_t *orders, struct layers *layers, char **error);
/* 0 for no hold, TIME_NEVER for one with no end. It may lie in the past. */
time_t orders_hold(const json_t *orders);
/* Tells orders apart, so that a report can say which are in force. Empty for none. */
void orders_digest(const json_t *orders, char digest[DIGEST_SIZE]);
