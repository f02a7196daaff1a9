"""Measurements. docs/performance.md says how to run each."""

from agent.engines.native import calm_thread_pools

calm_thread_pools()  # as the command does
