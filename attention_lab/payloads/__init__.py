"""A Run as the JSON that static/ draws, for the page and for exports alike."""
