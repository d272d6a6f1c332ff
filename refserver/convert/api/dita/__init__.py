"""The Driver and Runtime API as NVIDIA published them up to CUDA 13.2."""
