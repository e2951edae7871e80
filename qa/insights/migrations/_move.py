from typing import Any

from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState


class MoveFromInsights(Operation):
    """Give models to the migration's own app, with their rows. Django has no such operation."""

    reversible = False

    def __init__(self, *names: str) -> None:
        self.names = names

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        moved = {f"insights.{name}": f"{app_label}.{name}" for name in self.names}
        for name in self.names:
            state.models[app_label, name] = state.models.pop(("insights", name))
            state.models[app_label, name].app_label = app_label
        for model in state.models.values():
            for name, field in model.fields.items():
                if field.remote_field and (to := moved.get(str(field.remote_field.model).lower())):
                    _, _, args, options = field.deconstruct()
                    model.fields[name] = type(field)(*args, **options | {"to": to})
        vars(state).pop("apps", None)

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: ProjectState, to_state: ProjectState
    ) -> None:
        for name in self.names:
            model = to_state.apps.get_model(app_label, name)
            for table in (
                model._meta.db_table,
                *(it.m2m_db_table() for it in model._meta.many_to_many),
            ):
                schema_editor.alter_db_table(model, table.replace(app_label, "insights", 1), table)
