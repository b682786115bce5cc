"""Clear stale claims: queue mechanical repairs, edit or ignore a claim, or describe it to an agent."""
