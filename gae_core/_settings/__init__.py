"""Options, each written once for the Python keyword, widget, link, flag and help text."""
