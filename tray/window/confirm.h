/* Asks before anything that loses someone's work. */
#pragma once

#include "tray/tray.h"

/* Says how much work the jobs with those ids (guint32) would lose, and ejects them on a yes. NULL
 * stands for all that are here now but the owner's own. */
void confirm_eject(struct tray *tray, const GArray *ids);
/* For a choice that will eject jobs later. Calls then(data) on a yes. */
void confirm_later_loss(struct tray *tray, void (*then)(void *data), void *data);
