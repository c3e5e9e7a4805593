"""Is a policy cloned from these logs learning the noise? See docs/diagnosis.md."""
