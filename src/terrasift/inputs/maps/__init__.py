"""Reading geologic maps, legends and masks."""
