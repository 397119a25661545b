#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/status.h"
#include "cli/words.h"
#include "common/command/output.h"

static int list(const struct options *options)
{
    if (options_allow(options, BIT(LIST) | BIT(JSON), "reserve --list") != EXIT_SUCCESS)
        return EXIT_USAGE;

    json_auto_t *status = status_fetch();
    const json_t *reservations = json_object_get(status, "reservations");
    if (!status)
        return EXIT_FAILURE;
    if (options->given & BIT(JSON))
        print_json(reservations);
    else if (json_array_size(reservations) == 0)
        say(NULL, "There are no reservations.");
    else
        print_reservations(reservations, false);
    return EXIT_SUCCESS;
}

static int cancel(const struct options *options)
{
    uint32_t id = 0;

    if (options_allow(options, BIT(CANCEL), "reserve --cancel") != EXIT_SUCCESS ||
        (options->word_count && options_id(options->words[0], "reservation", &id) != EXIT_SUCCESS))
        return EXIT_USAGE;

    json_auto_t *done = agent_call("CancelReservation", "u", id);
    if (!done)
        return EXIT_FAILURE;
    if (id)
        say(NULL, "Cancelled reservation %u.", id);
    else
        say(NULL, "Cancelled all reservations.");
    return print_outcome();
}

static int confirm(json_int_t id, bool mine)
{
    json_auto_t *status = status_fetch();
    const json_t *item = NULL;
    size_t i = 0;

    /* As the agent took it, since it may have cut it short. */
    json_array_foreach (json_object_get(status, "reservations"), i, item)
        if (json_number_at(item, "id") == id) {
            AUTO_FREE char *from = moment_words(json_number_at(item, "from"));
            AUTO_FREE char *until = moment_words(json_number_at(item, "until"));

            say(BOLD, "Reserved from %s until %s.", from, until);
            say(NULL, "To undo it: syield reserve --cancel %lld", id);
        }
    if (mine)
        say(NULL, "Your own jobs may start in it, so Slurm shows your name to everyone.");
    return status ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_reserve(const struct options *options)
{
    bool eject = options->given & BIT(EJECT), mine = options->given & BIT(MINE);
    struct span span;

    if (options->given & BIT(CANCEL))
        return cancel(options);
    if (options->word_count > 0)
        return usage_error("reserve does not expect \"%s\"", options->words[0]);
    if (options->given & BIT(LIST))
        return list(options);
    if (options_allow(options, ~BIT(JSON), "reserve without --list") != EXIT_SUCCESS ||
        options_span(options, &span) != EXIT_SUCCESS)
        return EXIT_USAGE;
    if (!span.until)
        return usage_error("reserve needs --for or --until; or else --list or --cancel");

    json_auto_t *results =
        agent_call("Reserve", "xxbb", (int64_t)span.from, (int64_t)span.until, eject, mine);
    return results ? confirm(json_integer_value(json_array_get(results, 0)), mine) : EXIT_FAILURE;
}
