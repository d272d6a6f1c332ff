"""From a request to a new generation: gather, check, write, index, switch."""
