"""The model service: fits models, and keeps their matrices current."""
