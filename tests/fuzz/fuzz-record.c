/* A node's Extra and Comment, which may hold anything. */
#include "common/slurm/report.h"
#include "common/util.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = must(strndup((const char *)data, size));
    AUTO_FREE char *error = NULL;
    json_auto_t *orders = orders_read(text);
    struct layers *layers = layers_new();
    struct report report, again;

    orders_apply(orders, layers, &error);
    REQUIRE(!layers_settings(layers)->node.owners && !layers_settings(layers)->node.name);
    layers_free(layers);

    json_auto_t *hold = json_pack("{sb}", "hold", true);
    AUTO_FREE char *extra = orders_write(text, hold);
    json_auto_t *read = orders_read(extra);
    REQUIRE(json_equal(read, hold));

    bool found = report_read(&report, text);
    AUTO_FREE char *comment = report_write(&report, text);
    REQUIRE(!found || (report_read(&again, comment) && report_same(&again, &report)));
    return 0;
}
