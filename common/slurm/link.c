#include "common/slurm/link.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/slurm/protocol.h"
#include "common/timer.h"
#include "common/util.h"
#include "config.h"

struct link {
    sd_event *event;
    link_answered answered;
    void *userdata;

    pid_t child;
    sd_event_source *channel; /* owns the socket */
    sd_event_source *deadline;
    int complaints; /* the child's standard error */
    int start_error;

    char *question; /* NULL unless one is open */
    size_t sent;
    char *answer;
    size_t received;
};

void link_reset(struct link *link)
{
    link->channel = sd_event_source_disable_unref(link->channel);
    if (link->child > 0) {
        kill(link->child, SIGKILL);
        /* It may be stuck on a dead file server, so it is not waited for: see reap(). */
        link->child = 0;
    }
}

static void reap(void)
{
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
}

static void conclude(struct link *link, json_t *answer)
{
    timer_set(link->deadline, USEC_NEVER);
    text_replace(&link->question, NULL);
    text_replace(&link->answer, NULL);
    link->sent = link->received = 0;
    reap();
    link->answered(answer, link->userdata);
    json_decref(answer);
}

static void lose(struct link *link, const char *problem, const char *otherwise)
{
    char said[600] = "";
    ssize_t length = pread(link->complaints, said, sizeof said - 1, 0);

    while (length > 0 && said[length - 1] == '\n')
        said[--length] = '\0';
    for (char *end = said; (end = strchr(end, '\n'));)
        *end = ' ';

    AUTO_FREE char *error = text_clean(said[0] ? said : otherwise);
    link_reset(link);
    conclude(link, json_pack("{ss ss sb}", "problem", problem, "error", error, "lost", true));
}

static int on_deadline(sd_event_source *source, usec_t usec, void *userdata)
{
    struct link *link = userdata;
    AUTO_FREE char *failure =
        text_format("Cannot start slurm-yield-link: %s", strerror(link->start_error));

    if (link->start_error)
        lose(link, "slurm-config", failure);
    else
        lose(link, "controller-unreachable", "Slurm's library gave no answer");
    return 0;
}

/* False once the child has gone. */
static bool receive(struct link *link, int fd)
{
    enum {
        CHUNK = 16384
    };

    link->answer = must(realloc(link->answer, link->received + CHUNK + 1));
    ssize_t length = recv(fd, link->answer + link->received, CHUNK, MSG_DONTWAIT);
    link->received += length > 0 ? (size_t)length : 0;
    link->answer[link->received] = '\0';
    return length > 0 || (length < 0 && errno == EAGAIN);
}

static int on_channel(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
    struct link *link = userdata;

    if (!link->question) {
        link_reset(link);
        return 0;
    }
    if (events & EPOLLOUT) {
        const char *rest = link->question + link->sent;
        ssize_t length = send(fd, rest, strlen(rest), MSG_DONTWAIT | MSG_NOSIGNAL);

        link->sent += length > 0 ? (size_t)length : 0;
        if (!link->question[link->sent])
            sd_event_source_set_io_events(source, EPOLLIN);
    }

    bool alive = receive(link, fd);
    bool whole = link->received > 0 && link->answer[link->received - 1] == '\n';
    json_t *answer = whole ? json_loads(link->answer, 0, NULL) : NULL;
    if (answer)
        conclude(link, answer);
    else if (whole || !alive)
        lose(link, "slurm-config", "slurm-yield-link ended without an answer");
    return 0;
}

static int spawn(pid_t *child, int channel, int complaints)
{
    AUTO_FREE char *program = installed_path(LINK_PROGRAM);
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;

    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    /* In a group of its own, it outlives the Ctrl-C that makes us release the node. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, channel, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, channel, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, complaints, STDERR_FILENO);

    int error = posix_spawn(child, program, &files, &attributes,
                            (char *[]){"slurm-yield-link", NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return -error;
}

static int start(struct link *link)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;

    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    int error = spawn(&link->child, theirs, link->complaints);
    if (error >= 0)
        error = sd_event_add_io(link->event, &link->channel, ours, EPOLLIN, on_channel, link);
    if (error < 0)
        return error;
    sd_event_source_set_io_fd_own(link->channel, true);
    ours = -1;
    return 0;
}

void link_ask(struct link *link, json_t *request, usec_t patience)
{
    AUTO_FREE char *text = must(json_dumps(request, JSON_COMPACT));

    json_decref(request);
    link->question = text_format("%s\n", text);
    if (ftruncate(link->complaints, 0) < 0)
        link->start_error = errno;
    else
        link->start_error = link->channel ? 0 : -start(link);
    if (!link->start_error)
        sd_event_source_set_io_events(link->channel, EPOLLIN | EPOLLOUT);
    timer_set(link->deadline, link->start_error ? 0 : clock_usec(CLOCK_MONOTONIC) + patience);
}

struct link *link_new(sd_event *event, link_answered answered, void *userdata)
{
    struct link *link = NEW(struct link);

    *link = (struct link){.event = event, .answered = answered, .userdata = userdata};
    link->deadline = timer_new(event, CLOCK_MONOTONIC, on_deadline, link);
    link->complaints = memfd_create("slurm-yield-link", MFD_CLOEXEC);
    fcntl(link->complaints, F_SETFL, O_APPEND);
    return link;
}

void link_free(struct link *link)
{
    if (!link)
        return;
    link_reset(link);
    sd_event_source_unref(link->deadline);
    closep(&link->complaints);
    free(link->question);
    free(link->answer);
    free(link);
}
