/* bench-floor FILE FREEZE THAW MSEC: the least that a program can do. It writes FREEZE to the
 * freezer's FILE when X has input, and THAW after MSEC without any. */
#include <X11/Xlib.h>
#include <X11/extensions/sync.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static XSyncAlarm idle_alarm(Display *display, XSyncTestType test, int msec)
{
    int count = 0;
    XSyncSystemCounter *counters = XSyncListSystemCounters(display, &count);
    XSyncAlarmAttributes alarm = {.trigger.test_type = test};

    while (count-- > 0)
        if (strcmp(counters[count].name, "IDLETIME") == 0)
            alarm.trigger.counter = counters[count].counter;
    XSyncFreeSystemCounterList(counters);
    XSyncIntToValue(&alarm.trigger.wait_value, msec);
    return XSyncCreateAlarm(display, XSyncCACounter | XSyncCATestType | XSyncCAValue | XSyncCADelta,
                            &alarm);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(EXIT_FAILURE, "usage: bench-floor FILE FREEZE THAW MSEC");

    int freezer = open(argv[1], O_WRONLY | O_CLOEXEC);
    if (freezer < 0)
        err(EXIT_FAILURE, "%s", argv[1]);

    int unused = 0;
    Display *display = XOpenDisplay(NULL);
    if (!display || !XSyncInitialize(display, &unused, &unused))
        errx(EXIT_FAILURE, "no display with the SYNC extension");

    int msec = (int)strtol(argv[4], NULL, 10);
    XSyncAlarm input = idle_alarm(display, XSyncNegativeTransition, msec - 1);
    idle_alarm(display, XSyncPositiveTransition, msec);
    XSync(display, False);
    warnx("watching");

    for (;;) {
        XEvent event;

        XNextEvent(display, &event);
        const char *word = ((XSyncAlarmNotifyEvent *)&event)->alarm == input ? argv[2] : argv[3];
        if (write(freezer, word, strlen(word)) < 0)
            err(EXIT_FAILURE, "%s", argv[1]);
    }
}
