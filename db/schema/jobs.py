"""Schema for the state of jobs."""

from mtassay.db.schema.base import define_table, make_text_column

# `fingerprint` is the digest of the inputs that the job's stored results were computed from.
define_table("job_fingerprint", make_text_column("job"), make_text_column("fingerprint"), key=["job"])
