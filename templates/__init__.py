"""The Jinja2 templates: the only place where output text is laid out."""
