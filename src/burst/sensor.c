/* Colour patterns by name. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "rensha/burst.h"

rn_sensor rn_sensor_mosaic(const char *pattern, float black, float white) {
    static const char letters[] = "RGB";
    rn_sensor sensor = {.white = white, .neutral = {1, 1, 1}};
    if (!pattern) return sensor;
    for (int i = 0; i < RN_MAX_PERIOD * RN_MAX_PERIOD; i++)
        sensor.black[i / RN_MAX_PERIOD][i % RN_MAX_PERIOD] = black;
    if (strcasecmp(pattern, "mono") == 0 || strcasecmp(pattern, letters) == 0) {
        sensor.period = 1;
        sensor.colour[0][0] = RN_ALL_COLOURS;
        return sensor;
    }
    if (strcasecmp(pattern, "X-Trans") == 0 || strcasecmp(pattern, "xtrans") == 0)
        pattern = "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG";
    if (strcasecmp(pattern, "quad") == 0) pattern = "RRGGRRGGGGBBGGBB";
    const size_t length = strlen(pattern);
    for (size_t n = 2; n <= RN_MAX_PERIOD && strspn(pattern, "RGBrgb") == length; n++) {
        if (n * n != length) continue;
        sensor.period = (int)n;
        for (size_t i = 0; i < length; i++)
            sensor.colour[i / n][i % n] = (uint8_t)(strchr(letters, toupper(pattern[i])) - letters);
    }
    return sensor;
}

rn_sensor rn_sensor_bayer(const char *pattern, float black, float white) {
    const rn_sensor sensor = rn_sensor_mosaic(pattern, black, white);
    return sensor.period == 2 ? sensor : rn_sensor_mosaic(NULL, black, white);
}
