"""Measuring each entry alone, so that its grade depends on no other entry."""
