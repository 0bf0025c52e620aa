"""The search never shows anyone more than its source would."""
