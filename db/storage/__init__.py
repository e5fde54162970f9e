"""The workspace on disk: generations, transactions, snapshots, the journal and backups."""
