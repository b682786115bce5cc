"""Proposals, the review queue, transactional writes and the journal."""
