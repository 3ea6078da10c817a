"""Contest processes on Linux: forked from warm fork servers, and timed through /proc."""
