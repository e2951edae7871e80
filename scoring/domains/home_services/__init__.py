"""The fake CRM's records, and a loopback server with ServiceTitan's routes."""
