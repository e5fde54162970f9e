"""Source term extraction, and the terms' equivalents in translations."""
