"""Fish Audio S2-Pro: its servers, its reference clips, and the NVFP4 runtime."""
