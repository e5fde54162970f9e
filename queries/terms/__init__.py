"""Term equivalents, consistency and glossary adherence."""
