#include "common/settings/values.h"

#include "common/explain.h"
#include "common/settings/ini.h"
#include "common/settings/settings.h"
#include "common/time/scan.h"
#include "common/time/text.h"

#define MAX_CORES 4096
#define MAX_MEBIBYTES (64 << 20)

static bool is_any(const char *text, const char *choices)
{
    return scan_any(&text, choices) && scan_end(&text);
}

/* `text`, or nothing where that is what it says. */
static const char *unless_none(const char *text)
{
    return is_any(text, "none") ? "" : text;
}

static int parse_choice(const char *const names[], size_t count, const char *text, char **error)
{
    AUTO_FREE char *choices = NULL;

    for (size_t i = 0; i < count; i++) {
        if (is_any(text, names[i]))
            return (int)i;
        text_append(&choices, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    }

    const char *nearest = nearest_name(names, count, text);
    if (nearest)
        return refuse(error, "\"%.80s\" is not %s; did you mean %s?", text, choices, nearest);
    return refuse(error, "\"%.80s\" is not %s", text, choices);
}

static int parse_action(const char *text, void *field, char **error)
{
    const char *names[ACTION_EVICT + 1];

    for (enum action action = ACTION_LEND; action <= ACTION_EVICT; action++)
        names[action] = action_name(action);

    int r = parse_choice(names, LENGTH(names), text, error);
    if (r >= 0)
        *(enum action *)field = r;
    return r < 0 ? r : 0;
}

static int parse_pause_or_evict(const char *text, void *field, char **error)
{
    const char *names[] = {action_name(ACTION_PAUSE), action_name(ACTION_EVICT)};
    int r = parse_choice(names, LENGTH(names), text, error);

    if (r >= 0)
        *(enum action *)field = ACTION_PAUSE + r;
    return r < 0 ? r : 0;
}

static char *format_action(const void *field)
{
    return text_copy(action_name(*(const enum action *)field));
}

static const char *const stay_awake_names[] = {
    [STAY_AWAKE_AUTO] = "auto",
    [STAY_AWAKE_ALWAYS] = "always",
    [STAY_AWAKE_JOBS] = "jobs",
    [STAY_AWAKE_NEVER] = "never",
};

static int parse_stay_awake(const char *text, void *field, char **error)
{
    int r = parse_choice(stay_awake_names, LENGTH(stay_awake_names), text, error);

    if (r >= 0)
        *(enum stay_awake *)field = r;
    return r < 0 ? r : 0;
}

static char *format_stay_awake(const void *field)
{
    return text_copy(stay_awake_names[*(const enum stay_awake *)field]);
}

static int parse_boolean(const char *text, void *field, char **error)
{
    if (is_any(text, "yes y true on 1"))
        *(bool *)field = true;
    else if (!is_any(text, "no n false off 0"))
        return refuse(error, "\"%.80s\" is not yes or no", text);
    return 0;
}

static char *format_boolean(const void *field)
{
    return text_copy(*(const bool *)field ? "yes" : "no");
}

static int parse_span(const char *text, void *field, char **error)
{
    int r = span_parse(text, field, error);

    if (r == 0 && *(usec_t *)field == 0)
        return refuse(error, "\"%.80s\" is no time at all; give a span such as 10min", text);
    return r;
}

static int parse_optional_span(const char *text, void *field, char **error)
{
    *(usec_t *)field = USEC_NEVER;
    return scan_end(&text) ? 0 : span_parse(text, field, error);
}

static char *format_span(const void *field)
{
    usec_t span = *(const usec_t *)field;

    return span == USEC_NEVER ? text_copy("") : span_format(span);
}

static int parse_evict_after(const char *text, void *field, char **error)
{
    if (is_any(text, "never"))
        *(usec_t *)field = USEC_NEVER;
    else if (is_any(text, "auto"))
        *(usec_t *)field = EVICT_AFTER_AUTO;
    else if (parse_span(text, field, error) < 0)
        return refuse(error, "%s, or say never or auto", *error);
    return 0;
}

static char *format_evict_after(const void *field)
{
    usec_t span = *(const usec_t *)field;

    if (span >= EVICT_AFTER_AUTO)
        return text_copy(span == USEC_NEVER ? "never" : "auto");
    return span_format(span);
}

static int parse_cores(const char *text, void *field, char **error)
{
    struct amount *amount = field;
    const char *p = text;
    bool counted = scan_number(&p, &amount->value);

    amount->percent = scan_any(&p, "% percent");
    if (!amount->percent)
        scan_any(&p, "core cores cpu cpus");
    if (!counted || !scan_end(&p))
        return refuse(error, "\"%.80s\" is not an amount; write it as 25%% or 1.5 cores", text);
    if (!(amount->value >= 0.01 && amount->value <= (amount->percent ? 100 : MAX_CORES)))
        return refuse(error, "\"%.80s\" is out of range; give 0.01 to 100%%, or 0.01 to %d cores",
                      text, MAX_CORES);
    return 0;
}

static char *format_cores(const void *field)
{
    const struct amount *amount = field;

    if (amount->percent)
        return text_format("%g%%", amount->value);
    return text_format("%g %s", amount->value, amount->value == 1 ? "core" : "cores");
}

static int parse_whole_cores(const char *text, void *field, char **error)
{
    const char *p = *unless_none(text) ? text : "0";
    double cores = 0;
    bool counted = scan_number(&p, &cores);

    scan_any(&p, "core cores");
    if (!counted || !scan_end(&p) || cores > MAX_CORES || cores != (unsigned)cores)
        return refuse(error, "\"%.80s\" is not a whole number of cores from 0 to %d", text,
                      MAX_CORES);
    *(unsigned *)field = (unsigned)cores;
    return 0;
}

static char *format_whole_cores(const void *field)
{
    return text_format("%u", *(const unsigned *)field);
}

/* Powers of 1024 however they are spelt, as in Slurm. */
static int parse_memory(const char *text, void *field, char **error)
{
    static const char *const units[] = {"m mb mib", "g gb gib", "t tb tib"};
    struct amount *amount = field;
    const char *p = *unless_none(text) ? text : "0";
    bool counted = scan_number(&p, &amount->value);
    double unit = 0;

    amount->percent = scan_any(&p, "% percent");
    for (size_t i = 0; i < LENGTH(units) && !amount->percent && unit == 0; i++)
        if (scan_any(&p, units[i]))
            unit = (double)(1ULL << (10 * i));
    if (!counted || !scan_end(&p) || (!amount->percent && unit == 0 && amount->value != 0))
        return refuse(error, "\"%.80s\" is not an amount; write it as 25%% or 4G", text);
    if (amount->percent ? amount->value > 100 : amount->value * unit > MAX_MEBIBYTES)
        return refuse(error, "\"%.80s\" is out of range; give up to 100%%, or up to 64T", text);
    if (amount->percent)
        amount->value = (double)(unsigned)(amount->value * 100 + 0.5) / 100;
    else
        amount->value = (double)((uint64_t)(amount->value * unit) << 20);
    return 0;
}

static char *format_memory(const void *field)
{
    const struct amount *amount = field;
    unsigned mebibytes = (unsigned)((uint64_t)amount->value >> 20);

    if (amount->percent)
        return text_format("%g%%", amount->value);
    if (mebibytes % 1024 != 0)
        return text_format("%uM", mebibytes);
    return text_format("%u%s", mebibytes / 1024, mebibytes ? "G" : "");
}

static int check_name(const char *name, const char *forbidden, char **error)
{
    AUTO_FREE char *clean = text_clean(name);
    AUTO_FREE char *trimmed = ini_trim(name);
    const char *bad = strpbrk(name, forbidden);

    if (strlen(name) > MAX_NAME_LENGTH)
        return refuse(error, "\"%.80s\" is longer than %d bytes", name, MAX_NAME_LENGTH);
    if (!streq(name, clean) || !streq(name, trimmed))
        return refuse(error, "\"%s\" has a character that is not plain UTF-8 text", name);
    if (bad && *bad == '/')
        return refuse(error, "\"%s\" is a path; give the name alone", name);
    if (bad)
        return refuse(error, "\"%s\" is not a name, as it has a '%c'", name, *bad);
    return 0;
}

static int parse_name(const char *text, void *field, char **error)
{
    int r = check_name(text, " ,;#=[]\"'/", error);

    if (r == 0 && *text)
        *(char **)field = text_copy(text);
    return r;
}

static int parse_service(const char *text, void *field, char **error)
{
    const char *suffix = strrchr(text, '.');
    int r = parse_name(text, field, error);

    if (r < 0 || !*text || (suffix && streq(suffix, ".service")))
        return r;
    text_replace(field, NULL);
    return refuse(error, "\"%.80s\" is not a service's whole name, such as condor.service", text);
}

static char *format_name(const void *field)
{
    const char *name = *(char *const *)field;

    return text_copy(name ? name : "");
}

/* Either commas or blanks part the names, and quotes keep the blanks within one. */
static int parse_names(const char *text, void *field, char **error)
{
    char ***names = field;
    bool commas = strpbrk(text, ",;");
    size_t count = 0;

    for (const char *p = skip_blanks(text); *p; p = skip_blanks(p)) {
        const char *quote = *p == '"' || *p == '\'' ? strchr(p + 1, *p) : NULL;
        size_t length = quote ? (size_t)(quote + 1 - p) : strcspn(p, ",; \t");
        AUTO_FREE char *typed = must(strndup(p, length));
        AUTO_FREE char *name = ini_unquote(typed);

        p += length ? length : 1;
        if (!*unless_none(name))
            continue;
        if (commas && !quote && !strchr(",;", *skip_blanks(p)))
            return refuse(error, "\"%.80s%.*s\" may be one name or several; add quotes or commas",
                          name, (int)strcspn(p, ",;"), p);
        if (check_name(name, "\"'#=/,;[]", error) < 0)
            return -EINVAL;
        if (count == MAX_NAMES)
            return refuse(error, "there are more than %d names", MAX_NAMES);
        if (!*names)
            *names = must(calloc(MAX_NAMES + 1, sizeof **names));
        (*names)[count++] = text_copy(name);
    }
    return 0;
}

static int parse_users(const char *text, void *field, char **error)
{
    int r = parse_names(text, field, error);

    STRV_FOREACH (name, *(char ***)field)
        if (streq(*name, "@"))
            return refuse(error, "a group's name must follow the @, as in @physics");
    return r;
}

static char *format_names(const void *field)
{
    char **names = *(char **const *)field;
    char *text = text_copy("");

    STRV_FOREACH (name, names) {
        const char *quote = strchr(*name, ' ') ? "\"" : "";

        text_append(&text, "%s%s%s%s", *text ? ", " : "", quote, *name, quote);
    }
    return text;
}

static void release_names(void *field)
{
    strv_free(*(char ***)field);
}

static int parse_week(const char *text, void *field, char **error)
{
    return week_parse(unless_none(text), field, error);
}

static char *format_week(const void *field)
{
    return week_format(field);
}

static int parse_holidays(const char *text, void *field, char **error)
{
    return holidays_parse(unless_none(text), field, error);
}

static char *format_holidays(const void *field)
{
    return holidays_format(field);
}

const struct value_type value_action = {parse_action, format_action};
const struct value_type value_boolean = {parse_boolean, format_boolean};
const struct value_type value_stay_awake = {parse_stay_awake, format_stay_awake};
const struct value_type value_span = {parse_span, format_span};
const struct value_type value_optional_span = {parse_optional_span, format_span};
const struct value_type value_evict_after = {parse_evict_after, format_evict_after};
const struct value_type value_cores = {parse_cores, format_cores};
const struct value_type value_whole_cores = {parse_whole_cores, format_whole_cores};
const struct value_type value_memory = {parse_memory, format_memory};
const struct value_type value_pause_or_evict = {parse_pause_or_evict, format_action};
const struct value_type value_name = {parse_name, format_name, freep};
const struct value_type value_service = {parse_service, format_name, freep};
const struct value_type value_users = {parse_users, format_names, release_names};
const struct value_type value_programs = {parse_names, format_names, release_names};
const struct value_type value_week = {parse_week, format_week};
const struct value_type value_holidays = {parse_holidays, format_holidays};

int value_parse(const struct value_type *type, const char *text, void *field, char **error)
{
    AUTO_FREE char *quoted = ini_trim(text);
    AUTO_FREE char *bare = ini_unquote(text);
    /* Round one name of a list, the quotes are there to keep its blanks. */
    bool one_name = type->format == format_names && !strpbrk(bare, ",;\"'");

    return type->parse(one_name ? quoted : bare, field, error);
}
