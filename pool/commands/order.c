/* set, unset, hold and release: change the orders in the nodes' Extra. */
#include <fcntl.h>
#include <sys/file.h>

#include "common/command/output.h"
#include "common/settings/layers.h"
#include "common/slurm/report.h"
#include "common/time/text.h"
#include "pool/commands/commands.h"
#include "pool/commands/selection.h"
#include "pool/hostlist.h"

#define WRITE_TRIES 3
#define LOCK_TRIES 200
#define LOCK_PAUSE (50 * MSEC)

struct change {
    const char *setting; /* NULL for the hold */
    json_t *value;       /* NULL takes it away */
};

/* Slurm has no compare-and-swap, so admins on one machine take turns. Any user could keep this
 * lock, so the wait for it ends; what was written is read back in any case. */
static int take_turn(void)
{
    int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);

    for (int i = 0; fd >= 0 && i < LOCK_TRIES && flock(fd, LOCK_EX | LOCK_NB) < 0; i++)
        usleep(LOCK_PAUSE);
    return fd;
}

/* The node's Extra after the change, or NULL if that is too long. */
static char *changed_extra(const node_info_t *node, const struct change *change)
{
    json_auto_t *old = orders_read(node->extra);
    json_auto_t *orders = must(json_is_object(old) ? json_deep_copy(old) : json_object());
    json_auto_t *settings = must(json_object());
    json_t *parent = change->setting ? settings : orders;
    const char *key = change->setting ? change->setting : "hold";

    json_object_update(settings, json_object_get(orders, "set"));
    if (change->value)
        json_object_set(parent, key, change->value);
    else
        json_object_del(parent, key);
    if (json_object_size(settings) > 0)
        json_object_set(orders, "set", settings);
    else
        json_object_del(orders, "set");
    if (json_equal(orders, old))
        return text_copy(node->extra ? node->extra : "");
    return orders_write(node->extra, orders);
}

static void add_name(char **list, const char *name)
{
    text_append(list, "%s%s", *list ? "," : "", name);
}

static int update_nodes(const char *names, const char *extra, uint32_t state, const char *reason)
{
    update_node_msg_t update;

    slurm_init_update_node_msg(&update);
    update.node_names = (char *)names;
    update.extra = (char *)extra;
    update.node_state = state;
    update.reason = (char *)reason;

    int error = names ? slurm_outcome(slurm_update_node(&update)) : 0;
    /* A controller that has not heard from slurmd since its start says this, but undrains. */
    if (error == ESLURM_INVALID_NODE_STATE && state == NODE_STATE_UNDRAIN)
        return EXIT_SUCCESS;
    return error ? slurm_failure(error, "change the nodes") : EXIT_SUCCESS;
}

/* Nodes that are to get the same Extra get it in one call. */
struct batch {
    char *extra, *names;
};

struct batches {
    struct batch *list;
    size_t count;
};

static void batches_done(struct batches *batches)
{
    for (size_t i = 0; i < batches->count; i++) {
        free(batches->list[i].extra);
        free(batches->list[i].names);
    }
    free(batches->list);
}

static int gather(struct batches *batches, const struct selection *selection,
                  const struct change *change)
{
    for (size_t i = 0; i < selection->count; i++) {
        const node_info_t *node = selection->nodes[i];
        AUTO_FREE char *extra = changed_extra(node, change);
        size_t place = 0;

        if (!extra)
            return failure("the settings of %s would take more than %d bytes", node->name,
                           MAX_ORDERS);
        if (streq(extra, node->extra ? node->extra : ""))
            continue;
        while (place < batches->count && !streq(batches->list[place].extra, extra))
            place++;
        if (place == batches->count)
            APPEND(batches->list, batches->count) = (struct batch){text_copy(extra)};
        add_name(&batches->list[place].names, node->name);
    }
    return EXIT_SUCCESS;
}

/* Leaves the nodes in *selection, as read back. */
static int order(struct selection *selection, const char *named, const struct change *change)
{
    for (int try = 0; try <= WRITE_TRIES; try++) {
        CLEANUP(batches_done) struct batches batches = {0};

        selection_done(selection);
        int r = selection_load(selection, named);
        r = r ? r : gather(&batches, selection, change);
        if (r || batches.count == 0)
            return r;
        for (size_t i = 0; i < batches.count && try < WRITE_TRIES; i++)
            if (update_nodes(batches.list[i].names, batches.list[i].extra, NO_VAL, NULL))
                return EXIT_FAILURE;
    }
    return failure("something else keeps rewriting the nodes' Extra");
}

/* Says `text` of the nodes in `names`, if there are any. */
static void say_of(const char *colour, const char *names, const char *text)
{
    AUTO_FREE char *nodes = hosts_ranged(names);

    if (nodes[0])
        say(colour, "%s: %s", nodes, text);
}

static bool is_tended(const node_info_t *node)
{
    struct report report;

    report_read(&report, node->comment);
    return report_is_alive(&report, time(NULL));
}

static void say_outcome(const struct selection *selection, const char *tended, const char *untended)
{
    AUTO_FREE char *with = NULL;
    AUTO_FREE char *without = NULL;

    for (size_t i = 0; i < selection->count; i++)
        add_name(is_tended(selection->nodes[i]) ? &with : &without, selection->nodes[i]->name);
    say_of(NULL, with, tended);
    say_of(YELLOW, without, untended);
}

static int change_setting(const char *named, const char *name, const char *typed)
{
    CLEANUP(selection_done) struct selection selection = {0};
    AUTO_FREE char *error = NULL;
    const struct key *key = key_find(name, &error);
    struct layers *layers = layers_new();
    bool valid = key && layers_set(layers, ORIGIN_POOL, key, typed, &error) == 0;
    json_auto_t *value = valid && typed ? json_string(layers_get(layers, key, NULL)) : NULL;

    layers_free(layers);
    if (key && key->last_origin < ORIGIN_POOL)
        return failure("%s can be set only in a desktop's own agent.conf", key->name);
    if (!valid)
        return failure("%s", error);
    if (!start_slurm())
        return EXIT_FAILURE;

    AUTO_CLOSE int turn = take_turn();
    int r = order(&selection, named, &(struct change){key->name, value});
    if (r)
        return r;
    if (value)
        say(BOLD, "%s = %s", key->name, json_string_value(value));
    else
        say(BOLD, "%s is no longer set from here", key->name);
    say_outcome(&selection, "applied within 90 s", "pending until an agent runs there");
    return EXIT_SUCCESS;
}

int command_set(const struct options *options)
{
    AUTO_FREE char *value = text_join(options->words + 2, options->word_count - 2);

    return change_setting(options->words[0], options->words[1], value);
}

int command_unset(const struct options *options)
{
    return change_setting(options->words[0], options->words[1], NULL);
}

static int drain(const struct selection *selection, time_t until)
{
    AUTO_FREE char *ours = NULL;
    AUTO_FREE char *foreign = NULL;

    for (size_t i = 0; i < selection->count; i++) {
        const node_info_t *node = selection->nodes[i];

        add_name(node_is_closed(node) && !node_closed_by_us(node) ? &foreign : &ours, node->name);
    }
    if (update_nodes(ours, NULL, NODE_STATE_DRAIN, HOLD_REASON))
        return EXIT_FAILURE;

    AUTO_FREE char *end = until ? moment_format(until, time(NULL)) : text_copy("released");
    AUTO_FREE char *tended = text_format("held until %s; running jobs may finish", end);
    AUTO_FREE char *untended = text_format(
        "%s. No agent runs there, so only \"syield-pool release\" ends the drain", tended);
    say_outcome(selection, tended, untended);
    say_of(YELLOW, foreign, "already drained or down, for a reason that is kept");
    return EXIT_SUCCESS;
}

int command_hold(const struct options *options)
{
    CLEANUP(selection_done) struct selection selection = {0};
    struct span span;

    if (options_span(options, &span) != EXIT_SUCCESS)
        return EXIT_USAGE;
    if (!start_slurm())
        return EXIT_FAILURE;

    json_auto_t *hold = span.until ? json_integer(span.until) : json_true();
    AUTO_CLOSE int turn = take_turn();
    /* The orders go first: whoever then sees the drain sees why it must stay. */
    int r = order(&selection, options->words[0], &(struct change){NULL, hold});
    return r ? r : drain(&selection, span.until);
}

/* Only an agent knows whether the owner needs the machine, so where there is one, even a silent
 * one, the drain is left for it to lift. */
static int undrain(const struct selection *selection)
{
    AUTO_FREE char *up = NULL;
    AUTO_FREE char *down = NULL;
    AUTO_FREE char *tended = NULL;
    AUTO_FREE char *waiting = NULL;
    AUTO_FREE char *rest = NULL;

    for (size_t i = 0; i < selection->count; i++) {
        const node_info_t *node = selection->nodes[i];
        struct report report;

        if (!node_closed_for(node, HOLD_REASON))
            add_name(&rest, node->name);
        else if (!report_read(&report, node->comment) || streq(report.state, STATE_STOPPED))
            add_name(node_is_down(node) ? &down : &up, node->name);
        else
            add_name(is_tended(node) ? &tended : &waiting, node->name);
    }
    if (update_nodes(up, NULL, NODE_STATE_UNDRAIN, NULL) ||
        update_nodes(down, NULL, NODE_RESUME, NULL))
        return EXIT_FAILURE;
    say_of(NULL, up, "released");
    say_of(NULL, down, "released");
    say_of(NULL, tended, "released; lent again within 90 s, unless the owner needs it");
    say_of(YELLOW, waiting, "released, but drained until its agent is back");
    say_of(NULL, rest, "not held");
    return EXIT_SUCCESS;
}

int command_release(const struct options *options)
{
    CLEANUP(selection_done) struct selection selection = {0};

    if (!start_slurm())
        return EXIT_FAILURE;

    AUTO_CLOSE int turn = take_turn();
    int r = order(&selection, options->words[0], &(struct change){0});
    return r ? r : undrain(&selection);
}
