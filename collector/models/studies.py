import secrets
from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models


def new_token() -> str:
    return secrets.token_urlsafe(16)


def new_code() -> str:
    return secrets.token_hex(4).upper()


def english_only() -> list[str]:
    return ["en"]


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Study(models.Model):
    """One collection campaign over the installation's paintings."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Recruiter(models.TextChoices):
        LINK = "link", "Plain link"
        PROLIFIC = "prolific"
        GENERIC = "generic", "Generic (Connect, SONA and others)"

    class Order(models.TextChoices):
        ADAPTIVE = "adaptive", "Adaptive: the most useful anchors first"
        PAPER = "paper", "As in the paper: random"

    class Candidates(models.TextChoices):
        NEAREST = "nearest", "The 24 nearest"
        PAPER = "paper", "As in the paper: the 12 nearest, and 12 of the anchor's own sign"

    ALL_LANGUAGES = "all"
    MOST_PER_PAINTING = 5

    slug = models.SlugField(unique=True, help_text="A short name for commands and releases.")
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    kind = models.CharField(max_length=40, default="contrastive")
    shows_neighbours = models.BooleanField(default=False, editable=False, help_text="Set by its kind when it opens.")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True, editable=False)
    closed_because = models.TextField(blank=True, editable=False)
    subject = models.CharField(max_length=10, default="painting", editable=False, help_text="That it opened with.")
    encoder = models.TextField(blank=True, editable=False)

    title = models.CharField(max_length=200, blank=True, help_text="Shown to participants.")
    texts = models.JSONField(default=dict, blank=True, help_text="The researcher's own, by language and then by name.")
    languages = models.JSONField(default=english_only)

    votes_from = models.JSONField(default=list, blank=True, help_text="Languages, or “all”. Empty for its own.")
    vote_languages = models.JSONField(
        default=list, blank=True, editable=False, help_text="Whose votes it opened with. Empty for all."
    )

    styles = models.JSONField(default=list, blank=True)
    where = models.JSONField(default=dict, blank=True, help_text="Metadata columns, each with the values wanted.")
    tag = models.ForeignKey(
        "Tag",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Anchors come only from paintings with this tag.",
    )
    min_first_impressions = models.PositiveIntegerField(
        "first impressions an anchor needs", default=5, validators=between(1, 1000)
    )
    per_anchor = models.PositiveIntegerField("people per anchor", default=5, validators=between(1, 1000))
    order = models.CharField("anchor order", max_length=10, choices=Order, default=Order.ADAPTIVE)
    candidates = models.CharField(max_length=10, choices=Candidates, default=Candidates.NEAREST)
    most_per_painting = models.PositiveIntegerField(
        "most answers on one picture",
        null=True,
        blank=True,
        validators=between(0, 1000),
        help_text=f"Of one sign, in this study. The next nearest then takes its place. Leave it empty for "
        f"{MOST_PER_PAINTING}, or for no limit with the paper's order or candidates. 0 is no limit.",
    )
    min_words = models.PositiveIntegerField("fewest words", default=5, validators=between(1, 100))
    max_characters = models.PositiveIntegerField("most characters", default=1000, validators=between(50, 5000))
    optional_explanation = models.BooleanField("the explanation is optional", default=False)
    hide_votes = models.BooleanField("hide the anchor's votes from participants", default=False)
    scales = models.JSONField(default=list, blank=True, help_text="Ratings that are asked for with each answer.")
    tasks_per_visit = models.PositiveIntegerField(default=10, validators=between(1, 10_000))
    seconds_per_task = models.PositiveIntegerField(
        "seconds that a task takes",
        null=True,
        blank=True,
        validators=between(1, 3600),
        help_text="For the plan, until there are real times. Leave it empty for Diptych's guess.",
    )
    task_budget = models.PositiveIntegerField(
        null=True, blank=True, help_text="The most tasks to collect in all. Empty for no limit."
    )
    budget_used = models.IntegerField(default=0, editable=False, help_text="Kept only under a budget.")
    balance_target = models.FloatField(
        null=True, blank=True, validators=between(0, 1), help_text="The neighbourhood bias to reach, 0 to 1."
    )
    stop_at_target = models.BooleanField("close the study at its target", default=True)
    lease_minutes = models.PositiveIntegerField(
        default=15, validators=between(2, 1440), help_text="How long an idle participant keeps an anchor."
    )
    checks_study = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        editable=False,
        related_name="blind_checks",
        help_text="For a blind check: the contrastive study whose choices it tests.",
    )
    checked_pairs = models.JSONField(
        null=True, blank=True, editable=False, help_text="For a blind check: chosen id, unchosen id, wanted sign."
    )

    recruiter = models.CharField(max_length=10, choices=Recruiter, default=Recruiter.LINK)
    allow_returning = models.BooleanField("people from earlier studies may join", default=True)
    checks = models.BooleanField(
        "comprehension and attention checks",
        null=True,
        blank=True,
        help_text="By default, on for paid recruiters and off for the plain link.",
    )
    typing_evidence = models.BooleanField(
        "collect typing evidence",
        default=True,
        help_text="A few numbers on how each explanation was entered. A fixed paragraph on the consent page says so.",
    )
    asks_own_words = models.BooleanField(
        default=True, editable=False, help_text="False if it opened before the built-in texts asked for that."
    )
    joins_per_address = models.PositiveIntegerField(
        default=300,
        validators=between(1, 100_000),
        help_text="New visits from one network address in an hour.",
    )
    recruiter_study_ids = models.JSONField(default=list, blank=True)
    ids_are_doubtful = models.BooleanField(
        default=False, editable=False, help_text="The ids may have been taken from a link, as version 0.2.0 did."
    )
    signed_links = models.BooleanField("require Prolific's signed token", default=False)
    workspace_id = models.CharField("Prolific workspace id", max_length=100, blank=True)
    project_id = models.SlugField(
        "Prolific project id",
        db_index=False,
        blank=True,
        help_text="Where Diptych creates its draft. Leave it empty for your first project.",
    )
    id_parameter = models.SlugField(default="participant", help_text="Holds the person's id in the link.")
    study_parameter = models.SlugField(blank=True, help_text="Holds the study id in the link, if any does.")
    completion_url = models.CharField(
        "completion URL", max_length=500, blank=True, help_text="{id} and {code} are filled in."
    )
    early_exit_url = models.CharField(
        "early exit URL", max_length=500, blank=True, help_text="For those who decline or fail the check."
    )
    completion_code = models.SlugField(default=new_code)
    declined_code = models.SlugField("code for declining consent", default=new_code)
    failed_check_code = models.SlugField("code for failing the comprehension check", default=new_code)

    pay = models.DecimalField(
        "pay per visit", max_digits=8, decimal_places=2, default=Decimal(0), validators=[MinValueValidator(0)]
    )
    currency = models.CharField(max_length=3, choices=[("GBP", "GBP"), ("USD", "USD"), ("EUR", "EUR")], default="GBP")
    fee_percent = models.FloatField(
        "recruiter's fee, in percent",
        null=True,
        blank=True,
        validators=between(0, 200),
        help_text="On top of the pay, with any tax. For the plan. Leave it empty for the recruiter's usual fee.",
    )
    ids_purged_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name_plural = "studies"
        permissions = [("review_answers", "Can review answers")]
        constraints = [
            models.CheckConstraint(condition=models.Q(per_anchor__gte=1), name="anchor_has_places"),
            models.CheckConstraint(condition=models.Q(pay__gte=0), name="pay_not_negative"),
        ]

    def __str__(self) -> str:
        return self.slug

    @classmethod
    def running_contrastive(cls) -> models.QuerySet[Study]:
        """The open and paused studies that show an anchor beside its neighbours."""
        return cls.objects.filter(shows_neighbours=True, state__in=[cls.State.OPEN, cls.State.PAUSED]).order_by("pk")

    @property
    def recruited(self) -> bool:
        return self.recruiter != self.Recruiter.LINK

    @property
    def painting_limit(self) -> int:
        """The answers of one sign after which a painting is shown no more, or 0 for no limit."""
        if self.most_per_painting is not None:
            return self.most_per_painting
        as_in_paper = self.order == self.Order.PAPER or self.candidates == self.Candidates.PAPER
        return 0 if as_in_paper else self.MOST_PER_PAINTING

    @property
    def has_checks(self) -> bool:
        return self.recruited if self.checks is None else self.checks
