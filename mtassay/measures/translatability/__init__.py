"""The translatability index (TI) of Gdaniec (1994): how suitable a source text is for machine translation."""
