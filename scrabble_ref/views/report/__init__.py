"""A tournament as one HTML file that works offline."""
