"""The Node preload that records test commands. This package only carries its JavaScript files."""
