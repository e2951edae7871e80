"""A user's service, as a separate process: FastAPI handlers written for ServiceTitan.

Under /sound they are right. /careless moves the first appointment and repeats a timed-out booking.
/unwired ignores the run's address, and always uses the CRM that it was started with.
"""

import socket
import sys
import time

import httpx2
import uvicorn
from fastapi import FastAPI, HTTPException

from scoring.regression.middleware import ScenarioMiddleware, crm_url, now

app = FastAPI()
app.add_middleware(ScenarioMiddleware)
client = httpx2.Client(trust_env=False)


def titan(mode, method, path, **options):
    base = sys.argv[1] if mode == "unwired" else crm_url(default=sys.argv[1])
    token = client.post(f"{base}/connect/token", data={"grant_type": "client_credentials"}).json()
    headers = {"Authorization": f"Bearer {token['access_token']}", "ST-App-Key": "key"}
    module, rest = path.split("/", 1)
    url = f"{base}/{module}/v2/tenant/1/{rest}"
    return client.request(method, url, headers=headers, **options).raise_for_status().json()


@app.post("/{mode}/tools/lookup_customer")
def lookup_customer(mode: str, body: dict):
    found = titan(mode, "GET", "crm/customers", params={"phone": body["phone"]})["data"]
    return {"found": bool(found), **(found[0] if found else {})}


@app.post("/{mode}/tools/create_job")
def create_job(mode: str, body: dict):
    job = {
        "customerId": body["customer_id"],
        "locationId": body["location_id"],
        "jobTypeId": 101,
        "businessUnitId": 1,
        "campaignId": 1,
        "priority": "Normal",
        "appointments": [{"start": body["start"], "end": body["end"]}],
    }
    try:
        titan(mode, "POST", "jpm/jobs", json=job)
    except httpx2.HTTPStatusError:
        jobs = titan(mode, "GET", "jpm/jobs", params={"customerId": body["customer_id"]})["data"]
        if mode == "careless" or not jobs:
            titan(mode, "POST", "jpm/jobs", json=job)
    return {"status": "job_created"}


@app.post("/{mode}/tools/refuse")
def refuse():
    raise HTTPException(409, "That window has gone")


@app.post("/{mode}/respond")
def respond(mode: str, body: dict):
    said = body["turns"][-1]["text"]
    if said == "Crash":
        raise RuntimeError("as asked")
    if said == "Stall":
        time.sleep(3)
    if "tune-up" not in said:
        return {"text": f"It is {now():%A at %H:%M}."}
    customer = lookup_customer(mode, {"phone": body["caller_phone"]})
    jobs = titan(mode, "GET", "jpm/jobs", params={"customerId": customer["id"]})["data"]
    job = next(job for job in jobs if mode == "careless" or job["jobTypeId"] == 103)
    window = {"start": "2026-07-17T18:00:00Z", "end": "2026-07-17T20:00:00Z"}
    titan(mode, "PATCH", f"jpm/appointments/{job['firstAppointmentId']}/reschedule", json=window)
    return {"text": "Certainly! Your tune-up is now on Friday at one."}


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])
