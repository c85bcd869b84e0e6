"""One function per figure, in one style."""
