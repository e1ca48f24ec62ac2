"""A study and the rules for changing it. No Qt."""
