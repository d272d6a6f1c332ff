"""API definitions as sections: what the DITA, Breathe and header converters share."""
