from qa.ingest.models.backfill import Backfill, BackfillSchedule
from qa.ingest.models.delivery import Delivery, Refusal, Sender
from qa.ingest.models.recording import Correction, Mistranscription, Recording
from qa.ingest.models.upload import Upload
