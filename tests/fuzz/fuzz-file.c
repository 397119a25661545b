#include <sys/mman.h>

#include "common/settings/layers.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = memfd_create("agent.conf", 0);
    AUTO_FREE char *path = text_format("/proc/self/fd/%d", fd);
    AUTO_FREE char *error = NULL;
    struct layers *layers = layers_new();

    REQUIRE(write(fd, data, size) == (ssize_t)size);
    if (layers_read_file(layers, path, &error) < 0) {
        require_message(error);
        REQUIRE(starts_with(error, path));
        for (const struct key *key = keys; key < keys + key_count; key++)
            REQUIRE(layers_get(layers, key, NULL) == key->fallback);
    }
    layers_free(layers);
    return 0;
}
