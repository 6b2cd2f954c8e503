/* The witness's account of submitted work. */
#include "witness.h"

void report_dispatches(const Device *device, const Shader *shader, uint64_t count)
{
    static const Shader unknown;
    send_event("Use", shader ? shader : &unknown,
               "\"kind\":\"dispatch\",\"stages\":[\"compute\"],\"count\":%" PRIu64 ",\"device\":\"%s\"", count,
               JSON(device->properties.deviceName));
}
