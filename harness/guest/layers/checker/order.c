/* The check `sync`. */
#include "checker.h"

void order_dispatch(Device *device, const Dispatch *dispatch, const Program *program, const Touch *touches, size_t count)
{
    (void)device, (void)dispatch, (void)program, (void)touches, (void)count;
}
