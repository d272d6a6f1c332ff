"""Which thread holds which matrix element, and where a swizzle puts each byte."""
