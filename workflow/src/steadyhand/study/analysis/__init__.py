"""Tables computed from scores, demonstrations and policies. Nothing here draws."""
