"""How old each terrain is, from a catalogue of craters."""
