"""What users' own code imports: an agent's protocol, the fake CRM, middleware and test helpers."""
