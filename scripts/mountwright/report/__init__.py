"""The plan for people to read: as tables, and as a page."""
