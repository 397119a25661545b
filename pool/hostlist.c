#include "pool/hostlist.h"

#include "common/explain.h"
#include "common/slurm/child/child.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.,"

/* libslurm ends the process on some lists, and spells out others until memory runs out. */
static bool is_sane(const char *text)
{
    double total = 0, product = 1;

    for (const char *p = text; *p; p++) {
        double count = 0;

        if (*p == ',' || *p == ' ') {
            total += product;
            product = 1;
        } else if (*p == '[') {
            do {
                size_t digits = strspn(++p, "0123456789");
                long first = strtol(p, NULL, 10), last = first;

                p += digits;
                if (digits > 0 && digits < 10 && *p == '-') {
                    digits = strspn(++p, "0123456789");
                    last = strtol(p, NULL, 10);
                    p += digits;
                }
                if (digits == 0 || digits >= 10 || last < first)
                    return false;
                count += (double)(last - first + 1);
            } while (*p == ',');
            if (*p != ']')
                return false;
            product *= count;
        } else if (!strchr(NAME_LETTERS, *p)) {
            return false;
        }
    }
    return total + product <= MAX_HOSTS;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

int hosts_parse(const char *text, struct hosts *ret, char **error)
{
    __auto_type list = is_sane(text) ? slurm_hostlist_create(text) : NULL;

    if (list)
        slurm_hostlist_uniq(list);
    size_t count = list ? (size_t)slurm_hostlist_count(list) : 0;
    if (count == 0) {
        slurm_hostlist_destroy(list);
        return refuse(error, "\"%.80s\" is not a list of 1 to %d nodes, such as desk[01-05],lab7",
                      text, MAX_HOSTS);
    }

    *ret = (struct hosts){.names = must(calloc(count + 1, sizeof(char *))), .count = count};
    for (size_t size = strlen(text) + 64; !ret->ranged; size *= 2) {
        AUTO_FREE char *buffer = must(malloc(size));

        if (slurm_hostlist_ranged_string(list, size, buffer) >= 0)
            ret->ranged = text_copy(buffer);
    }
    for (size_t i = 0; i < count; i++)
        ret->names[i] = slurm_hostlist_shift(list);
    qsort(ret->names, count, sizeof *ret->names, compare_names);
    slurm_hostlist_destroy(list);
    return 0;
}

void hosts_done(struct hosts *hosts)
{
    free(hosts->ranged);
    strv_free(hosts->names);
    *hosts = (struct hosts){0};
}

bool hosts_have(const struct hosts *hosts, const char *name)
{
    return hosts->count > 0 &&
           bsearch(&name, hosts->names, hosts->count, sizeof *hosts->names, compare_names);
}

char *hosts_ranged(const char *list)
{
    CLEANUP(hosts_done) struct hosts hosts = {0};

    return text_copy(list && hosts_parse(list, &hosts, NULL) == 0 ? hosts.ranged : "");
}

static int parse_hosts(const char *text, void *field, char **error)
{
    return hosts_parse(text, field, error);
}

static char *format_hosts(const void *field)
{
    return text_copy(((const struct hosts *)field)->ranged);
}

static void release_hosts(void *field)
{
    hosts_done(field);
}

const struct value_type value_hosts = {parse_hosts, format_hosts, release_hosts};
