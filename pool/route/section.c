#include "pool/route/section.h"

#include "common/explain.h"
#include "common/settings/ini.h"
#include "pool/values.h"

#define AT(field) offsetof(struct route_section, field)

static int parse_pairs(const char *text, void *field, char **error)
{
    json_t *pairs = *(json_t **)field = json_object();
    AUTO_FREE char *copy = text_copy(text);
    char *rest = NULL;

    for (char *pair = strtok_r(copy, ",", &rest); pair; pair = strtok_r(NULL, ",", &rest)) {
        AUTO_FREE char *asked = ini_trim(strsep(&pair, ":"));
        AUTO_FREE char *given = ini_trim(pair ? pair : "");

        if (!is_slurm_name(asked) || !is_slurm_name(given) || streq(asked, given))
            return refuse(error,
                          "write pairs of two partitions, such as batch:gpu, debug:gpu-debug");
        if (json_object_get(pairs, asked))
            return refuse(error, "%s is routed twice", asked);
        json_object_set_new(pairs, asked, json_string(given));
    }
    return 0;
}

static void release_pairs(void *field)
{
    json_decref(*(json_t **)field);
}

static const struct value_type value_pairs = {.parse = parse_pairs, .release = release_pairs};

static const struct section_key section_keys[] = {
    {"users", &value_users, AT(users), ""},
    {"gpu", &value_pairs, AT(gpu), ""},
    {"small", &value_pairs, AT(small), ""},
    {"small_cpus", &value_count, AT(small_cpus), "0"},
    {"batch_prefers", &value_name, AT(batch_prefers), ""},
    {"interactive_prefers", &value_name, AT(interactive_prefers), ""},
};

static int check(const struct conf *conf, const struct section *section, char **error)
{
    const struct route_section *route = section->values;
    const char *features[] = {route->batch_prefers, route->interactive_prefers};
    const char *asked = NULL, *other = NULL;
    json_t *given = NULL, *gpu = NULL;

    for (size_t i = 0; i < LENGTH(features); i++)
        if (features[i] && !is_slurm_name(features[i]))
            return refuse(error, "\"%s\" is not the name of one feature", features[i]);
    if ((json_object_size(route->small) > 0) != (route->small_cpus > 0))
        return refuse(error, "small and small_cpus go together");
    json_object_foreach (route->small, asked, given) {
        const char *name = json_string_value(given);

        if (!json_object_get(route->gpu, asked))
            return refuse(error, "small needs a pair for %s in gpu, to find the GPU nodes", asked);
        json_object_foreach (route->gpu, other, gpu)
            if (json_equal(gpu, given) || streq(other, name))
                return refuse(error, "%s is in gpu too; small needs a new partition", name);
    }
    return 0;
}

const struct section_kind route_kind = {
    "route", false, sizeof(struct route_section), section_keys, LENGTH(section_keys), check,
};

const struct route_section *route_section_of(const struct conf *conf)
{
    const struct section *section = conf_next(conf, &route_kind, NULL);

    return section ? section->values : NULL;
}
