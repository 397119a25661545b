#include "pool/site/files.h"

#include <errno.h>
#include <sys/stat.h>

#include "common/util.h"

#define SIGNATURE "Written by syield-pool generate, which replaces it until it is edited."

char *file_text(const char *path)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    AUTO_FREE char *text = NULL;
    size_t size = 0;

    if (!file)
        return NULL;
    return text_copy(getdelim(&text, &size, '\0', file) < 0 ? "" : text);
}

char *file_signed(const char *path, const char *body)
{
    return text_format("%s " SIGNATURE " (%08x)\n%s",
                       streq(strrchr(path, '.'), ".lua") ? "--" : "#", text_hash(body), body);
}

enum authorship file_authorship(const char *path)
{
    struct stat status;

    if (lstat(path, &status) < 0)
        return errno == ENOENT ? FILE_MISSING : FILE_THEIRS;

    AUTO_FREE char *text = S_ISREG(status.st_mode) ? file_text(path) : NULL;
    if (!text || !strstr(text, SIGNATURE))
        return FILE_THEIRS;

    const char *body = strchr(text, '\n');
    AUTO_FREE char *untouched = file_signed(path, body ? body + 1 : "");
    return streq(text, untouched) ? FILE_OURS : FILE_EDITED;
}

int file_replace(const char *path, const char *text)
{
    AUTO_FREE char *staging = text_format("%s.XXXXXX", path);
    AUTO_CLOSE int fd = mkstemp(staging);

    if (fd < 0)
        return -errno;
    if (dprintf(fd, "%s", text) >= 0 && fchmod(fd, 0644) == 0 && fsync(fd) == 0 &&
        rename(staging, path) == 0)
        return 0;

    int r = -errno;
    unlink(staging);
    return r;
}
