"""The roles of a system: who or what produced its translations."""

ENGINE, REFERENCE, POST_EDIT = "engine", "reference", "post-edit"
