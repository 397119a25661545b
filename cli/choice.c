#include <ctype.h>

#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/status.h"
#include "common/util.h"

int command_choose(const struct options *options)
{
    AUTO_FREE char *method = text_copy(options->command);
    struct span span;
    int r = options_span(options, &span);

    if (r != EXIT_SUCCESS)
        return r;
    method[0] = (char)toupper(method[0]);
    json_auto_t *done = agent_call(method, "x", (int64_t)span.until);
    return done ? print_outcome() : EXIT_FAILURE;
}

int command_auto(const struct options *options)
{
    json_auto_t *done = agent_call("Auto", "");

    return done ? print_outcome() : EXIT_FAILURE;
}
