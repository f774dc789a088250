"""From text, plain or LaTeX, to a document of trees whose every name has one meaning."""
