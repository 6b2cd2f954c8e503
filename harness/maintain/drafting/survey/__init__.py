"""What a source tree shows of how it is built and tested. Its files are only read: nothing of them runs."""
