"""The names of the pages. A page's file name and URL path are its name in lower case; the Overview is at `/`."""

PAGE_GROUPS = {
    "Results": ("Overview", "Compare", "Segments", "Edits", "Agenda"),
    "Language": ("Diversity", "Terms", "Translationese", "Translatability"),
    "People": ("Ratings", "Agreement", "Metrics", "Rate"),
    "Data": ("Import", "SQL"),
}
PAGE_NAMES = {name.lower(): name for names in PAGE_GROUPS.values() for name in names}
PAGE_PATHS = {"", *PAGE_NAMES}
