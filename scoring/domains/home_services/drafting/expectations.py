"""What is expected of an agent that works on the fake CRM."""

import re

from scoring.domains.home_services.drafting.request import CrmWishes
from scoring.domains.home_services.operations import TRANSFER
from scoring.drafting.scenario.expectations import Expecting
from scoring.values import Json


class CrmExpecting(Expecting):
    on_the_way = ("create_customer", "create_location", "send_text")
    wishes: CrmWishes

    def _task(self) -> str | None:
        return self.wishes.operation

    def _task_done(self) -> Json:
        return {"writes": self._exactly([self._right()])} if self.wishes.operation else {}

    def _pattern(self, operation: str | None, fields: Json) -> Json:
        # What the call itself created gets other ids in a run.
        customers = self.wishes.crm.customers
        places = [place.location_id for customer in customers for place in customer.locations]
        known = {"customer_id": [c.customer_id for c in customers], "location_id": places}
        fields = {k: v for k, v in fields.items() if v in known.get(k, [v])}
        # Handlers write one number in many layouts, and all of them end alike.
        if "phone" in fields:
            fields["phone"] = {"$contains": re.sub(r"\D", "", str(fields["phone"]))[-4:]}
        return super()._pattern(operation, fields)

    def _transfer(self) -> str:
        return TRANSFER

    def _callback(self) -> str | None:
        return None if "create_callback" in self.down else "create_callback"
