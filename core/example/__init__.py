"""A walk and a character made from code alone, to try the tools on."""
