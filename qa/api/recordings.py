from typing import Any

from django.core.files.uploadedfile import UploadedFile
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.generics import GenericAPIView, RetrieveAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from qa.accounts.models import Role
from qa.api.access import Request
from qa.api.agents import AGENT, named_agent
from qa.ingest.models import Upload
from qa.ingest.uploads import accept_uploads
from scoring.audio.batches import holds_recordings
from scoring.formats.audio_files import alias_of, head_of, is_audio


class NewRecordingSerializer(serializers.Serializer[None]):
    file = serializers.FileField(help_text="A recording, or a zip archive of them.")
    agent_channel = serializers.IntegerField(
        min_value=1, max_value=2, required=False, help_text="By default 1, the left."
    )

    def validate_file(self, file: "UploadedFile[bytes]") -> "UploadedFile[bytes]":
        if file.file is None or not holds_recordings(file.file, file.name or ""):
            raise serializers.ValidationError("This is not a recording, or a zip archive of them.")
        return file


class TranscriptionSerializer(serializers.ModelSerializer[Upload]):
    agent = serializers.CharField(source="agent.slug")
    status = serializers.CharField(help_text="waiting, running, done or failed")
    progress = serializers.FloatField(help_text="From 0 to 1.")

    class Meta:
        model = Upload
        fields = ["id", "agent", "name", "status", "progress", "summary", "problems"]


class AcceptedRecordingSerializer(TranscriptionSerializer):
    call = serializers.SerializerMethodField()

    class Meta(TranscriptionSerializer.Meta):
        fields = [*TranscriptionSerializer.Meta.fields, "call"]

    def get_call(self, upload: Upload) -> str | None:
        """The alias by which to get its call once it is done. Null for an archive."""
        alias: str | None = self.context["alias"]
        return alias


class RecordingList(GenericAPIView[Any]):
    serializer_class = NewRecordingSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(parameters=[AGENT], responses={202: AcceptedRecordingSerializer})
    def post(self, request: Request) -> Response:
        """Have a recording, or a zip archive of them, transcribed, stored and scored.

        Sending a recording again is harmless.
        """
        agent, sent = named_agent(request), self.get_serializer(data=request.data)
        sent.is_valid(raise_exception=True)
        file, channel = sent.validated_data["file"], sent.validated_data.get("agent_channel")
        context: dict[str, Any] = {"alias": alias_of(file) if is_audio(head_of(file)) else None}
        (upload,) = accept_uploads(
            agent=agent, user=request.user, files=[file], agent_channel=channel
        )
        receipt = AcceptedRecordingSerializer(upload, context=context)
        return Response(receipt.data, status=status.HTTP_202_ACCEPTED)


class RecordingDetail(RetrieveAPIView[Upload]):
    """See how far the transcription of what was sent has got."""

    queryset = Upload.objects.filter(has_recordings=True).select_related("agent")
    serializer_class = TranscriptionSerializer
    read_role = Role.ADMIN
