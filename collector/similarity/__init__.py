"""CLIP embeddings, FAISS neighbours and duplicates."""
