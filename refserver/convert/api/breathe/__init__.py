"""C and C++ definitions that Breathe wrote into Sphinx pages."""
