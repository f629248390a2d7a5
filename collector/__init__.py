"""The domain: paintings, annotations, studies and releases. No HTTP, no Celery."""
