/* What the dependencies so far have ordered. */
#include "queue.h"

Scope scope_now(Device *device, VkPipelineStageFlags2 stages) { return (void)device, (void)stages, (Scope){0}; }
void scope_depend(Device *device, const Scope *scope, const Barrier *barrier) { (void)device, (void)scope, (void)barrier; }
void host_has_waited(Device *device, uint64_t time) { (void)device, (void)time; }
uint64_t time_waited(const Device *device) { return (void)device, 0; }
