"""The fake CRM: a Python object, and a loopback server with ServiceTitan's routes."""
