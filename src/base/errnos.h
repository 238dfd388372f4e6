/* The names of the errors that system calls return. */
#pragma once

#include "base/units.h"

/* "ENOENT" for 2, and "E1234" for a number with no name. */
UnitText errno_name(int number);
