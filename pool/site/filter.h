/* The text of job_submit.lua: what the filter must know of this site, and then route/filter.lua. */
#pragma once

#include "pool/conf.h"
#include "pool/site/cluster.h"

int filter_text(char **ret, const struct conf *conf, const struct cluster *cluster, char **error);
