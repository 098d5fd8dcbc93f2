"""What users say about their images: in tables, sidecar files, file names and API calls."""

from brainseek.metadata.export import csv_text
from brainseek.metadata.fields import normalise_fields, read_sidecar
from brainseek.metadata.patterns import fields_from_name
from brainseek.metadata.table import Table, read_table

__all__ = ["Table", "csv_text", "fields_from_name", "normalise_fields", "read_sidecar", "read_table"]
