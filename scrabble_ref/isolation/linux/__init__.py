"""Contest processes on Linux: forked from warm templates, and timed through /proc."""
