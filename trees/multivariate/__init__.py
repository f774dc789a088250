"""Trees whose tests may weigh several attributes at once (Zhou, 4.5)."""
