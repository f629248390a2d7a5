import hmac
import secrets

from django.db import models


def new_key() -> str:
    return secrets.token_hex(32)


class Installation(models.Model):
    """The one row of facts about this installation."""

    class Subject(models.TextChoices):
        PAINTING = "painting"
        IMAGE = "image"

    # In the database and not the settings, so that it travels with the hashes made from it.
    key = models.CharField(max_length=64, default=new_key, help_text="Keys the hashes of ids and erased texts.")
    served_at = models.TextField(default="http://127.0.0.1:8000", help_text="For links, with no public URL.")
    demo = models.BooleanField(default=False)
    subject = models.CharField(max_length=10, choices=Subject, db_default=Subject.PAINTING)
    setup_stamp = models.CharField(
        max_length=16, db_default="", help_text="Changes with the subject, the labels and the translations."
    )

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_installation")]

    @classmethod
    def get(cls) -> Installation:
        return cls.objects.get_or_create(pk=1)[0]

    def keyed_hash(self, *parts: str) -> str:
        return hmac.digest(self.key.encode(), "\0".join(parts).encode(), "sha256").hex()


class Receipt(models.Model):
    """A staff form that has been acted on, so that a repeat of it does nothing."""

    digest = models.CharField(max_length=64, primary_key=True, help_text="A keyed hash of all that was sent.")
    location = models.TextField(help_text="Where its sender went next.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
