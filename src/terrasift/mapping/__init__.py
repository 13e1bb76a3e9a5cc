"""Drawing a geologic map: the mapper's work, drafts and landform maps."""
