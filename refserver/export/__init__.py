"""Write the installed manuals out as a folder: what the skill and the vault share."""
