"""What people see and leave unsaid."""
