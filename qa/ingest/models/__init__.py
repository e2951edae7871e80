from qa.ingest.models.upload import Upload

__all__ = ["Upload"]
