#include "common/slurm/orders.h"

#include <sys/param.h>

#include "common/explain.h"

#define KEY "\"slurm-yield\""
#define BLANKS " \t\r\n"
#define COMPACT (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_SORT_KEYS)

/* Our member of the JSON object, as offsets into the Extra. */
struct place {
    size_t start, end;
    bool damaged;
};

/* Extra as a whole need not be JSON, and would not come out of a parser as it went in. */
static json_t *locate(const char *extra, struct place *place)
{
    *place = (struct place){0};
    for (const char *key = extra; (key = strstr(key, KEY)); key++) {
        const char *colon = key + strlen(KEY) + strspn(key + strlen(KEY), BLANKS);
        json_error_t error;

        if (colon[0] != ':' || colon[1 + strspn(colon + 1, BLANKS)] != '{')
            continue;
        json_auto_t *value =
            json_loadb(colon + 1, strnlen(colon + 1, MAX_ORDERS), JSON_DISABLE_EOF_CHECK, &error);
        place->damaged |= !value;
        if (json_is_integer(json_object_get(value, "format"))) {
            place->start = (size_t)(key - extra);
            place->end = (size_t)(colon + 1 + error.position - extra);
            return json_incref(value);
        }
    }
    return NULL;
}

json_t *orders_read(const char *extra)
{
    struct place place;
    json_auto_t *orders = locate(extra ? extra : "", &place);

    if (!orders)
        return place.damaged ? json_null() : must(json_object());
    if (json_integer_value(json_object_get(orders, "format")) != ORDERS_FORMAT)
        return json_null();
    json_object_del(orders, "format");
    return json_incref(orders);
}

static size_t trim_end(const char *text, size_t end)
{
    while (end > 0 && strchr(BLANKS, text[end - 1]))
        end--;
    return end;
}

/* Cuts out the first orders, with the comma or the braces that came with them. */
static bool cut_orders(char *extra)
{
    struct place place;
    json_auto_t *orders = locate(extra, &place);

    if (!orders)
        return false;

    size_t before = trim_end(extra, place.start);
    size_t after = place.end + strspn(extra + place.end, BLANKS);
    char opener = before > 0 ? extra[before - 1] : '\0';
    if (opener == ',') {
        place.start = before - 1;
    } else if (extra[after] == ',') {
        place.end = after + 1;
    } else if (opener == '{' && extra[after] == '}') {
        place.start = before - (before > 1 && extra[before - 2] == ' ' ? 2 : 1);
        place.end = after + 1;
    }
    memmove(extra + place.start, extra + place.end, strlen(extra + place.end) + 1);
    return true;
}

char *orders_write(const char *extra, const json_t *orders)
{
    AUTO_FREE char *site = text_copy(extra ? extra : "");

    while (cut_orders(site))
        continue;

    json_auto_t *left = orders_read(site);
    /* Beside damaged orders, which an agent ignores, "none" must be spelt out. */
    if (json_object_size(orders) == 0 && !json_is_null(left))
        return text_copy(site);

    json_auto_t *whole = must(json_deep_copy(orders));
    json_object_set_new(whole, "format", json_integer(ORDERS_FORMAT));
    AUTO_FREE char *text = must(json_dumps(whole, COMPACT));
    if (strlen(text) > MAX_ORDERS)
        return NULL;

    json_auto_t *object = json_loads(site, JSON_DECODE_INT_AS_REAL, NULL);
    if (!json_is_object(object))
        return text_format("%s%s{" KEY ":%s}", site, site[0] ? " " : "", text);

    const char *close = strrchr(site, '}');
    return text_format("%.*s%s" KEY ":%s%s", (int)(close - site), site,
                       json_object_size(object) > 0 ? "," : "", text, close);
}

int orders_apply(const json_t *orders, struct layers *layers, char **error)
{
    const char *name = NULL;
    json_t *value = NULL;
    int r = 0;

    layers_clear(layers, ORIGIN_POOL);
    json_object_foreach (json_object_get(orders, "set"), name, value) {
        const struct key *key = key_find(name, error);

        if (!json_is_string(value))
            r = refuse(error, "the value of %.80s is not text", name);
        else if (!key || layers_set(layers, ORIGIN_POOL, key, json_string_value(value), error) < 0)
            r = -EINVAL;
    }
    return r;
}

time_t orders_hold(const json_t *orders)
{
    const json_t *hold = json_object_get(orders, "hold");
    json_int_t until = json_integer_value(hold);

    return json_is_true(hold) || until > UINT32_MAX ? TIME_NEVER : MAX(0, until);
}

void orders_digest(const json_t *orders, char digest[DIGEST_SIZE])
{
    digest[0] = '\0';
    if (json_object_size(orders) == 0)
        return;

    AUTO_FREE char *text = must(json_dumps(orders, COMPACT));
    (void)snprintf(digest, DIGEST_SIZE, "%08x", text_hash(text));
}
