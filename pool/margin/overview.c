#include "pool/margin/overview.h"

#include "common/command/output.h"

static const char *const keys[] = {"free", "busy", "waking", "asleep", "owner", "held", "broken"};

static json_t *count_nodes(const partition_info_t *partition, const node_info_msg_t *nodes)
{
    unsigned counts[STANDING_COUNT] = {0};
    json_t *row = json_pack("{ss}", "name", partition->name);

    /* Pairs of a first and a last index, up to -1. */
    for (const int32_t *range = partition->node_inx; range && range[0] >= 0; range += 2)
        for (uint32_t i = range[0]; i <= (uint32_t)range[1] && i < nodes->record_count; i++)
            if (nodes->node_array[i].name)
                counts[node_standing(&nodes->node_array[i])]++;

    const unsigned shown[LENGTH(keys)] = {
        counts[STANDING_FREE],   counts[STANDING_BUSY],
        counts[STANDING_WAKING], counts[STANDING_ASLEEP] + counts[STANDING_DOZING],
        counts[STANDING_OWNER],  counts[STANDING_HELD],
        counts[STANDING_BROKEN],
    };
    for (size_t i = 0; i < LENGTH(keys); i++)
        json_object_set_new(row, keys[i], json_integer(shown[i]));
    return row;
}

int overview_load(json_t **ret, const node_info_msg_t *nodes)
{
    partition_info_msg_t *partitions = NULL;
    int error = slurm_outcome(slurm_load_partitions(0, &partitions, 0));

    if (error)
        return error;
    *ret = json_array();
    for (uint32_t i = 0; i < partitions->record_count; i++)
        json_array_append_new(*ret, count_nodes(&partitions->partition_array[i], nodes));
    slurm_free_partition_info_msg(partitions);
    return 0;
}

void overview_print(const json_t *partitions)
{
    static const struct column columns[1 + LENGTH(keys)] = {
        {"PARTITION"},
        {"FREE", SCOLS_FL_RIGHT},
        {"BUSY", SCOLS_FL_RIGHT},
        {"WAKING", SCOLS_FL_RIGHT},
        {"ASLEEP", SCOLS_FL_RIGHT},
        {"WITH OWNER", SCOLS_FL_RIGHT},
        {"HELD", SCOLS_FL_RIGHT},
        {"BROKEN", SCOLS_FL_RIGHT},
    };
    struct libscols_table *table = table_new(columns, LENGTH(columns));
    const json_t *row = NULL;
    size_t index = 0;

    json_array_foreach (partitions, index, row) {
        char *cells[LENGTH(columns)] = {text_copy(json_text(row, "name"))};

        for (size_t i = 0; i < LENGTH(keys); i++)
            cells[1 + i] = text_format("%lld", json_number_at(row, keys[i]));
        table_add(table, cells);
    }
    table_finish(table, true);
}
