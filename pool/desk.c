#include "pool/desk.h"

bool desk_is_marked(const node_info_t *node)
{
    return (node->comment && strstr(node->comment, "[slurm-yield ")) ||
           (node->extra && strstr(node->extra, "\"slurm-yield\"")) || node_closed_by_us(node);
}

int weekday_of(int64_t day)
{
    /* 1970 began on a Thursday. */
    return (int)((day + 3) % 7);
}

static int64_t lent_in(const struct desk *desk, int64_t today, int days)
{
    int64_t seconds = 0;

    for (int age = 0; age < days; age++)
        seconds += tally_lent(&desk->report.tally, today - age);
    return seconds;
}

int64_t desk_lent_this_week(const struct desk *desk, int64_t today)
{
    return lent_in(desk, today, weekday_of(today) + 1);
}

const char *desk_state(const struct desk *desk)
{
    return desk->state ? desk->state : desk->report.state;
}

static bool responds(const node_info_t *node)
{
    return !node_is_down(node) &&
           !(node->node_state & (NODE_STATE_NO_RESPOND | NODE_STATE_POWERED_DOWN));
}

static void find_trouble(struct desk *desk, time_t now)
{
    struct report *report = &desk->report;
    bool stopped = streq(report->state, STATE_STOPPED);
    bool off = streq(report->state, STATE_OFF) && !responds(desk->node);
    int64_t today = report->tally.last;

    if (!desk->alive)
        report->trouble[0] = '\0';
    if (!report->state[0])
        report_add_trouble(report, "no-agent");
    else if (stopped)
        report_add_trouble(report, report->by_pool ? "service-stopped" : "agent-stopped");
    else if (!desk->alive && !off)
        report_add_trouble(report, report->by_pool ? "service-silent" : "agent-silent");

    if (off)
        today = day_number(now);
    if (report->tally.first && today - report->tally.first >= NEVER_LENT_DAYS &&
        lent_in(desk, today, NEVER_LENT_DAYS) == 0)
        report_add_trouble(report, "never-lent");
    if (!desk->alive && !desk->hold && node_closed_for(desk->node, HOLD_REASON))
        report_add_trouble(report, "hold-left");
}

static void find_state(struct desk *desk, time_t now)
{
    const node_info_t *node = desk->node;
    const char *told = desk->report.state;
    bool foreign = !node_closed_by_us(node);
    bool with_owner = desk->alive && !state_is_lent(told) && !streq(told, "draining");

    if (streq(told, STATE_OFF) && (desk->alive || !responds(node)))
        desk->state = STATE_OFF;
    else if (node_is_down(node))
        desk->state = "down";
    else if (foreign && node_is_drained(node) && !with_owner)
        desk->state = "drained";
    else if (desk->hold && !with_owner)
        desk->state = "held";
    else if (!desk->alive)
        desk->state = "unknown";

    if (!desk->state)
        desk->until = desk->report.until > now ? desk->report.until : 0;
    else if (streq(desk->state, "held") && desk->hold != TIME_NEVER)
        desk->until = desk->hold;
}

static const char *policy_of(const struct desk *desk)
{
    char digest[DIGEST_SIZE];

    orders_digest(desk->orders, digest);
    if (json_is_null(desk->orders))
        return "refused";
    if (!streq(digest, desk->report.applied))
        return "pending";
    if (report_has_trouble(&desk->report, "orders-refused"))
        return "refused";
    return desk->hold || json_object_get(desk->orders, "set") ? "applied" : NULL;
}

void desk_read(struct desk *desk, const node_info_t *node, time_t now)
{
    *desk = (struct desk){.node = node, .orders = orders_read(node->extra)};
    report_read(&desk->report, node->comment);
    desk->alive = report_is_alive(&desk->report, now);
    desk->hold = orders_hold(desk->orders) > now ? orders_hold(desk->orders) : 0;
    desk->policy = policy_of(desk);
    find_state(desk, now);
    find_trouble(desk, now);
}

void desk_done(struct desk *desk)
{
    json_decref(desk->orders);
}
