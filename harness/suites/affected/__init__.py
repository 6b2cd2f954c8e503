"""Which tests a change can reach, for `--affected`, and which of them go first in any run."""
