"""Staff accounts, each with one role."""

from typing import Any

from django import forms
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminSelectWidget

from annotation_ui.console.merged_forms import MergedAdmin, MergedForm
from collector.core import roles


class WithRole(forms.ModelForm):
    role = forms.ChoiceField(
        choices=[(role, role.title()) for role in reversed(roles.ROLES)],
        widget=UnfoldAdminSelectWidget,
        help_text="A researcher sees only releases, and a reviewer only the review queue. An admin can do everything.",
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.pk:
            self.initial["role"] = roles.role_of(self.instance)

    def clean(self) -> dict[str, Any] | None:
        stays_admin = self.cleaned_data.get("role") == roles.ADMIN and self.cleaned_data.get("is_active")
        others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=self.instance.pk)
        if self.instance.is_superuser and not stays_admin and not others.exists():
            raise forms.ValidationError("This is the only admin. Make another first.")
        return super().clean()


class NewAccountForm(WithRole, UserCreationForm):
    pass


class AccountForm(MergedForm, WithRole, UserChangeForm):
    pass


class AccountAdmin(UserAdmin, MergedAdmin):
    form, add_form, change_password_form = AccountForm, NewAccountForm, AdminPasswordChangeForm
    fieldsets = [(None, {"fields": ["username", "password", "role", "is_active"]})]
    add_fieldsets = [(None, {"fields": ["username", "role", "password1", "password2"]})]
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = []

    def role(self, user: User) -> str:
        return roles.role_of(user)

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Refuse deletion. The audit trail names accounts, so they are made inactive instead."""
        return False

    def save_model(self, request: HttpRequest, obj: User, form: forms.ModelForm, change: bool) -> None:
        roles.set_role(obj, form.cleaned_data["role"])
