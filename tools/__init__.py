"""Commands that build, test and demonstrate the add-on. None of this is shipped."""
