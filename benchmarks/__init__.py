"""Measurements. docs/performance.md says how to run each."""

from agent.engines.runtime import calm_thread_pools

calm_thread_pools()  # as the command does
