"""Qwen3-ASR and its forced aligner: one recogniser over three backends."""
