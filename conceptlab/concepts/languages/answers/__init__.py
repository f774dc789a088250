"""What can be asked of a table in any language."""
