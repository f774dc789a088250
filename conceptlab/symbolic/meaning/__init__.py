"""From a document to questions about scalars: no definitions, vectors or derivatives are left."""
