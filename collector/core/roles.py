"""Staff accounts. An admin is a superuser; the other roles are groups with one permission each."""

import secrets

from django.contrib.auth.models import Group, Permission, User

from collector.core.database import writing

ADMIN, REVIEWER, RESEARCHER = ROLES = ("admin", "reviewer", "researcher")
PERMISSIONS = {REVIEWER: "review_answers", RESEARCHER: "view_release"}


def role_of(user: User) -> str:
    return ADMIN if user.is_superuser else next((group.name for group in user.groups.all()), "")


def set_role(user: User, role: str) -> None:
    with writing():
        user.is_staff, user.is_superuser = True, role == ADMIN
        user.save()
        user.groups.clear()
        if role != ADMIN:
            group = Group.objects.get_or_create(name=role)[0]
            group.permissions.set(
                Permission.objects.filter(content_type__app_label="collector", codename=PERMISSIONS[role])
            )
            user.groups.add(group)


def issue_password(username: str, role: str) -> str:
    """Create the account, or reset it. The password is random and is not kept."""
    user = User.objects.filter(username=username).first() or User(username=username)
    password = secrets.token_urlsafe(12)
    user.set_password(password)
    user.full_clean()
    set_role(user, role)
    return password
