"""The roster: read from a spreadsheet, checked, and merged with class lists."""
