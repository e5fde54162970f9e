"""Detection of the roles and languages of files and columns."""
