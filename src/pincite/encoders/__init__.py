"""The embedding and reranking models."""
