from django.db import models

MOST_LABELS = 64


class Label(models.Model):
    """One of the emotions that people choose from."""

    class Pole(models.IntegerChoices):
        POSITIVE = 1, "positive"
        NEGATIVE = -1, "negative"
        NEITHER = 0, "neither"

    number = models.SmallIntegerField(primary_key=True, help_text="From 0, with no gaps. Annotations store it.")
    key = models.CharField(max_length=40, unique=True, help_text="How files and forms write it.")
    pole = models.SmallIntegerField(choices=Pole)
    position = models.SmallIntegerField(help_text="In lists and charts.")
    names = models.JSONField(default=dict, help_text="By language.")
    definitions = models.JSONField(default=dict, help_text="By language.")
    other_keys = models.JSONField(default=list, help_text="Former keys and other spellings, which imports accept.")

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(number__range=(0, MOST_LABELS - 1)), name="label_in_range"),
            models.CheckConstraint(condition=models.Q(pole__range=(-1, 1)), name="known_pole"),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def column(self) -> str:
        return self.key.replace(" ", "_")

    @property
    def english_name(self) -> str:
        return self.names.get("en") or self.key[0].upper() + self.key[1:].replace("_", " ")


class Translation(models.Model):
    """The strings that a researcher has loaded for one language. They come before the shipped ones."""

    language = models.CharField(max_length=35, primary_key=True)
    strings = models.JSONField(help_text="By their English text.")
