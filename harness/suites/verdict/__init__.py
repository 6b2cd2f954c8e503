"""The verdict on all of a port's tests, whether one run or several shards gave them."""
