/* Carries out what the owner asks for. */
#pragma once

#include "tray/tray.h"

void commands_run(struct tray *tray, enum command command);
