#include "pool/margin/forecast.h"

#include <sys/param.h>

static int hour_of_week(time_t moment)
{
    struct tm local = {0};

    localtime_r(&moment, &local);
    return local.tm_wday * 24 + local.tm_hour;
}

bool forecast_note(struct forecast *forecast, unsigned busy, time_t now)
{
    time_t minute = now / 60;
    int hour = hour_of_week(forecast->minute * 60);
    bool ended = forecast->minute && hour != hour_of_week(now);

    if (ended) {
        double earlier = forecast->known[hour] ? forecast->burst[hour] : forecast->peak;

        forecast->burst[hour] = (earlier + forecast->peak) / 2;
        forecast->known[hour] = true;
        forecast->peak = 0;
    }
    for (time_t past = minute; past > MAX(forecast->minute, minute - BURST_MINUTES); past--)
        forecast->least_busy[past % BURST_MINUTES] = busy;
    forecast->minute = minute;

    unsigned *least = &forecast->least_busy[minute % BURST_MINUTES];
    *least = MIN(*least, busy);
    for (size_t i = 0; i < BURST_MINUTES; i++)
        if (busy > forecast->least_busy[i])
            forecast->peak = MAX(forecast->peak, busy - forecast->least_busy[i]);
    return ended;
}

unsigned forecast_margin(const struct forecast *forecast, struct range range, time_t now)
{
    const int hours[] = {hour_of_week(now), hour_of_week(now + (time_t)BURST_MINUTES * 60)};
    double margin = range.least;

    for (size_t i = 0; i < 2; i++)
        margin = MAX(margin, forecast->known[hours[i]] ? forecast->burst[hours[i]] : range.most);
    return (unsigned)(MIN(margin, range.most) + 0.5);
}

json_t *forecast_to_json(const struct forecast *forecast)
{
    json_t *hours = json_array();

    for (int hour = 0; hour < WEEK_HOURS; hour++)
        json_array_append_new(hours, forecast->known[hour] ? json_real(forecast->burst[hour])
                                                           : json_null());
    return hours;
}

void forecast_from_json(struct forecast *forecast, const json_t *json)
{
    for (int hour = 0; hour < WEEK_HOURS; hour++) {
        const json_t *burst = json_array_get(json, (size_t)hour);

        forecast->known[hour] = json_is_number(burst);
        forecast->burst[hour] = json_number_value(burst);
    }
}
