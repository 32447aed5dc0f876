stack = "tutorial"
