#include "pool/margin/section.h"

#include "common/explain.h"
#include "pool/values.h"

#define AT(field) offsetof(struct margin_section, field)

static int parse_range(const char *text, void *field, char **error)
{
    struct range *range = field;
    AUTO_FREE char *copy = text_copy(text);
    char *most = copy;
    const char *least = strsep(&most, "-");

    if (value_parse(&value_count, least, &range->least, error) < 0 ||
        value_parse(&value_count, most ? most : least, &range->most, error) < 0 ||
        range->least > range->most)
        return refuse(error, "\"%.80s\" is neither a number of nodes nor a range such as 2-8",
                      text);
    return 0;
}

static const struct value_type value_range = {parse_range};

static const struct section_key section_keys[] = {
    {"idle", &value_range, AT(idle), NULL},
    {"off_after", &value_span, AT(off_after), "10min"},
};

static int check(const struct conf *conf, const struct section *section, char **error)
{
    size_t count = 0;

    CONF_FOREACH (other, conf, &margin_kind)
        count++;
    return count > MAX_MARGINS ? refuse(error, "at most %d margins are kept", MAX_MARGINS) : 0;
}

const struct section_kind margin_kind = {
    "margin", true, sizeof(struct margin_section), section_keys, LENGTH(section_keys), check,
};
