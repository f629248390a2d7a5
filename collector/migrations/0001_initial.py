from decimal import Decimal

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import collector.models.installation
import collector.models.people
import collector.models.studies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Alias",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Anchor",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sign", models.SmallIntegerField(help_text="1 or -1; 0 in a first-impression study.")),
                ("votes", models.CharField(help_text="The nine counts shown, separated by commas.", max_length=100)),
                (
                    "fixed_candidates",
                    models.BinaryField(
                        help_text="Under the paper's rule: int32 pairs of id and rank, in order of preference.",
                        null=True,
                    ),
                ),
                ("free_places", models.IntegerField()),
                ("hidden", models.BooleanField(db_default=False)),
                ("turn", models.FloatField()),
                ("stride", models.FloatField()),
                ("resting_turn", models.FloatField(help_text="Its turn while the adaptive plan leaves it out.")),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("leased", "Leased"),
                            ("expired", "Expired"),
                            ("answered", "Answered"),
                            ("no-image", "No Image Available"),
                            ("not-felt", "Felt none of the four"),
                            ("upsetting", "Skipped: upsetting"),
                            ("not-loaded", "Skipped: did not load"),
                            ("unavailable", "Nothing left to show"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        max_length=12,
                    ),
                ),
                ("holds_place", models.BooleanField(help_text="Whether it counts toward the anchor's limit.")),
                ("leased_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
                ("position", models.SmallIntegerField(help_text="Of the choice in the grid, from 1.", null=True)),
                ("rank", models.SmallIntegerField(help_text="Of the choice among the neighbours, from 1.", null=True)),
                ("seconds", models.FloatField(null=True)),
                ("language", models.CharField(db_default="", max_length=35)),
                ("device", models.CharField(db_default="", max_length=10)),
                (
                    "pasted",
                    models.SmallIntegerField(help_text="Quarters of the text that were pasted, 0 to 4.", null=True),
                ),
                (
                    "wording",
                    models.BigIntegerField(help_text="A hash of the explanation's words, to find repeats.", null=True),
                ),
                (
                    "review",
                    models.CharField(
                        choices=[("unreviewed", "Unreviewed"), ("accepted", "Accepted"), ("excluded", "Excluded")],
                        db_default="unreviewed",
                        max_length=10,
                    ),
                ),
                (
                    "dropped",
                    models.BooleanField(db_default=False, help_text="Out of the dataset: excluded or returned."),
                ),
                ("screened", models.BooleanField(db_default=False)),
                (
                    "resembles",
                    models.IntegerField(help_text="An earlier annotation with nearly the same text.", null=True),
                ),
                (
                    "relevance",
                    models.FloatField(help_text="The share of other paintings that fit its text worse.", null=True),
                ),
                (
                    "suspicion",
                    models.SmallIntegerField(db_default=0, help_text="How many flags it has. Sorts the queue."),
                ),
                ("candidates", models.BinaryField(help_text="int32 painting ids, in the order shown.")),
                ("ranks", models.BinaryField(help_text="uint8, one for each candidate.")),
                (
                    "anchor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="assignments", to="collector.anchor"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BonusBatch",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("paid_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Check",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("comprehension", "Comprehension"), ("attention", "Attention")], max_length=15
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("passed", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("test_set", models.CharField(max_length=20)),
                ("differences", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Painting",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.TextField(help_text="style/name in Unicode NFC, by which files are matched.", unique=True),
                ),
                ("art_style", models.TextField()),
                ("name", models.TextField()),
                ("spelled_by_table", models.BooleanField(db_default=False)),
                (
                    "digest",
                    models.CharField(db_default="", help_text="Of the file; empty with no picture.", max_length=32),
                ),
                ("file_stamp", models.CharField(db_default="", help_text="Size and modification time.", max_length=50)),
                ("width", models.PositiveIntegerField(db_default=0)),
                ("height", models.PositiveIntegerField(db_default=0)),
                (
                    "twin_group",
                    models.IntegerField(help_text="The lowest id among its duplicates, if it has any.", null=True),
                ),
                ("hidden", models.BooleanField(db_default=False)),
                (
                    "hidden_by_tag",
                    models.BooleanField(db_default=False, help_text="So that correcting the tag shows it again."),
                ),
                (
                    "split",
                    models.CharField(
                        db_default="", help_text="Fixed by the first release that holds it.", max_length=7
                    ),
                ),
                ("title", models.TextField(db_default="")),
                ("artist", models.TextField(db_default="")),
                ("rights", models.TextField(db_default="")),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("test_set", models.CharField(max_length=20)),
                ("scores", models.JSONField()),
                ("samples", models.JSONField(help_text="Painting id, emotion and generated caption.")),
            ],
        ),
        migrations.CreateModel(
            name="Example",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.CharField(max_length=300)),
            ],
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("copy", "Near-copy"),
                            ("template", "Template"),
                            ("speed", "Implausibly fast"),
                            ("position", "Same grid position"),
                            ("no-image", "Often “No Image Available”"),
                            ("pasted", "Mostly pasted"),
                            ("unrelated", "Text unrelated to the painting"),
                            ("attention", "Failed attention check"),
                        ],
                        max_length=10,
                    ),
                ),
                ("evidence", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        default=collector.models.installation.new_key,
                        help_text="Keys the hashes of recruiter ids.",
                        max_length=64,
                    ),
                ),
                (
                    "served_at",
                    models.TextField(default="http://127.0.0.1:8000", help_text="For links, with no public URL."),
                ),
                ("demo", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(db_index=True, max_length=40)),
                ("lane", models.CharField(choices=[("quick", "Quick"), ("heavy", "Heavy")], max_length=5)),
                ("arguments", models.JSONField(default=dict)),
                (
                    "merge_key",
                    models.CharField(blank=True, help_text="Equal requests merge until one starts.", max_length=64),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("step", models.TextField(blank=True)),
                ("done", models.BigIntegerField(default=0)),
                ("total", models.BigIntegerField(default=0)),
                ("result", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("dispatched_at", models.DateTimeField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Lesson",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "mode",
                    models.CharField(
                        choices=[("category", "Categories of your own"), ("text", "Free text")],
                        default="category",
                        max_length=10,
                    ),
                ),
                ("round", models.PositiveIntegerField(default=0, help_text="How often Train has been pressed.")),
                ("reach", models.PositiveIntegerField(default=0, help_text="How many paintings to generate text for.")),
                ("trained_round", models.PositiveIntegerField(default=0)),
                ("trained_at", models.DateTimeField(null=True)),
                ("predictions", models.BinaryField(default=b"")),
                ("outcome", models.JSONField(default=dict)),
                (
                    "search",
                    models.JSONField(default=dict, help_text="The last search by description, and what it found."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PaintingChange",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("before", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "pseudonym",
                    models.CharField(default=collector.models.people.new_pseudonym, max_length=16, unique=True),
                ),
                (
                    "identity",
                    models.CharField(
                        help_text="A keyed hash that recognises them after ids are purged.", max_length=64, unique=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("number", models.PositiveIntegerField(primary_key=True, serialize=False)),
                (
                    "request",
                    models.CharField(
                        help_text="So that a job run twice makes one release.", max_length=32, unique=True
                    ),
                ),
                ("folder", models.CharField(help_text="In storage.", max_length=100)),
                ("manifest", models.JSONField()),
                ("visits", models.BinaryField(help_text="int32 ids of the visits whose answers it holds.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("public", models.BooleanField(default=False)),
                ("retracted_at", models.DateTimeField(null=True)),
                ("retracted_because", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("data", models.JSONField()),
                ("as_of", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Runner",
            fields=[
                ("lane", models.CharField(max_length=5, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Shingle",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("of_pictures", models.BooleanField(default=False)),
                ("sha256", models.CharField(max_length=64)),
                ("terms", models.TextField(blank=True)),
                ("synthetic", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[("loading", "Loading"), ("published", "Published"), ("undone", "Undone")],
                        default="loading",
                        max_length=10,
                    ),
                ),
                ("tallied", models.BooleanField(default=False, help_text="Whether the tallies reflect its state.")),
                ("rows", models.PositiveIntegerField(default=0)),
                (
                    "counts",
                    models.JSONField(default=list, help_text="Nine counts of first impressions, and nine contrastive."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Speaker",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(max_length=100, unique=True)),
                ("training_set", models.CharField(default="full_combined", max_length=20)),
                ("language", models.CharField(default="en", max_length=35)),
                (
                    "architecture",
                    models.CharField(
                        choices=[
                            ("m2", "Meshed-Memory Transformer"),
                            ("sat", "Show-Attend-Tell"),
                            ("nn", "Nearest neighbour"),
                        ],
                        default="m2",
                        max_length=3,
                    ),
                ),
                ("with_emotion", models.BooleanField(default=False)),
                (
                    "epochs",
                    models.PositiveIntegerField(
                        default=15,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                ("seed", models.PositiveIntegerField(default=0)),
                ("most_captions", models.PositiveIntegerField(blank=True, null=True)),
                ("captions", models.PositiveIntegerField(default=0)),
                ("encoder", models.TextField(blank=True)),
                ("shape", models.JSONField(blank=True, default=dict)),
                ("vocabulary", models.JSONField(blank=True, default=list)),
                (
                    "weights",
                    models.CharField(
                        blank=True, help_text="In storage; a checkpoint until it is trained.", max_length=100
                    ),
                ),
                (
                    "losses",
                    models.JSONField(blank=True, default=list, help_text="On the validation set, after each epoch."),
                ),
                ("trained_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(help_text="A short name for commands and releases.", unique=True)),
                (
                    "token",
                    models.CharField(
                        default=collector.models.studies.new_token, editable=False, max_length=32, unique=True
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("contrastive", "Contrastive"), ("first-impression", "First Impression")],
                        default="contrastive",
                        max_length=20,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("draft", "Draft"), ("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="draft",
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("opened_at", models.DateTimeField(editable=False, null=True)),
                ("closed_because", models.TextField(blank=True, editable=False)),
                ("encoder", models.TextField(blank=True, editable=False)),
                ("title", models.CharField(blank=True, help_text="Shown to participants.", max_length=200)),
                (
                    "instructions",
                    models.TextField(
                        blank=True,
                        help_text="Markdown. Leave empty for the built-in text, which comes in every shipped language.",
                    ),
                ),
                (
                    "consent_text",
                    models.TextField(
                        blank=True,
                        help_text="Markdown. Leave empty for the built-in text, which comes in every shipped language.",
                    ),
                ),
                (
                    "content_notice",
                    models.TextField(
                        blank=True,
                        help_text="Markdown. Leave empty for the built-in text, which comes in every shipped language.",
                    ),
                ),
                (
                    "debrief",
                    models.TextField(
                        blank=True,
                        help_text="Markdown. Leave empty for the built-in text, which comes in every shipped language.",
                    ),
                ),
                (
                    "questions",
                    models.TextField(
                        blank=True,
                        help_text="Optional questions after the tasks, one a line. For fixed choices, write “How often do you visit museums? | Never | Yearly | Monthly”.",
                    ),
                ),
                ("languages", models.JSONField(default=collector.models.studies.english_only)),
                ("styles", models.JSONField(blank=True, default=list)),
                (
                    "min_first_impressions",
                    models.PositiveIntegerField(
                        default=5,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="first impressions an anchor needs",
                    ),
                ),
                (
                    "per_anchor",
                    models.PositiveIntegerField(
                        default=5,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="people per anchor",
                    ),
                ),
                (
                    "order",
                    models.CharField(
                        choices=[
                            ("adaptive", "Adaptive: the most useful anchors first"),
                            ("paper", "As in the paper: random"),
                        ],
                        default="adaptive",
                        max_length=10,
                        verbose_name="anchor order",
                    ),
                ),
                (
                    "candidates",
                    models.CharField(
                        choices=[
                            ("nearest", "The 24 nearest"),
                            ("paper", "As in the paper: the 12 nearest, and 12 of the anchor's own sign"),
                        ],
                        default="nearest",
                        max_length=10,
                    ),
                ),
                (
                    "min_words",
                    models.PositiveIntegerField(
                        default=5,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="fewest words",
                    ),
                ),
                (
                    "max_characters",
                    models.PositiveIntegerField(
                        default=1000,
                        validators=[
                            django.core.validators.MinValueValidator(50),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="most characters",
                    ),
                ),
                (
                    "tasks_per_visit",
                    models.PositiveIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "task_budget",
                    models.PositiveIntegerField(
                        blank=True, help_text="The most tasks to collect in all. Empty for no limit.", null=True
                    ),
                ),
                ("budget_used", models.IntegerField(default=0, editable=False, help_text="Kept only under a budget.")),
                (
                    "balance_target",
                    models.FloatField(
                        blank=True,
                        help_text="The neighbourhood bias to reach, 0 to 1.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                ("stop_at_target", models.BooleanField(default=True, verbose_name="close the study at its target")),
                (
                    "lease_minutes",
                    models.PositiveIntegerField(
                        default=15,
                        help_text="How long an idle participant keeps an anchor.",
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                    ),
                ),
                (
                    "checked_pairs",
                    models.JSONField(
                        blank=True,
                        editable=False,
                        help_text="For a blind check: chosen id, unchosen id, wanted sign.",
                        null=True,
                    ),
                ),
                (
                    "recruiter",
                    models.CharField(
                        choices=[
                            ("link", "Plain link"),
                            ("prolific", "Prolific"),
                            ("generic", "Generic (Connect, SONA and others)"),
                        ],
                        default="link",
                        max_length=10,
                    ),
                ),
                (
                    "allow_returning",
                    models.BooleanField(default=True, verbose_name="people from earlier studies may join"),
                ),
                (
                    "checks",
                    models.BooleanField(
                        blank=True,
                        help_text="By default, on for paid recruiters and off for the plain link.",
                        null=True,
                        verbose_name="comprehension and attention checks",
                    ),
                ),
                (
                    "joins_per_address",
                    models.PositiveIntegerField(
                        default=300,
                        help_text="New visits from one network address in an hour.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                    ),
                ),
                (
                    "recruiter_study_id",
                    models.CharField(
                        blank=True,
                        help_text="Links for any other are refused.",
                        max_length=100,
                        verbose_name="study id at the recruiter",
                    ),
                ),
                ("signed_links", models.BooleanField(default=False, verbose_name="require Prolific's signed token")),
                ("workspace_id", models.CharField(blank=True, max_length=100, verbose_name="Prolific workspace id")),
                (
                    "id_parameter",
                    models.SlugField(default="participant", help_text="Holds the person's id in the link."),
                ),
                (
                    "study_parameter",
                    models.SlugField(blank=True, help_text="Holds the study id in the link, if any does."),
                ),
                (
                    "completion_url",
                    models.CharField(
                        blank=True,
                        help_text="{id} and {code} are filled in.",
                        max_length=500,
                        verbose_name="completion URL",
                    ),
                ),
                (
                    "early_exit_url",
                    models.CharField(
                        blank=True,
                        help_text="For those who decline or fail the check.",
                        max_length=500,
                        verbose_name="early exit URL",
                    ),
                ),
                ("completion_code", models.SlugField(default=collector.models.studies.new_code)),
                (
                    "declined_code",
                    models.SlugField(
                        default=collector.models.studies.new_code, verbose_name="code for declining consent"
                    ),
                ),
                (
                    "failed_check_code",
                    models.SlugField(
                        default=collector.models.studies.new_code,
                        verbose_name="code for failing the comprehension check",
                    ),
                ),
                (
                    "pay",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("0"),
                        max_digits=8,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="pay per visit",
                    ),
                ),
                (
                    "currency",
                    models.CharField(
                        choices=[("GBP", "GBP"), ("USD", "USD"), ("EUR", "EUR")], default="GBP", max_length=3
                    ),
                ),
                ("ids_purged_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "verbose_name_plural": "studies",
                "permissions": [("review_answers", "Can review answers")],
            },
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=120, unique=True)),
                (
                    "hides",
                    models.BooleanField(default=False, help_text="Whether its paintings are kept from participants."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tagging",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("present", models.BooleanField()),
                ("corrected", models.BooleanField(help_text="Set by staff, so that no prediction changes it.")),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("contrastive", models.BooleanField()),
                ("amusement", models.IntegerField(db_default=0)),
                ("awe", models.IntegerField(db_default=0)),
                ("contentment", models.IntegerField(db_default=0)),
                ("excitement", models.IntegerField(db_default=0)),
                ("anger", models.IntegerField(db_default=0)),
                ("disgust", models.IntegerField(db_default=0)),
                ("fear", models.IntegerField(db_default=0)),
                ("sadness", models.IntegerField(db_default=0)),
                ("something_else", models.IntegerField(db_default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=collector.models.studies.new_token, max_length=32, unique=True)),
                (
                    "entry",
                    models.CharField(help_text="A keyed hash of the link's ids, by which it resumes.", max_length=64),
                ),
                (
                    "address",
                    models.CharField(blank=True, help_text="A keyed hash, erased after an hour.", max_length=16),
                ),
                ("recruiter_participant_id", models.CharField(blank=True, max_length=100)),
                ("submission_id", models.CharField(blank=True, max_length=100)),
                ("language", models.CharField(max_length=35)),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("tutorial", "Tutorial"),
                            ("tasks", "Tasks"),
                            ("questions", "Questions"),
                            ("debrief", "Debrief"),
                            ("complete", "Complete"),
                            ("failed-check", "Failed the comprehension check"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="tutorial",
                        max_length=15,
                    ),
                ),
                ("tasks_due", models.PositiveIntegerField()),
                ("tasks_done", models.PositiveIntegerField(default=0)),
                ("tasks_skipped", models.PositiveIntegerField(default=0)),
                ("attention_due", models.PositiveSmallIntegerField(default=0)),
                ("attention_done", models.PositiveSmallIntegerField(default=0)),
                ("replies", models.JSONField(default=dict, help_text="To the researcher's own questions.")),
                ("consented_at", models.DateTimeField(auto_now_add=True)),
                ("waiting_since", models.DateTimeField(null=True)),
                ("completed_at", models.DateTimeField(null=True)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("pay", models.DecimalField(decimal_places=2, max_digits=8)),
                (
                    "payment",
                    models.CharField(
                        choices=[
                            ("not-due", "Not Due"),
                            ("owed", "Owed"),
                            ("paid", "Paid"),
                            ("waived", "Not owed, by staff's decision"),
                        ],
                        default="not-due",
                        max_length=10,
                    ),
                ),
                ("approval_wanted", models.BooleanField(default=False)),
                ("payment_error", models.TextField(blank=True)),
                ("remote_state", models.CharField(blank=True, max_length=30)),
                ("keep_if_returned", models.BooleanField(default=False)),
                (
                    "sidelined",
                    models.BooleanField(default=False, help_text="Excluded or returned, so new answers are dropped."),
                ),
                ("bonus", models.DecimalField(decimal_places=2, default=Decimal("0"), max_digits=8)),
            ],
        ),
        migrations.CreateModel(
            name="Wording",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=16)),
                ("texts", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                (
                    "digest",
                    models.CharField(help_text="SHA-256. The token itself is not kept.", max_length=64, unique=True),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dissent",
            fields=[
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="collector.assignment",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("consistent", "Consistent"), ("unexplained", "Unexplained")], max_length=12
                    ),
                ),
                ("majority_probability", models.FloatField()),
                ("personal_probability", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Annotation",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "emotion",
                    models.SmallIntegerField(
                        choices=[
                            (0, "amusement"),
                            (1, "awe"),
                            (2, "contentment"),
                            (3, "excitement"),
                            (4, "anger"),
                            (5, "disgust"),
                            (6, "fear"),
                            (7, "sadness"),
                            (8, "something else"),
                        ]
                    ),
                ),
                ("contrastive", models.BooleanField()),
                (
                    "dropped",
                    models.BooleanField(db_default=False, help_text="Kept for the record, but out of the dataset."),
                ),
                ("language", models.CharField(max_length=35)),
                ("split", models.CharField(db_default="", help_text="As the imported file gave it.", max_length=5)),
                ("utterance", models.TextField()),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="collector.assignment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("verdict", models.CharField(max_length=10)),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="collector.assignment",
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "painting",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="collector.painting",
                    ),
                ),
                ("encoder", models.TextField()),
                (
                    "indexed",
                    models.BooleanField(db_default=False, help_text="Whether every neighbour list reflects it."),
                ),
                ("vector", models.BinaryField(help_text="float32, unit length.")),
                ("sketch", models.BinaryField(help_text="16 by 16 grey pixels, which confirm duplicates.")),
            ],
        ),
        migrations.CreateModel(
            name="Neighbourhood",
            fields=[
                (
                    "painting",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="collector.painting",
                    ),
                ),
                ("ids", models.BinaryField(help_text="int32.")),
                ("similarities", models.BinaryField(help_text="float32.")),
            ],
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(fields=["art_style"], name="painting_style"),
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(
                condition=models.Q(("twin_group__isnull", False)), fields=["twin_group"], name="painting_twins"
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="choice",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="collector.painting"
            ),
        ),
        migrations.AddField(
            model_name="annotation",
            name="anchor",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="collector.painting",
            ),
        ),
        migrations.AddField(
            model_name="annotation",
            name="painting",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="annotations", to="collector.painting"
            ),
        ),
        migrations.AddField(
            model_name="anchor",
            name="painting",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="anchors", to="collector.painting"
            ),
        ),
        migrations.AddField(
            model_name="alias",
            name="painting",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="aliases", to="collector.painting"
            ),
        ),
        migrations.AddField(
            model_name="example",
            name="painting",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="collector.painting"
            ),
        ),
        migrations.AddField(
            model_name="flag",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="flags",
                to="collector.assignment",
            ),
        ),
        migrations.AddConstraint(
            model_name="installation",
            constraint=models.CheckConstraint(condition=models.Q(("id", 1)), name="one_installation"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("merge_key", ""), _negated=True), fields=("merge_key",), name="requests_merge"
            ),
        ),
        migrations.AddField(
            model_name="example",
            name="lesson",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="examples",
                to="collector.lesson",
            ),
        ),
        migrations.AddField(
            model_name="paintingchange",
            name="painting",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="collector.painting"
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="participant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="decisions", to="collector.participant"
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="participant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="assignments",
                to="collector.participant",
            ),
        ),
        migrations.AddField(
            model_name="annotation",
            name="participant",
            field=models.ForeignKey(
                db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to="collector.participant"
            ),
        ),
        migrations.AddField(
            model_name="shingle",
            name="annotation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="collector.annotation"
            ),
        ),
        migrations.AddField(
            model_name="paintingchange",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="collector.source"
            ),
        ),
        migrations.AddField(
            model_name="annotation",
            name="source",
            field=models.ForeignKey(
                db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to="collector.source"
            ),
        ),
        migrations.AddField(
            model_name="speaker",
            name="release",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="collector.release"
            ),
        ),
        migrations.AddField(
            model_name="evaluation",
            name="speaker",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="evaluations", to="collector.speaker"
            ),
        ),
        migrations.AddField(
            model_name="comparison",
            name="combined",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="collector.speaker"
            ),
        ),
        migrations.AddField(
            model_name="comparison",
            name="old_large",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="collector.speaker"
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="checks_study",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                help_text="For a blind check: the contrastive study whose choices it tests.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="blind_checks",
                to="collector.study",
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="decisions", to="collector.study"
            ),
        ),
        migrations.AddField(
            model_name="bonusbatch",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="bonus_batches", to="collector.study"
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="assignments",
                to="collector.study",
            ),
        ),
        migrations.AddField(
            model_name="anchor",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="anchors",
                to="collector.study",
            ),
        ),
        migrations.AddField(
            model_name="tag",
            name="lesson",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="tags", to="collector.lesson"
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="tag",
            field=models.ForeignKey(
                blank=True,
                help_text="Anchors come only from paintings with this tag.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="collector.tag",
            ),
        ),
        migrations.AddField(
            model_name="tagging",
            name="painting",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="taggings", to="collector.painting"
            ),
        ),
        migrations.AddField(
            model_name="tagging",
            name="tag",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="taggings", to="collector.tag"
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="painting",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tallies",
                to="collector.painting",
            ),
        ),
        migrations.AddField(
            model_name="visit",
            name="bonus_batch",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="visits", to="collector.bonusbatch"
            ),
        ),
        migrations.AddField(
            model_name="visit",
            name="participant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="visits", to="collector.participant"
            ),
        ),
        migrations.AddField(
            model_name="visit",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="visits", to="collector.study"
            ),
        ),
        migrations.AddField(
            model_name="check",
            name="visit",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="checks", to="collector.visit"
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="visit",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="assignments", to="collector.visit"
            ),
        ),
        migrations.AddField(
            model_name="wording",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="wordings", to="collector.study"
            ),
        ),
        migrations.AddField(
            model_name="visit",
            name="wording",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="collector.wording"),
        ),
        migrations.AddIndex(
            model_name="embedding",
            index=models.Index(fields=["encoder", "indexed"], name="embedding_state"),
        ),
        migrations.AddConstraint(
            model_name="flag",
            constraint=models.UniqueConstraint(fields=("assignment", "kind"), name="one_flag_of_a_kind"),
        ),
        migrations.AddConstraint(
            model_name="example",
            constraint=models.UniqueConstraint(fields=("lesson", "painting"), name="one_example_per_painting"),
        ),
        migrations.AddIndex(
            model_name="shingle",
            index=models.Index(fields=["key", "annotation"], name="shingle_lookup"),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(
                condition=models.Q(("anchor__isnull", False)), fields=["anchor"], name="annotation_anchor"
            ),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(
                condition=models.Q(("source__isnull", False)), fields=["source"], name="annotation_source"
            ),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(
                condition=models.Q(("participant__isnull", False)),
                fields=["participant", "painting"],
                name="annotation_participant",
            ),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("assignment__isnull", False)), fields=("assignment",), name="one_row_per_answer"
            ),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.CheckConstraint(condition=models.Q(("emotion__range", (0, 8))), name="known_emotion"),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("assignment__isnull", True), ("source__isnull", False)),
                    models.Q(("assignment__isnull", False), ("participant__isnull", False), ("source__isnull", True)),
                    _connector="OR",
                ),
                name="imported_or_collected",
            ),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.CheckConstraint(
                condition=models.Q(("contrastive", True), ("anchor__isnull", True), _connector="OR"),
                name="first_impression_has_no_anchor",
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(fields=("speaker", "test_set"), name="one_evaluation_per_set"),
        ),
        migrations.AddIndex(
            model_name="anchor",
            index=models.Index(
                condition=models.Q(("free_places__gt", 0), ("hidden", False)),
                fields=["study", "turn"],
                name="anchor_queue",
            ),
        ),
        migrations.AddConstraint(
            model_name="anchor",
            constraint=models.UniqueConstraint(fields=("study", "painting"), name="one_anchor_per_painting"),
        ),
        migrations.AddConstraint(
            model_name="anchor",
            constraint=models.CheckConstraint(condition=models.Q(("free_places__gte", 0)), name="anchor_within_limit"),
        ),
        migrations.AddConstraint(
            model_name="study",
            constraint=models.CheckConstraint(condition=models.Q(("per_anchor__gte", 1)), name="anchor_has_places"),
        ),
        migrations.AddConstraint(
            model_name="study",
            constraint=models.CheckConstraint(condition=models.Q(("pay__gte", 0)), name="pay_not_negative"),
        ),
        migrations.AddConstraint(
            model_name="tagging",
            constraint=models.UniqueConstraint(fields=("tag", "painting"), name="one_tagging_per_painting"),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(fields=("painting", "contrastive"), name="one_tally_per_version"),
        ),
        migrations.AddConstraint(
            model_name="check",
            constraint=models.UniqueConstraint(fields=("visit", "kind", "number"), name="check_counts_once"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["study", "ended_at"], name="assignment_recent"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["participant", "wording"], name="assignment_wording"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("status", "upsetting")),
                fields=["participant", "status"],
                name="assignment_upsetting",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("status", "leased")), fields=["expires_at"], name="assignment_leases"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("ended_at__isnull", False), ("screened", False)),
                fields=["id"],
                name="assignment_unscreened",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("relevance", None), ("status", "answered")),
                fields=["language", "id"],
                name="assignment_unscored",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("ended_at__isnull", False), ("review", "unreviewed")),
                fields=["study", "-suspicion", "id", "status"],
                name="assignment_review_queue",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("participant", "anchor"), name="anchor_once_per_person"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "leased")), fields=("visit",), name="one_lease_per_visit"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "answered"), _negated=True), ("choice__isnull", False), _connector="OR"
                ),
                name="answer_has_choice",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(("dropped", False), ("holds_place", False), _connector="OR"),
                name="dropped_frees_place",
            ),
        ),
        migrations.AddConstraint(
            model_name="wording",
            constraint=models.UniqueConstraint(fields=("study", "digest"), name="one_row_per_wording"),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(
                condition=models.Q(("address", ""), _negated=True), fields=["address"], name="visit_address"
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(fields=("study", "entry"), name="one_visit_per_entry"),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.CheckConstraint(
                condition=models.Q(("bonus__gte", 0), ("pay__gte", 0)), name="amounts_not_negative"
            ),
        ),
    ]
