#include "agent/idle/desktop.h"

#include "agent/presence/peer.h"
#include "common/util.h"

#define GNOME_INHIBIT_IDLE 8
#define KDE_CHANGE_SCREEN_SETTINGS 4

/* A method that answers yes or no. It is asked again after each signal on its interface. */
static const struct question {
    enum screen_sign sign;
    const char *name, *path, *interface, *member;
    uint32_t argument; /* 0 for none */
    bool silent;       /* sends no signal */
} questions[] = {
    /* MATE, Cinnamon and Budgie use GNOME's name. */
    {HOLD_DESKTOP, "org.gnome.SessionManager", "/org/gnome/SessionManager",
     "org.gnome.SessionManager", "IsInhibited", GNOME_INHIBIT_IDLE},
    {HOLD_DESKTOP, "org.kde.Solid.PowerManagement.PolicyAgent",
     "/org/kde/Solid/PowerManagement/PolicyAgent", "org.kde.Solid.PowerManagement.PolicyAgent",
     "HasInhibition", KDE_CHANGE_SCREEN_SETTINGS},
    /* Of Xfce only: KDE's answer would include the agent's own lock on sleep. */
    {HOLD_DESKTOP, "org.xfce.PowerManager", "/org/freedesktop/PowerManagement/Inhibit",
     "org.freedesktop.PowerManagement.Inhibit", "HasInhibit", .silent = true},
#define LOCKER(name, path)                                                                         \
    {                                                                                              \
        DARK_DESKTOP, name, path, name, "GetActive"                                                \
    }
    LOCKER("org.freedesktop.ScreenSaver", "/org/freedesktop/ScreenSaver"),
    LOCKER("org.gnome.ScreenSaver", "/org/gnome/ScreenSaver"),
    LOCKER("org.xfce.ScreenSaver", "/org/xfce/ScreenSaver"),
    LOCKER("org.mate.ScreenSaver", "/org/mate/ScreenSaver"),
    LOCKER("org.cinnamon.ScreenSaver", "/org/cinnamon/ScreenSaver"),
};

struct service {
    struct desktop *desktop;
    const struct question *question;
    struct peer peer;
    char *match;
    sd_bus_slot *slot;
    bool yes;
};

struct desktop {
    struct link *link;
    struct service services[LENGTH(questions)];
};

static void take_answer(struct service *service, bool yes)
{
    struct desktop *desktop = service->desktop;
    enum screen_sign sign = service->question->sign;
    bool any = false;

    service->yes = yes;
    for (size_t i = 0; i < LENGTH(questions); i++)
        any |= questions[i].sign == sign && desktop->services[i].yes;
    link_screen(desktop->link, sign, any);
}

static int on_answer(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
    take_answer(userdata, reply_is_true(reply));
    return 0;
}

static void ask(void *userdata)
{
    struct service *service = userdata;
    const struct question *question = service->question;
    struct request call = {question->path, question->interface, question->member, on_answer,
                           service};

    if (service->peer.owner)
        peer_call(&service->peer, &service->slot, call, question->argument ? "u" : "",
                  question->argument);
    else
        take_answer(service, false);
}

static void on_signal(sd_bus_message *signal, void *userdata)
{
    ask(userdata);
}

void desktop_ask_again(struct desktop *desktop)
{
    for (size_t i = 0; desktop && i < LENGTH(questions); i++)
        if (questions[i].silent)
            ask(&desktop->services[i]);
}

int desktop_new(struct desktop **ret, const struct login *login)
{
    struct desktop *desktop = *ret = NEW(struct desktop);
    int r = 0;

    desktop->link = login->link;
    for (size_t i = 0; i < LENGTH(questions) && r >= 0; i++) {
        struct service *service = &desktop->services[i];

        service->desktop = desktop;
        service->question = &questions[i];
        service->match = text_format("interface='%s'", questions[i].interface);
        service->peer = (struct peer){.bus = login->bus,
                                      .name = questions[i].name,
                                      .moved = ask,
                                      .signalled = on_signal,
                                      .match = service->match,
                                      .userdata = service};
        r = peer_start(&service->peer);
    }
    return r;
}

void desktop_free(struct desktop *desktop)
{
    if (!desktop)
        return;
    for (size_t i = 0; i < LENGTH(questions); i++) {
        peer_stop(&desktop->services[i].peer);
        sd_bus_slot_unref(desktop->services[i].slot);
        free(desktop->services[i].match);
    }
    free(desktop);
}
