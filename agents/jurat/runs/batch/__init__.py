"""Many artifacts, each reviewed alone, by the same orchestrator."""
